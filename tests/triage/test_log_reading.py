"""Logs of every age, as people paste them."""

import io
import json
import tracemalloc
from pathlib import Path

import pytest

from lintrules.errors import CannotCheck
from lintrules.secrecy.redaction import redacted
from lintrules.triage.groups import MOST_GROUPS, read_log

RECORDED = sorted((Path(__file__).parent / "logs").glob("*.log"))
HEADER = "TASK [app : Copy] ****\n"


def failures(text):
    groups = read_log(io.StringIO(text, newline=None), "the log").groups
    return [
        (g.first.task and str(g.first.task), list(g.hosts), g.first.message, g.first.ignored)
        for g in groups
    ]


def fatal(host, message):
    return f"fatal: [{host}]: FAILED! => {json.dumps({'changed': False, 'msg': message})}\n"


FORMS = {
    "json": HEADER + fatal("a", "no room"),
    "delegated": HEADER + fatal("a -> localhost", "no room"),
    "handler": "RUNNING HANDLER [app : Copy] ***\n" + fatal("a", "no room"),
    "stars eaten by Markdown": "TASK [app : Copy]\n" + fatal("a", "no room"),
    "unreachable": HEADER + 'fatal: [a]: UNREACHABLE! => {"msg": "no room"}\n',
    "cut short": HEADER + 'fatal: [a]: FAILED! => {"changed": false, "msg": "no room\n',
    "wrapped": HEADER + 'fatal: [a]: FAILED! => {"changed": false, "m\nsg": "no room"}\nHelp!\n',
    "verbose": HEADER + 'fatal: [a]: FAILED! => {\n    "invocation": {\n        "msg": "x"\n'
    '    },\n    "msg": "no room"\n}\nHelp!\n',
    "verbose, indentation lost": HEADER + 'fatal: [a]: FAILED! => {\n"msg": "no room"\n}\n',
    "yaml": HEADER + "fatal: [a]: FAILED! => changed=false \n  cmd: x\n  msg: 'no room'\nHelp!\n",
    "yaml block": HEADER + "fatal: [a]: FAILED! => \n    msg: |-\n        no\n\n        room\n",
    "debug callback": HEADER + 'fatal: [a]: FAILED! => {\n    "rc": 1\n}\n\nSTDERR:\n\nno room\n\n'
    "\nMSG:\n\nnon-zero return code\n",
    "command": HEADER
    + 'fatal: [a]: FAILED! => {"msg": "non-zero return code", "stderr": "no room"}\n',
    "traceback": HEADER + 'fatal: [a]: FAILED! => {"msg": "MODULE FAILURE", "module_stderr": '
    '"Traceback (most recent call last):\\n  File x\\nno room\\n"}\n',
    "item": HEADER + "failed: [a] (item={'k': '(x) => y'}) => {\"msg\": \"no room\"}\n"
    'fatal: [a]: FAILED! => {"msg": "One or more items failed"}\n',
    "retries": HEADER + "FAILED - RETRYING: [a]: Copy (1 retries left).\n" + fatal("a", "no room"),
    "announced": HEADER + "[ERROR]: Task failed: no room\n\n" + fatal("a", "no room"),
    "1.x": 'TASK: [app | Copy] ***\nfailed: [a] => {"failed": true}\nmsg: no room\n\nHelp!\n',
    "1.x item": 'NOTIFIED: [app | Copy] ***\nfailed: [a] => (item=x) => {"rc": 1}\nstderr: no room',
    "1.x python": "TASK: [app | Copy] ***\nfatal: [a] => {'msg': u'no room', 'failed': True}\n"
    "fatal: [a] => {'msg': 'One or more items failed.', 'results': [{'msg': 'no room'}]}\n",
    "1.x bare": "TASK: [app | Copy] ***\nfatal: [a] => no room\n\nFATAL: all hosts have failed\n",
}


def each_line(change):
    return lambda text: "".join(f"{change(n, line)}\n" for n, line in enumerate(text.splitlines()))


