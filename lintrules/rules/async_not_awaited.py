import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import takewhile

from lintrules.effects.kinds import Call, Read, SeeProcess, Write
from lintrules.findings.finding import Finding
from lintrules.findings.grading import SOMETIMES
from lintrules.findings.reporting import finding, note, place_of, whenever
from lintrules.lazy_regex import regex
from lintrules.models.files import is_within
from lintrules.models.services import Services
from lintrules.project.tasks import Task
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.comments import is_commented
from lintrules.syntax.yaml_tree import as_list
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.terms import HOLE, show

ID = "async-not-awaited"
_GOING_DOWN = regex(r"(?<![\w-])(?:reboot|shutdown|poweroff|halt|kexec)(?![\w./-])")
_SAYS_SO = regex(r"(?i)fire.and.forget|(?:not|n.t|without) wait")
# Seconds.
_ONLY_TO_DETACH = range(1, 6)
_STAYS_UP = regex(
    r"\bssh .*-\w*[LRD] |port-forward|\bnohup |\bsocat |http\.server|\btail -f|\btmux |\bscreen -"
)


def check(trace: Trace) -> Iterator[Finding | None]:
    for step in trace.detached:
        if _GOING_DOWN.search(str(step.outcome.arguments)):
            continue
        end = _end_of(trace, step)
        if use := _first_use(trace, step, end):
            yield finding(
                ID,
                use[0],
                place_of(use[0], "src"),
                f"this step uses {show(use[1])} while the job that writes it may still be running",
                fails=whenever(trace, use[0], step, curable=True),
                related=[note(step, "started with poll: 0")],
                help="wait for the job first, with `async_status` and `until: job is finished`",
            )
        elif end is None and not _is_left_on_purpose(step):
            what, is_meant = "this job is started with poll: 0", _may_be_meant(trace, step)
            yield _unfollowed(trace, step, what, "async_status", is_meant)
    for step, call in trace.effects(Call):
        if call.accepts_202 and not any(
            wait.step.turn > step.turn for wait in trace.model(Services).waits
        ):
            # Many a server gives it for settings that it has already saved.
            updates = (step.outcome.arguments.text("method") or "").upper() in ("PUT", "PATCH")
            takes_a_refusal = len(as_list(step.outcome.arguments.get("status_code"))) > 1
            what = "HTTP 202 means only that the request was accepted"
            yield _unfollowed(trace, step, what, "uri", updates or takes_a_refusal)


def _is_left_on_purpose(step: Step) -> bool:
    if _STAYS_UP.search(str(step.outcome.arguments)) or _SAYS_SO.search(step.task.name):
        return True
    return bool(step.notified_by) and "background" in step.task.name.lower()


def _may_be_meant(trace: Trace, job: Step) -> bool:
    """It is explained or given no time to work, or a later play polls for what it may bring."""
    later = takewhile(lambda end: end.index > job.index, reversed(trace.model(_possible_ends)[1]))
    is_polled = any("until" in end.task.written and not end.shares_its_play(job) for end in later)
    written, peek = job.task.written, trace.project.disk.peek
    at = written.key_position("poll")
    is_explained = is_commented(peek(at.path), at.line) or written.get("changed_when") is False
    return is_polled or is_explained or written.get("async") in _ONLY_TO_DETACH


def _unfollowed(trace: Trace, step: Step, what: str, module: str, is_meant: bool) -> Finding | None:
    fails = whenever(trace, step).only(SOMETIMES)
    return finding(
        ID,
        step,
        step.task.module_at,
        f"{what}, and nothing follows it to its end",
        label="a later failure goes unseen",
        fails=fails.as_minor("its outcome matters to this run") if is_meant else fails,
        help=f"register it, and poll it with `{module}` and `until`",
    )


def _possible_ends(trace: Trace) -> tuple[set[Step], list[Step], dict[Task, int]]:
    """The waits, all steps that may end a job, and the last turn at which each task recurs."""
    waits = {wait.step for wait in trace.model(Services).waits}
    polls = [step for step in trace.steps if step.task.module == "async_status"]
    recurring = {s.task: s.turn for s in polls if s.context.files.count(s.task.at.path) > 1}
    ends = {
        *waits,
        *(s for s in polls if s.task in recurring),
        *filter(_waits_for_an_end, trace.steps),
    }
    return waits, sorted(ends, key=lambda step: step.index), recurring


