"""Opens sessions of a small game, in a folder of their own and with no front end."""

import shutil
from pathlib import Path

import pytest

import ruledeck
from ruledeck.session import Auto, BotTurn, Setup


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("duel.rules"), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RULEDECK_SAVES", str(tmp_path / "saves"))
    return tmp_path


@pytest.fixture
def duel(folder):
    """A session that has not started. `amended` is the text of a variant."""

    def duel(seats="human", amended="", auto=Auto.FORCED, **flags):
        (folder / "variant.rules").write_text(f'variant "V" of "duel.rules"\n{amended}\n')
        setup = Setup(seats.split(","), auto=auto, budget=2, **flags)
        return setup.new(ruledeck.load("variant.rules"), seed=1)

    return duel


@pytest.fixture
def play():
    """Makes these moves for whoever is asked, with the bots' replies. Gives why it then stopped."""

    def advance(session):
        while isinstance(turn := session.advance(), BotTurn):
            session.accept(turn.think())
        return turn

    def play(session, *moves):
        stop = advance(session)
        for move in moves:
            session.play(session.state.player, move)
            stop = advance(session)
        return stop

    return play
