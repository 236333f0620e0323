"""The diagnostic for a line that does not parse: its likeliest cause, in the author's words.

The checks run from the most specific to the most general; the first that fits speaks.
"""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Callable

from ruledeck.source import Diagnostic
from ruledeck.syntax.forms import FORMS, STATEMENT_WORDS, TEST_FORMS, TOP_LEVEL_WORDS
from ruledeck.syntax.habits import habit
from ruledeck.syntax.prose import prose
from ruledeck.syntax.scan import BRACKETS, CLOSERS, COMPARISONS, RESERVED, Token
from ruledeck.syntax.stuck import Stuck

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
_QUOTED = {
    **dict.fromkeys(("require", "restrict"), "a reason"),
    **dict.fromkeys(("game", "variant", "show"), "a title"),
    **dict.fromkeys(("card", "invariant", "whenever", "test", "finish"), "a name"),
}
_COLON_OPTIONAL = ("option", "var", "let", "cost", "cards")
_EFFECTS = ("offer", "pick", "create")


def explain(stuck: Stuck) -> Diagnostic:
    return next((found for check in _CHECKS if (found := check(stuck))), None) or _general(stuck)


def _stray_character(stuck: Stuck) -> Diagnostic | None:
    if stuck.token.kind != "STRAY":
        return None
    character = stuck.token.text
    shown = f"`{character}`" if character.isprintable() else "this character"
    if not character.isascii():
        shown += f" ({unicodedata.name(character, f'U+{ord(character):04X}').lower()})"
    plain = unicodedata.normalize("NFKC", character)
    if plain != character and plain.isascii():
        fix = f"write `{plain}`"
    else:
        fix = "delete it, or put it in a text between double quotes"
    return stuck.report("stray-character", f"{shown} has no meaning outside a text", fix)


def _unclosed_quote(stuck: Stuck) -> Diagnostic | None:
    if not stuck.tokens or (last := stuck.tokens[-1]).kind != "UNCLOSED":
        return None
    if brace := re.search(r'(?<!\\)\{[^{}"]*"[^{}]*$', last.text):
        at = last.start + brace.start()
        fix = "close it with `}`, or write `\\{` for the brace itself"
        return stuck.report("unclosed-bracket", "this `{` is never closed", fix, (at, at + 1))
    # With its closing quote missing, a text swallows the opening quote of the next.
    if stuck.token != last and stuck.before and stuck.before[-1].kind == "STRING":
        last = stuck.before[-1]
    fix = 'end the text with `"` on the same line; a quote inside it is `\\"`'
    if last.text.startswith('"') and "”" in last.text:
        fix = 'it opens with a straight quote, so close it with `"` rather than `”`'
    place = (last.start, last.start + 1)
    return stuck.report("unclosed-quote", "this quote is never closed", fix, place)


def _brackets(stuck: Stuck) -> Diagnostic | None:
    token = stuck.token
    if token.kind in CLOSERS and not stuck.brackets:
        return stuck.report(
            "unmatched-bracket",
            f"this `{token.text}` closes nothing",
            "delete it, or add the bracket that opens it",
        )
    if token.kind in CLOSERS and BRACKETS[stuck.brackets[-1]] != token.kind:
        opener = stuck.open_brackets[-1]
        fix = f"write `{BRACKETS[opener.kind]}` before the `{token.text}`, or in its place"
    elif stuck.unclosed and stuck.unclosed[0].start < token.start:
        opener = (stuck.open_brackets or stuck.unclosed)[-1]
        fix = f"add its `{BRACKETS[opener.kind]}`"
    else:
        return None
    return stuck.report("unclosed-bracket", f"this `{opener.text}` is never closed", fix, opener)


