"""From files to a checked game: modules, variants, names and types.

`passes` lists the passes. Their result is `model.Rules`, whose bodies are trees of `ir` nodes.
Other folders import only the names below.
"""

from ruledeck.check.bodies.options import find_option
from ruledeck.check.load.files import BUNDLED, beside, game_file, identity, location
from ruledeck.check.passes import Checked, check_files, check_sources, roots_needed

__all__ = [
    "BUNDLED",
    "Checked",
    "beside",
    "check_files",
    "check_sources",
    "find_option",
    "game_file",
    "identity",
    "location",
    "roots_needed",
]
