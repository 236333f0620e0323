"""Diagnostics for what is right in other languages, with Ruledeck's spelling of it."""

from __future__ import annotations

import re
from collections.abc import Callable

from attrs import evolve

from ruledeck.source import Diagnostic
from ruledeck.source.diagnostics import Rewording
from ruledeck.syntax.forms import STATEMENT_FORMS
from ruledeck.syntax.hints.failure import ParseFailure
from ruledeck.syntax.scanner import COMPARISONS

INFIX_OPERATORS = COMPARISONS | {"and", "or", "+", "-", "*", "/", "..", "otherwise"}
BRACKETS_TO_BREAK = "put brackets round the whole value; a line may break only inside them"

# A pattern, then the code, the message (where `{}` is the match) and the fix.
_SPELLINGS = (
    (r"&&?", "foreign-operator", "`{}` is written as a word", "write `and`"),
    (r"\|\|", "foreign-operator", "`{}` is written as a word", "write `or`"),
    (r"===", "foreign-operator", "there is no `{}`", "write `==`"),
    (r"!==|<>|≠|~=|=/=", "foreign-operator", "there is no `{}`", "write `!=`"),
    (r"!(?!=)", "foreign-operator", "`{}` is written as a word", "write `not`"),
    (r"=<|≤", "foreign-operator", "there is no `{}`", "write `<=`"),
    (r"≥", "foreign-operator", "there is no `{}`", "write `>=`"),
    (r"=>", "foreign-operator", "there is no `{}`", "write `>=` to compare, or `->` before a type"),
    (r":=", "foreign-operator", "there is no `{}`", "write `=`; a new name is `let x = 1`"),
    (r"\+\+", "foreign-operator", "there is no `{}`", "write `+= 1`"),
    (r"--(?=\s*$)", "foreign-operator", "there is no `{}`", "write `-= 1`"),
    (r"//?=|%=", "foreign-operator", "there is no `{}`", "write it in full, as in `x = x // 2`"),
    (r"\*\*|\^", "foreign-operator", "there is no `{}`", "multiply instead, as in `x * x`"),
    (r"\?\?", "foreign-operator", "`{}` is written as a word", "write `otherwise`"),
    (r"\?\.", "foreign-operator", "there is no `{}`", "test `x != none`, then write `x.field`"),
    (r"\.\.[.<=]|…", "foreign-operator", "there is no `{}`", "a range is `1..6`, with both ends"),
    (r"[−–—]", "foreign-operator", "`{}` is a typographer's dash", "write `-`"),
    (r"×", "foreign-operator", "there is no `{}`", "write `*`"),
    (r"÷", "foreign-operator", "there is no `{}`", "write `/`, or `//` to round down"),
    (r";", "semicolon", "`{}` is not used", "drop it: one statement a line, commas in a list"),
    (r"\\$", "broken-line", "`{}` does not join lines", BRACKETS_TO_BREAK),
    (
        r"/\*",
        "foreign-comment",
        "`{}` does not start a comment",
        "start each of its lines with `#`",
    ),
    (r'"""', "foreign-comment", "`{}` is not used", "write a `#` comment above the declaration"),
    (r'f(?=")', "foreign-text", "a text needs no `{}`", "drop it; braces work in every text"),
    (r"[0-9]+(?:_[0-9]+)+", "bad-number", "`{}` is not a number", "write digits only"),
    (r"(?<![\w.)\]])\.[0-9]+", "bad-number", "`{}` needs a digit first", "write `0.5`, not `.5`"),
)

_MAX_SINGLE_QUOTED = 60  # characters; marks further apart are likelier apostrophes
_SINGLE_QUOTED = re.compile(rf"['‘’`]([^'‘’`]{{0,{_MAX_SINGLE_QUOTED}}})['‘’`]")

_FUNCTION = "write `def` for a value, or `to` for something that happens"
_FIRST_WORDS = {
    **dict.fromkeys(("elif", "elsif", "elseif"), "write `else if`"),
    **dict.fromkeys(("function", "func", "fn", "fun", "proc", "procedure", "void"), _FUNCTION),
    **dict.fromkeys(("class", "struct", "type"), "write `kind` for pieces, `record` for values"),
    **dict.fromkeys(("import", "include"), 'write `use decks` or `use "file.rules"`'),
    **dict.fromkeys(("const", "int", "local"), "write `let` in a rule, or `def` outside one"),
    **dict.fromkeys(("switch", "match", "case"), "write `if` and `else if`"),
    **dict.fromkeys(("print", "echo", "log"), 'write `say "text"`'),
    **dict.fromkeys(("loop", "do", "forever"), "write `repeat:`"),
    **dict.fromkeys(("when", "on"), "write `after` for an event, or `whenever` for a condition"),
    **dict.fromkeys(("forbid", "ban", "prevent"), 'write `restrict draw "reason": condition`'),
    "foreach": "write `for x in xs:`",
    "unless": "write `if not`",
    "until": "write `while not`",
    "otherwise": "write `else`",
}


