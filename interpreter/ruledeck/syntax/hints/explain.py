"""The diagnostic for a line that does not parse: its likeliest cause, in the author's words.

The checks run from the most specific to the most general; the first that fits is reported.
"""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Callable

from attrs import evolve

from ruledeck.source import Diagnostic
from ruledeck.source.diagnostics import Rewording
from ruledeck.source.text import QUOTED_LENGTH
from ruledeck.syntax.forms import FORMS, STATEMENT_WORDS, TEST_FORMS, TOP_LEVEL_WORDS
from ruledeck.syntax.hints.expected import expected_and_found, sample_fix, shown_token
from ruledeck.syntax.hints.failure import BlockKind, ParseFailure
from ruledeck.syntax.hints.foreign import foreign_syntax
from ruledeck.syntax.hints.prose import prose
from ruledeck.syntax.scanner import BRACKETS, CLOSERS, RESERVED

_BLOCKS_IN_WORDS = {
    BlockKind.RULE: "a rule",
    BlockKind.TEST: "a test",
    BlockKind.MEMBERS: "a kind, a card or `each player`",
}
_QUOTED = {
    **dict.fromkeys(("require", "restrict"), "a reason"),
    **dict.fromkeys(("game", "variant", "show"), "a title"),
    **dict.fromkeys(("card", "invariant", "measure", "whenever", "test", "finish"), "a name"),
}
_COLON_OPTIONAL = ("option", "var", "let", "cost", "cards")
_EFFECTS = ("offer", "pick", "create")
# How like a keyword a first word must be to count as a misspelling of it, from 0 to 1.
_FIRST_WORD_SIMILARITY = 0.72


def explain(failure: ParseFailure) -> Diagnostic:
    for check in _CHECKS:
        if diagnostic := check(failure):
            return diagnostic
    return expected_and_found(failure)


def _stray_character(failure: ParseFailure) -> Diagnostic | None:
    if failure.token.kind != "STRAY":
        return None
    character = failure.token.text
    shown = f"`{character}`" if character.isprintable() else "this character"
    if not character.isascii():
        shown += f" ({unicodedata.name(character, f'U+{ord(character):04X}').lower()})"
    plain = unicodedata.normalize("NFKC", character)
    if plain != character and plain.isascii():
        fix = f"write `{plain}`"
    else:
        fix = "delete it, or put it in a text between double quotes"
    return failure.report("stray-character", f"{shown} has no meaning outside a text", fix)


def _unclosed_quote(failure: ParseFailure) -> Diagnostic | None:
    if not failure.tokens or (last := failure.tokens[-1]).kind != "UNCLOSED":
        return None
    if brace := re.search(r'(?<!\\)\{[^{}"]*"[^{}]*$', last.text):
        at = last.start + brace.start()
        fix = "close it with `}`, or write `\\{` for the brace itself"
        return failure.report("unclosed-bracket", "this `{` is never closed", fix, (at, at + 1))
    # With its closing quote missing, a text swallows the opening quote of the next.
    if failure.token != last and failure.before and failure.before[-1].kind == "STRING":
        last = failure.before[-1]
    fix = 'end the text with `"` on the same line; a quote inside it is `\\"`'
    if last.text.startswith('"') and "”" in last.text:
        fix = 'it opens with a straight quote, so close it with `"` rather than `”`'
    place = (last.start, last.start + 1)
    return failure.report("unclosed-quote", "this quote is never closed", fix, place)


def _brackets(failure: ParseFailure) -> Diagnostic | None:
    token = failure.token
    if token.kind in CLOSERS and not failure.brackets:
        return failure.report(
            "unmatched-bracket",
            f"this `{token.text}` closes nothing",
            "delete it, or add the bracket that opens it",
        )
    if token.kind in CLOSERS and BRACKETS[failure.brackets[-1]] != token.kind:
        opener = failure.open_brackets[-1]
        fix = f"write `{BRACKETS[opener.kind]}` before the `{token.text}`, or in its place"
    elif failure.unclosed and failure.unclosed[0].start < token.start:
        opener = (failure.open_brackets or failure.unclosed)[-1]
        fix = f"add its `{BRACKETS[opener.kind]}`"
    else:
        return None
    return failure.report("unclosed-bracket", f"this `{opener.text}` is never closed", fix, opener)


