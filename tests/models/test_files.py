from rules.tables import table

from lintrules.effects.kinds import WILDCARD
from lintrules.models.files import Files

RULE = "used-before-created"
IN_DOUBT = 'warning with "no package or script has made it"'


@table(
    "before level",
    names_the_folder=("command: setup /tmp/shop", None),
    names_a_longer_one=("command: setup /tmp/shopping", IN_DOUBT),
    names_only_tmp=("command: setup /tmp", IN_DOUBT),
    in_another_branch=("{command: setup /tmp/shop, when: not blue}", 'warning without "script"'),
    on_another_machine=("{command: setup, delegate_to: lb1}", 'warning without "script"'),
    made_in_another_branch=("{command: mkdir /tmp/shop, when: not blue}", "warning"),
)
def test_what_may_have_made_a_folder(check):
    check.tasks("""
        - $before
        - copy: content=x dest=/tmp/shop/a  <- $level
          when: blue
        - file: path=/tmp/shop state=directory
    """)


@table(
    "install user level",
    longer_name=("apt: name=python3-shop", "shop", None),
    shorter_name=("apt: name=shop-server", "shopadmin", None),
    same_service=("apt: name=mariadb-server", "mysql", None),
    unknown_name=("apt: name={{ packages }}", "shop", "warning"),
    on_another_machine=("{apt: name=shop, delegate_to: lb1}", "shop", "warning"),
    in_another_branch=("{apt: name=shop, when: not blue}", "shop", "warning"),
)
def test_which_package_brings_an_account(check):
    check.tasks("""
        - $install
        - copy: content=x dest=/etc/a owner=$user  <- $level
          when: blue
        - user: name=$user
    """)


def test_a_later_package_brings_nothing_in_time(check):
    check.tasks("""
        - copy: content=x dest=/etc/a owner=shop  <- error
        - apt: name=shop
        - user: name=shop
    """)


@table("package level", unknown=("{{ packages }}", None), known=("git", "warning"))
def test_a_roles_unknown_packages_are_named_as_it_is(check):
    check.project("""
        - hosts: web
          roles: [shop]
        -- roles/shop/tasks/main.yml --
        - apt: name=$package
        - copy: content=x dest=/etc/a owner=shop  <- $level
        - user: name=shop
    """)


def test_a_wildcard_matches_at_its_own_depth_only(walk):
    files = walk("""
        - copy: content=a dest=/srv/a.conf
        - copy: content=a dest=/srv/a.txt
        - copy: content=a dest=/srv/inner/b.conf
    """).model(Files)
    assert [write.path for _, write in files.matching(f"/srv/{WILDCARD}.conf")] == ["/srv/a.conf"]
