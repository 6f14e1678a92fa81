"""Work that a check does once, or not at all."""

from scratch_projects import write_files

from lintrules.analysis.checking import traces
from lintrules.project.disk import Disk
from lintrules.project.settings import Settings
from lintrules.secrecy.screen import Screen

PLAY = "- hosts: all\n  collections: [{}]\n  roles: [app]\n"


def test_plays_that_list_the_same_collections_share_their_evaluations(tmp_path):
    plays = "".join(map(PLAY.format, ["acme.web", "acme.web", "acme.db"]))
    write_files(tmp_path, {"site.yml": plays, "roles/app/tasks/main.yml": "- command: run\n"})
    [trace] = traces(str(tmp_path / "site.yml"), settings_at=lambda path: Settings())
    first, second, third = trace.steps
    assert first.outcome is second.outcome
    assert third.context.keywords.values["collections"] == ["acme.db"]


def test_a_binary_file_is_not_searched_for_secrets_unless_it_is_named_as_yaml(tmp_path):
    files = {"app.jar": "PK\0\npassword: Xk29fjQ1\n", "app.yml": "#\0\npassword: Zr81mwT5\n"}
    write_files(tmp_path, files)
    screen = Screen(Disk())
    screen.learn(str(tmp_path / name) for name in files)
    assert screen.text("Xk29fjQ1 Zr81mwT5") == "Xk29fjQ1 ********"
