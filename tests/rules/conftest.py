"""The `check` fixture: a tiny project, and the findings that the rule under test must give.

The rule is the test file's `RULE`, or else the one that the file is named after. A project is the
text of `site.yml`, then other files, each after a `-- path --` line. It gets INVENTORY unless it
has its own `hosts.ini` or `hosts.yml`, or passes `inventory=False`.

A line that ends in `<- error`, `<- warning` or `<- note` must draw one finding of that level, on
that line or in its task. The rule may report nothing else, and no other rule may report an error.
`<- warning with "words"` and `<- warning without "words"` also test what the finding says.

Under `@table`, each `$column` in a project is filled from the row. `<- None` marks nothing.
"""

import re
from textwrap import dedent, indent

import pytest
from projects import analyse_arguments, write

INVENTORY = """\
[web]
web1
web2
[db]
db1
db2
[lb]
lb1
[app:children]
web
db
"""
FILE = re.compile(r"^-- (\S+) --$", re.MULTILINE)
MARK = re.compile(r' +<- (error|warning|note)(?: (with|without) "(.+)")?$', re.MULTILINE)
COLUMN = re.compile(r"\$([a-z_]+)")


class Check:
    def __init__(self, rule, folder, row):
        self.rule = rule
        self.folder = folder
        self.row = row

    def tasks(self, text, *, hosts="web", become=True, **options):
        """Take the tasks of a single play in place of `site.yml`."""
        tasks, others = split(filled(text, self.row))
        play = f"- hosts: {hosts}\n" + "  become: true\n" * become + "  tasks:\n"
        return self.project(play + indent(tasks, "    ") + others, **options)

    def project(self, text, *, inventory=True, arguments="site.yml"):
        playbook, others = split(filled(text, self.row))
        text = f"-- site.yml --\n{playbook}{others}" if playbook else others
        words = arguments.split()
        if inventory:
            own = [name for name in FILE.findall(text) if name in ("hosts.ini", "hosts.yml")]
            text += "" if own else f"-- hosts.ini --\n{INVENTORY}"
            words += ["-i", *(own or ["hosts.ini"])]
        write(self.folder, MARK.sub("", text))
        analysis = analyse_arguments(words)
        findings = [f for f in analysis.findings if f.rule == self.rule or f.level == "error"]
        self.compare(findings, marks(text))
        return findings

    def role(self, text):
        """Take the tasks of the role `shop`, which is checked on its own."""
        text = "-- roles/shop/tasks/main.yml --\n" + dedent(text).lstrip("\n")
        return self.project(text, inventory=False, arguments="roles/shop")

    def compare(self, findings, expected):
        unexpected, missed = list(findings), []
        for (level, sense, words), name, line in expected:
            path = str(self.folder / name)
            alike = [f for f in unexpected if (f.rule, f.level) == (self.rule, level)]
            if found := next((f for f in alike if lies_at(f, path, line)), None):
                unexpected.remove(found)
                if sense and (words in said_by(found)) != (sense == "with"):
                    missed.append(f"expected {sense} {words!r}: {said_by(found)}")
            else:
                missed.append(f"missed {level} at {name}:{line}")
        faults = missed + [
            f"unexpected {f.level}[{f.rule}] at {f.at.path.removeprefix(f'{self.folder}/')}"
            f":{f.at.line}: {f.message} {list(f.assumptions)}"
            for f in unexpected
        ]
        assert not faults, "; ".join(faults)


def filled(text, row):
    def cell(column):
        value = row.get(column[1], column[0])
        value = "\n".join(value) if isinstance(value, list) else str(value)
        margin = column.start() - column.string.rfind("\n", 0, column.start()) - 1
        return value.replace("\n", "\n" + " " * margin)

    return re.sub(r" +<- None$", "", COLUMN.sub(cell, text), flags=re.MULTILINE)


def said_by(finding):
    parts = [finding.message, finding.label, finding.help, finding.ansible_says]
    parts += [*finding.witness, *finding.assumptions, *(each.message for each in finding.related)]
    return " | ".join(parts)


def split(text):
    text = dedent(text).lstrip("\n").removesuffix("\n") + "\n"
    start = found.start() if (found := FILE.search(text)) else len(text)
    return text[:start], text[start:]


def marks(text):
    _, *parts = FILE.split(text)
    return [
        (mark.groups(), name, number)
        for name, content in zip(parts[::2], parts[1::2], strict=True)
        for number, line in enumerate(content.split("\n"))
        if (mark := MARK.search(line))
    ]


def lies_at(finding, path, line):
    task = finding.task
    return (finding.at.path, finding.at.line) == (path, line) or bool(
        task and task.at.path == path and task.at.line <= line <= task.last_line
    )


@pytest.fixture
def check(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ANSIBLE_INVENTORY", raising=False)
    named = request.path.stem.removeprefix("test_").replace("_", "-")
    return Check(getattr(request.module, "RULE", named), tmp_path, getattr(request, "param", {}))
