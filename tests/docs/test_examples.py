"""Every example in the manual does what its page shows, and every link leads somewhere."""

import re

import pytest

from docs import pages
from docs.reader import Mismatch, Reader, matches

each_page = pytest.mark.parametrize("page", pages.PAGES, ids=pages.name)


@each_page
def test_examples(page, scratch):
    try:
        Reader().read(pages.read(page), pages.name(page))
    except Mismatch as mismatch:
        raise pytest.fail.Exception(str(mismatch), pytrace=False) from None


@each_page
def test_links(page):
    dead = []
    for link in pages.links(pages.read(page)):
        if re.match("[a-z]+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in pages.anchors(pages.read(target))):
            dead.append(link)
    assert not dead


@pytest.mark.parametrize(
    ("shown", "real", "expected"),
    [
        ("a\nb\n", "a  \nb\n\n", True),
        ("a\n...\nb\n", "a\nb\n", True),
        ("a\n...\nd\n", "a\nb\nc\nd\n", True),
        ("took ... s\n", "took 3 s\n", True),
        ("a\n", "a\nb\n", False),
        ("...\nb\n", "a\nb\nc\n", False),
        ("b\n...\na\n", "a\nb\n", False),
        ("a\n...\na\n", "a\n", False),
        ("", "a\n", False),
    ],
)
def test_elision(shown, real, expected):
    assert matches(shown, real) == expected


GAME = 'game "G"\nplayers 2\nplay: finish "done"\n'


@pytest.mark.parametrize(
    ("info", "text", "complaint"),
    [
        ("console", "$ ruledeck check kuhn\n1 error\n", "no errors"),
        ("console", "$ ruledeck check nothing\n...\n", "does not show it"),
        ("console", "$ ls\n", "cannot be run"),
        ("sh", "ruledeck fuzz cpu --hours 2\n", "no flag `--hours`"),
        ("sh", "ruledeck buzz cpu\n", "no command"),
        ("pycon", ">>> 1 + 1\n3\n", "Expected"),
        ("rules", GAME + "action idle\n", "warning"),
        ("rules", GAME + 'test "t": expect not over\n', "FAILED"),
        (
            "rules",
            'variant "V" of kuhn\ntest "a": expect not over\ntest "b": expect over\n',
            "FAILED",
        ),
        ("rules broken", GAME, "marked `broken`"),
        ("rules brokn", GAME, "unknown marks"),
        ("rules from=games/classics/kuhn.rules", GAME, "is not in"),
        ("diff file=games/classics/kuhn.rules", "-no such line\n", "fits in 0 places"),
    ],
)
def test_a_wrong_example_is_caught(info, text, complaint, scratch):
    with pytest.raises(Mismatch, match=complaint):
        Reader().read(f"```{info}\n{text}```\n")