def _lost_header(failure: ParseFailure) -> Diagnostic | None:
    """A bot's line or a table's row, which can stand under only one sort of line."""
    first = failure.tokens[0] if failure.tokens else failure.token
    if first.text in ("prefer", "avoid") and not failure.could_begin(first.text):
        what, header = f"`{first.text}` begins a line of a bot", FORMS["bot"]
    elif first.text == "|" and failure.words[-1] == "|" and not failure.before:
        what, header = "this is a row of a table", "cards Card:"
    else:
        return None
    fix = f"indent it under a line like `{header}`"
    return failure.report("outside-rule", f"{what}, but it is not inside one", fix, first)


def _misplaced_line(failure: ParseFailure) -> Diagnostic | None:
    """A line that belongs in another kind of block, or whose first word is misspelt."""
    if len(failure.before) > 1 or not failure.tokens:
        return None
    first = failure.tokens[0]
    word = first.text
    if first.kind != "NAME" or failure.could_begin(word):
        return None
    if word == "else":
        fix = "line it up with its `if`, straight after that block"
        return failure.report("stray-else", "this `else` has no `if` before it", fix, first)
    block = failure.block
    if word in TOP_LEVEL_WORDS and block in _BLOCKS_IN_WORDS:
        message = f"`{word}` cannot be declared inside {_BLOCKS_IN_WORDS[block]}"
        fix = "move it to the left margin"
        if word == "set" and block is BlockKind.RULE:
            message, fix = "`set` is for options", "to change a variable, write `x = 1`"
        elif word == "each" and block is BlockKind.RULE:
            fix = "to do something for everyone, write `for p in players:`"
        return failure.report("misplaced-declaration", message, fix, first)
    if (
        word in TEST_FORMS
        and word not in STATEMENT_WORDS
        and block in (BlockKind.RULE, BlockKind.FILE)
    ):
        fix = "put it directly under a `test`, outside any `given`"
        return failure.report("misplaced-step", f"`{word}` is a step of a test", fix, first)
    is_statement = word in STATEMENT_WORDS or failure.words[1:2] in (["("], ["."], ["="], ["+="])
    is_heading = failure.words[1:] == [":"] or (
        failure.words[1:2] == ["("] and failure.words[-1] == ":"
    )
    near = _misspelt(failure, word)
    if block is BlockKind.FILE and is_heading and word not in STATEMENT_WORDS and near != "play":
        message = f"this line does not say what sort of rule `{word}` is"
        fix = f"write `to {word}` or `phase {word}`, and call it; the game itself is `play:`"
        return failure.report("outside-rule", message, fix, first)
    if not is_statement and near:
        message = f"no line begins with `{word}`"
        return failure.report("unknown-keyword", message, f"did you mean `{near}`?", first)
    if block is BlockKind.TEST and (is_statement or len(failure.words) == 1):
        fix = "put it under `given:`; to check something, write `expect`; a move is `A: move`"
        return failure.report("statement-in-test", "this is not a step of a test", fix, first)
    if block is BlockKind.FILE and (word == "let" or failure.words[1:2] == ["="]):
        name = failure.words[1] if word == "let" and len(failure.words) > 1 else word
        fix = f"write `def {name} =` for a fixed value or `var {name} =` for one that changes"
        return failure.report("outside-rule", "outside a rule, a name must be declared", fix, first)
    if block is BlockKind.FILE or (block is BlockKind.MEMBERS and is_statement):
        message = "this line is not a declaration, and is inside no rule"
        fix = "indent it under the `play:`, `to`, `phase`, `action`, hook or test it belongs to"
        if failure.words[:3] == ["for", "each", "player"]:
            message, fix = "`each player` takes no `for`", "write `each player:`"
        elif word == "if":
            fix += '; a rule that always watches is `whenever "name" if ...:`'
        return failure.report("outside-rule", message, fix, first)
    return None


