"""ansible-playbook, with each task run in the main process.

A fork for each task and host costs several times as much as a `debug` or a `set_fact` does.
"""

import copy
import gc
import io
from contextlib import nullcontext, redirect_stderr, redirect_stdout

from ansible.cli.playbook import main
from ansible.executor.process import worker


def start(self):
    # The worker changes these, and counts on the fork to keep that from the other hosts.
    task, parent = self._task.copy(exclude_parent=True, exclude_tasks=True), self._task._parent
    task._parent = parent
    self._task, self._host = task, copy.copy(self._host)
    self._play_context = self._play_context.copy()
    context = worker._task.TaskContext(task) if hasattr(worker, "_task") else nullcontext()
    with context, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        self._run()


if __name__ == "__main__":
    worker.WorkerProcess.start = start
    # Collecting would rescan all the plays again and again, in a process that lives for seconds.
    gc.set_threshold(200_000)
    main()
