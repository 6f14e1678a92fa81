"""Which fixes are kept, how they are shown, and how they are written.

The checker here is a toy, so that each test can say just what a fix does to the findings: every
line that holds `bad-NAME` is a finding, whose fix replaces that word as `REPLACEMENTS` says.
"""

import hashlib
import os
import re
import subprocess

import pytest

from lintrules.findings.edits import AddTask, Fix, ReplaceText
from lintrules.findings.finding import Finding
from lintrules.fixes.drafts import Drafts
from lintrules.fixes.files import ProjectFiles
from lintrules.fixes.patches import unified_diff
from lintrules.fixes.recheck import settle
from lintrules.fixes.sarif import file_changes
from lintrules.fixes.saving import save
from lintrules.project.disk import Disk
from lintrules.secrecy.screen import Screen
from lintrules.syntax.position import Position

REPLACEMENTS = {"bad-stays": "still bad-stays", "bad-spreads": "bad-worse"}


class Toy:
    def __init__(self, folder, files, exclude=()):
        self.folder = folder
        self.checks = 0
        self.paths = [folder / name for name in files]
        for path, text in zip(self.paths, files.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        digests = {str(p): hashlib.sha256(p.read_bytes()).hexdigest() for p in self.paths}
        self.files = ProjectFiles([str(folder)], exclude, digests)
        self.findings = list(self._findings({}))

    def _findings(self, overlay):
        for path in self.paths:
            text = overlay.get(str(path)) or path.read_text(encoding="utf-8-sig")
            for number, line in enumerate(text.splitlines(), 1):
                for word in re.finditer(r"bad-\w+", line):
                    at = Position(str(path), number, word.start() + 1)
                    edit = ReplaceText(at, word[0], REPLACEMENTS.get(word[0], "good"))
                    fix = Fix("mend it", (edit,), safe=word[0] != "bad-risky")
                    yield Finding("toy", "error", at, "", subject=word[0], fix=fix)

    def recheck(self, overlay):
        self.checks += 1
        return list(self._findings(overlay))

    def settle(self, wanted=None, unsafe=False, veto=None):
        wanted = self.findings if wanted is None else wanted
        drafts = Drafts(self.files)
        return settle(drafts, self.findings, wanted, self.recheck, unsafe=unsafe, veto=veto)

    def fix(self, **options):
        outcome = self.settle(**options)
        save(outcome)
        return {finding.subject: reason for finding, reason in outcome.declined.items()}

    def text(self, name):
        return (self.folder / name).read_bytes().decode()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def git_apply(patch):
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch.encode(), check=True)


def test_fixes_that_all_work_cost_one_check(folder):
    toy = Toy(folder, {f"{n}.yml": "a: bad-one\nb: x bad-two bad-three\n" for n in range(20)})
    assert toy.fix() == {}
    assert (toy.checks, toy.text("7.yml")) == (1, "a: good\nb: x good good\n")


def test_only_fixes_that_cure_and_do_no_harm_are_kept(folder):
    toy = Toy(folder, {"a.yml": "- bad-one\n- bad-stays\n- bad-spreads\n- bad-two\n"})
    assert toy.fix() == {
        "bad-stays": "the finding would remain",
        "bad-spreads": "it would lead to a new toy finding",
    }
    assert toy.text("a.yml") == "- good\n- bad-stays\n- bad-spreads\n- good\n"


def test_one_harmful_fix_among_many_costs_few_checks(folder):
    toy = Toy(folder, {f"{n}.yml": "- bad-one\n" for n in range(50)} | {"z.yml": "- bad-spreads\n"})
    assert list(toy.fix()) == ["bad-spreads"]
    assert toy.checks <= 4


def test_a_fix_that_does_harm_far_away_is_found_by_halving(folder):
    toy = Toy(folder, {"a.yml": "- bad-one\n- bad-two\n- bad-three\n", "b.yml": "- x\n"})
    harm = Finding("other", "warning", Position(str(folder / "b.yml")), "")
    plain = toy.recheck
    toy.recheck = lambda texts: plain(texts) + [harm] * ("bad-two" not in "".join(texts.values()))
    assert toy.fix() == {"bad-two": "it would lead to a new other finding"}
    assert toy.text("a.yml") == "- good\n- bad-two\n- good\n"


@pytest.mark.parametrize(
    ("before", "after", "is_kept"),
    [("note", "warning", False), ("warning", "error", False), ("warning", "note", True)],
)
def test_a_fix_may_not_make_another_finding_graver(folder, before, after, is_kept):
    toy = Toy(folder, {"a.yml": "- bad-one\n"})
    at, plain = Position(str(folder / "b.yml")), toy.recheck
    toy.findings.append(Finding("other", before, at, ""))
    toy.recheck = lambda texts: [*plain(texts), Finding("other", after, at, "")]
    assert bool(toy.settle().applied) == is_kept


@pytest.mark.parametrize(("unsafe", "text"), [(False, "- bad-risky\n"), (True, "- good\n")])
def test_an_unsafe_fix_must_be_asked_for(folder, unsafe, text):
    toy = Toy(folder, {"a.yml": "- bad-risky\n"})
    toy.fix(unsafe=unsafe)
    assert toy.text("a.yml") == text


