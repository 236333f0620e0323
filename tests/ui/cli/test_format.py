"""`ruledeck format` rewrites what it can read, and nothing else."""

from pathlib import Path


def test_check_names_what_would_change_and_format_changes_it(shell):
    Path("house").mkdir()
    untidy = Path("house/a.rules")
    untidy.write_text("def  f=1")
    assert "would change house/a.rules" in shell("format", "--check", "house", status=1).stdout
    assert untidy.read_text() == "def  f=1"
    assert "1 file, 1 changed" in shell("format", "house", "house/a.rules").stdout
    assert untidy.read_text() == "def f = 1\n"
    assert "0 would change" in shell("format", "--check", "house").stdout


def test_a_file_with_errors_is_left_alone_and_the_rest_are_done(shell):
    Path("a.rules").write_text("def  f=(1")
    Path("b.rules").write_text("def  f=1")
    assert "a.rules:1" in shell("format", "a.rules", "b.rules", status=1).stderr
    assert Path("a.rules").read_text() == "def  f=(1"
    assert Path("b.rules").read_text() == "def f = 1\n"


def test_a_guessed_encoding_is_kept(shell):
    Path("a.rules").write_bytes(b'game  "Ni\xf1o"')
    shell("format", "a.rules")
    assert Path("a.rules").read_bytes() == b'game "Ni\xf1o"\n'


def test_only_rules_files_are_taken(shell):
    Path("cards.csv").write_text("play")
    assert "not a .rules file" in shell("format", "cards.csv", status=2).stderr
    assert "there is no file" in shell("format", "gone.rules", status=2).stderr
