"""Every word of the grammar, by where it is a keyword. A test holds this list to the grammar.

Most keywords are names elsewhere, as `card` is in `for card in deck`, so each group says where
its words are coloured. A word may be in several.
"""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# First on a line, or after `replace`, `extend` or `remove`.
DECLARATIONS = _words("""
    action after before bot card cards changes def each enum extend game instead invariant kind
    measure modify option phase play players record remove replace require restrict ruledeck set
    show shown tag test to use var variant waive whenever with zone
""")

# First on an indented line, or after `:`, `=` or `return`.
STATEMENTS = _words("""
    assert break conceal continue cost create destroy end finish let move nothing offer pay perform
    pick repeat require return reveal say scores settle shuffle together var while winners
""")

# First on an indented line of a test.
STEPS = _words("chance expect given others seed start unchecked")

# First on an indented line of a bot.
PREFERENCES = _words("avoid otherwise prefer")

# Straight after another keyword, as in `expect legal`.
SECOND_WORDS = _words("at error legal no player refused secretly test tests")

# After a value or a name, within a line.
CONNECTIVES = _words("""
    after as becomes bottom by clamped copies copy from hidden leaves let named of otherwise outward
    priority private public quiet resets times to your
""")

# Anywhere.
CONTROL = _words("else for if proceed")
OPERATORS = _words("and in is not or")
CONSTANTS = _words("false none true")
TYPES = _words("Map")

KEYWORDS = frozenset(
    DECLARATIONS + STATEMENTS + STEPS + PREFERENCES + SECOND_WORDS + CONNECTIVES + CONTROL
    + OPERATORS + CONSTANTS + TYPES
)  # fmt: skip

# Not keywords, but names that the language provides.
PROVIDED_NAMES = _words("it me result this viewer")
