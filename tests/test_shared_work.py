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


def steps_of(tmp_path, files):
    write_files(tmp_path, files)
    [trace] = traces(str(tmp_path / "site.yml"), settings_at=lambda path: Settings())
    return trace.steps


def test_an_item_is_not_evaluated_again_when_only_another_has_changed(tmp_path):
    site = """
    - hosts: all
      vars: {port: 1, apps: {web: {word: plain}, db: {word: "{{ port }}"}}}
      tasks:
        - import_tasks: run.yml
        - set_fact: {port: 2}
        - import_tasks: run.yml
    """
    run = "- command: run {{ item.value.word }}\n  with_dict: '{{ apps }}'\n"
    web, db, _, web_again, db_again = steps_of(tmp_path, {"site.yml": site, "run.yml": run})
    assert web.outcome.arguments is web_again.outcome.arguments
    assert [each.outcome.arguments["_raw_params"] for each in (db, db_again)] == ["run 1", "run 2"]


def test_a_word_is_known_as_a_host_once_a_task_has_added_it(tmp_path):
    site = """
    - hosts: localhost
      tasks:
        - import_tasks: run.yml
        - add_host: {name: new, port: 7}
        - import_tasks: run.yml
    """
    files = {"site.yml": site, "run.yml": "- debug: {msg: \"{{ hostvars['new'].port }}\"}\n"}
    before, _, after = steps_of(tmp_path, files)
    assert before.outcome.arguments["msg"] != 7
    assert after.outcome.arguments["msg"] == 7


def test_what_a_template_imports_from_its_role_is_the_same_for_each_includer(tmp_path):
    files = {
        "site.yml": "- hosts: all\n  roles: [one, two]\n",
        "roles/one/tasks/main.yml": "- import_role: {name: app}\n",
        "roles/two/tasks/main.yml": "- import_role: {name: app}\n",
        "roles/two/templates/part.j2": "other",
        "roles/app/tasks/main.yml": "- template: {src: app.j2, dest: /etc/app}\n",
        "roles/app/templates/app.j2": "{% include 'part.j2' %}",
        "roles/app/templates/part.j2": "own",
    }
    first, second = steps_of(tmp_path, files)
    assert first.outcome is second.outcome
    assert first.outcome.arguments.content == "own"
