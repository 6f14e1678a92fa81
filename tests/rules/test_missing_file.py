import pytest
from rules.tables import table


def test_a_template_in_the_files_folder_is_not_found(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - template: src=a.j2 dest=/etc/a  <- error
        -- roles/shop/files/a.j2 --
    """)


def test_a_file_of_an_unrelated_role_is_not_found(check):
    check.project("""
        - hosts: web
          roles: [shop, mill]
        -- roles/shop/tasks/main.yml --
        - ansible.builtin.copy: {src: a.conf, dest: /etc/a}  <- error
        -- roles/mill/files/a.conf --
    """)


def test_an_absent_vars_file_is_passed_over_by_ansible(check):
    check.project("""
        - hosts: web
          vars_files:
            - vars/comon.yml  <- warning
          tasks:
            - ping:
        -- vars/common.yml --
        a: 1
    """)


def test_an_absent_playbook_counts(check):
    check.project("""
        - import_playbook: webs.yml  <- error
        - hosts: web
          tasks:
            - ping:
    """)


def test_an_import_is_needed_even_when_it_is_skipped(check):
    check.tasks("""
        - import_tasks: absent.yml  <- error
          when: false
    """)


def test_an_absent_script_counts(check):
    check.tasks("""
        - script: setup.sh --quick  <- error
    """)


def test_an_absent_file_in_a_lookup_counts(check):
    check.tasks("""
        - debug: msg="{{ lookup('file', 'motd.txt') }}"  <- error
    """)


def test_an_absent_tasks_from_counts(check):
    check.tasks("""
        - include_role: {name: shop, tasks_from: upgrade}  <- error
        -- roles/shop/tasks/main.yml --
        - ping:
    """)


def test_first_found_with_no_candidate_counts(check):
    check.tasks("""
        - include_vars: "{{ item }}"  <- error
          with_first_found: [a.yml, b.yml]
    """)


def test_an_absent_unlisted_role_is_a_warning(check):
    check.project("""
        - hosts: web
          roles:
            - shop  <- warning
    """)


def test_a_listed_role_need_not_be_installed(check):
    check.project("""
        - hosts: web
          roles: [vendor.java, proxy, vendor.tools.agent]
        -- roles/requirements.yml --
        - src: vendor.java
        - {src: "https://example.com/ansible-proxy.git", name: proxy}
        -- collections/requirements.yml --
        collections: [vendor.tools]
    """)


def test_an_optional_vars_file_may_be_absent(check):
    check.tasks("""
        - include_vars: local.yml
          failed_when: false
    """)


def test_optional_lookups_and_includes_may_be_absent(check):
    check.tasks("""
        - debug: msg="{{ lookup('file', 'motd.txt', errors='ignore') }}"
        - include_tasks: "{{ item }}"
          with_first_found:
            - {files: [a.yml], skip: true}
        - include_tasks: local.yml
          when: (playbook_dir ~ '/local.yml') is file
        - template: src=a.j2 dest=/etc/a
        -- templates/a.j2 --
        {% include 'local.j2' ignore missing %}{% include ['local.j2', 'b.j2'] %}
        -- templates/b.j2 --
    """)


def test_a_file_may_be_checked_for_before_it_is_copied(check):
    check.tasks("""
        - local_action: stat path={{ playbook_dir }}/files/extra.conf
          register: extra
        - copy: src=extra.conf dest=/etc/extra.conf
          when: extra.stat.exists
    """)


def test_every_place_on_the_search_path_counts(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - template: src=templates/a.j2 dest=/etc/a
        - template: src=../files/b.conf dest=/etc/b
        - copy: src={{ role_path }}/files/b.conf dest=/etc/b
        - copy: src=tree/ dest=/etc/tree
        - copy: src=roles/shop/files/b.conf dest=/etc/b
        - include_tasks: parts/one.yml
        - include_role: name=inner
        -- roles/shop/tasks/parts/one.yml --
        - include_tasks: two.yml
        -- roles/shop/tasks/parts/two.yml --
        - copy: src=b.conf dest=/etc/b
        -- roles/inner/tasks/main.yml --
        - template: src=a.j2 dest=/etc/a
        -- roles/shop/templates/a.j2 --
        -- roles/shop/files/b.conf --
        -- roles/shop/files/tree/c --
    """)


