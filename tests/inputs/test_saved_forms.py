"""Whatever Ansible accepts gives the same findings as the clean form."""

import json
import os

import pytest
import yaml
from scratch_projects import (
    SAMPLE_RULES,
    TASKS_PATH,
    TEMPLATE_PATH,
    WRONG_GROUP,
    copy_sample,
    json_report,
    run_command,
    write_files,
)

VAULTED = "$ANSIBLE_VAULT;1.1;AES256\n6231336539666234306139346433616338376437376461363363\n"


def verdicts(folder, *arguments, lines=True):
    found = json_report(folder, *arguments)["findings"]
    return [(f["rule"], f["level"], f["message"], f["hosts"], lines and f["line"]) for f in found]


def is_yaml(path):
    return path.suffix == ".yml"


def resaved(change, applies=lambda path: True):
    def save(folder):
        for path in folder.rglob("*"):
            if path.is_file() and applies(path):
                path.write_bytes(change(path.read_bytes()))

    return save


def renamed(suffix):
    def save(folder):
        for path in list(folder.rglob("main.yml")):
            path.rename(path.with_suffix(suffix))

    return save


def as_json(content):
    return json.dumps(yaml.safe_load(content), indent="\t").encode()


def linked(folder):
    for path in [*folder.glob("roles/*"), folder / "site.yml"]:
        kept = path.rename(folder / f".kept-{path.name}")
        path.symlink_to(kept)


