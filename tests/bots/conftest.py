"""Games written in a test, and a cache that no other test has filled."""

import itertools

import pytest

import ruledeck


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEDECK_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def game_from(tmp_path):
    """The first text is a game, and any others are the bodies of its variants."""
    numbers = itertools.count()

    def load(text, *variants, **settings):
        folder = tmp_path / f"game{next(numbers)}"
        folder.mkdir()
        (folder / "game.rules").write_text(text, encoding="utf-8")
        files = [folder / f"variant{number}.rules" for number in range(len(variants))]
        for file, body in zip(files, variants, strict=True):
            file.write_text(f'variant "{file.stem}" of "game.rules"\n{body}\n', encoding="utf-8")
        return ruledeck.load(folder / "game.rules", *files, **settings)

    return load
