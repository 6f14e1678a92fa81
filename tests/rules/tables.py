import pytest


def table(columns, /, **rows):
    """Run a test once for each named row. `check` puts its cells in place of each `$column`.

    A cell that is a list gives several lines.
    """
    cells = [dict(zip(columns.split(), row, strict=True)) for row in rows.values()]
    return pytest.mark.parametrize("check", cells, ids=list(rows), indirect=True)
