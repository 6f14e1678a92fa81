"""Where a text stops being JSON, TOML or YAML."""

import json
import re
import sys
from functools import lru_cache
from typing import NamedTuple

import yaml

from lintrules import limits
from lintrules.lazy_regex import regex

FORMATS = {".json": "JSON", ".toml": "TOML", ".yml": "YAML", ".yaml": "YAML"}
# Many programs take these in a file that they call JSON.
_COMMENT = regex(r"^\s*(?://|#|/\*)|\s//\s", re.MULTILINE)
# The file is itself a template, for another program.
_STILL_A_TEMPLATE = regex(r"\{\{|\{%|<%|\$\{|\$\(|%\(")
_STARTS_AS_INI = regex(r"(?:[ \t]*(?:#.*)?\n)*(?:\[[\w.-]+\]\s+)?[\w.-]+ ?=")
_IN_LINE = regex(r"\(at line (\d+)")
_QUOTED_OR_PLACE = regex(r""" ?\(.*|,? but (?:found|got) .*| ['"].{2,}""")


class Break(NamedTuple):
    line: int
    # It quotes nothing of the text.
    reason: str


@lru_cache(maxsize=1 << 10)
def first_break(text: str, language: str) -> Break | None:
    if not text.strip() or len(text) > limits.RENDERED_CHARACTERS or _STILL_A_TEMPLATE.search(text):
        return None
    try:
        return {"JSON": _in_json, "TOML": _in_toml, "YAML": _in_yaml}[language](text)
    except (RecursionError, ValueError):
        return None


def _in_json(text: str) -> Break | None:
    try:
        json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        # One document on each line is common too, and so is a fragment.
        if error.msg != "Extra data" and not _COMMENT.search(text):
            return Break(error.lineno, error.msg.removesuffix(" at"))
    return None


def _in_toml(text: str) -> Break | None:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = _IN_LINE.search(str(error))
        reason = _QUOTED_OR_PLACE.sub("", str(error))
        return Break(int(line[1]) if line else text.count("\n"), reason)
    return None


def _in_yaml(text: str) -> Break | None:
    if _STARTS_AS_INI.match(text):
        return None
    try:
        # Only its syntax: tags and aliases are the reading program's business.
        for _ in yaml.parse(text, yaml.CSafeLoader):
            pass
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        return Break(line, _QUOTED_OR_PLACE.sub("", error.problem or ""))
    except yaml.YAMLError:
        pass
    return None
