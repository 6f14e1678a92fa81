"""Without an inventory: whether any play may have gathered the facts of a group's hosts."""

import re

from lintrules.lazy_regex import regex
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace

# A group that is named so usually holds other groups, or is a part of one.
_NESTED = regex(
    r"all|cluster|node|server|host|site|stack|prod|stag|master|primar|leader|first|main|seed"
    r"|control|manager|slave|replica|secondar|standby|worker|member|\W"
)


def is_left_out(trace: Trace, step: Step, group: str) -> bool:
    """No play up to this step names the group, and nothing shows that theirs overlap with it."""
    if trace.fleet.environment.inventory.files or trace.new_hosts or trace.gap_before(step):
        return False
    earlier = trace.steps[: step.index]
    if any(each.outcome.delegates_facts for each in earlier):
        return False
    plays = trace.plays[: trace.plays.index(step.play) + 1]
    names = [play.pattern for play in plays if play.pattern != "localhost"]
    if any(_NESTED.search(name) for name in (group, *names)):
        return False
    if any(name[:3] in group or group[:3] in name for name in names):
        return False
    read_only = rf"groups(?:\[.{re.escape(group)}.\]|\.{re.escape(group)}\b)"
    tested = rf"\bin {read_only}(?! *-?%\}})|.{re.escape(group)}. (?:not )?in group_names"
    described = rf"^\[{re.escape(group)}[]:]|hosts: .*\b{re.escape(group)}\b"
    return not trace.vocabulary.mentions(re.compile(f"{tested}|{described}", re.M))