def foreign_syntax(failure: ParseFailure) -> Diagnostic | None:
    return next((found for check in _CHECKS if (found := check(failure))), None)


def _comment(failure: ParseFailure) -> Diagnostic | None:
    if not failure.tokens:
        return None
    first = failure.tokens[0]
    if failure.scanner.text.startswith("--", first.start):
        place = (first.start, first.start + 2)
        return failure.report(
            "foreign-comment", "`--` does not start a comment", "write `#`", place
        )
    # After a value, `// two words` reads as a division until its second word.
    slashes = [token for token in (*failure.before[-2:], failure.token) if token.kind == "//"]
    in_prose = failure.token.kind == "//" or (
        failure.token.text[:1].isalpha() and len(slashes) == 1
    )
    if (
        slashes
        and in_prose
        and not failure.rest.startswith("//=")
        and ":" not in failure.words[-1:]
    ):
        message = "`//` divides; it does not start a comment"
        return failure.report("foreign-comment", message, "write `#`", slashes[0])
    return None


def _spelling(failure: ParseFailure) -> Diagnostic | None:
    text, at = failure.scanner.text, failure.token.start
    nearby = [token for token in (*failure.before[-2:], failure.token) if token.kind != "_NEWLINE"]
    for token in nearby:
        end = min(failure.limit, failure.scanner.line_end(token.start))
        for pattern, code, message, fix in _SPELLINGS:
            found = re.compile(pattern).match(text, token.start, end)
            if found and (at <= found.end() or not text[found.end() : at].strip()):
                return failure.report(code, message.format(found[0]), fix, found.span())
    return None


def _single_quotes(failure: ParseFailure) -> Diagnostic | None:
    if quoted := _SINGLE_QUOTED.match(failure.rest):
        place = (failure.token.start, failure.token.start + quoted.end())
        message = "a text goes between double quotes"
        return failure.report("single-quotes", message, f'write `"{quoted[1]}"`', place)
    return None


def _first_word(failure: ParseFailure) -> Diagnostic | None:
    if failure.first in _FIRST_WORDS and len(failure.before) <= 1:
        word = failure.first
        message = f"`{word}` is not how a line begins in Ruledeck"
    elif failure.first == "elif":  # `elif (x):` gets further, as a call
        word, message = "elif", "`elif` is not how a line begins in Ruledeck"
    else:
        return None
    return failure.report("foreign-keyword", message, _FIRST_WORDS[word], failure.tokens[0])


def _braces(failure: ParseFailure) -> Diagnostic | None:
    brace = failure.token.kind == "{" and failure.accepts(":")
    if brace or (failure.token.kind == "}" and not failure.before):
        fix = "end the line that opens it with `:`, indent the block, and drop the braces"
        return failure.report("braces", "a block is marked by its indent, not by braces", fix)
    return None


def _equals(failure: ParseFailure) -> Diagnostic | None:
    if failure.token.kind == "==" and failure.accepts("="):
        return failure.report("double-equals", "`==` compares; it gives no value", "write `=`")
    if failure.token.kind != "=" or not failure.accepts("=="):
        return None
    opener = failure.before[-2].kind if len(failure.before) > 1 else ""
    if opener in ("(", ",", "{") and failure.accepts(":") and failure.brackets:
        fix = f"write `{failure.previous}: value`, or `==` to compare"
        return failure.report("single-equals", "a name takes its value after a colon here", fix)
    return failure.report("single-equals", "`=` gives a value; it does not compare", "write `==`")


