"""A project's own code never runs, and none of its secrets is printed."""

import subprocess
import sys

import pytest
from scratch_projects import run_command, write_files

from lintrules.report.formats import FORMATS

SECRET = "Zq7hunterXy"


def test_none_of_the_projects_code_runs(tmp_path):
    witness = tmp_path / "witness"
    script = f"#!/bin/sh\ntouch {witness}\necho '{{}}' # --list\n"
    module = f"open({str(witness)!r}, 'w').close()\nclass FilterModule: pass\n"
    kinds = ("filter", "test", "lookup", "vars", "action", "callback", "inventory")
    files = {f"{kind}_plugins/own.py": module for kind in kinds} | {
        "library/own.py": module,
        "inventory/hosts.sh": script,
        "inventory/cloud.yml": "plugin: own",
        "vault.sh": script,
        "group_vars/all.yml": "$ANSIBLE_VAULT;1.1;AES256\n3132\n",
        "ansible.cfg": "[defaults]\ninventory = inventory\nvault_password_file = vault.sh\n"
        + "".join(f"{kind}_plugins = {kind}_plugins\n" for kind in kinds),
        "site.yml": f"""\
- hosts: all
  tasks:
    - own: a=b
    - debug: msg="{{{{ lookup('own') | own is own }}}} {{{{ lookup('pipe', './vault.sh') }}}}"
    - debug: msg="{{{{ lipsum.__globals__.os.system('touch {witness}') }}}}"
    - debug: msg={{{{ item }}}}
      with_lines: ./vault.sh
""",
        "tagged.yml": f"- {{hosts: !!python/object/apply:os.system ['touch {witness}']}}",
        # What lintrules imports, and Python itself does not need to start a module.
        **{f"{name}.py": module for name in ("json", "typing", "argparse", "yaml", "ansible")},
    }
    project = write_files(tmp_path / "project", files)
    for name in ("inventory/hosts.sh", "vault.sh"):
        (project / name).chmod(0o755)
    for arguments in (["check"], ["check", "--fix", "--unsafe-fixes"], ["trace", "site.yml"]):
        command = [sys.executable, "-m", "lintrules", *arguments]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True)
        assert "site.yml" in done.stdout or "Followed 4 of 4" in done.stdout, done.stderr
    assert not witness.exists()
    subprocess.run([project / "vault.sh"], check=True, capture_output=True)
    assert witness.exists()


WITH_SECRETS = {
    "hosts.ini": f"[web]\nweb[1:2] ansible_connection=local ansible_password={SECRET}\n",
    "group_vars/all.yml": f"""\
db_password: {SECRET}
accounts: {{api_token: {SECRET}}}
pin: !vault |
  $ANSIBLE_VAULT;1.1;AES256
  {SECRET}
""",
    "site.yml": f"""\
- hosts: web
  become: true
  tasks:
    - copy: content={{{{ inventory_hostname }}}} dest=/tmp/{{{{ db_password }}}}
    - command: mv /tmp/{{{{ db_password }}}} /etc/{{{{ pin }}}}
    - template: src={{{{ accounts.api_token }}}}.j2 dest=/etc/{{{{ extra_secret }}}}
      become_user: "{{{{ db_password }}}}"
    - debug: msg={{{{ accounts.absent }}}}
    - copy: content=x dest=/etc/{SECRET}
      become_user: shop
      no_log: true
    - mysql_user: name=shop password={SECRET} priv={{{{ accounts.absent }}}}
    - mysql_user:
        login_password: {SECRET}
        name: "{{{{ accounts.absent }}}}"
    - service: name=grafana-server state=restarted
    - uri: url=http://admin:{SECRET}@localhost:3000/api
""",
}
OUTPUTS = [
    *(["check", "-v", "--format", name] for name in FORMATS),
    ["check", "--diff", "--unsafe-fixes"],
    ["check", "--write-baseline", "baseline.json"],
    ["trace", "site.yml"],
]


@pytest.mark.parametrize("arguments", OUTPUTS, ids=" ".join)
def test_no_secret_is_printed(arguments, tmp_path):
    write_files(tmp_path, WITH_SECRETS)
    outcome = run_command(tmp_path, *arguments, "-i", "hosts.ini", "-e", f"extra_secret={SECRET}")
    stored = "".join(path.read_text() for path in tmp_path.glob("baseline.json"))
    said = outcome.out + outcome.err + stored
    assert outcome.status in (0, 1)
    assert "site.yml" in said
    assert SECRET not in said
