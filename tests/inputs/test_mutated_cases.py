"""No change to a case's files gives a traceback. The seed is the case's name."""

import random
import re

import pytest
from scratch_projects import run_command
from test_cases import CASES

ROUNDS = 4
VALUES = [
    *("", "null", "1", "1.5", "true", "[]", "{}", "[1, [a]]", "{a: {b: 1}}", "{1: 2}", "[null]"),
    *('"{{ x }}"', '"{{ [] }}"', '"{{ {} }}"', '"{{"', '"{{ groups }}"', '"{{ item.0 }}"'),
    *('"{{ hostvars }}"', "!unsafe a", "!vault a", "a=b", "'\"'", "/", "..", '"\\0"', "2001-01-01"),
]
MARKS = [*"{}[]:-#'\"%|.()=\t\n\0 ", "{{", "}}", "{% if", " | first", " is ", "[0]", "\ufdd0"]


def mutated(text, chance):
    lines = text.split("\n")
    at, other = chance.randrange(len(lines)), chance.randrange(len(lines))
    line, cut = lines[at], chance.randint(0, len(lines[at]))
    value = chance.choice(VALUES)
    lines[at] = chance.choice(
        [
            *[re.sub(r"(?<=: ).*|(?<=:)$", lambda _: f" {value}", line, count=1)] * 5,
            line[:cut] + chance.choice(MARKS) + line[cut:],
            line[:cut] + line[cut + 1 :],
            line[: len(line) - len(line.lstrip(" -"))] + lines[other].lstrip(" -"),
            "",
        ]
    )
    return "\n".join(lines)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_mutated_case_is_checked_or_refused(case, tmp_path, monkeypatch):
    monkeypatch.setenv("LINTRULES_TRACEBACK", "1")
    chance = random.Random(case.name)
    case.unpack(tmp_path)
    paths = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    for _ in range(ROUNDS):
        path = chance.choice(paths)
        clean = path.read_text(encoding="utf-8")
        text = mutated(mutated(clean, chance), chance)
        path.write_text(text, encoding="utf-8")
        outcome = run_command(tmp_path, "check", *case.args, *chance.choice([[], ["--diff"]]))
        assert outcome.status in (0, 1) or outcome.err.startswith("lintrules: "), text
        path.write_text(clean, encoding="utf-8")
