"""Each part of the package imports only those above it in docs/architecture.md."""

import ast
import re
import subprocess
import sys

import pytest
from scratch_projects import REPOSITORY, WRONG_GROUP, write_files

PACKAGE = REPOSITORY / "lintrules"
LAYERS = (
    "errors",
    "limits",
    "lazy_regex",
    "syntax",
    "knowledge",
    "project",
    "secrecy",
    "values",
    "variables",
    "jinja",
    "effects",
    "trace",
    "walk",
    "models",
    "findings",
    "remedies",
    "rules",
    "summary",
    "analysis",
    "configuration",
    "fixes",
    "report",
    "why",
    "triage",
    "api",
    "cli",
    "extension",
)


def imported_by(layer):
    """Pairs of a file and a dotted name, also from inside functions and type-checking blocks."""
    for file in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        path = file.relative_to(REPOSITORY)
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((str(path), alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = path.parts[: -node.level] if node.level else ()
                module = ".".join(filter(None, [*package, node.module]))
                yield from ((str(path), f"{module}.{alias.name}") for alias in node.names)


def test_every_part_has_a_layer():
    parts = {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    }
    assert parts - {"__init__", "__main__"} == set(LAYERS)


def test_the_manual_gives_the_same_order():
    page = (REPOSITORY / "docs/architecture.md").read_text(encoding="utf-8")
    table = page.partition("## Layers")[2].partition("\n## ")[0]
    first_column = " ".join(re.findall(r"^\| ([^|]*)", table, re.MULTILINE))
    assert tuple(re.findall(r"`(\w+)`", first_column)) == LAYERS


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_above_it(layer):
    allowed = {"__version__", *LAYERS[: LAYERS.index(layer) + 1]}
    ours = [(path, name) for path, name in imported_by(layer) if name.startswith("lintrules.")]
    assert [(path, name) for path, name in ours if name.split(".")[1] not in allowed] == []


def test_only_the_extension_imports_ansible_lint():
    def imports_it(layer):
        return any(name.split(".")[0] == "ansiblelint" for _, name in imported_by(layer))

    assert list(filter(imports_it, LAYERS)) == ["extension"]


def test_a_plain_check_loads_no_library_that_it_does_not_use(tmp_path):
    write_files(tmp_path, {**WRONG_GROUP, ".ansible-lint": "skip_list: [yaml]\n"})
    script = "import sys; from lintrules.cli import main; main(['check']); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    loaded = done.stdout.splitlines()[-1].split()
    assert "lintrules.analysis" in loaded
    assert not {"ansiblelint", "rich", "ruamel.yaml", "xml.etree"}.intersection(loaded)


def test_no_rule_asks_how_its_step_was_walked():
    """What follows from that is a guess, and has its home in `models`."""
    asked = [
        f"{file.name}:{node.lineno}"
        for file in PACKAGE.glob("rules/**/*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr in ("side", "invented", "lone_role")
    ]
    assert asked == []
