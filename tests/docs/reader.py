"""A reader who works through a page in the current folder, doing what each block shows.

| Fence | What happens |
|---|---|
| `console` | Each `$ ` line is run, and must print what follows it. `...` stands for any text. |
| `sh` | Not run, but its `ruledeck` commands and flags must exist. |
| `python`, `pycon` | Run, with the names of the page's earlier blocks; `>>>` lines as a doctest. |
| `rules` | A game or variant, which must check without a warning and pass its tests. |
| `diff` | Made to the last rules file, or to `file=NAME`; rules are then checked likewise. |
| any other | Only shown, unless it has `file=NAME`. |

| Mark after the language | Meaning |
|---|---|
| `file=NAME` | Saved under this name. |
| `continues`, `continues=NAME` | Added to the end of the last rules file, or of this one. |
| `broken` | Must get an error or a warning, or fail a test. |
| `part` | Saved, and checked only with a later block. |
| `from=PATH` | An excerpt, which must stand in this file. `...` stands for any text. |

A block inside an HTML comment is run too, so a page can set a scene that it does not show.
"""

import doctest
import re
import shlex
from pathlib import Path

import typer
from typer.testing import CliRunner

from docs import pages
from ruledeck.ui.cli import COMMANDS, build_app

_MARKS = {"file", "continues", "broken", "part", "from"}


class Mismatch(AssertionError):
    """The page shows something that is not so."""


def command(name):
    return typer.main.get_command(build_app([name])).commands[name]


def flags(name):
    return {flag for p in command(name).params for flag in p.opts if flag.startswith("-")}


def ruledeck(*arguments, typed=""):
    called = [word for word in arguments[:1] if word in COMMANDS]
    # Results do not depend on the number of workers, and starting them is slow.
    if called and "--jobs" in flags(*called) and "--jobs" not in arguments:
        arguments = (*arguments, "--jobs", "1")
    return CliRunner().invoke(
        build_app(called or COMMANDS),
        arguments,
        input=typed,
        env={"COLUMNS": "80", "NO_COLOR": "1"},
        catch_exceptions=False,
        prog_name="ruledeck",
    )


def matches(shown, real, whole=True):
    """Whether `real` is `shown`, but for elisions, trailing spaces and blank lines at the ends."""
    real = _tidy(real) + "\n"
    # An elision on a line of its own may stand for no line at all.
    first, *pieces = re.split(r"^ *\.\.\.\n|\.\.\.", _tidy(shown) + "\n", flags=re.MULTILINE)
    if not whole:
        first, pieces = "", [first, *pieces, ""]
    if not pieces:
        return real == first
    if not real.startswith(first):
        return False
    at = len(first)
    for piece in pieces[:-1]:
        if (found := real.find(piece, at)) < 0:
            return False
        at = found + len(piece)
    return real[at:].endswith(pieces[-1])