def _end_of(trace: Trace, step: Step) -> int | None:
    """The index of the step that waits for the job."""
    waits, ends, last_repeats = trace.model(_possible_ends)
    for other in ends[bisect_right(ends, step.turn, key=lambda each: each.turn) :]:
        if other.task.module == "async_status":
            # A file that includes itself is a loop, as `until` is.
            is_repeated = last_repeats.get(other.task, -1) > step.turn
            if (other in waits or is_repeated) and _polls(trace, other, step):
                return other.index
        elif (other in waits or _waits_for_an_end(other)) and _may_rescue(other, step):
            is_for_the_job = other.play is step.play or other.outcome.arguments.text("path")
            if is_for_the_job and not _sees_it_begin(other, step):
                return other.index
    return None


def _may_rescue(wait: Step, job: Step) -> bool:
    """A wait brings the job's failure to its `rescue` only by asking the same program."""
    return not job.context.rescued or (
        wait.context.rescued and not wait.outcome.programs.isdisjoint(job.outcome.programs)
    )


def _waits_for_an_end(step: Step) -> bool:
    """For a process, a lock or a port to go, which is no wait for a service."""
    if step.task.module == "wait_for":
        return bool(step.outcome.arguments.first("path", "port"))
    sees_a_process = any(isinstance(effect, SeeProcess) for effect in step.outcome.effects)
    return sees_a_process and (
        step.outcome.retries_for is not None or "sleep" in str(step.outcome.arguments)
    )


def _polls(trace: Trace, poll: Step, job: Step) -> bool:
    until = str(poll.task.written.get("until"))
    if not job.task.register or ("started" in until and "finished" not in until):
        return False
    own = job.result_key
    keys = [key for key in HOLE.findall(poll.outcome.arguments.text("jid") or "") if "@" in key]
    item = re.match(rf"{re.escape(own)}(\d*)", keys[0]) if keys else None
    return not keys or bool(item and item[1] in ("", str(job.item_number)))


def _outputs(job: Step) -> list[str]:
    writes = (effect for effect in job.outcome.effects if isinstance(effect, Write))
    return [write.path for write in writes if write.kind != "folder" or write.fills]


def _sees_it_begin(wait: Step, job: Step) -> bool:
    """A file that a program streams to is there from its first byte."""
    arguments = wait.outcome.arguments
    streamed = [e.path for e in job.outcome.effects if isinstance(e, Write) and e.kind == "stream"]
    is_last = len(streamed) == 1 and streamed[0] == arguments.text("path")
    return is_last and "search_regex" not in arguments and len(_outputs(job)) == 1


def _first_use(trace: Trace, step: Step, end: int | None) -> tuple[Step, str] | None:
    outputs = _outputs(step)
    for other, read in trace.effects(Read) if outputs else ():
        meanwhile = (
            other.turn > step.turn and (end is None or other.index < end) and other.sees(step)
        )
        only_looks = read.path.endswith((".log", ".pid")) or read.optional or other.outcome.ignores
        if meanwhile and other.machine_of(read) == step.machine and not only_looks:
            if any(is_within(read.path, path) for path in outputs):
                return other, read.path
    return None


RULE = Rule(
    ID,
    "A background job or an accepted request is never followed to its end",
    """
    With `poll: 0` a task succeeds as soon as its job has started, and HTTP 202 says only that a
    request was accepted. Unless something polls for the end, the run reports success whatever
    becomes of the work. `async_status` without `until` succeeds on an unfinished job, so it does
    not count.

    It is a warning, and an error when a later step reads a file that the job writes. Reboots, and
    jobs that stay up as a tunnel or `nohup` does, are exempt. So is a task whose name says "fire
    and forget" or "without waiting", a handler whose name says "background", and a 202 that is only
    tolerated beside another code of success. It is a note for a PUT or PATCH, and for a request
    that may be refused. So it is for a job with a comment at `poll`, with `changed_when: false` or
    with five seconds or less, and where a later play polls for something.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - command: /opt/shop/reindex
          async: 600
          poll: 0
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - command: /opt/shop/reindex
          async: 600
          poll: 0
          register: job
        - async_status: jid={{ job.ansible_job_id }}
          register: state
          until: state is finished
          retries: 120
    """,
    check=check,
    messages=(
        Message(r"could not find job|async task did not complete"),
        Message(r"Source '?[^ ]+'? (?:does not exist|not found)", weak=True),
    ),
)
