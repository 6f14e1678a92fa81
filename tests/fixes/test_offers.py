"""Where the right edit is not clear, a rule offers none."""

import pytest
from projects import analyse_arguments, write

from lintrules.findings.edits import AddTask, SetArgument, SetKeyword


@pytest.fixture
def offer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def fix_of(playbook):
        write(tmp_path, f"-- site.yml --\n{playbook}\n-- hosts.ini --\nweb1\n")
        (finding,) = analyse_arguments(["site.yml", "-i", "hosts.ini"]).findings
        return finding.fix

    return fix_of


def restarting(settings, variables="{}"):
    return f"""\
- hosts: all
  vars: {variables}
  tasks:
    - copy: {{content: "{settings}", dest: /etc/orders.conf}}
    - service: name=orders state=restarted
"""


@pytest.mark.parametrize(
    "address", ["", "bind = 0.0.0.0", "bind 10.0.0.4 127.0.0.1", "db_host = 10.0.0.9"]
)
def test_a_wait_for_a_service_on_loopback(offer, address):
    (edit,) = offer(restarting(f"port = 8420\\n{address}")).edits
    assert ("port", 8420) in edit.arguments


@pytest.mark.parametrize(
    "address",
    [
        "bind = 10.0.0.4",
        "ListenAddress {{ ansible_default_ipv4.address }}",
        "server.host: 10.0.0.4",
    ],
)
def test_no_wait_for_a_service_on_another_address(offer, address):
    assert offer(restarting(f"port = 8420\\n{address}")) is None


def test_no_wait_when_a_setting_chooses_the_port(offer):
    settings = "port = {{ shop_tls_port if secure else shop_port }}"
    assert offer(restarting(settings, "{shop_port: 80, shop_tls_port: 443, secure: no}")) is None


def test_each_service_of_a_finding_gets_its_wait(offer):
    second = """\
    - copy: {content: "port = 8500", dest: /etc/stock.conf}
    - service: name=stock state=restarted
"""
    edits = offer(restarting("port = 8420") + second).edits
    assert [dict(edit.arguments)["port"] for edit in edits if isinstance(edit, AddTask)] == [
        8420,
        8500,
    ]


def test_no_wait_when_one_service_shows_no_port(offer):
    second = "    - service: name=stock-api state=restarted\n"
    assert offer(restarting("port = 8420") + second) is None


def writing(maker):
    return f"""\
- hosts: all
  become: true
  tasks:
    - {maker}
    - copy: content=live dest=/opt/shop/state
      become_user: shop
"""


def test_a_folder_goes_to_its_writer(offer):
    (edit,) = offer(writing("file: path=/opt/shop state=directory")).edits
    assert isinstance(edit, SetArgument)
    assert (edit.argument, edit.value) == ("owner", "shop")


def test_a_loop_does_not_give_its_other_folders_away(offer):
    maker = "{file: 'path={{ item }} state=directory', loop: [/opt/shop, /etc/keys]}"
    (edit,) = offer(writing(maker)).edits
    assert isinstance(edit, SetKeyword)
    assert (edit.keyword, edit.value) == ("become_user", "root")


def test_no_keyword_against_a_variable_that_outranks_it(offer):
    playbook = writing("file: path=/opt/shop state=directory owner=root")
    assert offer(playbook + "      vars: {ansible_become_user: deploy}\n") is None
