"""Reading a failed task's result: JSON, a Python dictionary, YAML or labelled lines."""

import json
import re
from collections.abc import Sequence

LONGEST_MESSAGE = 400
LONGEST_TEXT = 16_000

# In the order of how well they say what went wrong.
_FIELDS = (
    *(
        "msg",
        "reason",
        "message",
        "stderr",
        "module_stderr",
        "exception",
        "stdout",
        "module_stdout",
    ),
    "censored",
)
_NAMES = "|".join(_FIELDS)
# The closing quote is optional, since a pasted result is often cut short.
_QUOTED_FIELD = re.compile(
    rf"""["']({_NAMES})["']: ?u?(?:"((?:[^"\\]|\\.){{0,20000}})|'((?:[^'\\]|\\.){{0,20000}}))"""
)
_ESCAPE = re.compile(r"\\(.)")
_LABEL = re.compile(r"( *)(\w+):(?: (?:[|>][-+\d]{0,2}$)?|$)")
LABELLED_FIELD = re.compile(rf"(?:{_NAMES}):(?: |$)", re.IGNORECASE)
# Messages that only point to another field.
_SAYS_NOTHING = re.compile(
    r"non-zero return code|The command exited with a non-zero|MODULE FAILURE"
    r"|One or more items failed|All items completed|(?:\w+ failed: )*Unknown error"
)

Fields = dict[str, str]


def read_result(first: str, more: Sequence[str]) -> tuple[str, str]:
    """The message and the text of a result that starts with `first` and goes on in `more`."""
    fields = _fields(first, more)
    reported = {name: fields[name].strip() for name in _FIELDS if fields.get(name, "").strip()}
    telling = (name for name, text in reported.items() if not _SAYS_NOTHING.match(text))
    best = next(telling, None)
    message = reported[best] if best else reported.get("msg", "")
    # A program's last words are its error; a traceback ends with its exception.
    if (
        best not in (None, "msg", "reason", "message")
        or "Traceback (most recent call last)" in message
    ):
        message = _last_words(message)
    text = " ".join(shortened(text, LONGEST_TEXT) for text in reported.values())
    return " ".join(shortened(message, LONGEST_TEXT).split()), _one_line(text)


def _fields(first: str, more: Sequence[str]) -> Fields:
    if first.startswith("{"):
        # Lines are joined bare, because a terminal wraps them in the middle of a word.
        return _in_braces(first + "".join(more)) | _labelled(more, indent=0)
    if not first or first.startswith("changed="):
        indent = next((len(line) - len(line.lstrip()) for line in more if line), 0)
        return _labelled(more, indent)
    if more and LABELLED_FIELD.match(more[0]):
        return {"msg": first} | _labelled(more, indent=0)
    return {"msg": "\n".join([first, *more])}


def _in_braces(text: str) -> Fields:
    try:
        result, _ = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        # The last of each name wins: it follows `invocation`, and is an item's in a loop's summary.
        return {
            name: _ESCAPE.sub(lambda found: "\n" if found[1] in "nr" else found[1], one or other)
            for name, one, other in _QUOTED_FIELD.findall(text)
        }
    items = result.get("results")
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict) and item.get("failed"):
            result = item
            break
    return {name: str(result[name]) for name in _FIELDS if result.get(name) is not None}


def _labelled(lines: Sequence[str], indent: int) -> Fields:
    """YAML is read by its labels alone, so that a part of a result is as good as the whole."""
    fields: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        label = _LABEL.match(line)
        # Only indentation tells a key from output such as `mv: cannot stat`.
        if label and len(label[1]) == indent and (indent or LABELLED_FIELD.match(line)):
            current = fields[label[2].lower()] = [line[label.end() :]]
        else:
            current.append(line.strip())
    return {name: _unquoted("\n".join(parts).strip()) for name, parts in fields.items()}


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "'\"":
        return text
    inner = text[1:-1].replace("\n", " ")
    if text[0] == "'":
        return inner.replace("''", "'")
    return _ESCAPE.sub(lambda found: "\n" if found[1] in "nr" else found[1], inner)


def _last_words(output: str) -> str:
    lines = [line for line in output[-LONGEST_TEXT:].splitlines() if line.strip()]
    is_short = len(output) <= LONGEST_MESSAGE and "Traceback" not in output
    return output if is_short or not lines else lines[-1]


def _one_line(text: str) -> str:
    return " ".join(shortened(text, LONGEST_TEXT).split())


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} ... {text[-limit // 2 :]}"