FORMS = {
    "crlf": resaved(lambda content: content.replace(b"\n", b"\r\n")),
    "cr": resaved(lambda content: content.replace(b"\n", b"\r")),
    "byte-order mark": resaved(lambda content: b"\xef\xbb\xbf" + content, is_yaml),
    "no last newline": resaved(bytes.rstrip, is_yaml),
    "end marker": resaved(lambda content: content + b"...\n", is_yaml),
    ".yaml": renamed(".yaml"),
    "no suffix": renamed(""),
    "json": resaved(as_json, is_yaml),
    "symlinks": linked,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sample", SAMPLE_RULES)
def test_a_sample_saved_another_way(sample, form, tmp_path):
    folder = copy_sample(sample, "broken", tmp_path / "project")
    clean = verdicts(folder, lines=form != "json")
    FORMS[form](folder)
    assert clean
    assert verdicts(folder, lines=form != "json") == clean


@pytest.fixture
def same_finding(tmp_path):
    clean = verdicts(write_files(tmp_path / "clean", WRONG_GROUP))
    assert len(clean) == 1

    def compare(changes, folder="project", *arguments):
        files = {name: text for name, text in (WRONG_GROUP | changes).items() if text is not None}
        assert verdicts(write_files(tmp_path / folder, files), *arguments) == clean

    return compare


def test_a_setting_in_quotes(tmp_path):
    play = "- {hosts: all, tasks: [debug: {msg: '{{ ansible_facts.fqdn }}'}]}"
    write_files(tmp_path, {"site.yml": play, "ansible.cfg": '[defaults]\ngathering = "explicit"'})
    assert [each[0] for each in verdicts(tmp_path)] == ["facts-not-gathered"]


def test_anchors_and_merge_keys(same_finding):
    tasks = """\
- debug: {msg: start}
  vars: {shared: &shared {src: db.conf.j2, dest: /nowhere}}
- template: {<<: *shared, dest: /etc/db.conf}
"""
    same_finding({TASKS_PATH: tasks})


def test_the_last_of_duplicate_keys_wins(same_finding):
    same_finding({TASKS_PATH: "- template: {src: absent.j2, dest: /etc/db.conf, src: db.conf.j2}"})


@pytest.mark.parametrize("nothing", ["", "---\n", "# later\n", "\r\n"])
def test_empty_files(same_finding, nothing):
    places = [
        "group_vars/all.yml",
        *(f"roles/db/{n}/main.yml" for n in ("meta", "handlers", "vars")),
    ]
    same_finding(dict.fromkeys(places, nothing))


def test_vaulted_files_and_values(same_finding):
    value = "pin: !vault |\n" + "".join(f"  {line}\n" for line in VAULTED.split())
    same_finding({"group_vars/all/vault.yml": VAULTED, "roles/db/defaults/main.yml": value})


def test_non_ascii_names_and_spaces_in_paths(same_finding):
    changes = {
        TASKS_PATH: "- name: Écrire 設定\n  template: {src: mön db.j2, dest: /etc/db.conf}\n",
        TEMPLATE_PATH: None,
        "roles/db/templates/mön db.j2": WRONG_GROUP[TEMPLATE_PATH],
    }
    same_finding(changes, "my prøject [1]")


@pytest.mark.parametrize("name", ["site", "site.yaml", "site.json", "my site.yml"])
def test_a_playbook_is_found_under_any_name(same_finding, name):
    playbook = as_json(WRONG_GROUP["site.yml"]) if "json" in name else WRONG_GROUP["site.yml"]
    same_finding({"site.yml": None, name: playbook})


def test_a_template_in_another_encoding(same_finding):
    same_finding({TEMPLATE_PATH: f"{WRONG_GROUP[TEMPLATE_PATH]}# café".encode("latin-1")})


def test_a_file_name_that_is_no_utf_8(tmp_path):
    write_files(tmp_path, WRONG_GROUP | {os.fsdecode(b"caf\xe9.yml"): "- hosts: [\n  tasks: ["})
    for form in ("text", "json", "sarif", "junit", "github", "gitlab"):
        assert run_command(tmp_path, "check", "--format", form).status == 1


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_tasks_in_another_encoding_name_the_cause(encoding, tmp_path):
    write_files(tmp_path, WRONG_GROUP | {TASKS_PATH: "- debug: msg=café\n".encode(encoding)})
    (finding,) = json_report(tmp_path)["findings"]
    assert (finding["rule"], finding["path"]) == ("unreadable-file", TASKS_PATH)
    assert "not UTF-8" in finding["message"]


@pytest.mark.parametrize(
    "playbook",
    ["- name: Web\n\thosts: web\n  roles: [web]\n", "- name:\xa0Web\n  hosts:\xa0web\n"],
    ids=["tab", "no-break space"],
)
def test_a_garbled_playbook_is_not_passed_over(playbook, tmp_path):
    write_files(tmp_path, {"site.yml": playbook, "roles/web/tasks/main.yml": "- ping:"})
    found = json_report(tmp_path)["findings"]
    assert [(each["rule"], each["path"]) for each in found] == [("unreadable-file", "site.yml")]


def test_files_that_git_crypt_has_locked_are_like_vaulted_ones(tmp_path):
    play = "- {hosts: all, tasks: [template: src=a.j2 dest=/a, debug: 'msg={{ db_password }}']}\n"
    write_files(tmp_path, {"site.yml": play, "group_vars/all.yml": "", "templates/a.j2": ""})
    for name in ("group_vars/all.yml", "templates/a.j2"):
        (tmp_path / name).write_bytes(b"\0GITCRYPT\0\xb5\xff{{ {% \x01")
    assert verdicts(tmp_path) == []
    (tmp_path / "group_vars/all.yml").write_bytes(b"\0OTHER\0\xb5\xff")
    assert [rule for rule, *_ in verdicts(tmp_path)] == ["unreadable-file"]


def test_a_submodule_that_is_not_checked_out_is_an_absent_collection(tmp_path):
    write_files(tmp_path, {"site.yml": "- {hosts: all, tasks: [acme.tools.probe: ]}\n"})
    collection = tmp_path / "collections/ansible_collections/acme/tools"
    collection.mkdir(parents=True)
    assert verdicts(tmp_path) == []
    write_files(collection, {"plugins/modules/other.py": ""})
    assert [rule for rule, *_ in verdicts(tmp_path)] == ["unknown-module"]
