"""What would break on a system that the suite is not running on."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "frontier_assets"
UNIX_MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "termios"}
UNIX_NAMES = re.compile(
    r"os\.(fork|killpg|setsid|nice|get\w*[ug]id|sched_\w+|symlink|uname)|socket\.AF_UNIX"
    r"|signal\.(SIG(KILL|ALRM|HUP|USR\d|PIPE|QUIT)|alarm|setitimer|pthread_\w+)"
)
UNIX_DATE_FORMAT = re.compile(r"%[-_][dmHIj]")


def unportable(node):
    """Leaves out what is under a test of `sys.platform`."""
    match node:
        case ast.If(test) if "sys.platform" in ast.unparse(test):
            return
        case ast.Import(names) if UNIX_MODULES & {one.name for one in names}:
            yield node
        case ast.ImportFrom(module) if module in UNIX_MODULES:
            yield node
        case ast.Attribute(ast.Name(module), name) if UNIX_NAMES.fullmatch(f"{module}.{name}"):
            yield node
        case ast.Constant(str(text)) if UNIX_DATE_FORMAT.search(text):
            yield node
        case ast.Call(ast.Attribute(attr="read_text" | "write_text"), keywords=keywords):
            if "encoding" not in {one.arg for one in keywords}:
                yield node
    for child in ast.iter_child_nodes(node):
        yield from unportable(child)


def test_the_source_uses_nothing_that_windows_lacks():
    found = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in PACKAGE.rglob("*.py")
        for node in unportable(ast.parse(path.read_bytes()))
    ]
    found += [path.name for path in PACKAGE.rglob("*.j2") if UNIX_DATE_FORMAT.search(path.read_text(encoding="utf-8"))]
    assert not found


def test_the_package_survives_a_checkout_on_windows():
    paths = list(PACKAGE.rglob("*"))
    assert not [path for path in paths if path.is_symlink() or re.search(r'[<>:"|?*]', path.name)]
    assert len({str(path).lower() for path in paths}) == len(paths)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows installs without make")
def test_an_old_python_gets_a_message_and_does_not_spoil_the_next_try(tmp_path):
    old = tmp_path / ".venv/bin/python"  # as an earlier attempt leaves it
    old.parent.mkdir(parents=True)
    old.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.10.12\n')
    old.chmod(0o755)

    def make_venv(python):
        return subprocess.run(["sh", ROOT / ".ci/make-venv", python], cwd=tmp_path, capture_output=True, text=True)

    refused = make_venv(old)
    assert refused.returncode == 1
    assert "is Python 3.10.12" in refused.stderr and "PYTHON=python3.12" in refused.stderr
    assert make_venv(sys.executable).returncode == 0
    assert subprocess.check_output([old, "-c", "import sys; print(sys.version)"], text=True).strip() == sys.version