def _misspelt(failure: ParseFailure, word: str) -> str | None:
    fitting = [kind for kind in failure.driver.expected(failure.opening) if kind.islower()]
    close = difflib.get_close_matches(
        word[:QUOTED_LENGTH].casefold(), fitting, n=1, cutoff=_FIRST_WORD_SIMILARITY
    )
    swapped = [kind for kind in fitting if sorted(kind) == sorted(word.casefold())]
    return next(iter(close + sorted(swapped)), None)


def _reserved_word(failure: ParseFailure) -> Diagnostic | None:
    word = failure.token.text
    follows = failure.rest[len(word) :].lstrip()[:1]
    wants_name = failure.accepts("NAME") and not failure.accepts("NUMBER")
    if word in RESERVED and wants_name and follows in ("", *"=:,()#"):
        message = f"`{word}` is a word of the language, so it cannot be a name"
        return failure.report("reserved-word", message, "choose another name")
    return None


def _bad_name(failure: ParseFailure) -> Diagnostic | None:
    token = failure.token
    if token.kind == "NUMBER" and failure.accepts("NAME") and re.match(r"\d+\w", failure.rest):
        return failure.report("bad-name", "a name cannot begin with a digit", "put a letter first")
    last = failure.before[-1] if failure.before else token
    if last.kind == "NUMBER" and last.end == token.start and token.text.isupper():
        fix = f'''a card's name goes in quotes: `"{last.text}{token.text}"`'''
        place = (last.start, token.end)
        return failure.report("bad-name", "a name cannot begin with a digit", fix, place)
    if not failure.before or failure.before[-1].kind != "NAME" or failure.accepts("*"):
        return None
    start = failure.before[-1].start
    hyphened = re.compile(r"\w+(?:-\w+)+").match(failure.scanner.text, start, failure.limit)
    if token.kind == "-" and hyphened:
        fix = f"write `{hyphened[0].replace('-', '_')}`"
        return failure.report("bad-name", "a name cannot hold a hyphen", fix, hyphened.span())
    spaced = re.compile(r"\w+(?: \w+)+(?= *[=:(])").match(
        failure.scanner.text, start, failure.limit
    )
    declares = len(failure.before) == 2 and failure.first in ("to", "def", "action", "phase", "let")
    lacks_equals = failure.first in ("def", "let") and not {"=", ":"} & {*failure.words}
    if token.kind == "NAME" and declares and spaced and not lacks_equals:
        fix = f"write `{spaced[0].replace(' ', '_')}`; parameters go in brackets"
        return failure.report("bad-name", "a name cannot hold a space", fix, spaced.span())
    return None


def _nesting(failure: ParseFailure) -> Diagnostic | None:
    """Something that must have a line of its own."""
    for token in (failure.token, *failure.before[-1:]):
        at = failure.before.index(token) if token in failure.before else len(failure.before)
        after_colon = at > 0 and failure.before[at - 1].kind == ":" and not failure.brackets
        if after_colon and token.text in ("if", "for", "while", "repeat") and ":" in failure.rest:
            message = f"`{token.text}` opens a block, so it cannot follow a colon on the same line"
            fix = "move it to the next line, indented"
            return failure.report("one-line-block", message, fix, token)
    if failure.token.kind == "NAME" and failure.previous in _EFFECTS and failure.accepts("*"):
        message = f"`{failure.previous}` cannot be part of a larger expression"
        fix = f"give it a line of its own: `let x = {failure.previous} ...`"
        return failure.report("nested-effect", message, fix, failure.before[-1])
    if failure.token.text == "else" and failure.first == "if" and failure.accepts("_NEWLINE"):
        fix = "move it to the next line, under its `if`"
        return failure.report("stray-else", "`else` begins a line of its own", fix)
    return None


def _conditional(failure: ParseFailure) -> Diagnostic | None:
    words = [token.text for token in failure.before]
    if failure.token.text == "else" and "for" in words and "if" in words[words.index("for") :]:
        message = "after `for`, an `if` picks items and takes no `else`"
        return failure.report("stray-else", message, "put brackets round `a if c else b`")
    if failure.accepts("else") and failure.accepts("*") and failure.token.kind != "NAME":
        fix = "write `a if c else b`; to do something only sometimes, write `if c:` before it"
        if failure.brackets:
            fix = "write `a if c else b`; to pick items, write `x for x in xs if c`"
        return failure.report("missing-else", "this `if` inside a value has no `else`", fix)
    return None


