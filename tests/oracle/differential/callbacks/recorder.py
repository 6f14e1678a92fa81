"""An Ansible callback that prints each start and result of a task as a line of JSON."""

import json
import os

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "recorder"

    def _record(self, event, task, **details):
        line = {"event": event, "place": os.path.relpath(task.get_path()), **details}
        # Not `print`: a task that runs unforked has `sys.stdout` redirected.
        os.write(1, f"{json.dumps(line)}\n".encode())

    def _ran(self, result):
        shown = result._result.get("ansible_facts" if result._task.action == "set_fact" else "msg")
        host, action = result._host.name, result._task.action
        self._record("ran", result._task, host=host, action=action, shown=shown)

    def v2_playbook_on_task_start(self, task, is_conditional):
        self._record("start", task)

    def v2_playbook_on_handler_task_start(self, task):
        self._record("start", task)

    def v2_runner_item_on_ok(self, result):
        self._ran(result)

    def v2_runner_on_ok(self, result):
        if "results" not in result._result:
            self._ran(result)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        parts = [*result._result.get("results", ()), result._result]
        failed = next((each for each in parts if each.get("failed")), result._result)
        reason = str(failed.get("message") or failed.get("msg") or failed.get("reason"))
        self._record("failed", result._task, host=result._host.name, reason=reason)

    def v2_playbook_on_stats(self, stats):
        os.write(1, b'{"event": "end"}\n')