def test_files_outside_the_project_may_exist(check):
    check.tasks("""
        - copy: src=/etc/pki/shop.pem dest=/etc/shop.pem
        - copy: src=~/.ssh/id_rsa.pub dest=/etc/key
        - debug: msg="{{ lookup('password', 'secrets/db') }}"
    """)


def test_a_file_built_on_the_controller_may_exist(check):
    check.tasks("""
        - command: make dist
          delegate_to: localhost
          run_once: true
        - unarchive: src=dist/shop.tgz dest=/opt
    """)


def test_one_of_several_vars_files_is_enough(check):
    check.project("""
        - hosts: web
          vars_files:
            - [vars/local.yml, vars/common.yml]
          tasks:
            - ping:
        -- vars/common.yml --
        a: 1
    """)


IMPORTED_WITH_A_CHOICE = """
    - import_playbook: main.yml
      vars: {stage: install}
    -- main.yml --
    - hosts: web
      vars: {with_banner: false}
      tasks:
        - include_tasks: "stages/{{ stage }}.yml"
    -- stages/install.yml --
    - template: src=banner.j2 dest=/etc/motd  <- warning
      when: with_banner
    -- stages/remove.yml --
    - file: path=/etc/motd state=absent
"""


def test_a_switch_is_tried_in_an_imported_playbook(check):
    check.project(IMPORTED_WITH_A_CHOICE)


def test_a_switch_is_tried_when_the_imported_playbook_is_checked_too(check):
    check.project(IMPORTED_WITH_A_CHOICE, arguments=".")


def test_a_required_role_that_is_installed_in_a_sub_folder(check):
    check.project("""
        - hosts: web
          roles: [galaxy/docker]
        -- requirements.yml --
        - {src: "git+https://example.org/docker-role.git", name: docker}
    """)


def test_a_submodule_that_is_not_checked_out(check):
    (check.folder / ".git").mkdir()
    check.project("""
        - hosts: web
          vars_files: [vendor/base/vars.yml]
          roles: [monitoring]
        - import_playbook: vendor/base/site.yml
        -- .gitmodules --
        [submodule "base"]
        \tpath = vendor/base
        [submodule "monitoring"]
        \tpath = roles/monitoring
    """)


def test_a_role_behind_a_link_is_reported_once(check):
    for folder in (".git", "images"):
        (check.folder / folder).mkdir()
    (check.folder / "images/roles").symlink_to("../roles")
    check.project(
        """
        - hosts: web
          roles: [banner]
        -- images/ansible.cfg --
        -- images/build.yml --
        - hosts: web
          roles: [banner]
        -- roles/banner/tasks/main.yml --
        - template: src=motd.j2 dest=/etc/motd  <- error
        """,
        arguments=".",
    )


def test_a_nested_include_is_looked_for_beside_the_tasks_template(check):
    check.tasks("""
        - template: src=sites/shop.j2 dest=/etc/shop.conf
        -- templates/sites/shop.j2 --
        {% include "parts/common.j2" %}
        -- templates/sites/parts/common.j2 --
        {% include "parts/static.j2" %}
        {% include "static.j2" %}  <- error
        -- templates/sites/parts/static.j2 --
        root /srv;
    """)


@pytest.mark.parametrize(
    ("listing", "mark"), [("requirements.yml", ""), ("examples/requirements.yml", "<- error")]
)
def test_only_a_real_dependency_is_someone_elses_role(check, listing, mark):
    check.project(f"""
        - hosts: web
          roles: [banner]
        -- {listing} --
        - name: banner
        -- roles/banner/tasks/main.yml --
        - template: src=motd.j2 dest=/etc/motd  {mark}
    """)


