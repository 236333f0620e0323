"""From files to a checked game: modules, variants, names and types.

`passes` lists the passes. Their result is `model.Rules`, whose bodies are trees of `ir` nodes.
Other folders import only the names below.
"""

from ruledeck.check.analysis import Analysis, Checked
from ruledeck.check.bodies.inference.attributes import built_in_fields
from ruledeck.check.bodies.inference.builtins import function_names
from ruledeck.check.bodies.options import find_option
from ruledeck.check.load.files import BUNDLED, beside, bundled_game, game_file, identity, location
from ruledeck.check.passes import analyze, check_files, check_sources, roots_needed
from ruledeck.check.symbols import Occurrence, Role, Sort, Symbol, SymbolIndex

__all__ = [
    "BUNDLED",
    "Analysis",
    "Checked",
    "Occurrence",
    "Role",
    "Sort",
    "Symbol",
    "SymbolIndex",
    "analyze",
    "beside",
    "built_in_fields",
    "bundled_game",
    "check_files",
    "check_sources",
    "find_option",
    "function_names",
    "game_file",
    "identity",
    "location",
    "roots_needed",
]
