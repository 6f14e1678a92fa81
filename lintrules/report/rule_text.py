"""A rule's own documentation, for the terminal."""

from collections.abc import Iterator

from lintrules.report.lines import Line
from lintrules.rules.rule import Rule, example_files


def rule_lines(rule: Rule) -> Iterator[Line]:
    yield [(rule.id, "bold"), (f": {rule.summary}", "")]
    yield []
    yield from ([(line, "")] for line in rule.explanation.strip().splitlines())
    for title, style, example in (("Bad", "bold red", rule.bad), ("Good", "bold green", rule.good)):
        yield []
        yield [(f"{title}:", style)]
        for path, content in example_files(example).items():
            yield []
            yield [(f"    -- {path} --", "dim")]
            yield from ([(f"    {line}".rstrip(), "")] for line in content.splitlines())
