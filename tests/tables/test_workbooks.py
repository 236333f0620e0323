"""Tables as spreadsheets keep them. openpyxl and odfpy write the workbooks."""

import datetime
import pickle
import re
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

import ruledeck
from ruledeck import CheckError

HEADER = ["Name", "Copies", "Price", "Flying", "Text"]
ROWS = [HEADER, ["Badger", 3.0, 0.1 + 0.2, False, '"Digs"\nholes'], ["007", 1, 2.5, True, None]]
CARDS = 'Badger|0.3|false|"Digs"\nholes/' * 3 + "007|2.5|true|"
RULES = """game "T"
players 2
kind Card:
    price: Number
    flying: Bool
cards Card from "{}"
option list: List of Design of Card = cards(Card)
action wait
play:
    offer players[0]: wait
    let cards_read = join(["{{c.name}}|{{c.price}}|{{c.flying}}|{{c.text}}" for c in list], "/")
    finish "{{cards_read}}"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def xlsx(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save("cards.xlsx")
    return "cards.xlsx"


def ods(**sheets):
    workbook = OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        table = Table(name=name)
        for row in rows:
            table.addElement(line := TableRow())
            for value in row:
                line.addElement(ods_cell(value))
        table.addElement(blank := TableRow(numberrowsrepeated=1_000_000))
        blank.addElement(TableCell(numbercolumnsrepeated=1024))
        workbook.spreadsheet.addElement(table)
    workbook.save("cards.ods")
    return "cards.ods"


def ods_cell(value):
    if isinstance(value, bool):
        return TableCell(valuetype="boolean", booleanvalue=str(value).lower())
    if isinstance(value, int | float):
        return TableCell(valuetype="float", value=repr(value), formula="of:=1*" + repr(value))
    cell = TableCell(valuetype="string") if value else TableCell()
    for line in (value or "").splitlines():
        cell.addElement(P(text=line))
    return cell


def edited(name, old, new):
    with zipfile.ZipFile(name) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    assert any(old in data for data in parts.values())
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, data in parts.items():
            archive.writestr(part, data.replace(old, new))
    return name


def csv(text):
    Path("cards.csv").write_bytes(text.encode())
    return "cards.csv"


def load(table, **options):
    Path("g.rules").write_text(RULES.format(table), encoding="utf-8")
    return ruledeck.load("g.rules", options=options)


def cards(game):
    state = game.start(0)
    state.apply("wait")
    return state.result.ending


def refusal(table):
    with pytest.raises(CheckError) as raised:
        load(table)
    return str(raised.value)


@pytest.mark.parametrize("write", [xlsx, ods])
def test_the_first_sheet_or_a_named_one(write):
    titled = [[None, "My cards"], [], *([None, *row] for row in ROWS), [None] * 4 + [False]]
    assert cards(load(write(Cards=titled, Notes=[["none"]]))) == CARDS
    name = write(Notes=[["none"]], Beasts=ROWS)
    assert cards(load(f"{name}#beasts")) == CARDS
    assert f'"{name}#Beasts"' in refusal(name)
    assert "did you mean `Beasts`?" in refusal(f"{name}#Beast")


@pytest.mark.parametrize("write", [xlsx, ods])
def test_an_error_names_the_sheet_and_cell(write):
    message = refusal(write(Beasts=[[], *ROWS, ["a\tb", 1, "cheap", True]]))
    assert "sheet `Beasts`, cell C5, column `price`: `cheap` is not a number" in message


@pytest.mark.parametrize(
    ("value", "cause"),
    [("#REF!", "spreadsheet's error"), ("=1+1", "formula"), (datetime.date(2020, 1, 2), "a date")],
)
def test_a_cell_without_a_number_does_not_take_the_default(value, cause):
    message = refusal(xlsx(Beasts=[HEADER, ["Badger", value, 1, True]]))
    assert "cell B2" in message and cause in message


def test_a_formula_gives_its_stored_value():
    name = xlsx(Beasts=[HEADER, ["Badger", 1, "=1+1", True]])
    with zipfile.ZipFile(name) as archive:
        empty = re.search(b"</f><v.*?</c>", archive.read("xl/worksheets/sheet1.xml"))[0]
    assert cards(load(edited(name, empty, b"</f><v>2</v></c>"))) == "Badger|2|true|"


@pytest.mark.parametrize("name", ["beasts.xlsx", "beasts.ods"])
def test_workbooks_that_libreoffice_saved(name):
    shutil.copy(Path(__file__).with_name("libreoffice") / name, name)
    assert cards(load(name)) == "Badger|0.3|false|Digs\nholes/" * 3 + "007|0.5|true|"
    assert "cell B2, column `copies`: `#DIV/0!` is a spreadsheet's error" in refusal(
        f"{name}#Faulty"
    )


def test_a_sheet_is_a_deck_list_too():
    name = xlsx(Cards=ROWS, Deck=[["Qty", "Card"], [2, "007"]], Bare=[[], ["007", 2]])
    for sheet in ("Deck", "Bare"):
        assert cards(load(name, list=f"{name}#{sheet}")) == "007|2.5|true|/007|2.5|true|"


@pytest.mark.parametrize("write", [xlsx, ods])
def test_a_saved_game_needs_no_workbook(write):
    name = write(Notes=[["none"]], Beasts=ROWS)
    game = load(f"{name}#Beasts")
    game.start(0).save("saved.json")
    Path(name).unlink()
    assert cards(ruledeck.restore("saved.json").game) == CARDS
    assert cards(pickle.loads(pickle.dumps(game))) == CARDS


@pytest.mark.parametrize(
    ("write", "old", "new", "cause"),
    [
        (xlsx, b'r="E1"', b'r="XFD1048576"', "over 2,000,000 cells"),
        (xlsx, b"<sheetData>", b"<sheetData>" + b" " * 31_000_000, "over 30 MB"),
        (xlsx, b"<worksheet", b"<!DOCTYPE a><worksheet", "damaged"),
        (xlsx, b"</sheetData>", b"", "damaged"),
        (
            ods,
            b"<table:table-row>",
            b'<table:table-row table:number-rows-repeated="9999999">',
            "cells",
        ),
        (ods, b"Badger", b'<text:s text:c="2000000000"/>', "characters"),
        (ods, b"Badger", "\u202e".encode(), "in sheet `Beasts`, cell A2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(write, old, new, cause):
    assert cause in refusal(edited(write(Beasts=ROWS), old, new))


def test_what_is_no_workbook():
    Path("cards.xlsx").write_text("name\nBadger\n")
    assert "is not a workbook" in refusal("cards.xlsx")
    assert "there is no file" in refusal("other.xlsx")
    assert "save it as .xlsx" in refusal("cards.xls")


@pytest.mark.parametrize(
    "text",
    [
        "Title,Qty,Price,Flying\nFox,2,2.5,y\nOwl,1,0.5,n\n",
        "Cards\nCard;Amount;Price;Flying\nFox;2,0;2,5;WAHR\nOwl;1;50 %;FALSCH\n;;0;FALSCH\n",
        "Card name,Count,Price,Flying,,\nFox,2,250%,1,,\nOwl,1,1/2,0,,\n,,#N/A,FALSE,,FALSE\n",
        "Name\tQuantity\tPrice\tFlying\nFox\t2\t2,5\tx\nOwl\t\t0,500\t\n",
    ],
)
def test_ways_to_keep_a_table(text):
    game = load(csv(text))
    assert (cards(game), game.rules.warnings) == ("Fox|2.5|true|/" * 2 + "Owl|0.5|false|", [])


def test_what_stays_ambiguous():
    assert "mark between its digits" in refusal(csv("name;price;flying\nFox;1,200;y\n"))
    assert "has no `name`" in refusal(csv("name,price,flying\n,3,FALSE\n"))
    assert "has no `flying`" in refusal(csv("name,price,flying\nFox,1,yes\nOwl,1,\n"))
    assert "percentage" in refusal(csv("name,price,flying,qty\nFox,1,yes,100%\n"))


def test_a_field_keeps_its_own_column():
    csv("name,amount,title,qty\nFox,5,Sir,2\n")
    Path("g.rules").write_text(
        'game "T"\nplayers 2\nkind Card:\n    amount: Int\n    title: Text\n'
        'cards Card from "cards.csv"\nplay: finish "{[c.amount for c in cards(Card)]}"\n'
    )
    assert ruledeck.load("g.rules").start(0).result.ending == "5, 5"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "cell", ['"a\nb"', '"a\r\nb"', '"a\rb"', "a\vb", "a\u2028b", "a\u2029b", "a\x85b", '"a\vb"']
)
def test_a_line_break_stays_in_its_cell(cell, end):
    game = load(csv(f"name,text,price,flying{end}Fox,{cell},1,y{end}"))
    assert cards(game) == cards(pickle.loads(pickle.dumps(game))) == "Fox|1|true|a\nb"


def test_a_header_alone_is_warned_of():
    assert [found.code for found in load(csv("name,price,flying\n")).rules.warnings] == [
        "empty-table"
    ]


def test_rules_in_code_fences():
    load(csv("name,price,flying\nFox,1,y\n"))
    Path("g.rules").write_text(f"```rules\n{Path('g.rules').read_text()}```")
    assert cards(ruledeck.load("g.rules")) == "Fox|1|true|"


def test_messages_about_one_file_are_capped():
    many = range(5000)
    Path("deck.txt").write_text("1 Fox\n" + "".join(f"1 Wolf {n}\n" for n in many))
    with pytest.raises(ruledeck.UsageError, match="4,950 more messages") as raised:
        load(csv("name,price,flying\nFox,1,y\n"), list="deck.txt")
    assert str(raised.value).count("error[") == 50
    rows = "".join(f"Fox,1,{n % 2}\n" for n in range(200))
    assert refusal(csv(f"name,price,flying\nFox,1,y\n{rows}")).count("error[") == 50


@pytest.mark.parametrize(
    "command",
    [
        ["check"],
        ["test"],
        ["rules"],
        ["explore"],
        ["balance", "--games", "2", "--seats", "random", "--jobs", "1"],
        ["print"],
        ["play", "--seats", "random"],
        ["simulate", "--games", "1"],
        ["fuzz", "--games", "1", "--jobs", "1"],
        ["validate", "--games", "1"],
        ["train", "--moves", "10", "--jobs", "1"],
    ],
    ids=lambda command: command[0],
)
def test_every_command_warns_of_skipped_cards(shell, command):
    load(csv("name,price,flying,coppies\nFox,1,y,3\n"))
    Path("deck.txt").write_text("1 Fox\nSideboard\n1 Fox\n")
    output = shell(command[0], "g.rules", "--set", "list=deck.txt", *command[1:]).output
    assert "`coppies` column" in output and "sideboard" in output
