"""Small games written inside a test."""

from textwrap import dedent

import ruledeck

HEAD = 'game "Corner"\nplayers 2\n'


def load(folder, rules, *variants):
    """Each variant is written over the one before it."""
    path = folder / "game.rules"
    text = dedent(rules)
    head = 'game "Corner"\n' if "\nplayers " in text else HEAD
    path.write_text(head + text + ("" if "play:" in text else '\nplay: finish "done"\n'))
    for number, variant in enumerate(variants):
        base, path = path, folder / f"variant{number}.rules"
        path.write_text(f'variant "V{number}" of "{base.name}"\n{dedent(variant)}')
    return ruledeck.load(path)
