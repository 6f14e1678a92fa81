from rules.tables import table

RULE = "become-unwritable-dest"
APP = "- user: name=app"


@table(
    "before folder after level",
    closed_to_its_owner=("", "owner=app mode=0555", "", "error"),
    opened_by_a_program=("", "owner=app mode=0555", "- command: fixperms /srv/shop", None),
    program_of_the_user_itself=(
        "",
        "",
        "- {command: fixperms /srv/shop, become_user: app}",
        "error",
    ),
    program_before_only_a_mode=("- command: setup /srv/shop", "mode=0755", "", None),
    program_before_owner_and_mode=(
        "- command: setup /srv/shop",
        "owner=root mode=0755",
        "",
        "error",
    ),
    archive_that_may_hold_the_folder=(
        "",
        "",
        "- unarchive: src=https://example.org/a.tgz dest=/srv/shop owner=app",
        None,
    ),
    uid_of_root=("", "owner=0", "", "error"),
    another_uid=("", "owner=1001", "", 'warning with "1001 is not the uid of app"'),
    unknown_path_given=(
        "- file: path={{ data }} owner=app",
        "",
        "",
        'warning with "unknown paths"',
    ),
    other_tree_given=("- file: path=/srv/logs owner=app recurse=true", "", "", "error"),
    tree_given_through_a_link=(
        [
            "- file: src=/srv/v1 path=/srv/now state=link",
            "- file: path=/srv/now owner=app recurse=true",
        ],
        "",
        "",
        'warning with "unknown paths"',
    ),
    one_path_given_through_a_link=(
        ["- file: src=/srv/v1 path=/srv/now state=link", "- file: path=/srv/now/log owner=app"],
        "",
        "",
        "error",
    ),
)
def test_a_folder_that_the_run_makes(check):
    check.tasks("""
        $before
        - file: path=/srv/shop state=directory $folder
        $after
        - copy: content=x dest=/srv/shop/a.conf  <- $level
          become_user: app
    """)


def test_an_unknown_path_that_is_given_later_is_no_help(check):
    check.tasks("""
        - file: path=/srv/shop state=directory
        - copy: content=x dest=/srv/shop/a.conf  <- error
          become_user: app
        - file: path={{ data }} owner=app
    """)


@table(
    "folder level",
    plain=("/srv/shop", 'warning with "not there before"'),
    named_at_run_time=("/srv/shop-{{ release }}", "error"),
)
def test_an_unknown_program_may_have_made_the_folder(check):
    check.tasks("""
        - command: bootstrap
        - file: path=$folder state=directory
        - copy: content=x dest=$folder/a.conf  <- $level
          become_user: app
    """)


def test_a_login_user_who_closes_their_own_folder_may_be_root(check):
    check.tasks(
        """
        - file: path=/tmp/build state=directory mode=0555
        - {copy: content=x dest=/tmp/build/a, become: true}
        - copy: content=x dest=/tmp/build/b
    """,
        become=False,
    )


@table(
    "account level",
    made_by_the_run=(APP, "warning"),
    not_made=("", None),
    only_a_group=("- group: name=app", None),
    only_adjusted=("- user: name=app groups=audio append=true", None),
    with_a_key=([APP, "- authorized_key: user=app key=x"], None),
    may_escalate=("- user: name=app groups=sudo", None),
)
def test_the_login_user_is_no_service_account(check):
    check.tasks("""
        $account
        - file: path=/srv/shop state=directory owner=app
        - copy: content=x dest=/srv/shop/a.conf  <- $level
          become: false
    """)


MEMBER = "- user: name=app groups=staff"
IN_DOUBT = 'warning with "app is not in the group'


@table(
    "accounts group level",
    member=(MEMBER, "staff", None),
    primary_group=("- user: name=app group=staff", "staff", None),
    primary_group_outlasts_a_new_list=(
        ["- user: name=app group=staff", "- user: name=app groups=audio"],
        "staff",
        None,
    ),
    own_group=(APP, "app", None),
    no_member=(APP, "staff", "error"),
    another_is_a_member=([APP, "- user: name=bob groups=staff"], "staff", "error"),
    joins_one_more=([MEMBER, "- user: name=app groups=audio append=true"], "staff", None),
    leaves=([MEMBER, "- user: name=app groups=audio"], "staff", "error"),
    may_leave=([MEMBER, "- {user: name=app groups=audio, when: kiosk}"], "staff", None),
    unknown_group=(APP, "{{ team }}", None),
    list_is_replaced=("- command: usermod -G audio app", "staff", "error"),
    list_is_added_to=("- command: usermod -a -G audio app", "staff", f'{IN_DOUBT} staff"'),
    program_names_the_group=(
        [APP, "- command: gpasswd -a app staff"],
        "staff",
        f'{IN_DOUBT} staff"',
    ),
    gid=(APP, "2000", f'{IN_DOUBT} 2000"'),
)
def test_a_folder_that_its_group_may_write(check):
    check.tasks("""
        $accounts
        - file: path=/srv/shop state=directory owner=root group=$group mode=0775
        - copy: content=x dest=/srv/shop/a.conf  <- $level
          become_user: app
    """)


