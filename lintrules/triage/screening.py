"""Keeps what a log let slip out of the report."""

from dataclasses import replace

from lintrules.secrecy.screen import Screen
from lintrules.triage.causes import Diagnosis

_CENSORED = "(not shown, as the task is no_log)"


def screened(diagnosis: Diagnosis, screen: Screen) -> Diagnosis:
    group, failure = diagnosis.group, diagnosis.group.first
    # Since 2.19 Ansible prints the error of such a task before it censors the result.
    is_no_log = any(screen.is_no_log(task.at) for task in diagnosis.tasks)
    failure = replace(
        failure,
        task=failure.task
        and failure.task._replace(name=screen.text(failure.task.name, is_data=True)),
        message=_CENSORED if is_no_log else screen.text(failure.message, is_data=True),
        text="",
    )
    hosts = dict.fromkeys(map(screen.text, group.hosts))
    return replace(diagnosis, group=replace(group, first=failure, hosts=hosts))
