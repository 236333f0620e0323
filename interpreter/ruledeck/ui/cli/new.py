"""`ruledeck new`: a starter game, or a starter variant of an existing one."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ruledeck.check import BUNDLED, Checked, check_files, game_file
from ruledeck.engine import Game
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import usage
from ruledeck.source.files import relative_name, write_whole
from ruledeck.source.text import for_shell, harmless
from ruledeck.syntax import quote
from ruledeck.ui.cli.shared import common
from ruledeck.ui.console import say

NewFile = Annotated[str, typer.Argument(metavar="FILE", help="The .rules file to write.")]
Of = Annotated[
    str | None, typer.Option("--of", metavar="GAME", help="Start a variant of this game.")
]

_GAME = """\
# Each round everyone plays a card, and the highest takes them all. Whoever takes most wins.
ruledeck 1
game TITLE
players 2..4

use decks

# Cards dealt to each player.
option hand_size = 5

require "there are too few cards": hand_size * count(players) <= count(cards(Card))

kind Card:
    power: Int

cards Card:
    | name   | copies | power |
    | Mouse  | 8      | 1     |
    | Cat    | 7      | 2     |
    | Wolf   | 6      | 3     |
    | Dragon | 3      | 4     |

# The cards that are not dealt.
zone deck: Card hidden = cards(Card)

each player:
    # The cards that this player can still play.
    zone hand: Card private
    # The card that this player has put down this round.
    zone played: Card public
    # The cards that this player has taken.
    zone pile: Card public

# How strong a card is.
def strength(card: Card) = card.power

# Puts a card from your hand face up.
action play(card in me.hand):
    move card to me.played

# Everyone plays a card. Of equal cards, the first played is the stronger.
phase round(leader: Player) -> Player:
    for p in seats_from(leader): offer p: play
    let winner = highest(p in seats_from(leader) by strength(p.played.top))
    for p in players: move p.played to winner.pile
    return winner

play:
    shuffle deck
    deal_from(deck, [p.hand for p in players], hand_size)
    var leader = players[0]
    while not empty(leader.hand):
        leader = round(leader)
    finish "hands empty": scores {p: count(p.pile) for p in players}

# What the `mcts` bot aims for.
modify standing(p): count(p.pile)

invariant "nobody plays two cards in a round" for p in players: count(p.played) <= 1

test "the stronger card takes both":
    given:
        move named(deck, "Cat") to A.hand
        move named(deck, "Wolf") to B.hand
    start at round(A)
    A: play Cat
    B: play Wolf
    expect count(B.pile) == 2 and empty(A.pile)
"""


def new(file: NewFile, of: Of = None, as_json: common.Json = False) -> None:
    """Write a starter game, or a starter variant."""
    with common.reporting(as_json):
        path = _path(file)
        title = quote(
            re.sub(r"[-_\s]+", " ", harmless(path.stem)).strip().capitalize() or "Untitled"
        )
        _create(path, _GAME.replace("TITLE", title) if of is None else _variant(path, title, of))
    if as_json:
        common.print_json({"file": str(path)})
        return
    shown = for_shell(str(path))
    say(f"Wrote {path}. Next:")
    say(f"  ruledeck rules {shown}" if of else f"  ruledeck play {shown}")
    say(f"  ruledeck validate {shown}")


def _path(file: str) -> Path:
    if not os.path.basename(file).strip(".") or "\0" in file:
        raise UsageError(f"`{file}` is not a file's name; try `ruledeck new my-rules.rules`")
    return Path(file if file.lower().endswith(".rules") else f"{file}.rules")


def _create(path: Path, text: str) -> None:
    if os.path.lexists(path):
        raise UsageError(f"`{path}` already exists, and is left as it is; pick another name")
    write_whole(text.encode(errors="replace"), path, make_folder=True)


def _variant(path: Path, title: str, of: str) -> str:
    base = game_file(of)
    checked = check_files([base])
    common.warn_of_cards(checked.warnings)
    rules = checked.rules
    if base.startswith(BUNDLED):
        named = Path(base).stem.replace("-", "_")
    else:
        named = quote(relative_name(base, path.parent))
    test = "the game still starts"
    while any(test == inherited.name for inherited in rules.tests):
        test += " again"
    lines = [
        "# Say here what this house rule is for.",
        f"variant {title} of {named}",
        "",
        "# `ruledeck rules` lists every name that you can amend. Here are some ways to do it:",
        "# take the `# ` from a line and change it to suit.",
        "",
        *(f"# {example}" for example in _examples(checked)),
        "",
        "# Show your rule at work. The game's own tests run too.",
        f'test "{test}":',
        "    start",
        "    expect over or asked != none",
    ]
    return "\n".join(lines) + "\n"


def _examples(checked: Checked) -> list[str]:
    """One amendment of each common sort, in this game's own names."""
    rules = checked.rules
    played = usage.in_play(rules, tools=False)
    own = [r for r in (*rules.options.values(), *rules.routines, *rules.defs) if r in played]
    own.sort(key=lambda rule: rules.origins.get(rule.span.source.name) == "library")
    examples: dict[str, str] = {}
    for rule in own:
        match rule:
            case model.Option(listed=(), default=ir.Const(value=int(value), type=t.INT)):
                with suppress(RuledeckError):  # the rules may refuse that value
                    if "set" not in examples:
                        Game(checked, None, {rule.name: value + 1}, optimize=False).start(0)
                        examples["set"] = f"set {rule.name} = {value + 1}"
            case model.Routine(word="action"):
                examples.setdefault("after", f'after {rule.name}: say "{{me}} did it"')
                if rule.given < len(rule.parameters):  # so it is seldom the move of last resort
                    restriction = f'restrict {rule.name} "the first seat may not": me.seat > 0'
                    examples.setdefault("restrict", restriction)
            case model.Def(returns=t.INT, parameters=[_, *_], stateless=False):
                examples.setdefault("modify", f"modify {_called(rule)}: it + 1")
    return [examples[word] for word in ("set", "modify", "restrict", "after") if word in examples]


def _called(definition: model.Def) -> str:
    return f"{definition.name}({', '.join(p.name for p in definition.parameters)})"
