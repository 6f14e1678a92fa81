"""The links that point beside the file which their role has written."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lintrules.effects.kinds import Write, clean_path
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import has_holes


class StrayLink(NamedTuple):
    step: Step
    source: str
    # The one file that the role writes in that folder, to which nothing links.
    writer: Step
    written: str


def stray_links(trace: Trace) -> Iterator[StrayLink]:
    writes = trace.effects(Write)
    links = [
        (step, clean_path(step.outcome.arguments.text("src") or ""))
        for step, write in writes
        if write.is_link and step.task.full_module == "file"
    ]
    sources = {source for _, source in links}
    by_folder: dict[str, list[tuple[Step, str]]] = defaultdict(list)
    for step, write in writes if links else ():
        if "-available/" in write.path:
            by_folder[posixpath.dirname(write.path)].append((step, write.path))
    judged = set()
    for step, source in links:
        # A folder such as sites-available holds files only so that they can be linked to.
        folder = posixpath.dirname(source)
        if has_holes(source) or not folder.endswith("-available") or (step.task, source) in judged:
            continue
        judged.add((step.task, source))
        beside = by_folder[folder]
        own = {path: s for s, path in beside if s.context.role is step.context.role}
        if len(own) == 1 and not any(path == source or has_holes(path) for _, path in beside):
            [(path, writer)] = own.items()
            if path not in sources and writer.index < step.index:
                yield StrayLink(step, source, writer, path)
