"""Deck lists, as people type them and as card sites and chat messages give them."""

import pytest

from ruledeck.source import Source
from ruledeck.tables.deck_lists import read_deck_list

NAMES = [
    *("Probe, Mk 2", "Ping", "Count", "+1", "+2", "007", "Sector x", "7 of Clubs", "Big Cat"),
    *("Ember Fox", "Meadow", "Warden's Oath", "Rise // Ruin", "Half-Elf", "Wait...", "Fox (Old)"),
]
SEVEN = [(4, "Ember Fox"), (3, "Meadow")]


def deck(text, **how):
    entries, problems = read_deck_list(Source("t", text), NAMES, **how)
    return [(copies, name.text) for copies, name in entries], [p.code for p in problems]


@pytest.mark.parametrize(
    "line",
    [
        *(
            "- N CARD",
            "* N CARD",
            "• Nx CARD",
            "•N CARD",
            "> - CARD xN",
            "- [x] N CARD",
            "– N CARD",
        ),
        *("N CARD (ABC) 14", "N CARD (A25) 14a *F*", "N CARD [ABC]", "N [ABC:14] CARD"),
        *("N CARD SVI 014", "N CARD (ABC) PLST-14 #ramp", "Nx CARD (abc) [Ramp] ^Have,#37d67a^"),
        *("N CARD <foil> [ABC]", "N CARD #14", "CARD (ABC) 14 xN", "CARD xN (ABC)"),
        *("xN CARD", "NxCARD", "N × CARD", "N - CARD", "N: CARD", "(N) CARD", "N copies of CARD"),
        *("CARD (N)", "CARD (xN)", "CARD [N]", "CARD: N", "CARD - N", "CARD N", "CARD Nx"),
        *("CARD × N", "CARD *N", "CARD, N", "CARD — N copies", "N CARD,", "N CARD;"),
        *(
            "N CARD // cheap",
            "N CARD -- cheap",
            "N **CARD**",
            "**N CARD**",
            "N [[CARD]]",
            "`N CARD`",
        ),
        *("N “CARD”", "N  CARD", "N. CARD", "NCARD", "🔥 N CARD", "N CARD ●●", "N CARD|ABC|1"),
        *("N CARD SVI 14 PH", "N CARD $0.25", "N CARD - 0,25 €", "N\tCARD\tABC", "N,CARD,ABC"),
    ],
)
def test_ways_to_write_a_line(line):
    text = "".join(f"{line.replace('N', str(n)).replace('CARD', card)}\n" for n, card in SEVEN)
    assert deck(text) == (SEVEN, [])


@pytest.mark.parametrize(
    ("text", "warnings"),
    [
        ("Deck\n4 Ember Fox\n3 Meadow\n", []),
        ("About\nName Foxes\n\nDeck\n4 Ember Fox\n3 Meadow\n", []),
        ("Creatures (4)\n4 Ember Fox\n\nLands: 3\n3 Meadow\n\nTotal Cards: 7\n", []),
        ("Deck: Foxes\n## Foxes\n4 Ember Fox\n\n**Places**\n3 Meadow\n7 cards\n", []),
        ("Wild things (7)\n4 Ember Fox\n3 Meadow\n", []),
        ("[Main]\n4 Ember Fox\n\n// Places\n3 Meadow\n", []),
        ("```text\n4 ember fox\n3 MEADOW\n```\n", []),
        ("1. 4 Ember Fox\n2. 3 Meadow\n", []),
        ("4 Ember Fox, 3 Meadow\n", []),
        ("Ember Fox x4, Meadow x3\n", []),
        ("Deck: 4 Ember Fox and 3 Meadow\n", []),
        ("Name: Meadow\nCreatures: 4 Ember Fox\nLands: 3 Meadow\n", []),
        ("4 Creatures\n4 Ember Fox\n\n3 LANDS\n3 Meadow\n", []),
        ("```4 Ember Fox\n3 Meadow```\n", []),
        ("４ Ember Fox\nMeadow ×３\n", []),
        ("[metadata]\nName=Foxes\n[Main]\n4 Ember Fox\n3 Meadow\n", []),
        ("[12/03/2024, 10:15] Sam: 4 Ember Fox\n3 Meadow\n", ["skipped-line"]),
        ("4 Ember Fox\n3 Meadow\nlet me know what you think!\n", ["skipped-line"]),
        ("4 Ember Fox\n3 Meadow\nhttps://example.org/decks/1\n", ["skipped-line"]),
        ("Foxes\n\nCreatures (4)\n4 Ember Fox\nLands (3)\n3 Meadow\n", ["skipped-line"]),
        ("4 Ember Fox\n2x Ping (abc) 9 [Maybeboard{noDeck},Draw]\n3 Meadow\n", ["sideboard"]),
        ("4 Ember Fox\n2 Ping (sideboard)\n3 Meadow\n", ["sideboard"]),
        ("4 Ember Fox\n3 Meadow\nSideboard: 2 Ping\n1 Big Cat\n", ["sideboard"]),
        ("4 Ember Fox\n3 Meadow\nSideboard: 2\n2 Ping\n", ["sideboard"]),
        ("Card,Qty,Sideboarded\nEmber Fox,4,No\nMeadow,3,No\nPing,2,Yes\n", ["sideboard"]),
        ("My fox deck\n\n4 Ember Fox\n3 Meadow\n", ["skipped-line"]),
        ("4 Ember Fox\n3 Meadow\nTotal: 7\n", ["total-row"]),
        ("4 Ember Fox\n\n3 Meadow\n", ["blank-line"]),
        ("4 Ember Fox\n3 Meadow\n\nSideboard:\n2 Ping\n1 Unknown\n", ["sideboard"]),
        ("4 Ember Fox\n3 Meadow\n// Sideboard (2 cards)\nSpells\n2 Ping\n", ["sideboard"]),
        ("4 Ember Fox\nSB: 2 Ping\n3 Meadow\n", ["sideboard"]),
        ("Maybeboard\n2 Ping\nMain deck\n4 Ember Fox\n3 Meadow\n", ["sideboard"]),
        ("Qty,Card,Board\n4,Ember Fox,main\n2,Ping,side\n3,Meadow,main\n", ["sideboard"]),
        ("4,Ember Fox\n3,Meadow\nSideboard,\n2,Ping\n", ["sideboard"]),
    ],
)
def test_headings_and_sideboards(text, warnings):
    assert deck(text) == (SEVEN, warnings)


