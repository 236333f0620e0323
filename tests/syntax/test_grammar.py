"""The grammar has no conflicts, and its cached tables can always be trusted."""

import pytest
from lark import GrammarError

from ruledeck import paths
from ruledeck.source import read_source
from ruledeck.syntax import lalr, parse

GRAMMAR = paths.GRAMMAR.read_text(encoding="utf-8")
SMALL = 'file: "a"\nlone_value: "b"\nstatements: "c"\n'


def test_the_grammar_has_no_conflicts():
    assert len(lalr.compile_grammar(GRAMMAR)["actions"]) == len(lalr.load()["actions"])


def test_a_shift_reduce_conflict_would_be_noticed():
    with pytest.raises(GrammarError, match="Shift/Reduce"):
        lalr.compile_grammar(SMALL.replace('"a"', '"a" | file "+" file'))


def test_the_bundled_files_parse():
    files = [*paths.STDLIB.glob("*.rules"), *paths.GAMES.rglob("*.rules")]
    assert files
    for path in files:
        source, warnings = read_source(path, path.name)
        assert [str(problem) for problem in warnings + parse(source)[1]] == []


@pytest.fixture
def load(tmp_path, monkeypatch):
    (tmp_path / "rules.lark").write_text(SMALL)
    monkeypatch.setattr(paths, "GRAMMAR", tmp_path / "rules.lark")
    monkeypatch.setenv("RULEDECK_CACHE", str(tmp_path / "ruledeck"))
    return lalr.load.__wrapped__


def test_the_second_load_reads_the_cache(load, monkeypatch):
    first = load()
    monkeypatch.delattr(lalr, "compile_grammar")
    assert load() == first


def test_a_damaged_cache_is_made_afresh(load, tmp_path):
    load()
    [cache] = (tmp_path / "ruledeck").iterdir()
    for damaged in (cache.read_bytes().replace(b'"a"', b'"z"'), b"", b"\xff"):
        cache.write_bytes(damaged)
        assert load()["literals"] == ["a", "b", "c"]


def test_a_changed_grammar_is_not_served_from_the_cache(load):
    load()
    paths.GRAMMAR.write_text(SMALL.replace('"a"', '"z"'))
    assert load()["literals"] == ["b", "c", "z"]


def test_no_cache_folder_is_needed(load, tmp_path):
    (tmp_path / "ruledeck").write_text("a file where the folder should be")
    assert load()["literals"] == ["a", "b", "c"]