def _loops(failure: ParseFailure) -> Diagnostic | None:
    words = [token.text for token in failure.before[-2:]]
    if words[-1:] == ["for"] and failure.token.kind == "(":
        fix = "write `for x in xs:`, or `for i in 1..n:` to count"
        return failure.report("foreign-loop", "`for` takes no brackets", fix)
    if words[:1] != ["for"] or len(words) < 2:
        return None
    if failure.token.kind == ",":
        fix = "go over a map's keys and look each up: `for key in m`, then `m[key]`"
        return failure.report("foreign-loop", "`for` names one item at a time", fix)
    name = failure.token.text if words[1] in ("each", "every", "all") else words[1]
    if failure.token.kind in ("NAME", "=", ":"):
        message = "a loop is `for`, a name, `in` and a list"
        return failure.report("foreign-loop", message, f"write `for {name} in ...`")
    return None


def _operators(failure: ParseFailure) -> Diagnostic | None:
    word = failure.token.text
    if word in COMPARISONS and failure.accepts("and") and not failure.accepts("=="):
        fix = "write `a < b and b < c`, or `n in 1..6`"
        return failure.report("chained-comparison", "comparisons do not chain", fix)
    negated = [token.text for token in failure.before[-2:]] == ["is", "not"]
    if (negated or failure.previous == "is") and failure.accepts("STRING"):
        message = "`is` tests a kind, a card's name or an action"
        if word == "in":
            return failure.report("misused-is", message, "drop the `is`")
        if word in ("none", "true", "false") or failure.token.kind == "NUMBER":
            return failure.report(
                "misused-is", message, f"write `{'!' if negated else '='}= {word}`"
            )
    if not failure.accepts("*"):
        return None
    if word == "?":
        return failure.report("foreign-operator", "there is no `? :`", "write `a if c else b`")
    if word == "|":
        return failure.report("foreign-operator", "`|` is written as a word here", "write `or`")
    if word in ("AND", "OR", "And", "Or", "IN", "mod"):
        fix = f"write `{'%' if word == 'mod' else word.lower()}`"
        return failure.report("foreign-operator", f"there is no `{word}`", fix)
    if word in ("then", "do") and failure.accepts(":"):
        return failure.report(
            "foreign-keyword", f"a block does not open with `{word}`", "write `:`"
        )
    if word == "(" and failure.before[-2:-1] and failure.before[-2].kind == ".":
        return _method_call(failure)
    return None


def _method_call(failure: ParseFailure) -> Diagnostic:
    name, message = failure.previous, "a value has fields, but no methods to call"
    if name in ("append", "add", "push", "remove", "pop"):
        fix = "a zone changes by `move x to zone`, and a list by `xs += [x]` or `xs -= [x]`"
        return failure.report("method-call", message, fix)
    if form := STATEMENT_FORMS.get(name):
        return failure.report("method-call", message, f"it is written like `{form}`")
    fix = "a function takes the value as an argument, and a field takes no brackets"
    rewording = Rewording(name, message, f"write `{name}(x, ...)`, with the value as `x`")
    return evolve(failure.report("method-call", message, fix), rewording=rewording)


def _slice(failure: ParseFailure) -> Diagnostic | None:
    if failure.token.kind == ":" and failure.brackets[-1:] == ["["] and not failure.unclosed:
        fix = "write `take(xs, n)` or `drop(xs, n)`; a map goes between braces"
        return failure.report("slice", "`:` has no meaning in square brackets", fix)
    return None


def _type_brackets(failure: ParseFailure) -> Diagnostic | None:
    if failure.token.kind in ("[", "<", "(") and failure.accepts("of") and failure.accepts("?"):
        fix = "write `List of Card` or `Map of Player to Int`"
        return failure.report("type-brackets", "a type's parts follow the word `of`", fix)
    return None


def _broken_line(failure: ParseFailure) -> Diagnostic | None:
    if not failure.before and failure.token.text in INFIX_OPERATORS:
        message = f"a line cannot begin with `{failure.token.text}`"
        return failure.report("broken-line", message, BRACKETS_TO_BREAK)
    if (
        failure.token.kind == "_NEWLINE"
        and failure.previous in INFIX_OPERATORS
        and not failure.brackets
    ):
        message = f"the line ends with nothing after `{failure.previous}`"
        return failure.report("broken-line", message, f"finish it, or {BRACKETS_TO_BREAK}")
    return None


_CHECKS: tuple[Callable[[ParseFailure], Diagnostic | None], ...] = (
    _comment,
    _first_word,
    _loops,
    _spelling,
    _single_quotes,
    _braces,
    _equals,
    _operators,
    _slice,
    _type_brackets,
    _broken_line,
)
