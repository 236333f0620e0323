"""From files to a checked game: modules, variants, names and types.

`game` lists the passes. Their result is `model.Rules`, whose bodies are trees of `ir` nodes.
"""

from ruledeck.check.files import game_file
from ruledeck.check.game import Checked, check_files, check_sources

__all__ = ["Checked", "check_files", "check_sources", "game_file"]
