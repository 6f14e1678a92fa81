from scratch_projects import json_report, write_files
from tables import table

IN_A_COLLECTION = "-- collections/ansible_collections/acme/site/plugins/modules/gate.py --\n"


@table(
    "module level",
    misspelt=("tempalte", "error with \"'template'\""),
    not_built_in=("ansible.builtin.frobnicate", "error"),
    misspelt_collection=("ansible.bultin.ping", "error"),
    sent_to_a_collection=("sysctl", None),
    of_an_absent_collection=("other.site.gate", None),
    missing_from_a_collection=("acme.site.gaet", "error with \"'acme.site.gate'\""),
    like_nothing=("frobnicate", "warning"),
)
def test_a_name(check):
    check.tasks("- $module: {}  <- $level\n  when: false\n" + IN_A_COLLECTION)


@table(
    "head",
    an_absent_role=("roles: [acme.tools]",),
    an_absent_collection=("collections: [acme.tools]",),
)
def test_what_is_absent_may_bring_a_module(check):
    check.project("""
        - hosts: web
          $head
          tasks:
            - frobnicate: {}
            - tempalte: {}  <- warning
    """)


def test_a_configured_library_is_searched_to_any_depth(check):
    check.tasks("""
        - frobnicate: {}
        -- ansible.cfg --
        [defaults]
        library = tools
        -- tools/net/_frobnicate.sh --
    """)


def test_a_module_of_a_later_release(check):
    check.tasks("""
        - mount_facts: {}  <- error with "2.18"
        -- requirements.txt --
        ansible-core==2.17.0
    """)


def test_a_module_that_the_settings_describe_is_installed_apart(tmp_path):
    files = {
        "site.yml": "- hosts: all\n  tasks: [frobnicate: , twiddle: , wobble: ]\n",
        ".ansible-lint": "mock_modules: [frobnicate]\n",
        ".lintrules.toml": "[modules.twiddle]\n",
    }
    [found] = json_report(write_files(tmp_path, files))["findings"]
    assert "wobble" in found["message"]