def _missing_part(failure: ParseFailure) -> Diagnostic | None:
    token, first = failure.token, failure.first
    at_end = token.kind == "_NEWLINE"
    starts_value = token.kind in ("NAME", "NUMBER", "STRING")
    fix = sample_fix(failure)
    if (
        first == "def"
        and failure.accepts("=")
        and not failure.brackets
        and "=" not in failure.words
    ):
        return failure.report("missing-equals", "a def needs `=` before its value", fix)
    if first in ("var", "let", "option") and at_end and failure.accepts("="):
        what = "a default" if first == "option" else "a starting value"
        return failure.report("missing-value", f"`{failure.words[1]}` needs {what}", fix)
    if first == "zone" and failure.accepts(":") and not failure.brackets:
        return failure.report("missing-kind", "a zone must say what kind of piece it holds", fix)
    unquoted = all(t.kind != "STRING" for t in failure.before) and failure.could_begin(first)
    if first in _QUOTED and unquoted and (failure.accepts("STRING") or first == "require"):
        return failure.report("missing-text", f"`{first}` needs {_QUOTED[first]} in quotes", fix)
    if first == "else" and len(failure.before) == 1 and failure.words[-1] == ":":
        return failure.report("missing-if", "`else` takes no condition", "write `else if`")
    if failure.accepts(":") and not failure.brackets and (at_end or first not in _COLON_OPTIONAL):
        if at_end and (first in FORMS or first in TEST_FORMS):
            hint = "add `:` at the end of the line" if failure.accepts(":", "_NEWLINE") else fix
            return failure.report("missing-colon", "this line needs a colon", hint)
        has_colon = any(t.kind == ":" and t.start > token.start for t in failure.tokens)
        if starts_value and not has_colon and (first in FORMS or failure.block is BlockKind.TEST):
            message = f"a colon is missing before {shown_token(token)}"
            return failure.report("missing-colon", message, fix or "a move is written `A: move`")
    if starts_value and failure.accepts(",", token.kind):
        message = f"a comma is missing before {shown_token(token)}"
        hint = "put `,` between items, or an operator between values"
        return failure.report("missing-comma", message, fix or hint)
    name = failure.previous
    after_colon = [t.kind for t in failure.before[-2:]] == [":", "NAME"] and failure.accepts("+=")
    if starts_value and (len(failure.before) == 1 or after_colon) and failure.accepts("("):
        return _missing_brackets(failure)
    if (
        failure.block is BlockKind.MEMBERS
        and name == ":"
        and len(failure.before) == 2
        and starts_value
    ):
        message = "a colon gives a field its type; its value follows `=`"
        fix = f"write `{first} = {token.text[:QUOTED_LENGTH]}`"
        return failure.report("missing-equals", message, fix)
    return None


def _missing_brackets(failure: ParseFailure) -> Diagnostic:
    """`draw p`. Only the checker knows whether there is a `draw` to call."""
    word = failure.before[-1]
    message = f"no statement begins with `{word.text}`"
    fix = "call a procedure by its name, with its arguments in brackets; declare one with `to`"
    rest = failure.scanner.text[failure.token.start : failure.tokens[-1].end]
    is_plain = len(rest) <= QUOTED_LENGTH and not re.search(r"[\w\")\]] +[\w\"]", rest)
    call = f"{word.text}({rest if is_plain else '...'})"
    rewording = Rewording(
        word.text, f"`{word.text}` needs brackets round its arguments", f"write `{call}`"
    )
    found = failure.report("missing-brackets", message, fix, (word.start, failure.tokens[-1].end))
    return evolve(found, rewording=rewording)


_CHECKS: tuple[Callable[[ParseFailure], Diagnostic | None], ...] = (
    _lost_header,
    prose,
    foreign_syntax,
    _stray_character,
    _unclosed_quote,
    _brackets,
    _misplaced_line,
    _reserved_word,
    _bad_name,
    _nesting,
    _conditional,
    _missing_part,
)
