"""The diagnostic when no likelier cause is known: what was expected, and what was found."""

from __future__ import annotations

import difflib

from ruledeck.source import Diagnostic
from ruledeck.source.text import QUOTED_LENGTH, quoted_word
from ruledeck.syntax.forms import FORMS, STATEMENT_WORDS, TEST_FORMS
from ruledeck.syntax.hints.failure import BlockKind, ParseFailure
from ruledeck.syntax.scanner import CLOSERS, COMPARISONS, Lexeme

# What may follow any value, and so says nothing about what is missing.
_OPERATORS = COMPARISONS | {"+", "-", "*", "/", "//", "%", "..", ".", "[", "(", "not", "is"}
_OPERATORS |= {"and", "or", "if", "as", "otherwise", "for", "by"}
_IN_WORDS = {
    "NAME": "a name",
    "MODULE": "a name",
    "NUMBER": "a number",
    "STRING": "a text in quotes",
    "ROW": "a table row that starts with `|`",
    "MOVE_TEXT": "a move",
    "MOVE_LIST": "a move",
    "_NEWLINE": "the end of the line",
}
_MAX_ALTERNATIVES = 6  # a longer list of what was expected helps nobody
_KEYWORD_SIMILARITY = 0.75  # from 0 to 1; a word this like a keyword is a misspelling of it


def expected_and_found(failure: ParseFailure) -> Diagnostic:
    expected = set(failure.expected) - {"_INDENT", "_DEDENT", "$END"}
    if {"NUMBER", "("} <= expected:
        wanted = (
            ["a value"]
            if failure.before or failure.block is not BlockKind.RULE
            else ["a statement"]
        )
    elif "Map" in expected:
        wanted = ["a type"]
    else:
        if "*" in expected:
            expected -= _OPERATORS | {"+=", "-=", "*="}
        wanted = sorted({_IN_WORDS.get(kind, f"`{kind}`") for kind in expected})
    token = failure.token
    if len(wanted) > _MAX_ALTERNATIVES or not wanted:
        message = (
            f"{shown_token(token)} cannot {'come here' if failure.before else 'begin a line here'}"
        )
    else:
        after = f" after {shown_token(failure.before[-1])}" if failure.before else ""
        choices = " or ".join(filter(None, (", ".join(wanted[:-1]), wanted[-1])))
        found = "the line ends" if token.kind == "_NEWLINE" else f"found {shown_token(token)}"
        message = f"expected {choices}{after}, but {found}"
    keywords = sorted(kind for kind in failure.expected if kind.islower() and kind != token.text)
    # `hand` is no misspelling of `and`, nor `has` for `as`.
    keywords = [word for word in keywords if word not in _OPERATORS or word != token.text[1:]]
    close = difflib.get_close_matches(
        token.text[:QUOTED_LENGTH].casefold(), keywords, n=1, cutoff=_KEYWORD_SIMILARITY
    )
    if close:
        fix = f"did you mean `{close[0]}`?"
    elif token.text == "for" and "*" in failure.expected and not failure.brackets:
        fix = "to make a list, put it in square brackets: `[x for x in xs]`"
    elif token.kind == "," and failure.accepts("for") and failure.accepts(":"):
        fix = "each name has its own `for`, with no comma: `for p in players for c in p.hand`"
    elif failure.previous in ("replace", "extend") and len(failure.before) == 1:
        fix = f"say what sort of thing it is, as in `{FORMS[failure.previous]}`"
    elif token.kind == "_NEWLINE":
        fix = sample_fix(failure) or "finish the line"
    elif (
        token.kind in ("NAME", "NUMBER", "STRING")
        and wanted == [_IN_WORDS["_NEWLINE"]]
        and "*" in failure.expected
    ):
        fix = "put an operator such as `and` or `+` between the two values, or start a new line"
    elif token.kind in CLOSERS:
        fix = sample_fix(failure) or f"add what is missing before the {shown_token(token)}"
    else:
        fix = (
            sample_fix(failure) or f"delete {shown_token(token)}, or add what is missing before it"
        )
    return failure.report(
        "unfinished-line" if token.kind == "_NEWLINE" else "unexpected", message, fix
    )


def sample_fix(failure: ParseFailure) -> str:
    """A sample of the kind of line that went wrong, as a fix."""
    forms = FORMS | TEST_FORMS if failure.block is BlockKind.TEST else FORMS
    if failure.block is BlockKind.RULE:
        forms = forms | {"var": "var total = 0"}
    # The last statement to begin is the one at fault: `if c: move x`.
    starts = [
        b.text for a, b in zip(failure.before, failure.before[1:], strict=False) if a.kind in ":="
    ]
    inner = [word for word in starts if word in STATEMENT_WORDS and word in forms]
    word = inner[-1] if inner else failure.first or next(iter(failure.words), "")
    return f"it is written like `{forms[word]}`" if word in forms and not failure.brackets else ""


def shown_token(token: Lexeme) -> str:
    if token.kind == "_NEWLINE":
        return "the end of the line"
    return quoted_word(token.text)
