"""Loads Ansible once, and forks an ansible-playbook for each line of JSON on standard input.

Starting Ansible costs several times as much as the run of a small project does.
"""

import gc
import json
import os
import signal
import sys
from pathlib import Path

import ansible.cli
from ansible import constants
from ansible.cli.playbook import main
from ansible.executor.process import worker
from ansible.plugins import loader
from unforked_playbook import start

_SECONDS_FOR_A_RUN = 60
_PLUGINS = {
    loader.action_loader: "assert debug include_vars normal set_fact",
    loader.cache_loader: "memory",
    loader.inventory_loader: "auto host_list ini script toml yaml",
    loader.lookup_loader: "dict file first_found items nested template vars",
    loader.strategy_loader: "linear",
}


def _load_plugins():
    loader.init_plugin_loader()
    ansible.cli.init_plugin_loader = lambda *_: None
    for kind, names in _PLUGINS.items():
        for name in names.split():
            kind.get(name, class_only=True)
    for kind in ("become", "callback", "connection", "shell"):
        list(getattr(loader, f"{kind}_loader").all(class_only=True))
    loader.vars_loader.get("host_group_vars")
    for kind in (loader.filter_loader, loader.test_loader):
        list(kind.all())
    for name in ("ansible.builtin.default", "default"):
        loader.filter_loader.get(name)
    loader.module_loader.find_plugin("debug")


def _run(folder, arguments, output, errors):
    """Never returns, and skips the exit handlers, which belong to the server."""
    status = 1
    try:
        signal.alarm(_SECONDS_FOR_A_RUN)
        os.chdir(folder)
        # The project's ansible.cfg says this, but settings are read when Ansible is imported.
        constants.DEFAULT_ROLES_PATH[:] = [str(Path(folder, "roles"))]
        for number, path in enumerate((os.devnull, output, errors)):
            os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC), number)
        main(["ansible-playbook", *arguments])
    except SystemExit as stop:
        status = int(stop.code)
    finally:
        sys.stderr.flush()
        os._exit(status)


if __name__ == "__main__":
    worker.WorkerProcess.start = start
    _load_plugins()
    # A collection would copy every page that a child shares with the server.
    gc.disable()
    for line in sys.stdin:
        if not (child := os.fork()):
            _run(**json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
