"""What one run of a program costs."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

# The unit of ru_maxrss.
RSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    # User and system time, with that of the program's children.
    seconds: float
    # The peak resident size of its largest process.
    megabytes: float
    status: int
    output: str


def measure(command: Sequence[str], folder: Path, variables: Mapping[str, str] = {}) -> Cost:
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "LC_ALL": "C.UTF-8", "NO_COLOR": "1", **variables},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * RSS_BYTES / 1e6
        return Cost(seconds, megabytes, process.returncode, output.read())
