"""The `check` fixture: a tiny project, and the findings that the rule under test must give.

The rule is the one that the test file is named after. A project is the text of `site.yml`, then
other files, each after a `-- path --` line. It gets INVENTORY unless it has its own `hosts.ini` or
`hosts.yml`, or passes `inventory=False`.

A line that ends in `<- error`, `<- warning` or `<- note` must draw one finding of that level, on
that line or in its task. The rule may report nothing else, and no other rule may report an error.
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
MARK = re.compile(r" +<- (error|warning|note)$", re.MULTILINE)


class Check:
    def __init__(self, rule, folder):
        self.rule = rule
        self.folder = folder

    def tasks(self, text, *, hosts="web", become=True, **options):
        """Take the tasks of a single play in place of `site.yml`."""
        tasks, others = split(text)
        play = f"- hosts: {hosts}\n" + "  become: true\n" * become + "  tasks:\n"
        return self.project(play + indent(tasks, "    ") + others, **options)

    def project(self, text, *, inventory=True, arguments="site.yml"):
        playbook, others = split(text)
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

    def compare(self, findings, expected):
        unexpected, missed = list(findings), []
        for level, name, line in expected:
            path = str(self.folder / name)
            alike = [f for f in unexpected if (f.rule, f.level) == (self.rule, level)]
            if found := next((f for f in alike if lies_at(f, path, line)), None):
                unexpected.remove(found)
            else:
                missed.append(f"missed {level} at {name}:{line}")
        faults = missed + [
            f"unexpected {f.level}[{f.rule}] at {f.at.path.removeprefix(f'{self.folder}/')}"
            f":{f.at.line}: {f.message} {list(f.assumptions)}"
            for f in unexpected
        ]
        assert not faults, "; ".join(faults)


def split(text):
    text = dedent(text).lstrip("\n")
    start = found.start() if (found := FILE.search(text)) else len(text)
    return text[:start], text[start:]


def marks(text):
    _, *parts = FILE.split(text)
    return [
        (mark[1], name, number)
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
    return Check(request.path.stem.removeprefix("test_").replace("_", "-"), tmp_path)
