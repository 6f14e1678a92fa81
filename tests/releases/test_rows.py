"""On both sides of each change between releases, lintrules says what the real run does."""

import pytest
from release_rows import MARKER, PLAYBOOK, RELEASES, read_rows

import lintrules

ROWS = read_rows()
# These pass, but run a task that the text "false" was meant to stop.
RUNS_THOUGH_FALSE = ("when-extra-var-false", "when-text-false", "when-if-block-lower-case-false")
each_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)


def is_on_the_mark(finding, row):
    """The faulty line may lie in a template, so the task that it fails counts too."""
    places = [finding.at, *([finding.task.at] if finding.task else [])]
    return any(at.path.endswith(PLAYBOOK) and at.line in row.marked_lines for at in places)


@each_row
def test_a_row_has_its_own_name_and_marks_what_fails(row):
    assert [each.name for each in ROWS].count(row.name) == 1
    assert row.files[PLAYBOOK].count(MARKER) == bool(row.marked_lines) == bool(row.fails_in)


@pytest.mark.parametrize("release", RELEASES)
@each_row
def test_the_findings_fit_the_release(row, release, tmp_path, monkeypatch):
    row.unpack(tmp_path)
    (tmp_path / ".lintrules.toml").write_text(f'ansible-core = "{release}"\n')
    monkeypatch.chdir(tmp_path)

    report = lintrules.check([PLAYBOOK], extra_vars=row.extra_vars)

    found = [f"{each.at.line}: {each.level}[{each.rule}]: {each.message}" for each in report.kept]
    marked = [each for each in report.kept if is_on_the_mark(each, row)]
    if release in row.fails_in:
        assert any(each.level == "error" for each in marked), found
        return
    if row.name in RUNS_THOUGH_FALSE:
        assert [each.rule for each in marked] == ["string-boolean"], found
        return
    assert not report.findings, found
    if later := row.next_to_fail(release):
        assert any(later in text for note in marked for text in (note.message, *note.witness)), (
            found
        )
