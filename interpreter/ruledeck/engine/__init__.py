"""Plays checked rules. Other folders import this module, and nothing inside the engine.

`Game` and `State` are the public API. Tools read a state through an `Inspector`, and do what a
player cannot through a `Harness`. The values that they get back (pieces, zones, designs and
players) are handles with fixed facts only; what changes in play is asked of the inspector.
"""

from ruledeck.engine.explain.derivations import Derivation, Use
from ruledeck.engine.explain.previews import Preview
from ruledeck.engine.explain.probes import Probe, Probed, Prober
from ruledeck.engine.explain.refusals import Refusal, usage
from ruledeck.engine.explain.tracers import (
    CALL_PREFIX,
    HOOK_PREFIX,
    CallLog,
    HitCounter,
    StatementListener,
)
from ruledeck.engine.explain.why import Reason
from ruledeck.engine.explain.writes import Activity, WriteLog
from ruledeck.engine.game import Game, Recipe, checked_seed, load
from ruledeck.engine.harness import Harness
from ruledeck.engine.hints import AT_LIMIT, ORDINARY_INTEREST, Hints, ended_at_limit
from ruledeck.engine.inspector import Call, Inspector, Place
from ruledeck.engine.knowledge.english import opened
from ruledeck.engine.knowledge.positions import Snapshot
from ruledeck.engine.knowledge.redaction import Hidden
from ruledeck.engine.knowledge.story import Event, EventKind
from ruledeck.engine.knowledge.views import (
    PanelView,
    PieceView,
    PlayerView,
    VarView,
    View,
    ZoneView,
)
from ruledeck.engine.observe.observer import ALWAYS, Observation, listed_facts
from ruledeck.engine.observe.scores import NO_COLUMN
from ruledeck.engine.observe.traits import Trait
from ruledeck.engine.observe.viewpoint import Traits
from ruledeck.engine.playthrough import Playthrough, Position, restore, resume
from ruledeck.engine.records import saves
from ruledeck.engine.records.steps import Step, test_lines
from ruledeck.engine.runtime import events
from ruledeck.engine.runtime.chance import Outcome, Script
from ruledeck.engine.runtime.evaluation import Function, Tracer
from ruledeck.engine.runtime.machine import TIME_OUT, TIME_OUT_INDEX, Clock, Result
from ruledeck.engine.runtime.menu import Move, folded, is_short_for
from ruledeck.engine.runtime.primitives import fold_builtin, number_text, plain
from ruledeck.engine.runtime.streams import Streams
from ruledeck.engine.runtime.values import Design, Piece, Player, Skip, Zone, is_move, zones_of
from ruledeck.engine.scorers import Scorers
from ruledeck.engine.state import State, Transcript
from ruledeck.engine.tree import Branch, Node
from ruledeck.ir.analysis.usage import answers_hint

__all__ = [
    "ALWAYS",
    "AT_LIMIT",
    "CALL_PREFIX",
    "HOOK_PREFIX",
    "NO_COLUMN",
    "ORDINARY_INTEREST",
    "TIME_OUT",
    "TIME_OUT_INDEX",
    "Activity",
    "Branch",
    "Call",
    "CallLog",
    "Clock",
    "Derivation",
    "Design",
    "Event",
    "EventKind",
    "Function",
    "Game",
    "Harness",
    "Hidden",
    "Hints",
    "HitCounter",
    "Inspector",
    "Move",
    "Node",
    "Observation",
    "Outcome",
    "PanelView",
    "Piece",
    "PieceView",
    "Place",
    "Player",
    "PlayerView",
    "Playthrough",
    "Position",
    "Preview",
    "Probe",
    "Probed",
    "Prober",
    "Reason",
    "Recipe",
    "Refusal",
    "Result",
    "Scorers",
    "Script",
    "Skip",
    "Snapshot",
    "State",
    "StatementListener",
    "Step",
    "Streams",
    "Tracer",
    "Trait",
    "Traits",
    "Transcript",
    "Use",
    "VarView",
    "View",
    "WriteLog",
    "Zone",
    "ZoneView",
    "answers_hint",
    "checked_seed",
    "ended_at_limit",
    "events",
    "fold_builtin",
    "folded",
    "is_move",
    "is_short_for",
    "listed_facts",
    "load",
    "number_text",
    "opened",
    "plain",
    "restore",
    "resume",
    "saves",
    "test_lines",
    "usage",
    "zones_of",
]