def _misplaced_line(stuck: Stuck) -> Diagnostic | None:
    """A line that belongs in another kind of block, or whose first word is misspelt."""
    if len(stuck.before) > 1 or not stuck.tokens:
        return None
    first = stuck.tokens[0]
    word = first.text
    if first.kind != "NAME" or stuck.could_begin(word):
        return None
    if word == "else":
        fix = "line it up with its `if`, straight after that block"
        return stuck.report("stray-else", "this `else` has no `if` before it", fix, first)
    place = stuck.place
    if word in TOP_LEVEL_WORDS and place in ("rule", "test", "members"):
        message = f"`{word}` cannot be declared inside {_PLACES[place]}"
        fix = "move it to the left margin"
        if word == "set" and place == "rule":
            message, fix = "`set` is for options", "to change a variable, write `x = 1`"
        elif word == "each" and place == "rule":
            fix = "to do something for everyone, write `for p in players:`"
        return stuck.report("misplaced-declaration", message, fix, first)
    if word in TEST_FORMS and word not in STATEMENT_WORDS and place in ("rule", "file"):
        fix = "put it directly under a `test`, outside any `given`"
        return stuck.report("misplaced-step", f"`{word}` is a step of a test", fix, first)
    is_statement = word in STATEMENT_WORDS or stuck.words[1:2] in (["("], ["."], ["="], ["+="])
    is_heading = stuck.words[1:] == [":"] or (stuck.words[1:2] == ["("] and stuck.words[-1] == ":")
    near = _misspelt(stuck, word)
    if place == "file" and is_heading and word not in STATEMENT_WORDS and near != "play":
        message = f"this line does not say what sort of rule `{word}` is"
        fix = f"write `to {word}` or `phase {word}`, and call it; the game itself is `play:`"
        return stuck.report("outside-rule", message, fix, first)
    if not is_statement and near:
        message = f"no line begins with `{word}`"
        return stuck.report("unknown-keyword", message, f"did you mean `{near}`?", first)
    if place == "test" and (is_statement or len(stuck.words) == 1):
        fix = "put it under `given:`; to check something, write `expect`; a move is `A: move`"
        return stuck.report("statement-in-test", "this is not a step of a test", fix, first)
    if place == "file" and (word == "let" or stuck.words[1:2] == ["="]):
        name = stuck.words[1] if word == "let" and len(stuck.words) > 1 else word
        fix = f"write `def {name} =` for a fixed value or `var {name} =` for one that changes"
        return stuck.report("outside-rule", "outside a rule, a name must be declared", fix, first)
    if place == "file" or (place == "members" and is_statement):
        message = "this line is not a declaration, and is inside no rule"
        fix = "indent it under the `play:`, `to`, `phase`, `action`, hook or test it belongs to"
        if stuck.words[:3] == ["for", "each", "player"]:
            message, fix = "`each player` takes no `for`", "write `each player:`"
        elif word == "if":
            fix += '; a rule that always watches is `whenever "name" if ...:`'
        return stuck.report("outside-rule", message, fix, first)
    return None


_PLACES = {"rule": "a rule", "test": "a test", "members": "a kind, a card or `each player`"}


def _misspelt(stuck: Stuck, word: str) -> str | None:
    fitting = [kind for kind in stuck.machine.expected(stuck.opening) if kind.islower()]
    close = difflib.get_close_matches(word[:40].casefold(), fitting, n=1, cutoff=0.72)
    swapped = [kind for kind in fitting if sorted(kind) == sorted(word.casefold())]
    return next(iter(close + sorted(swapped)), None)


def _reserved_word(stuck: Stuck) -> Diagnostic | None:
    word = stuck.token.text
    follows = stuck.rest[len(word) :].lstrip()[:1]
    wants_name = stuck.accepts("NAME") and not stuck.accepts("NUMBER")
    if word in RESERVED and wants_name and follows in ("", *"=:,()#"):
        message = f"`{word}` is a word of the language, so it cannot be a name"
        return stuck.report("reserved-word", message, "choose another name")
    return None


def _bad_name(stuck: Stuck) -> Diagnostic | None:
    token = stuck.token
    if token.kind == "NUMBER" and stuck.accepts("NAME") and re.match(r"\d+\w", stuck.rest):
        return stuck.report("bad-name", "a name cannot begin with a digit", "put a letter first")
    last = stuck.before[-1] if stuck.before else token
    if last.kind == "NUMBER" and last.end == token.start and token.text.isupper():
        fix = f'''a card's name goes in quotes: `"{last.text}{token.text}"`'''
        place = (last.start, token.end)
        return stuck.report("bad-name", "a name cannot begin with a digit", fix, place)
    if not stuck.before or stuck.before[-1].kind != "NAME" or stuck.accepts("*"):
        return None
    start = stuck.before[-1].start
    hyphened = re.compile(r"\w+(?:-\w+)+").match(stuck.scanner.text, start, stuck.limit)
    if token.kind == "-" and hyphened:
        fix = f"write `{hyphened[0].replace('-', '_')}`"
        return stuck.report("bad-name", "a name cannot hold a hyphen", fix, hyphened.span())
    spaced = re.compile(r"\w+(?: \w+)+(?= *[=:(])").match(stuck.scanner.text, start, stuck.limit)
    declares = len(stuck.before) == 2 and stuck.first in ("to", "def", "action", "phase", "let")
    lacks_equals = stuck.first in ("def", "let") and not {"=", ":"} & {*stuck.words}
    if token.kind == "NAME" and declares and spaced and not lacks_equals:
        fix = f"write `{spaced[0].replace(' ', '_')}`; parameters go in brackets"
        return stuck.report("bad-name", "a name cannot hold a space", fix, spaced.span())
    return None


