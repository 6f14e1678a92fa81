"""Writing lines for people to read."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from lintrules.report.lines import Line, plain, printable


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def show(lines: Iterable[Line], stream: TextIO) -> None:
    render = _coloured if is_terminal(stream) and not os.environ.get("NO_COLOR") else plain
    for line in lines:
        print(render(line), file=stream)


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _coloured(line: Line) -> str:
    from rich.style import Style

    return "".join(Style.parse(style).render(printable(text)) for text, style in line)
