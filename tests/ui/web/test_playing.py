"""A table in play, through its HTTP interface."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ruledeck
from ruledeck.session import Setup
from ui.web.tables import LocalThinker, cards, eventually, load, orchard


def test_a_move_reaches_everyone_who_is_waiting(serve):
    table = serve(orchard())
    table[0].scene()
    before = table[1].scene()
    assert (before["question"], before["status"]) == (None, "Waiting for A…")
    assert table[1].send("GET", f"scene?after={before['revision']}").status == 204
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(table[1].get, "scene", after=before["revision"], wait=1)
        table[0].play("plant Apple b1")
        after = waiting.result()
    assert after["question"]["barred"] == ["sell"]
    assert after["log"]["entries"][-1]["text"] == "A: plant Apple b1."
    top_row = after["table"]["boards"][0]["rows"][0]["cells"]
    assert [[card["name"] for card in cell["pieces"]] for cell in top_row] == [[], ["Apple"], []]


def test_a_refused_move_gets_its_reason_and_changes_nothing(serve):
    table = serve(orchard())
    stale = table[0].scene()["position"]
    assert table[1].post("move", 409, move="rest") == "it is A's move"
    assert table[0].post("move", 409, move="plant Quince a0") == "it costs 9, and you have 3"
    assert table.spectator.post("move", 403, move="rest") == "a spectator only watches"
    assert table[0].scene()["position"] == stale
    table[0].play("rest")
    table[1].play("rest")
    assert "moved on" in table[0].post("move", 409, move="rest", position=stale)
    assert table[0].scene()["moves_made"] == 2


def test_why_not_gives_the_rules_own_reason(serve):
    table = serve(orchard())
    table[0].play("plant Apple a1")
    scene = table[1].scene()
    quince = scene["table"]["players"][1]["zones"][0]["pieces"][-1]["id"]
    taken = scene["table"]["boards"][0]["rows"][0]["cells"][0]["id"]

    def reasons(target, *beginnings):
        answer = table[1].post("why", target=target, beginnings=beginnings)
        return [each["reason"] for each in answer["reasons"]]

    assert reasons(quince)[0] == "it costs 9, and you have 3"
    assert reasons(taken, "plant Pear") == ["that bed is taken"]
    assert reasons("", "sell") == ["nobody is buying"]


def test_undo_needs_everyones_consent_and_goes_back_to_the_askers_own_move(serve):
    table = serve(orchard())
    assert table[0].post("propose", 409, what="undo") == "you have no move to take back"
    table[0].play("plant Apple a0")
    table[1].play("plant Pear a1")
    table[0].post("propose", what="undo")
    table[0].post("consent", agrees=True)  # one's own consent is not another's
    assert table[1].scene()["proposal"]["is_asked"]
    table[1].post("consent", agrees=False)
    scene = table[0].scene()
    assert (scene["moves_made"], scene["notice"]) == (2, "B refused the undo.")
    table[0].post("propose", what="undo")
    table[1].post("consent", agrees=True)
    assert table[0].scene()["moves_made"] == 0


def test_a_move_cancels_a_request_to_undo(serve):
    table = serve(orchard())
    table[0].play("rest")
    table[0].post("propose", what="undo")
    table[1].play("rest")
    assert table[1].post("consent", 409, agrees=True) == "nothing is waiting for your answer"


def test_a_thinking_bot_blocks_nobody_and_an_undo_discards_its_move(serve):
    thinker = LocalThinker()
    thinker.may_think.clear()
    table = serve(orchard("human", "random"), thinker=thinker)
    table[0].play("plant Apple a0")
    assert table.spectator.scene()["status"] == "B is thinking…"
    table[0].post("propose", what="undo")
    thinker.may_think.set()
    assert table[0].post("hint")["move"] in {
        m["text"] for m in table[0].scene()["question"]["moves"]
    }
    assert table[0].scene()["moves_made"] == 0


def test_each_move_is_on_the_disk_and_a_save_outlasts_later_moves(serve):
    table = serve(orchard("human", "human"))
    table[0].play("plant Apple a0")
    message = table[1].post("save")["message"]
    assert message == "Saved on the host's machine, as table0-move-1.json"
    table[1].play("rest")
    assert ruledeck.restore("table0.json").moves_made == 2
    assert ruledeck.restore("table0-move-1.json").moves_made == 1


def test_play_goes_on_with_a_warning_when_the_game_cannot_be_saved(serve):
    table = serve(orchard())
    Path("table0.json").unlink()
    Path("table0.json").mkdir()
    table[0].play("rest")
    assert "could not be saved" in table[1].scene()["notice"]
    assert "is a folder" in table.told[-1]


def test_playing_again_keeps_the_finished_game(serve):
    table = serve(orchard())
    assert table[0].post("propose", 409, what="rematch") == "this game is not over"
    for move in ("plant Apple a0", *["rest"] * 5):
        table[table.table.session.state.player].play(move)
    assert table.spectator.scene()["result"]["verdict"] == "A wins"
    table[0].post("propose", what="rematch")
    table[1].post("propose", what="rematch")
    assert table[0].scene()["moves_made"] == 0
    assert ruledeck.restore("table0-move-6.json").over


def test_a_question_with_one_answer_is_asked_only_with_auto_off(serve, variant):
    house = variant('restrict plant "no planting": me.seat == 1')
    session = orchard("human", "random", variants=(house,))
    session.seats.skipping.clear()
    table = serve(session)
    assert [move["text"] for move in table[0].scene()["question"]["moves"]] == ["rest"]
    table[0].post("auto", on=True)
    table[0].play("rest")
    assert eventually(lambda: table[0].scene()["result"])["ending"] == "harvest"
    assert json.loads(Path("table0.json.links").read_text())["always_asked"] == []


def test_the_clock_ends_a_phase_once_its_player_is_there(serve, tmp_path):
    Path("timed.rules").write_text(
        'game "Timed"\nplayers 1\naction wait(n in 1..2): say "waits"\n'
        "phase turn:\n    start_clock(players[0], 1)\n    offer players[0]: wait\n"
        'play:\n    turn\n    finish "done"\n'
    )
    table = serve(Setup().new(load(tmp_path / "timed.rules"), 1))
    assert table[0].scene()["seconds_left"] > 0
    assert eventually(lambda: table[0].scene()["result"])
    assert table[0].scene()["notice"] == "Time is up."


def test_a_failing_rule_refuses_the_move_and_is_kept_for_the_author(serve, variant):
    table = serve(orchard(variants=(variant("after rest: me.coins = 1 // (me.coins - 3)"),)))
    assert "The rules have failed" in table[0].post("move", 409, move="rest")
    assert "ruledeck replay" in table.told[-1]
    table[0].play("plant Apple a0")


def test_a_failing_panel_leaves_the_moves(serve, variant):
    house = variant('show "Odds": "{1 // (viewer.coins - 3)}"')
    scene = serve(orchard(variants=(house,)))[0].scene()
    assert scene["failure"].startswith("The table cannot be drawn.")
    assert "rest" in [move["text"] for move in scene["question"]["moves"]]


def test_the_past_is_shown_as_the_seat_then_saw_it(serve):
    table = serve(orchard())
    table[0].play("plant Apple a0")
    own, other = table[0].get("past", move=0)["table"]["players"]
    assert (cards(own, "hand"), cards(other, "hand")) == (["Apple", "Pear", "Quince"], [None] * 3)


def test_the_past_does_not_show_what_has_been_concealed(serve, variant):
    house = variant("after plant:\n    reveal deck.top\nafter rest: conceal deck.top")
    table = serve(orchard(variants=(house,)))
    table[0].play("plant Apple a0")
    assert table[1].send("GET", "past?move=1").status == 200
    table[1].play("rest")
    assert [table[1].send("GET", f"{name}?move=1").status for name in ("past", "log")] == [409] * 2
    assert table[1].send("GET", "past?move=2").status == 200
