"""Diagnostics for lines written as a rulebook would put them, with the author's line reworded."""

from __future__ import annotations

import re

from ruledeck.source import Diagnostic
from ruledeck.syntax.hints.failure import ParseFailure

_MAX_LINE_LENGTH = 300  # longer ones are not prose, and would make the patterns slow
_START = r"(?:^|(?<=: ))"  # of a statement
_VALUE = r"[\w.]+(?:\([^()]*\))?"
_VISIBILITY = "public|private|hidden|outward"

_BY_SIGN = "a comparison is written with a sign, not in words"
_COMPARISONS = {
    "at least|(?:greater|more) than or equal to": ">=",
    "at most|(?:less|fewer) than or equal to": "<=",
    "(?:greater|more|higher|bigger) than|above|exceeds": ">",
    "(?:less|fewer|lower|smaller) than|below": "<",
    "not equal to|does not equal": "!=",
    "equal to|equals": "==",
}

# A pattern that covers the offending word, then the code, the message and the fix.
_PHRASES = (
    *(
        (rf"(?<= )(?:is )?(?:{words})(?= [\w(])", "prose", _BY_SIGN, f"write `{sign}`")
        for words, sign in _COMPARISONS.items()
    ),
    (
        rf"({_VALUE}) (?:contains|includes) ({_VALUE})",
        "prose",
        "`in` tests what a zone or list holds",
        r"write `\2 in \1`",
    ),
    (r"\b(\w+)['’]s (\w+)\b(?!['’])", "prose", "a dot says whose it is", r"write `\1.\2`"),
    (r"\b(?:my|your) (?!in\b|to\b)(\w+)", "prose", "a dot says whose it is", r"write `me.\1`"),
    (
        rf"{_START}move (?:top )?(\d+) (?:cards? )?(?:from|of) ({_VALUE}) to ({_VALUE})",
        "prose",
        "`move` takes the pieces themselves, not a number of them",
        r"write `move top(\2, \1) to \3`",
    ),
    (
        rf"{_START}move ({_VALUE}) from {_VALUE} to ({_VALUE})",
        "prose",
        "`move` takes no `from`: a piece leaves wherever it is",
        r"write `move \1 to \2`",
    ),
    (
        r"\bto ([\w.]+) (?:at|on) (?:the )?bottom$",
        "word-order",
        "`bottom of` comes before the zone",
        r"write `to bottom of \1`",
    ),
    (
        r"\b(to|in) ([\w.]+) (?:at|on) (?:the )?top$",
        "prose",
        "a piece goes on top unless the line says otherwise",
        r"write `\1 \2`",
    ),
    (
        r"\bto (?!.* to )(.+?) at .+",
        "prose",
        "`move` takes no `at`: a piece goes on top of a zone, or to `bottom of` it",
        r"write `to \1`, then set its place with `slide(zone, piece, n)`; "
        "or keep places apart with a zone that has an index, in square brackets",
    ),
    (
        rf"(?<!to )\b(top|bottom|owner)(?: card)? of ({_VALUE})",
        "prose",
        r"`\1` follows a dot",
        r"write `\2.\1`",
    ),
    (
        rf"\b(?:number|count|size) of (?:cards in )?({_VALUE})",
        "prose",
        "`count` says how many there are",
        r"write `count(\1)`",
    ),
    (
        rf"{_START}add (\d+) to ({_VALUE})",
        "prose",
        "a number grows with `+=`",
        r"write `\2 += \1`",
    ),
    (
        rf"{_START}subtract (\d+) from ({_VALUE})",
        "prose",
        "a number shrinks with `-=`",
        r"write `\2 -= \1`",
    ),
    (
        rf"{_START}(end|shuffle|reveal|destroy|move) the (?!to\b)({_VALUE})",
        "prose",
        "a name takes no `the`",
        r"write `\1 \2`",
    ),
    (
        r"^(before|after|instead of) (?:each|every|the|an?) (?!if\b)(\w+)",
        "prose",
        "a hook names its rule alone, and runs every time",
        r"write `\1 \2`",
    ),
    (
        r"^repeat until (.+):",
        "foreign-loop",
        "`repeat` takes no `until`",
        r"write `while not (\1):`",
    ),
    (r"^repeat while (.+):", "foreign-loop", "`while` needs no `repeat`", r"write `while \1:`"),
    (
        r"^(end \w+|break|continue|return|finish \"[^\"]*\") if (?!.* else )([^:]+)$",
        "word-order",
        "`if` comes before what it governs",
        r"write `if \2: \1`",
    ),
    (
        r"(?:(?<==)|(?<=return)) if (.+?)(?: then|:) (.+) else:? (.+)",
        "word-order",
        "inside a value, `if` follows the first answer",
        r"write `\2 if \1 else \3`",
    ),
    (
        rf"{_START}offer (\w+) to ({_VALUE})",
        "word-order",
        "`offer` names the player first",
        r"write `offer \2: \1`",
    ),
    (
        rf"^({_VISIBILITY}) zone (\w+): (\w+)",
        "word-order",
        r"`\1` follows the zone's kind",
        r"write `zone \2: \3 \1`",
    ),
    (
        rf"^zone (\w+): ({_VISIBILITY}) (\w+)",
        "word-order",
        r"`\2` follows the zone's kind",
        r"write `zone \1: \3 \2`",
    ),
    (
        rf"^({_VISIBILITY}) var (\w+) =",
        "word-order",
        r"`\1` follows the variable's name",
        r"write `var \2 \1 =`",
    ),
    (
        r"^zone (\w+): (?:List|Zone) of (?!(?:Int|Number|Bool|Text|Player)\b)(\w+)",
        "unexpected",
        "a zone names only the kind of piece that it holds",
        r"write `zone \1: \2`",
    ),
    (
        rf"^(\w+): (\w+) ({_VISIBILITY})$",
        "unexpected",
        "a zone's line begins with `zone`",
        r"write `zone \1: \2 \3`",
    ),
    (r"(?<= in )(\d+) to (\w+)", "prose", "a range is written with dots", r"write `\1..\2`"),
    (r"(?<=[\w)] )where(?= \w)", "prose", "`where` does not pick items", "write `if`"),
    (
        r"\b(any|all|every) (\w+) in ([\w.]+)",
        "prose",
        "`any` and `all` take a condition for each item, in brackets",
        r"write `any(condition for \2 in \3)`, or `all(...)`",
    ),
    (
        rf"{_START}([\w.]+) wins$",
        "prose",
        "`finish` ends the game and names the winners",
        r'write `finish "ending": winners [\1]`',
    ),
    (
        r"(?<=[(,] |.\()(Int|Number|Bool|Text|Player|Card) (\w+)(?=[,)])",
        "word-order",
        "a parameter's type follows its name",
        r"write `\2: \1`",
    ),
    (r"(?<= )=\+", "word-order", "there is no `=+`", "write `+=`"),
    (r"^let (\w+\.\w+) =", "unexpected", "`let` makes a new name", r"write `\1 =`"),
    (r"^def .*= return ", "unexpected", "a value after `=` needs no `return`", "drop `return`"),
    (r"^use (\w+) (\w+)$", "bad-name", "a name cannot hold a space", r"write `use \1_\2`"),
    (
        r"^remove (?!action|card|hook|require|whenever|invariant|show|measure|bot|test)(\w+)$",
        "unfinished-line",
        r"`remove` must say what sort of thing `\1` is",
        r"write it like `remove action \1`",
    ),
)


def prose(failure: ParseFailure) -> Diagnostic | None:
    if not failure.tokens:
        return None
    line = failure.scanner.text[failure.start : failure.tokens[-1].end]
    at = min(failure.token.start - failure.start, len(line))
    for pattern, code, message, fix in _PHRASES if len(line) <= _MAX_LINE_LENGTH else ():
        for found in re.finditer(pattern, line):
            if found.start() <= at <= found.end():
                place = (failure.start + found.start(), failure.start + found.end())
                return failure.report(code, found.expand(message), found.expand(fix), place)
    return None