def _nesting(stuck: Stuck) -> Diagnostic | None:
    """Something that must have a line of its own."""
    for token in (stuck.token, *stuck.before[-1:]):
        at = stuck.before.index(token) if token in stuck.before else len(stuck.before)
        after_colon = at > 0 and stuck.before[at - 1].kind == ":" and not stuck.brackets
        if after_colon and token.text in ("if", "for", "while", "repeat") and ":" in stuck.rest:
            message = f"`{token.text}` opens a block, so it cannot follow a colon on the same line"
            fix = "move it to the next line, indented"
            return stuck.report("one-line-block", message, fix, token)
    if stuck.token.kind == "NAME" and stuck.previous in _EFFECTS and stuck.accepts("*"):
        message = f"`{stuck.previous}` cannot be part of a larger expression"
        fix = f"give it a line of its own: `let x = {stuck.previous} ...`"
        return stuck.report("nested-effect", message, fix, stuck.before[-1])
    if stuck.token.text == "else" and stuck.first == "if" and stuck.accepts("_NEWLINE"):
        fix = "move it to the next line, under its `if`"
        return stuck.report("stray-else", "`else` begins a line of its own", fix)
    return None


def _conditional(stuck: Stuck) -> Diagnostic | None:
    words = [token.text for token in stuck.before]
    if stuck.token.text == "else" and "for" in words and "if" in words[words.index("for") :]:
        message = "after `for`, an `if` picks items and takes no `else`"
        return stuck.report("stray-else", message, "put brackets round `a if c else b`")
    if stuck.accepts("else") and stuck.accepts("*") and stuck.token.kind != "NAME":
        fix = "write `a if c else b`; to do something only sometimes, write `if c:` before it"
        if stuck.brackets:
            fix = "write `a if c else b`; to pick items, write `x for x in xs if c`"
        return stuck.report("missing-else", "this `if` inside a value has no `else`", fix)
    return None


def _missing_part(stuck: Stuck) -> Diagnostic | None:
    token, first = stuck.token, stuck.first
    at_end = token.kind == "_NEWLINE"
    starts_value = token.kind in ("NAME", "NUMBER", "STRING")
    fix = _form(stuck)
    if first == "def" and stuck.accepts("=") and not stuck.brackets and "=" not in stuck.words:
        return stuck.report("missing-equals", "a def needs `=` before its value", fix)
    if first in ("var", "let", "option") and at_end and stuck.accepts("="):
        what = "a default" if first == "option" else "a starting value"
        return stuck.report("missing-value", f"`{stuck.words[1]}` needs {what}", fix)
    if first == "zone" and stuck.accepts(":") and not stuck.brackets:
        return stuck.report("missing-kind", "a zone must say what kind of piece it holds", fix)
    unquoted = all(t.kind != "STRING" for t in stuck.before) and stuck.could_begin(first)
    if first in _QUOTED and unquoted and (stuck.accepts("STRING") or first == "require"):
        return stuck.report("missing-text", f"`{first}` needs {_QUOTED[first]} in quotes", fix)
    if first == "else" and len(stuck.before) == 1 and stuck.words[-1] == ":":
        return stuck.report("missing-if", "`else` takes no condition", "write `else if`")
    if stuck.accepts(":") and not stuck.brackets and (at_end or first not in _COLON_OPTIONAL):
        if at_end and (first in FORMS or first in TEST_FORMS):
            hint = "add `:` at the end of the line" if stuck.accepts(":", "_NEWLINE") else fix
            return stuck.report("missing-colon", "this line needs a colon", hint)
        has_colon = any(t.kind == ":" and t.start > token.start for t in stuck.tokens)
        if starts_value and not has_colon and (first in FORMS or stuck.place == "test"):
            message = f"a colon is missing before {_shown(token)}"
            return stuck.report("missing-colon", message, fix or "a move is written `A: move`")
    if starts_value and stuck.accepts(",", token.kind):
        message = f"a comma is missing before {_shown(token)}"
        hint = "put `,` between items, or an operator between values"
        return stuck.report("missing-comma", message, fix or hint)
    name = stuck.previous
    after_colon = [t.kind for t in stuck.before[-2:]] == [":", "NAME"] and stuck.accepts("+=")
    if starts_value and (len(stuck.before) == 1 or after_colon) and stuck.accepts("("):
        message = f"`{name}` needs brackets round its arguments"
        return stuck.report("missing-brackets", message, f"write `{name}({token.text[:40]}, ...)`")
    if stuck.place == "members" and name == ":" and len(stuck.before) == 2 and starts_value:
        message = "a colon gives a field its type; its value follows `=`"
        return stuck.report("missing-equals", message, f"write `{first} = {token.text[:40]}`")
    return None