def test_a_name_with_a_comma_among_several_on_a_line():
    assert deck("Ping, Probe, Mk 2 x3 and Meadow\n")[0] == [
        (1, "Ping"),
        (3, "Probe, Mk 2"),
        (1, "Meadow"),
    ]


@pytest.mark.parametrize("text", ["1,Meadow,4\n", "4,Ping,3,Meadow\n", "3 Lands\n2 Meadow\n"])
def test_a_doubtful_line_is_left_to_be_refused(text):
    assert {name for _, name in deck(text)[0]} - set(NAMES)


def test_typographic_marks():
    written = "1 Warden’s Oath\n1 Rise/Ruin (XYZ) 2\n1 Half–Elf\n1 Wait…\nFox (Old) (2)\n"
    names = ["Warden's Oath", "Rise // Ruin", "Half-Elf", "Wait..."]
    assert deck(written) == ([*((1, name) for name in names), (2, "Fox (Old)")], [])


def test_a_numbered_list_has_no_counts():
    assert deck("1. Ping\n2. Meadow\n") == ([(1, "Ping"), (1, "Meadow")], [])


@pytest.mark.parametrize(
    "line", ["Embr Fox", "4 Embr Fox", "- 4 Embr Fox (ABC) 14", "Embr Fox (4)", "Embr Fox x4"]
)
def test_a_misspelt_card_is_not_taken_for_a_heading(line):
    entries, _ = deck(f"1 Ping\n{line}\n3 Meadow\n")
    assert [name for _, name in entries] == ["Ping", "Embr Fox", "Meadow"]


def test_the_first_release_read_comments_and_numbers_literally():
    text = "1. Ping\n2. Meadow\n# Sideboard\n3 Big Cat\n"
    assert deck(text, is_literal=True)[0] == [(1, "Ping"), (2, "Meadow"), (3, "Big Cat")]


@pytest.mark.parametrize(
    "text",
    [
        "3 Probe, Mk 2\nPing\n",
        "# Mine\n\n 3x Probe, Mk 2  # good\n1 x Ping",
        'Probe, Mk 2 x3\n"Ping" ×1\n',
        "3\tProbe, Mk 2\n1\tPing\n",
        '"Probe, Mk 2",3\nPing,\n',
        "3;Probe, Mk 2;\n1.0;Ping;\n",
        'name,copies\n"Probe, Mk 2",3\n# cheap\nPing,1\n',
        "sep=;\nMy deck;;\nCount;Card name;cost\n3;Probe, Mk 2;5\n1;Ping;0\n",
    ],
)
def test_same_deck(text):
    assert deck(text) == ([(3, "Probe, Mk 2"), (1, "Ping")], [])


def test_odd_card_names_in_a_deck():
    assert deck("2 +1\n+2\n007\nSector x\n")[0] == [
        (2, "+1"),
        (1, "+2"),
        (1, "007"),
        (1, "Sector x"),
    ]
    assert deck("Ping,2\nCount,3\n")[0] == [(2, "Ping"), (3, "Count")]
    text = "7 of Clubs\n2 7 of Clubs\n7 of Clubs x3\n"
    assert deck(text)[0] == [(n, "7 of Clubs") for n in (1, 2, 3)]


def test_a_name_in_a_deck_knows_its_place():
    [(_, name)], _ = read_deck_list(Source("t", "\n  3x Big Cat # c\n"))
    assert (name.span.line, name.span.text) == (2, "Big Cat")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("2.5 Ping\n", "bad-count"),
        ("-1 Ping\n", "bad-count"),
        ("name,copies\nPing,many\n", "bad-count"),
        ("name,copies\nPing,\n", "empty-cell"),
        ("name,copies\n,2\n", "empty-cell"),
        ("thing,copies\nPing,2\n", "missing-column"),
        ("name,copies\n", "empty-table"),
        ("# 4 Ember Fox\n", "empty-table"),
        pytest.param("Ping\n" * 100_001, "too-many-items", id="long"),
        ("60000 Ping\n60000 Pong\n", "too-many-items"),
    ],
)
def test_refused_decks(text, code):
    assert deck(text) == ([], [code])
