"""Print the CPU seconds that it takes merely to parse the YAML and Jinja below this folder.

It uses PyYAML and Jinja2 directly, parses each distinct text once, and leaves out start-up.
"""

from __future__ import annotations

import gc
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import yaml
from jinja2 import Environment, TemplateSyntaxError
from jinja2.parser import Parser

CONDITIONS = ("when", "failed_when", "changed_when", "until", "that")


def scalars(node: yaml.Node | None, is_condition: bool = False) -> Iterator[tuple[str, bool]]:
    if isinstance(node, yaml.ScalarNode):
        yield node.value, is_condition
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from scalars(item, is_condition)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from scalars(value, key.value in CONDITIONS)


def parse(files: list[Path]) -> None:
    templates: set[str] = set()
    conditions: set[str] = set()
    for file in files:
        if file.suffix == ".j2":
            templates.add(file.read_text("utf-8", errors="replace"))
            continue
        with suppress(yaml.YAMLError):
            for text, is_condition in scalars(yaml.compose(file.read_bytes(), yaml.CSafeLoader)):
                if "{{" in text or "{%" in text:
                    templates.add(text)
                elif is_condition:
                    conditions.add(text)
    jinja = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    for text in templates:
        with suppress(TemplateSyntaxError):
            jinja.parse(text)
    for text in conditions:
        with suppress(TemplateSyntaxError):
            Parser(jinja, text, state="variable").parse_expression()


if __name__ == "__main__":
    found = [p for p in Path().rglob("*") if p.suffix in (".yml", ".yaml", ".j2") and p.is_file()]
    gc.disable()
    start = time.process_time()
    parse(found)
    print(time.process_time() - start)
