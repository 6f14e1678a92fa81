"""Fetch the integration targets of the installed ansible-core."""

from __future__ import annotations

import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

TARGETS = "test/integration/targets"


def source_tree(folder: Path) -> Path:
    """The unpacked source distribution, which is downloaded only once."""
    release = version("ansible-core")
    tree = folder.resolve() / f"ansible_core-{release}"
    if tree.is_dir():
        return tree
    print(f"downloading the source of ansible-core {release}", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    # Moved into place when whole, so that an interrupted download is not taken for a good one.
    with tempfile.TemporaryDirectory(dir=folder) as draft:
        options = ["--quiet", "--no-deps", "--no-binary", "ansible-core", "--dest", draft]
        command = [sys.executable, "-m", "pip", "download", *options, f"ansible-core=={release}"]
        if subprocess.run(command).returncode:
            sys.exit(f"pip could not download the source of ansible-core {release}")
        with tarfile.open(next(Path(draft).glob("*.tar.gz"))) as archive:
            archive.extractall(draft, filter="data")
        next(path for path in Path(draft).iterdir() if path.is_dir()).rename(tree)
    return tree
