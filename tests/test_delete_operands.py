"""tools/delete-operands, on a repository so small that each verdict is known."""

import shutil
import subprocess
import sys

from scratch_projects import REPOSITORY, write_files

RULE = """\
from functools import cache

LIMIT = 0 or 3


@cache
def fits(size):
    return size > 0 and size < LIMIT


def unused(one, other):
    return one or other
"""
TESTS = """\
from lintrules.rules.sizes import fits


def test_small():
    assert fits(1)


def test_large():
    assert not fits(5)
"""


def delete_operands(folder, tests, *arguments):
    files = {"lintrules/__init__.py": "", "lintrules/rules/sizes.py": RULE}
    write_files(folder, files | {"tests/rules/test_sizes.py": tests})
    shutil.copytree(REPOSITORY / "tools", folder / "tools")
    command = [sys.executable, folder / "tools/delete-operands", "--all", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_survivors_are_listed(tmp_path):
    done = delete_operands(tmp_path, TESTS, "--need", "3")
    assert sorted(done.stdout.splitlines()) == [
        "caught 2 of 6",
        "lintrules/rules/sizes.py:12: ... or other  [survived, as no test evaluates it]",
        "lintrules/rules/sizes.py:12: one or ...  [survived, as no test evaluates it]",
        "lintrules/rules/sizes.py:3: 0 or ...  [survived]",
        "lintrules/rules/sizes.py:8: size > 0 and ...  [survived]",
    ]
    assert done.returncode == 1


def test_failing_tests_give_no_score(tmp_path):
    done = delete_operands(tmp_path, TESTS.replace("not ", ""))
    assert (done.returncode, done.stdout) == (2, "")
    assert "test_large" in done.stderr