def test_a_suppressed_finding_is_neither_fixed_nor_new_when_it_moves(folder):
    toy = Toy(folder, {"a.yml": "- name: bad-one\n- name: bad-hidden\n"})
    first = toy.findings[0]
    addition = AddTask(Position(first.at.path, 1, 3), "Ping", "ping", (("data", "x"),))
    fix = Fix("mend it", (*first.fix.edits, addition), safe=True)
    assert toy.fix(wanted=[Finding("toy", "error", first.at, "", "bad-one", fix=fix)]) == {}
    assert toy.text("a.yml") == (
        "- name: good\n- name: Ping\n  ping:\n    data: x\n- name: bad-hidden\n"
    )


def test_a_fix_is_made_whole_or_not_at_all(folder):
    toy = Toy(folder, {"a.yml": "- bad-one\n", "b.yml": "- bad-two\n"})
    one, two = toy.findings
    both = Fix("mend both", one.fix.edits + two.fix.edits, safe=True)
    outcome = toy.settle([Finding("toy", "error", one.at, "", "bad-one", fix=both)])
    (folder / "b.yml").write_text("- saved meanwhile\n")
    save(outcome)
    assert list(outcome.declined.values()) == ["b.yml has changed since it was read"]
    assert (toy.text("a.yml"), toy.text("b.yml")) == ("- bad-one\n", "- saved meanwhile\n")
    assert sorted(os.listdir(folder)) == ["a.yml", "b.yml"]


def test_a_file_that_changed_after_the_check_is_left_alone(folder):
    toy = Toy(folder, {"a.yml": "- bad-one\n", "b.yml": "- bad-two\n"})
    (folder / "a.yml").write_text("- bad-one # new\n")
    assert toy.fix() == {"bad-one": "a.yml has changed since it was read"}
    assert (toy.text("a.yml"), toy.text("b.yml")) == ("- bad-one # new\n", "- good\n")


def test_a_failed_write_loses_nothing(folder, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    toy = Toy(folder, {"a.yml": "- bad-one\n"})
    monkeypatch.setattr(os, "fsync", disk_full)
    assert toy.fix() == {"bad-one": "cannot write a.yml: No space left on device"}
    assert (os.listdir(folder), toy.text("a.yml")) == (["a.yml"], "- bad-one\n")


def test_mode_byte_order_mark_and_links_are_kept(folder):
    (folder / "link.yml").symlink_to("a.yml")
    toy = Toy(folder, {"a.yml": "", "link.yml": "\ufeff- bad-one\r\n- x"})
    (folder / "a.yml").chmod(0o750)
    assert toy.fix() == {}
    assert toy.text("a.yml") == "\ufeff- good\r\n- x"
    assert (folder / "a.yml").stat().st_mode & 0o777 == 0o750
    assert (folder / "link.yml").is_symlink()


def test_files_that_are_not_the_projects_to_change(folder):
    (folder / "link.yml").symlink_to("../outside.yml")
    files = {
        "link.yml": "- bad-linked\n",
        "vault.yml": "$ANSIBLE_VAULT;1.1;AES256\nbad-vaulted\n",
        "vendor/a.yml": "- bad-excluded\n",
        "roles/r/tasks/main.yml": "- bad-installed\n",
        "roles/r/meta/.galaxy_install_info": "version: 1\n",
    }
    toy = Toy(folder, files, exclude=[str(folder / "vendor")])
    assert toy.fix() == {
        "bad-linked": "link.yml is outside the project",
        "bad-vaulted": "vault.yml is vaulted",
        "bad-excluded": "vendor/a.yml is excluded",
        "bad-installed": "roles/r/tasks/main.yml belongs to an installed role or collection",
    }
    assert {name: toy.text(name) for name in files} == files


AWKWARD_FILES = {
    "plain.yml": "- bad-one\n" + "- x\n" * 20 + "- bad-two\n- y\n- bad-three\n",
    "windows.yml": "\ufeff- bad-one\r\n- x\r\n",
    "no end.yml": "- x\n- bad-one",
    'größe "1".j2': "a\n{{ x }} bad-one \n",
}


def test_git_applies_the_diff_and_gets_what_fix_writes(folder):
    toy = Toy(folder, AWKWARD_FILES)
    patch = unified_diff(toy.settle().drafts, Screen(Disk()))
    assert {name: toy.text(name) for name in AWKWARD_FILES} == AWKWARD_FILES
    git_apply(patch)
    for name, text in AWKWARD_FILES.items():
        assert toy.text(name) == re.sub(r"bad-\w+", "good", text)


def hiding(path, *lines):
    screen = Screen(Disk())
    for line in lines:
        screen.hide_task(Position(str(path), line), line)
    return screen


def test_the_diff_shows_no_secret_line(folder):
    text = "a: x\nkey: hunter2\nb: bad-one\nc: x\nkey2: hunter2\nd: x\ne: bad-two\nkey3: hunter2\n"
    toy = Toy(folder, {"a.yml": text})
    secret = hiding(folder / "a.yml", 2, 5, 8)
    outcome = toy.settle(veto=lambda drafts: unified_diff(drafts, secret))
    patch = unified_diff(outcome.drafts, secret)
    assert "hunter2" not in patch
    assert ["may hold a secret" in reason for reason in outcome.declined.values()] == [True]
    git_apply(patch)
    assert toy.text("a.yml") == text.replace("bad-one", "good")


def test_sarif_replaces_whole_lines_but_no_secret_one(folder):
    toy = Toy(folder, {"a.yml": "- x\r\n- bad-one"})
    fix, path = toy.findings[0].fix, str(folder / "a.yml")
    region = {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 10}
    replacement = {"deletedRegion": region, "insertedContent": {"text": "- good"}}
    assert file_changes(fix, toy.files, Screen(Disk())) == [(path, [replacement])]
    assert file_changes(fix, toy.files, hiding(path, 2)) == []
