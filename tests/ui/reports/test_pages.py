"""`--report` writes one page that needs nothing else, in which users' text stays text."""

import base64
import errno
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

ODD = "<script>alert(1)</script> $x^$ & 手札"
COLOURED = '<span class="(?:keyword|comment|constant|string|type|function)">(.*?)</span>'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = [], [], []
        page = Path(path).read_text(encoding="utf-8")
        self.keywords = re.findall('<span class="keyword">(.*?)</span>', page)
        self.feed(re.sub(COLOURED, r"\1", page))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append((self.tags[-1] if self.tags else "", data.strip()))

    @property
    def text(self):
        return " ".join(text for _, text in self.texts)

    @property
    def marked(self):
        return [text for tag, text in self.texts if tag == "mark" and text][2:]

    @property
    def chart_texts(self):
        pictures = (
            base64.b64decode(a.removeprefix("data:image/svg+xml;base64,")) for a in self.addresses
        )
        return [" ".join(ElementTree.fromstring(picture).itertext()) for picture in pictures]


@pytest.mark.parametrize("command", ["simulate", "validate"])
def test_a_page_has_charts_and_marks_what_never_ran(shell, command):
    text = f'after boost:\n    if me.distance > 500:\n        say "{ODD}"\n    finish "{ODD}": winners [me]'
    shell(command, shell.variant(text), "--games", "40", "--report", "page.html")
    page = Page("page.html")
    assert not {"script", "link", "iframe"} & set(page.tags) and ODD in page.text
    wins, lengths = page.chart_texts
    assert "seat" in wins and ("plain game" in wins) == (command == "validate")
    assert ("rounds" if command == "validate" else "moves") in lengths
    assert {f'say "{ODD}"', "to stumble(p: Player):", "p.distance -= 1"} <= set(page.marked)
    assert "to" in page.keywords
    assert not {"action walk:", "after boost:", "to place(p: Player, n: Int):"} & set(page.marked)


def test_a_sweeps_values_stay_text_in_the_charts(shell):
    file = shell.variant('option motto = "a"')
    shell(
        "simulate", file, "--games", "5", "--sweep", "motto=$x^$ <b>,手札", "--report", "page.html"
    )
    assert "motto=$x^$ <b>" in Page("page.html").chart_texts[0]


def test_a_broken_variants_page_tells_the_story(shell):
    shell(
        "validate",
        shell.variant("after boost: advance(me, -5)"),
        "--games",
        "20",
        "--report",
        "page.html",
        status=1,
    )
    assert (
        "broken: the invariant" in Page("page.html").text
        and "A: boost Nudge" in Page("page.html").text
    )


def test_a_variant_that_does_not_check_still_replaces_an_old_page(shell):
    shell("validate", shell.variant("after wlak: nothing"), "--report", "page.html", status=1)
    assert "did you mean" in Page("page.html").text


@pytest.mark.parametrize("command", ["simulate", "validate"])
def test_the_page_is_written_even_if_nobody_reads_the_output(shell, monkeypatch, command):
    def hang_up(*_):
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")

    monkeypatch.setattr("ruledeck.ui.reports.blocks.show", hang_up)
    shell(command, "race.rules", "--games", "5", "--report", "page.html", status=1)
    assert "Race" in Page("page.html").text
