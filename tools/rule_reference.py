"""Write docs/rules.md from the text that each rule holds. `make docs` runs this."""

from collections.abc import Iterator
from pathlib import Path

from lintrules.rules.registry import RULES
from lintrules.rules.rule import Rule, example_files

PAGE = Path(__file__).resolve().parent.parent / "docs" / "rules.md"
INTRODUCTION = """\
<!-- `make docs` writes this page from lintrules/rules/. Edit the rules instead. -->

# Rules

`lintrules rules` prints this list, and `lintrules explain RULE` prints one section."""
LANGUAGES = {".yml": "yaml", ".yaml": "yaml", ".j2": "jinja", ".ini": "ini", ".cfg": "ini"}


def reference() -> str:
    rules = sorted(RULES.values(), key=lambda rule: rule.id)
    table = ["| Rule | Reports | Has a fix |", "| --- | --- | --- |", *map(_row, rules)]
    sections = [block for rule in rules for block in _section(rule)]
    return "\n\n".join([INTRODUCTION, "\n".join(table), *sections]) + "\n"


def _row(rule: Rule) -> str:
    summary = rule.summary.replace("|", "\\|")
    return f"| [`{rule.id}`](#{rule.id}) | {summary} | {'yes' if rule.fixable else 'no'} |"


def _section(rule: Rule) -> Iterator[str]:
    yield f"## {rule.id}"
    yield rule.explanation.strip()
    for title, example in (("Bad", rule.bad), ("Good", rule.good)):
        yield f"### {title}"
        for path, content in example_files(example).items():
            yield f"`{path}`"
            yield f"```{LANGUAGES.get(Path(path).suffix, 'text')}\n{content.rstrip()}\n```"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
