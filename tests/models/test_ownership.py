from rules.tables import table

from lintrules.models.ownership import Owners
from lintrules.values.terms import has_holes

RULE = "become-unwritable-dest"
FOLDER = "- file: path=/srv/d state=directory"
FILE = "- copy: content=x dest=/srv/d/a owner=app mode=0600"
UNPACK = "- unarchive: src=https://example.org/a.tgz"


def state_after(trace, path):
    last = trace.steps[-1]
    return trace.model(Owners).of(path, last, last.machine)


def listed(state):
    """Much as `ls -l` would. `?` is what cannot be told."""
    if state is None:
        return None
    owner, group = (
        "?" if not name or has_holes(name) else name for name in (state.owner, state.group)
    )
    kind = "folder" if state.is_folder else "file"
    return f"{kind} {owner}:{group} {state.mode:o}" + ", presumably" * bool(state.presumed)


@table(
    "tasks path state",
    stock_folder=("", "/etc", "folder root:root 755"),
    stock_file=("", "/etc/shadow", "file root:root 600"),
    home_left_unmade=("- user: name=app create_home=false", "/home/app", None),
    home_elsewhere=("- user: name=app home=/srv/app", "/srv/app", "folder app:? 755"),
    home_of_another_name=("- user: name=app home=/home/site", "/home/site", "folder app:? 755"),
    home_that_is_there=("- user: name=app home=/opt", "/opt", "folder root:root 755"),
    unmade_home_that_is_there=(
        "- user: name=app home=/opt create_home=false",
        "/opt",
        "folder root:root 755",
    ),
    new_file=("- copy: content=x dest=/srv/a", "/srv/a", "file root:root 644"),
    replaced_by_a_module=(
        [FILE, "- copy: content=y dest=/srv/d/a"],
        "/srv/d/a",
        "file app:root 600",
    ),
    replaced_by_a_program=(
        [FILE, "- command: install /tmp/a /srv/d/a"],
        "/srv/d/a",
        "file root:root 644",
    ),
    mode_changed_by_a_program=(
        [FILE, "- command: chmod 640 /srv/d/a"],
        "/srv/d/a",
        "file app:root 640",
    ),
    tree_moved_over_a_file=([FILE, "- command: mv /tmp/d /srv/d"], "/srv/d/a", "file app:root 600"),
    file_put_in_a_folder=(
        [FOLDER, "- command: install -o app /tmp/a /srv/d"],
        "/srv/d",
        "folder root:root 755",
    ),
    folder_given_away=(
        [FOLDER, "- file: path=/srv/d owner=app group=app"],
        "/srv/d",
        "folder app:app 755",
    ),
    unpacked_for_another=(
        [FOLDER, f"{UNPACK} dest=/srv/d owner=app"],
        "/srv/d",
        "folder ?:root 755",
    ),
    unpacked_for_nobody=([FOLDER, f"{UNPACK} dest=/srv/d"], "/srv/d", "folder root:root 755"),
    unpacked_in_a_stock_folder=(f"{UNPACK} dest=/opt owner=app", "/opt", "folder root:root 755"),
    tree_copied_below=(
        [FOLDER, "- copy: src={{ t }}/ dest=/srv/d/e owner=app"],
        "/srv/d",
        "folder root:root 755",
    ),
    tree_copied_with_a_mode=(
        "- copy: src={{ t }}/ dest=/srv/d mode=0644",
        "/srv/d",
        "folder root:root 755",
    ),
    tree_copied_with_an_owner=(
        "- copy: src={{ t }}/ dest=/srv/d owner=app",
        "/srv/d",
        "folder app:root 755",
    ),
    tree_copied_by_a_program=("- command: cp -r /tmp/d /srv/d", "/srv/d", "folder root:root 755"),
    group_is_set_by_the_folder=([f"{FOLDER} mode=g+s", FILE], "/srv/d/a", "file app:? 600"),
    group_is_stated=([f"{FOLDER} mode=g+s", f"{FILE} group=app"], "/srv/d/a", "file app:app 600"),
    only_unpacked_into=(f"{UNPACK} dest=/srv/d", "/srv/d", None),
    unpacked=(f"{UNPACK} dest=/srv/d mode=0700", "/srv/d/e", "folder root:root 700, presumably"),
    only_given_a_mode=("- command: chmod -R 700 /srv/d", "/srv/d/e", None),
    only_edited=("- lineinfile: path=/srv/a line=x", "/srv/a", None),
    made_by_an_edit=(
        "- lineinfile: path=/srv/a line=x create=true",
        "/srv/a",
        "file root:root 644",
    ),
    made_by_an_unknown_module=(
        "- acme.app.render: dest=/srv/a.conf",
        "/srv/a.conf",
        "file ?:root 644",
    ),
    link=("- file: src=/opt path=/srv/a state=link", "/srv/a", "file ?:root 644"),
    moved_by_root=("- command: mv /tmp/d /srv/d", "/srv/d", "folder ?:root 755, presumably"),
    moved_by_another=("- command: sudo -u app mv /tmp/d /srv/d", "/srv/d", "folder app:app 755"),
    below_a_new_tree=(f"{FOLDER} recurse=true", "/srv/d/e", "folder root:root 755, presumably"),
    below_a_clone=(
        "- git: repo=https://example.org/a dest=/srv/d",
        "/srv/d/e",
        "folder root:root 755",
    ),
    parent_made_by_a_program=(
        "- command: install -d -o app /srv/d/e",
        "/srv/d",
        "folder root:root 755",
    ),
    parent_made_for_a_file=(
        "- ini_file: path=/srv/d/a owner=app mode=0600",
        "/srv/d",
        "folder app:root 755",
    ),
    parent_made_for_a_folder=(
        "- file: path=/srv/d/e state=directory mode=0700",
        "/srv/d",
        "folder root:root 700",
    ),
)
def test_what_lies_at_a_path(check, walk):
    trace = walk("""
        $tasks
        - service: name=cron state=started
    """)
    assert listed(state_after(trace, check.row["path"])) == check.row["state"]


@table(
    "later line",
    another_mode=("mode=0750", 5),
    only_an_owner=("owner=app", 4),
    unknown_mode=("mode={{ wanted }}", 4),
)
def test_which_task_set_the_mode(check, walk):
    trace = walk("""
        - file: path=/srv/d state=directory mode=0700
        - file: path=/srv/d $later
        - service: name=cron state=started
    """)
    assert state_after(trace, "/srv/d").mode_step.task.at.line == check.row["line"]


def test_only_folders_that_go_to_a_user_are_grants(walk):
    trace = walk("""
        - file: path=/srv/made state=directory owner=app
        - file: path=/srv/roots state=directory owner=root
        - file: path=/srv/plain state=directory
        - copy: content=x dest=/srv/file owner=app
        - unarchive: src=https://example.org/a.tgz dest=/srv/filled owner=app
    """)
    assert trace.model(Owners).grants() == {("app", "/srv/made"), ("app", "/srv/filled")}


def test_a_role_on_its_own_acts_as_the_user_that_it_becomes(check):
    check.role("""
        - copy: content=x dest=/etc/a  <- error with "app may not"
          become: true
          become_user: app
    """)


def test_an_undecided_become_may_be_root(check):
    check.role("""
        - {apt: name=git, become: true}
        - {copy: content=x dest=/etc/a, become: "{{ elevate }}"}
    """)
