"""Prints the TextMate grammar that `editors/vscode/syntaxes/rules.tmLanguage.json` holds."""

from __future__ import annotations

import json

from ruledeck.ui.colour.patterns import ESCAPE, PATTERNS, STRING_END, STRING_START, Pattern, Style


def grammar() -> str:
    braces = {
        "begin": r"\{",
        "end": r"\}|$",
        "name": "meta.template.expression.ruledeck",
        "contentName": "meta.embedded.line.ruledeck",
        "captures": {"0": {"name": "punctuation.definition.template-expression.ruledeck"}},
        "patterns": [{"include": "#braces"}, {"include": "$self"}],
    }
    string = {
        "begin": STRING_START,
        "end": f"{STRING_END}|$",
        "name": "string.quoted.double.ruledeck",
        "patterns": [
            {"match": ESCAPE, "name": "constant.character.escape.ruledeck"},
            {"include": "#braces"},
        ],
    }
    whole = {
        "comment": "Written by `python -m ruledeck.ui.colour.textmate`. Edit words.py instead.",
        "name": "Ruledeck",
        "scopeName": "source.ruledeck",
        "patterns": [string, *map(_rule, PATTERNS)],
        "repository": {"braces": braces},
    }
    return json.dumps(whole, indent=2) + "\n"


def _rule(pattern: Pattern) -> dict[str, object]:
    captures = {
        str(group): {"name": f"{style.value}.ruledeck"}
        for group, style in enumerate(pattern.styles, 1)
        if style is not Style.PLAIN
    }
    return {"match": pattern.regex, "captures": captures}


if __name__ == "__main__":
    print(grammar(), end="")