def _tidy(text):
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def _words(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    return list(lexer)


class Reader:
    def __init__(self):
        self.rules_file = None
        self.status = 0
        self.names = {"__name__": "__main__"}

    def read(self, markdown, title="page"):
        for block in pages.blocks(markdown):
            try:
                self.follow(block)
            except Mismatch as mismatch:
                raise Mismatch(f"{title}:{block.line}: {mismatch}") from None

    def follow(self, block):
        if unknown := block.marks.keys() - _MARKS:
            raise Mismatch(f"unknown marks {sorted(unknown)}")
        if "from" in block.marks:
            path = Path(block.marks["from"])
            real = pages.read(path.resolve() if path.exists() else path)
            if not matches(block.text, real, whole=False):
                raise Mismatch(f"this is not in {path}")
        elif block.language == "console":
            self.console(block.text)
        elif block.language in ("python", "pycon"):
            self.python(block)
        elif block.language == "sh":
            self.unrun(block.text)
        elif block.language in ("rules", "diff") or block.marks:
            self.save(block)
        elif not block.language:
            raise Mismatch("name the block's language: console, sh, rules, python or text")

    def console(self, text):
        before, *parts = re.split(r"^\$ ((?:.*\\\n)*.*)\n", text, flags=re.MULTILINE)
        if before or not parts:
            raise Mismatch("a console block starts with `$ `")
        for line, shown in zip(parts[::2], parts[1::2], strict=True):
            real = self.run(_words(line.replace("\\\n", " ")))
            if not matches(shown, real):
                raise Mismatch(f"`{line}` prints:\n{real}")
            if self.status and shown.strip() == "...":
                raise Mismatch(f"`{line}` fails, and the page does not show it:\n{real}")

    def run(self, words, typed=""):
        match words:
            case ["printf", text, "|", *rest]:
                return self.run(rest, text.replace("\\n", "\n"))
            case ["ruledeck", *arguments]:
                result = ruledeck(*arguments, typed=typed)
                self.status = result.exit_code
                return result.output
            case ["cat", path]:
                self.status = 0
                return Path(path).read_text(encoding="utf-8")
            case ["echo", "$?"]:
                status, self.status = self.status, 0
                return str(status)
        raise Mismatch(f"`{shlex.join(words)}` cannot be run here; put it in an `sh` block")

    def unrun(self, text):
        for line in text.replace("\\\n", " ").splitlines():
            for call in re.findall(r"(?:^|[|&;] |run |-m )ruledeck ([^|&;#]*)", line.strip()):
                name, *arguments = call.split()
                if name not in (*COMMANDS, "--help", "--version"):
                    raise Mismatch(f"there is no command `{name}`")
                for word in arguments:
                    flag = word.partition("=")[0]
                    if re.match("--?[a-z]", flag) and flag not in {*flags(name), "--help"}:
                        raise Mismatch(f"`{name}` has no flag `{flag}`")
                    if word.startswith(("examples/", "games/")) and not any(Path().glob(word)):
                        raise Mismatch(f"there is no `{word}`")

    def python(self, block):
        if not block.text.startswith(">>>"):
            exec(compile("\n" * block.line + block.text, "the page", "exec"), self.names)
            return
        test = doctest.DocTestParser().get_doctest(block.text, self.names, "", "", block.line)
        said = []
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        if runner.run(test, out=said.append, clear_globs=False).failed:
            raise Mismatch("".join(said))
        self.names = test.globs

    def save(self, block):
        marks, text = block.marks, block.text
        name = marks.get("file") or marks.get("continues")
        if "continues" in marks or block.language == "diff":
            path = Path(name or self.rules_file)
            old = path.read_text(encoding="utf-8")
            text = _patched(old, text) if block.language == "diff" else f"{old}\n{text}"
        else:
            path = Path(name or f"example-{block.line}.rules")
        if path.resolve().is_relative_to(pages.ROOT / "games"):
            raise Mismatch(f"{path} is a bundled file; show it with `from=`")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        if path.suffix == ".rules":
            self.rules_file = path
            if "part" not in marks:
                _judge(path, "broken" in marks)


def _judge(path, is_broken):
    result = ruledeck("check", str(path), "--strict")
    for choice in _tests_to_run(path):
        if not result.exit_code:
            result = ruledeck("test", str(path), *choice)
    if is_broken and result.exit_code != 1:
        raise Mismatch(f"this is marked `broken`, but:\n{result.output}")
    if result.exit_code and not is_broken:
        raise Mismatch(f"{path} has a problem:\n{result.output}")


def _tests_to_run(path):
    """The flags of each run. A variant that only adds tests cannot change those that it inherits."""
    lines = re.findall(r"^[^\s#].*", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    tests = [re.match(r'test "([^"]+)"', line) for line in lines[1:]]
    if tests and all(tests) and lines[0].startswith("variant "):
        return [("--only", test[1]) for test in tests]
    return [()]


def _patched(text, diff):
    """Each stretch of the diff, between `@@` or `...` lines, must fit in exactly one place."""
    for stretch in re.split(r"^(?:@@.*| ?\.\.\.)\n", diff, flags=re.MULTILINE):
        lines = stretch.splitlines()
        old, new = (
            "\n" + "".join(f"{line[1:]}\n" for line in lines if not line.startswith(sign))
            for sign in "+-"
        )
        if (places := f"\n{text}".count(old)) != 1:
            raise Mismatch(f"this fits in {places} places:{old}")
        text = f"\n{text}".replace(old, new)[1:]
    return text
