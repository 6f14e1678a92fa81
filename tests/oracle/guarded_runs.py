"""Runs generated plays under the real Ansible, with one host for each setting of their switches."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from guarded_plays import PLATFORM
from real_ansible import output_of_run

_EVENT = re.compile(r"^(?:TASK \[(.*?)\]|(ok|skipping|fatal): \[(\w+)\](.*))", re.MULTILINE)
_UNDEFINED = re.compile(r"is undefined|has no attribute")


@dataclass
class Run:
    setting: dict
    # The tasks that it gets to, run or skipped, before it is stopped on purpose.
    reached: list = field(default_factory=list)
    # Those that read something undefined. A plain run ends at the first.
    failed: list = field(default_factory=list)
    is_stopped: bool = False


def _going_on(task):
    """No host may fail, or the playbook would end with the first play that loses them all."""
    if "block" in task:
        return task | {"block": [_going_on(each) for each in task["block"]]}
    return task | {"ignore_errors": True} if "debug" in task or "fail" in task else task


def real_runs(plays, *, forks=False):
    """A list of runs for each play. Writes to the working folder."""
    playbook, inventory, by_host, runs = [], {}, {}, []
    for play in plays:
        group = f"seed{play.seed}"
        hosts = {f"{group}_{n}": setting for n, setting in enumerate(play.settings())}
        # No task sets a switch, so without the play's defaults a host's value is as good as -e.
        inventory[group] = {"hosts": hosts}
        playbook.append(
            {
                "hosts": group,
                "gather_facts": False,
                "vars": {"ansible_facts": {PLATFORM: "{{ os_family }}"}},
                "tasks": [_going_on(task) for task in play.tasks],
            }
        )
        by_host |= {host: (play, Run(setting)) for host, setting in hosts.items()}
        runs.append([by_host[host][1] for host in hosts])
    Path("real.json").write_text(json.dumps(playbook))
    Path("real-hosts.json").write_text(json.dumps(inventory))
    _record(output_of_run("real.json", "real-hosts.json", forks=forks), by_host)
    return runs


def _record(output, by_host):
    for heading, status, host, rest in _EVENT.findall(output):
        if heading:
            task = heading
            continue
        play, run = by_host[host]
        if run.is_stopped:
            continue
        run.reached.append(task)
        if status == "fatal" and task in play.reads and _UNDEFINED.search(rest):
            run.failed.append(task)
        elif status == "fatal":
            assert '"msg": "unsupported"' in rest, f"{host}, {task}{rest}"
            run.is_stopped = True
