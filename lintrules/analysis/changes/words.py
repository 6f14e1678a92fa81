"""The names in a text, found without parsing it. Each answer may hold too many."""

from collections.abc import Iterator

from lintrules.knowledge.facts import ALWAYS_DEFINED, LOOP_NAMES
from lintrules.lazy_regex import regex

_WORD = regex(r"[A-Za-z_]\w*")
_JINJA = regex(r"\{\{(?:[^}]|\}(?!\})){0,4000}|\{%(?:[^%]|%(?!\})){0,4000}")
_CONDITION = regex(r"(?:when|until|that|var):")
_PATTERN = regex(r"(?:hosts|group):")
_ATTRIBUTES = regex(r"(?<![\w.])(?!(?:host)?vars\b|ansible_facts)(\w+)(?:\.\w+)+")
_STOP = regex(r"(?:assert|fail):")
_GROUP = regex(r"""groups(?:\.|\[["']|\.get\(["'])(\w+)""")
_SET_FACT = regex(r"(?:set_fact|add_host)\b")
_KEY = regex(r"""(?m)^( *)["']?(\w+)["']?:""")
_MAKES_GROUPS = regex(r"(?:group_by|add_host)\b")
_GROUP_NAME = regex(r"\b(?:key|parents|groups?|groupname)[:=] *(.*)")
_WHOLE_JINJA = regex(r"\{[{%].*[}%]\}")
_OPTIONS = frozenset({"cacheable", "name", "hostname", "groups", "group", "groupname"})
_PART = regex(r"[\w-]+")
_OF_JINJA = """if elif else endif for endfor in is not and or set endset macro endmacro raw endraw
    include import from as with true false none True False None defined undefined loop range"""
_OF_ANSIBLE = """lookup query q omit groups group_names hostvars inventory_hostname ansible_facts
    role_path playbook_dir"""
_NOT_THE_PROJECTS = {*_OF_JINJA.split(), *_OF_ANSIBLE.split(), *ALWAYS_DEFINED, *LOOP_NAMES}
_REGISTER = regex(r"""register["']?: *["']?(\w+)""")
_SET = regex(r"""(\w+)["']?(?::|=(?!=))""")
_TOP_KEY = regex(r"(?m)^(\w+) *[:=]")
_VARIABLE = regex(r"""(?<![\w.|'"])(?<!\| )[A-Za-z_]\w*""")
# What the rules look for in all the text of a project, apart from names.
_CLUE = regex(
    r"(?i)GIT_SSH|host_?key|known_?hosts|ssh-keyscan|roles_path|\{\{ ?vault_|/shared/"
    r"""|(?<![a-z])(?:nfs|efs|cifs|glusterfs|cephfs|lustre|gpfs)|["'](?:debian|ubuntu|redhat|suse)["']"""
    r"|ansible_(?:ssh_)?(?:user|become|connection)(?:=|: )\w+|become: \w+|- name: \w+\.\w+\n"
    r"|(?:-m|--module-name)[ =][\w.]*(?:setup|gather_facts)"
    r"|\S+ (?:not )?in group_names|\bin groups[.\[]\S+"
)


def words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def clues(text: str) -> set[str]:
    return set(_CLUE.findall(text))


def in_expressions(text: str) -> set[str]:
    """With quoted words, and the keys of what holds variables."""
    return words(_ATTRIBUTES.sub(r"\1", _expressions(text)))


def variables_read(text: str) -> set[str]:
    """Without filters, attributes, most quoted words, and Ansible's own."""
    return set(_VARIABLE.findall(_expressions(text))) - _NOT_THE_PROJECTS


def groups_read(text: str) -> set[str]:
    return set(_GROUP.findall(text))


def about_groups(text: str) -> str:
    """The values and lines that may name a group."""
    patterns = (_value_at(text, found.end()) for found in _PATTERN.finditer(text))
    lines = (line for line in text.split("\n") if "groups" in line or "group_names" in line)
    return "\n".join([*patterns, *lines])


def demanded(text: str) -> set[str]:
    """What the tasks that stop a run read."""
    starts = (text.rfind("- ", 0, found.start()) for found in _STOP.finditer(text))
    return in_expressions("\n".join(_item_at(text, start) for start in starts if start >= 0))


def names_a_file(line: str, name: str) -> bool:
    """As a source does, and not a comment, a sentence or the target of a task."""
    before, found, _ = line.partition("#")[0].partition(name)
    if before.lstrip().startswith(("path:", "dest:")):
        return False
    return bool(found) and before.rstrip().endswith((":", "=", "/", "-", "'", '"', "[", ","))


def registered(text: str) -> set[str]:
    return set(_REGISTER.findall(text))


def facts_set(text: str) -> set[str]:
    names: set[str] = set()
    for found in _SET_FACT.finditer(text):
        first, _, rest = _value_at(text, found.end()).partition("\n")
        keys = _KEY.findall(rest)
        outermost = min((len(indent) for indent, _ in keys), default=0)
        names.update(_SET.findall(first), (key for indent, key in keys if len(indent) == outermost))
        if "=" in first or not keys:
            names.update(_SET.findall(rest))
    return names - _OPTIONS


def groups_made(text: str) -> list[str]:
    """Each name as it is written; an empty one for a host that is added to no group."""
    blocks = (_value_at(text, found.end()) for found in _MAKES_GROUPS.finditer(text))
    values = (value for block in blocks for value in _GROUP_NAME.findall(block) or [""])
    return [name for value in values for name in ([value] if "{" in value else value.split(","))]


def longest_literal(name: str) -> str:
    return max(_PART.findall(_WHOLE_JINJA.sub(" ", name)), key=len, default="")


def definitions(text: str) -> Iterator[tuple[str, str]]:
    """Each name of a file of variables, with the text of its value."""
    _, *pairs = _TOP_KEY.split(text)
    return zip(pairs[::2], pairs[1::2], strict=True)


def _expressions(text: str) -> str:
    conditions = (_value_at(text, found.end()) for found in _CONDITION.finditer(text))
    return "\n".join([*_JINJA.findall(text), *conditions])


def _value_at(text: str, start: int) -> str:
    """The rest of the line, and the lines that belong to its key."""
    key = text[text.rfind("\n", 0, start) + 1 : start]
    return _deeper_than(len(key) - len(key.lstrip(" -")), text, start)


def _item_at(text: str, dash: int) -> str:
    return _deeper_than(dash - text.rfind("\n", 0, dash), text, dash)


def _deeper_than(depth: int, text: str, start: int) -> str:
    """A dash counts as indented, since a list may stand right under its key."""
    end = text.find("\n", start)
    while end >= 0:
        following = text.find("\n", end + 1)
        line = text[end + 1 : following if following >= 0 else None]
        rest = line.lstrip(" ")
        if rest[:1] not in "#" and len(line) - len(rest) + rest.startswith("- ") <= depth:
            return text[start:end]
        end = following
    return text[start:]