def test_braces_inside_a_lookups_term(check):
    check.project("""
        - hosts: web
          vars: {stem: motd}
          tasks:
            - debug:
                msg: "{{ lookup('file', '{{ stem }}.txt') }}"
            - debug:
                msg: "{{ lookup('file', '{{ stem }}.md') }}"  <- error
        -- files/motd.txt --
        Welcome
    """)


LOCALLY = "delegate_to: localhost, become: false, run_once: true"


@table(
    "before after level",
    nothing=("ping:", "ping:", "error"),
    made_before=(f"{{copy: content=a dest=/tmp/motd.j2, {LOCALLY}}}", "ping:", None),
    made_after=("ping:", f"{{copy: content=a dest=/tmp/motd.j2, {LOCALLY}}}", "error"),
    made_on_the_host=("copy: content=a dest=/tmp/motd.j2", "ping:", "error"),
    another_file=(f"{{copy: content=a dest=/tmp/a, {LOCALLY}}}", "ping:", "error"),
    unknown_file=(f"{{copy: 'content=a dest=/tmp/{{{{ a }}}}', {LOCALLY}}}", "ping:", "warning"),
    unknown_folder=(
        f"{{file: 'path=/tmp/{{{{ a }}}} state=directory', {LOCALLY}}}",
        "ping:",
        "error",
    ),
    cloned=(f"{{git: 'repo=https://a/b dest={{{{ playbook_dir }}}}', {LOCALLY}}}", "ping:", None),
    cloned_elsewhere=(f"{{git: 'repo=https://a/b dest=/tmp/b', {LOCALLY}}}", "ping:", "error"),
    empty_folder=(
        f"{{file: 'path={{{{ playbook_dir }}}}/templates state=directory', {LOCALLY}}}",
        "ping:",
        "error",
    ),
    program_names_it=(f"{{command: build motd.j2, {LOCALLY}}}", "ping:", None),
    another_program=(f"{{command: build, {LOCALLY}}}", "ping:", "error"),
    program_after=("ping:", f"{{command: build motd.j2, {LOCALLY}}}", "error"),
    program_on_the_host=("command: build motd.j2", "ping:", "error"),
)
def test_what_may_make_a_template_on_the_controller(check):
    check.tasks("""
        - $before
        - template: src=motd.j2 dest=/etc/motd  <- $level
        - $after
    """)


@table(
    "more level",
    ignored=("ignore_errors: true", None),
    tested=("when: probe.stat.exists", None),
    other_condition=("when: probe.stat.size == 1", "warning"),
    test_that_decides_nothing=("when: true or probe.stat.exists", "error"),
)
def test_a_task_may_expect_its_file_to_be_missing(check):
    check.tasks("""
        - {stat: path=/etc/a, register: probe}
        - {template: src=motd.j2 dest=/etc/motd, $more}  <- $level
    """)


@table(
    "inventory ignored level",
    absent=("inventory/prod", "", "warning"),
    made_by_each_user=("inventory/prod", "inventory/prod", None),
    outside_the_project=("/etc/shop/hosts", "", None),
)
def test_the_inventory_that_the_configuration_names(check):
    check.project(
        """
        - {hosts: web, tasks: [ping: ]}
        -- ansible.cfg --
        [defaults]
        inventory = $inventory  <- $level
        -- .gitignore --
        $ignored
        """,
        inventory=False,
    )


def test_a_file_that_git_ignores_is_made_by_each_user(check):
    check.tasks("""
        - template: src=motd.j2 dest=/etc/motd
        -- .gitignore --
        motd.j2
    """)


def test_an_unknown_first_found_stands_only_for_files_of_tasks(check):
    check.tasks("""
        - include_tasks: "{{ lookup('first_found', [playbook_dir ~ '/' ~ hook]) }}"
        -- README.md --
        Hooks: any file: will do.
    """)


@table("name level", renamed=("store", "warning"), alike=("shop", None))
def test_a_link_to_a_site(check):
    check.tasks("""
        - copy: content=a dest=/etc/nginx/sites-available/shop
        - file: src=/etc/nginx/sites-available/$name dest=/tmp/site state=link  <- $level
    """)