PASTES = {
    "as it is": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "colours": each_line(lambda _, line: f"\x1b[0;31m{line}\x1b[0m"),
    "colours without the escape": each_line(lambda _, line: f"[0;31m{line}[0m"),
    "time stamps": each_line(lambda n, line: f"2031-01-02T03:04:{n:02}.{n}Z {line}"),
    "a job's name": each_line(lambda n, line: f"[03:04:{n:02}] deploy-1  | {line}"),
    "quoted": each_line(lambda _, line: f"> {line}"),
    "indented": each_line(lambda _, line: f"    {line}"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "prose around it": lambda text: f"It failed: [see below]\nERROR: why?\n\n{text}\n\nAny idea?\n",
}


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_failure_is_read(form, paste):
    assert failures(PASTES[paste](FORMS[form])) == [("app : Copy", ["a"], "no room", False)]


@pytest.mark.parametrize("paste", PASTES)
def test_real_logs_read_the_same_however_they_are_pasted(paste):
    texts = [path.read_text(encoding="utf-8") for path in RECORDED]
    assert sum(bool(failures(text)) for text in texts) == 7
    assert [failures(PASTES[paste](text)) for text in texts] == [failures(text) for text in texts]


def test_a_paste_that_lost_its_line_ends():
    text = HEADER + "ok: [b]\n" + fatal("a", "x") + "...ignoring\nTASK [Next] *\n" + fatal("a", "y")
    assert failures(text.replace("\n", " ")) == [
        ("app : Copy", ["a"], "x", True),
        ("Next", ["a"], "y", False),
    ]


def test_hosts_that_fail_alike_are_one_group():
    text = HEADER + fatal("a", "'a' at 10.0.0.1 is bad") + fatal("b", "'b' at 10.0.0.2 is bad")
    text += fatal("c", "other") + fatal("d", "other") + "...ignoring\n"
    assert [(hosts, ignored) for _, hosts, _, ignored in failures(text)] == [
        (["a", "b"], False),
        (["c"], False),
        (["d"], True),
    ]


def test_ignoring_covers_all_the_items_of_a_loop():
    items = "".join(f'failed: [a] (item={n}) => {{"msg": "no {n}"}}\n' for n in "xy")
    text = HEADER + items + "ok: [a] => (item=z)\n...ignoring\n"
    assert [found[2:] for found in failures(text)] == [("no x", True), ("no y", True)]


@pytest.mark.parametrize(
    "result",
    [
        'ok: [a] => {"msg": "fatal: [b]: FAILED! => {}"}\n',
        'ok: [a] => {\n    "msg": [\n        "fatal: [b]: FAILED! => {}"\n    ]\n}\n',
        "changed: [a] => changed=true\n  stdout: |-\n    fatal: [b]: FAILED! => {}\n",
    ],
)
def test_a_failure_that_a_task_only_quotes_is_not_this_runs(result):
    assert failures(HEADER + result + fatal("a", "x")) == [("app : Copy", ["a"], "x", False)]


@pytest.mark.parametrize("word", ["ERROR!", "[ERROR]:", "ERROR:"])
def test_an_error_that_ends_the_run_is_a_failure_of_no_host(word):
    assert failures(f"{HEADER}{word} no handler\n") == [("app : Copy", [], "no handler", False)]


@pytest.mark.parametrize(
    "text",
    [
        'a | FAILED! => {\n    "msg": "no room"\n}\n',
        "a | FAILED | rc=1 >>\nno room\n",
        fatal("a", "no room"),
    ],
)
def test_a_failure_with_no_header_has_no_task(text):
    assert failures(text) == [(None, ["a"], "no room", False)]


def test_a_name_may_hold_brackets_and_separators():
    log = read_log(io.StringIO("TASK [db : Step | set [a] : b] ***\n"), "the log")
    assert log.started == [("Step | set [a] : b", "db")]


def test_a_flood_of_ignored_failures_leaves_room_for_the_fatal_one():
    flood = "".join(f"{fatal('a', f'no {n}')}...ignoring\n" for n in range(MOST_GROUPS + 7))
    log = read_log(io.StringIO(HEADER + flood + fatal("a", "the end")), "the log")
    assert (log.groups[-1].first.message, log.left_out) == ("the end", 7)


def test_memory_does_not_grow_with_a_line(tmp_path):
    path = tmp_path / "run.log"
    path.write_text(f'{HEADER}fatal: [a]: FAILED! => {{"a": "{"x" * 30_000_000}", "msg": "end"}}')
    tracemalloc.start()
    with path.open() as file:
        [group] = read_log(file, "the log").groups
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert group.first.message == "end"
    assert peak < 10_000_000


def test_a_log_that_is_not_utf8_is_refused_by_name():
    text = (HEADER + fatal("a", "x")).encode("utf-16").decode(errors="replace")
    with pytest.raises(CannotCheck, match="the log is not UTF-8"):
        failures(text)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("login with db_password=hunter2 failed", "login with db_password=******** failed"),
        ("{'api_key': 'hunter 2'}", "{'api_key': ********}"),
        ("run x --token hunter2 -v", "run x --token ******** -v"),
        ("GET https://me:hunter2@example.com/", "GET https://me:********@example.com/"),
        ("Authorization: Bearer hunter2hunter2", "Authorization: Bearer ********"),
        ("/etc/passwd: Permission denied", "/etc/passwd: Permission denied"),
    ],
)
def test_secrets_are_hidden(message, shown):
    assert redacted(message, is_data=True) == shown
