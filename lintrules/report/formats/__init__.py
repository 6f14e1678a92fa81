"""The output formats. Each is a module with `render(report, verbose) -> str`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lintrules.report.model import Report

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit")


def render(name: str, report: Report, verbose: bool = False) -> str:
    rendered: str = import_module(f"{__name__}.{name}").render(report, verbose)
    return rendered
