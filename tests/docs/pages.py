"""The manual's pages, read into their fenced blocks, links and headings."""

import re
import shlex
from pathlib import Path

from attrs import frozen

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_FENCED = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)


@frozen
class Block:
    """A fenced block. `marks` are the words after its language: `file=duel.rules`, `broken`."""

    line: int
    language: str
    marks: dict[str, str]
    text: str


def name(page):
    return page.relative_to(ROOT).as_posix()


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(markdown):
    for match in _FENCED.finditer(markdown):
        indent, _, info, body = match.groups()
        language, *marks = shlex.split(info) or [""]
        yield Block(
            line=markdown.count("\n", 0, match.start()) + 1,
            language=language,
            marks=dict(mark.partition("=")[::2] for mark in marks),
            text="".join(line.removeprefix(indent) for line in body.splitlines(keepends=True)),
        )


def prose(markdown):
    return _FENCED.sub("", markdown)


def code_spans(markdown):
    return re.findall(r"`([^`\n]+)`", prose(markdown))


def code_words(markdown):
    """Every name and flag that the prose sets as code."""
    return {word for span in code_spans(markdown) for word in re.findall(r"[\w-]+", span)}


def links(markdown):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(markdown)))


def anchors(markdown):
    headings = re.findall(r"^#+ (.*)$", prose(markdown), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def sections(markdown):
    """The text under each `##` heading, by the heading's words."""
    _, *parts = re.split(r"^## (.*)$", markdown, flags=re.MULTILINE)
    return {head.strip("`"): body for head, body in zip(parts[::2], parts[1::2], strict=True)}