def _general(stuck: Stuck) -> Diagnostic:
    expected = set(stuck.expected) - {"_INDENT", "_DEDENT", "$END"}
    if {"NUMBER", "("} <= expected:
        wanted = ["a value"] if stuck.before or stuck.place != "rule" else ["a statement"]
    elif "Map" in expected:
        wanted = ["a type"]
    else:
        if "*" in expected:
            expected -= _OPERATORS | {"+=", "-=", "*="}
        wanted = sorted({_IN_WORDS.get(kind, f"`{kind}`") for kind in expected})
    token = stuck.token
    if len(wanted) > 6 or not wanted:
        message = f"{_shown(token)} cannot {'come here' if stuck.before else 'begin a line here'}"
    else:
        after = f" after {_shown(stuck.before[-1])}" if stuck.before else ""
        choices = " or ".join(filter(None, (", ".join(wanted[:-1]), wanted[-1])))
        found = "the line ends" if token.kind == "_NEWLINE" else f"found {_shown(token)}"
        message = f"expected {choices}{after}, but {found}"
    keywords = sorted(kind for kind in stuck.expected if kind.islower() and kind != token.text)
    # `hand` is no slip for `and`, nor `has` for `as`.
    keywords = [word for word in keywords if word not in _OPERATORS or word != token.text[1:]]
    close = difflib.get_close_matches(token.text[:40].casefold(), keywords, n=1, cutoff=0.75)
    if close:
        fix = f"did you mean `{close[0]}`?"
    elif token.text == "for" and "*" in stuck.expected and not stuck.brackets:
        fix = "to make a list, put it in square brackets: `[x for x in xs]`"
    elif token.kind == "," and stuck.accepts("for") and stuck.accepts(":"):
        fix = "each name has its own `for`, with no comma: `for p in players for c in p.hand`"
    elif stuck.previous in ("replace", "extend") and len(stuck.before) == 1:
        fix = f"say what sort of thing it is, as in `{FORMS[stuck.previous]}`"
    elif token.kind == "_NEWLINE":
        fix = _form(stuck) or "finish the line"
    elif (
        token.kind in ("NAME", "NUMBER", "STRING")
        and wanted == [_IN_WORDS["_NEWLINE"]]
        and "*" in stuck.expected
    ):
        fix = "put an operator such as `and` or `+` between the two values, or start a new line"
    elif token.kind in CLOSERS:
        fix = _form(stuck) or f"add what is missing before the {_shown(token)}"
    else:
        fix = _form(stuck) or f"delete {_shown(token)}, or add what is missing before it"
    return stuck.report(
        "unfinished-line" if token.kind == "_NEWLINE" else "unexpected", message, fix
    )


def _form(stuck: Stuck) -> str:
    """A sample of the kind of line that went wrong, as a fix."""
    forms = FORMS | TEST_FORMS if stuck.place == "test" else FORMS
    if stuck.place == "rule":
        forms = forms | {"var": "var total = 0"}
    # The last statement to begin is the one at fault: `if c: move x`.
    starts = [
        b.text for a, b in zip(stuck.before, stuck.before[1:], strict=False) if a.kind in ":="
    ]
    inner = [word for word in starts if word in STATEMENT_WORDS and word in forms]
    word = inner[-1] if inner else stuck.first or next(iter(stuck.words), "")
    return f"it is written like `{forms[word]}`" if word in forms and not stuck.brackets else ""


def _shown(token: Token) -> str:
    if token.kind == "_NEWLINE":
        return "the end of the line"
    return f"`{token.text}`" if len(token.text) <= 40 else f"`{token.text[:37]}...`"


_CHECKS: tuple[Callable[[Stuck], Diagnostic | None], ...] = (
    prose,
    habit,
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
