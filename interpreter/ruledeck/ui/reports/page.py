"""Writes a report as one HTML file that needs nothing else: no script, no link, no network."""

from __future__ import annotations

import base64
import html
from collections.abc import Iterable, Iterator, Sequence, Set

from ruledeck.ir import model
from ruledeck.ir.analysis import usage
from ruledeck.source.text import counted, harmless
from ruledeck.testing.coverage import Line
from ruledeck.ui.colour import lexer
from ruledeck.ui.reports import blocks, charts

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2126; background: #fff;
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.7rem; line-height: 1.2; margin: 0 0 .8rem }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; border-bottom: 1px solid #d9dee3 }
p { margin: .5rem 0 }
code, pre, dt, summary b { font: .85rem/1.45 ui-monospace, Menlo, Consolas, monospace }
code { background: #eef1f4; padding: 0 .2em; border-radius: 3px }
pre { background: #f6f8fa; padding: .6rem .8rem; margin: .4rem 0; overflow-x: auto }
header p { font-size: 1.15rem; padding: .7rem 1rem; border-left: 6px solid #8b96a1;
  background: #f6f8fa }
header .good { border-color: #1a7f37; background: #e9f7ec }
header .doubt { border-color: #bf8700; background: #fff8dc }
header .bad { border-color: #cf222e; background: #ffeef0 }
main .bad { color: #b3202a; font-weight: 600 } main .doubt { color: #7d5700 }
.aside, th { color: #59636e; font-size: .9rem }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .9rem .2rem 0; text-align: left; vertical-align: top }
th { font-weight: 500 } td { border-top: 1px solid #edf0f2 }
.right { text-align: right; white-space: nowrap }
.right + td:not(.right) { white-space: nowrap; color: #59636e }
.marked { font-weight: 700 }
dd { margin: 0 0 .4rem 1.5rem; color: #59636e }
.charts { display: flex; flex-wrap: wrap; gap: 1rem; margin-top: 1.5rem }
figure { flex: 1 1 20rem; margin: 0 } figure img { width: 100% }
figcaption { font-weight: 600; text-align: center }
summary { cursor: pointer; padding: .15rem 0 } summary b { font-weight: 600 }
.source { counter-reset: line; white-space: pre-wrap }
.source > * { display: block; padding-left: 4em; text-indent: -4em }
.source > ::before { counter-increment: line; content: counter(line); color: #8b96a1;
  display: inline-block; width: 3em; margin-right: 1em; text-align: right; text-indent: 0 }
mark { background: #ffdcd7; color: inherit }
.source > mark::before { content: "✗ " counter(line); color: #b3202a }
"""


def page(
    title: str,
    headline: blocks.Paragraph,
    body: Iterable[blocks.Block],
    pictures: Sequence[charts.Picture],
    rules: model.Rules | None,
    unreached: Set[Line],
    games: str = "these games",
) -> bytes:
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{_text(title)}</title>\n<style>{_STYLE}{lexer.CSS}</style>",
        f"<header><h1>{_text(title)}</h1>{_block(headline, pictures)}</header>\n<main>",
        *(_block(block, pictures) for block in body),
        *(_sources(rules, unreached, games) if rules else ()),
        "</main>\n</html>\n",
    ]
    return "\n".join(parts).encode(errors="replace")


def _text(text: str) -> str:
    return html.escape(harmless(text))


def _prose(text: str) -> str:
    """Words between backticks are code."""
    parts = _text(text).split("`")
    if len(parts) % 2 == 0:
        return _text(text)
    return "".join(f"<code>{part}</code>" if i % 2 else part for i, part in enumerate(parts))


def _block(block: blocks.Block, pictures: Sequence[charts.Picture]) -> str:
    match block:
        case blocks.Heading():
            return f"<h2>{_text(block.text)}</h2>"
        case blocks.Paragraph():
            return f'<p class="{block.tone}">{_prose(block.text)}</p>'
        case blocks.Lines(is_rules=True):
            return "<pre>" + "\n".join(map(lexer.for_html, block.text.split("\n"))) + "</pre>"
        case blocks.Lines():
            return f"<pre>{_text(block.text)}</pre>"
        case blocks.Table():
            return _table(block)
        case blocks.Glossary():
            entries = (
                f"<dt>{_text(name)}</dt><dd>{_prose(about)}</dd>" for name, about in block.entries
            )
            return f"<dl>{''.join(entries)}</dl>"
    figures = (
        f'<figure><figcaption>{caption}</figcaption><img alt="{caption}" '
        f'src="data:image/svg+xml;base64,{base64.b64encode(picture).decode()}"></figure>'
        for caption, picture in pictures
    )
    return f'<div class="charts">{"".join(figures)}</div>'


def _table(table: blocks.Table) -> str:
    def row(tag: str, cells: Sequence[str], is_marked: bool = False) -> str:
        classes = (' class="right"' if align == ">" else "" for align in table.align)
        inner = (f"<{tag}{kind}>{_text(c)}</{tag}>" for c, kind in zip(cells, classes, strict=True))
        opening = '<tr class="marked">' if is_marked else "<tr>"
        return f"{opening}{''.join(inner)}</tr>"

    rows = [row("td", cells, index in table.marked) for index, cells in enumerate(table.rows)]
    return "\n".join(
        ['<div class="wide"><table>', row("th", table.header), *rows, "</table></div>"]
    )


def _sources(rules: model.Rules, unreached: Set[Line], games: str) -> Iterator[str]:
    """The variants, open, then the game's files, less those that hold only tests."""
    tested = {test.span.source.name for test in rules.tests}
    tested |= {rule.span.source.name for rule in usage.only_in_tests(rules)}
    tested -= {rule.span.source.name for rule in usage.in_play(rules)}
    yield "<h2>The rules</h2>"
    yield f'<p class="aside">Lines that {games} never reached are <mark>marked ✗</mark>.</p>'
    for wanted in ("variant", "game"):
        for name, origin in rules.origins.items():
            if origin != wanted or (origin == "game" and name in tested):
                continue
            lines = rules.sources.texts[name].rstrip("\n").split("\n")
            tags = [
                "mark" if (name, at) in unreached else "span" for at in range(1, len(lines) + 1)
            ]
            missed = f"{counted(tags.count('mark'), 'line')} not reached" if "mark" in tags else ""
            marked = (
                f"<{t}>{lexer.for_html(line)}\n</{t}>" for t, line in zip(tags, lines, strict=True)
            )
            yield (
                f"<details{' open' if origin == 'variant' else ''}><summary><b>{_text(name)}</b> "
                f'<span class="aside">{missed}</span></summary>'
                f'<pre class="source">{"".join(marked)}</pre></details>'
            )