def test_joining_the_group_later_is_no_help(check):
    check.tasks("""
        - user: name=app
        - file: path=/srv/shop state=directory owner=root group=staff mode=0775
        - copy: content=x dest=/srv/shop/a.conf  <- error
          become_user: app
        - user: name=app groups=staff append=true
    """)


def test_a_login_user_has_groups_from_before_the_run(check):
    check.tasks("""
        - user: name=app
        - file: path=/srv/shop state=directory owner=root group=staff mode=0775
        - copy: content=x dest=/srv/shop/a.conf  <- warning with "not in the group staff"
          become: false
          remote_user: app
    """)


def test_a_folder_whose_group_is_not_stated(check):
    check.tasks("""
        - user: name=app
        - file: path=/srv/shop owner=root mode=0775
        - copy: content=x dest=/srv/shop/a.conf  <- warning with "the group of the folder"
          become_user: app
    """)


@table(
    "package folder user level",
    of_folder_and_user=("shop", "path=/opt/shop", "shop", None),
    owner_is_stated=("shop", "path=/opt/shop owner=root", "shop", "error"),
    of_the_folder_alone=("shop", "path=/opt/shop", "bob", "error"),
    of_the_user_alone=("billing", "path=/opt/shop", "billing", "error"),
)
def test_a_package_gives_its_folder_to_its_account(check):
    check.tasks("""
        - apt: name=$package
        - file: $folder state=directory
        - copy: content=x dest=/opt/shop/a.conf  <- $level
          become_user: $user
    """)


def test_a_package_comes_too_late_for_a_folder_that_root_has_made(check):
    check.tasks("""
        - file: path=/opt/shop state=directory
        - apt: name=shop
        - copy: content=x dest=/opt/shop/a.conf  <- error
          become_user: shop
    """)


def test_a_package_gives_nothing_to_the_login_user(check):
    check.tasks("""
        - apt: name={{ packages }}
        - file: path=/opt/shop state=directory
        - copy: content=x dest=/opt/shop/a.conf  <- warning
          become: false
    """)


@table(
    "before user folder level",
    in_roots_tree=("", "app", "/srv/shop", 'warning with "nothing else has given it"'),
    on_a_mount=("", "app", "/mnt/shop", None),
    in_a_temporary_tree=("- file: path=/tmp/a state=directory", "app", "/tmp/a/b", None),
    named_to_a_program=("- command: setup /srv/shop", "app", "/srv/shop", None),
    below_its_own=("- file: path=/srv/a state=directory owner=app", "app", "/srv/a/b", None),
    in_anothers_home=("", "app", "/home/alice/conf", "warning"),
    anothers_home=("- apt: name=shop", "shop", "/home/alice", "warning"),
    from_its_package=("- apt: name=shop", "shop", "/opt/shop", None),
    packaged_for_root=("- apt: name=nginx", "nginx", "/etc/nginx", "warning"),
    its_state=("", "shop", "/var/lib/shop", None),
    in_a_home_it_was_given=("- command: useradd -d /srv/app app", "app", "/srv/app/a", None),
    beside_that_home=("- command: useradd -d /srv/app app", "app", "/srv/shop", "warning"),
    named_as_a_known_service=("", "jenkins", "/opt/jenkins", None),
    settings_of_a_known_service=("", "jenkins", "/etc/jenkins", "warning"),
    named_as_another_user=("", "shop", "/opt/shop", "warning"),
)
def test_a_folder_that_the_run_does_not_touch(check):
    check.tasks("""
        $before
        - copy: content=x dest=$folder/a.conf  <- $level
          become_user: $user
    """)


def test_a_new_link_is_judged_where_it_lies(check):
    check.tasks("""
        - file: src=/srv/shop path=/etc/shop state=link  <- error
          become_user: app
    """)


@table("package level", unknown=("{{ packages }}", None), another=("git", "warning"))
def test_an_unknown_package_may_bring_any_folder(check):
    check.tasks("""
        - apt: name=$package
        - copy: content=x dest=/opt/shop/a.conf  <- $level
          become_user: app
    """)


@table(
    "before after level",
    made_before=("- user: name=shop", "", "warning"),
    another_is_made=(APP, "", None),
    made_later=("", "- user: name=shop", None),
    made_elsewhere=("- {user: name=shop, delegate_to: lb1}", "", None),
)
def test_only_an_account_that_was_there_has_a_state_folder(check):
    check.tasks("""
        - service: name=shop state=started
        $before
        - copy: content=x dest=/var/lib/shop/a  <- $level
          become_user: shop
        $after
    """)
