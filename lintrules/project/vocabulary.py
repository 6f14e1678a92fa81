"""What a project's text, samples and comments included, says about the words in it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from lintrules.lazy_regex import regex
from lintrules.project.manuals import Manuals
from lintrules.project.name_lines import top_level_keys
from lintrules.project.project import Project
from lintrules.project.roots import NEVER_ENTERED
from lintrules.project.word_indexes import NearWords, WordCounts

_SUFFIXES = (".yml", ".yaml", ".j2", ".ini", ".sample", ".example", ".md", ".rst", ".cfg", ".sh")
_GALAXY_INSTALL = regex(r"ansible-galaxy (?:\w+ )?install (.*)")
_NAME_AS_A_VALUE = regex(r"""_(?:var|variable|fact|name|key|as): +["']?(\w+)["']?\n""")
_NAME = regex(r"[\w-]+\.[\w-]+")
_OF_VARIABLES = regex(r"/(?:defaults|(?:group_|host_)?vars)/")
GROUP_READ = regex(r"""groups(?:\.|\[["'])((?!get\b)\w[\w-]{3,100})""")
# Each by itself is found many times faster than their alternation.
_GROUPS_NAMED = [regex(rf"{start}([\w-]+)") for start in (r"\n\[", "hosts: *", "groups?: *")]
_CODE = (".py", ".ps1", ".json", ".tf", ".rb")
# As in `vars['app_' ~ name ~ '_port']`, and in a pattern for the `varnames` lookup.
_START = regex(r"""vars\b[^\n{}]{0,60}?["'](\w{2,}_)["']\s*[~+]""")
_ENDS = [regex(rf"""\{sign}\s*["'](_\w{{2,}})["']\s*[\]),]""") for sign in "~+"]
_SOUGHT = regex(r"""(?:varnames|merge_variables)["'],\s*["']([^"'\n]{1,200})""")
_PART = regex(r"\w{3,}")


def _ends(name: str) -> tuple[str, str]:
    return f"{name[:3]}*", f"*{name[-3:]}"


class Vocabulary:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._role_tasks: dict[str, str] = {}
        self._mentioned: dict[re.Pattern[str], bool] = {}

    @cached_property
    def _text(self) -> str:
        project, home = self.project, os.path.dirname(self.project.config.path or "")
        # A folder with roles of its own may still be a part of the project whose settings it takes.
        is_a_part = home and project.root.startswith(f"{home}/") and project.holds(f"{home}/")
        files = project.disk.files_below(home, NEVER_ENTERED) if is_a_part else project.files
        wanted = (p for p in files if p.endswith(_SUFFIXES) or "." not in p.rpartition("/")[2])
        return "\n".join(map(self.project.disk.peek, wanted))

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        if pattern not in self._mentioned:
            self._mentioned[pattern] = bool(pattern.search(self._text))
        return self._mentioned[pattern]

    @cached_property
    def _code(self) -> str:
        """What a program of the project may read by name."""
        return "\n".join(self.project.disk.peek(p) for p in self.project.files if p.endswith(_CODE))

    @cached_property
    def _in_text(self) -> WordCounts:
        return WordCounts(self._text)

    @cached_property
    def _in_code(self) -> WordCounts:
        return WordCounts(self._code)

    def stands_once(self, word: str) -> bool:
        """In the whole project; a role that lies outside it has the word nowhere in it."""
        return self._in_text.of(word) + self._in_code.of(word) <= 1

    @cached_property
    def _fragments(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The starts and the ends that Jinja joins to something else."""
        starts = _START.findall(self._text)
        ends = [each for form in _ENDS for each in form.findall(self._text)]
        starts += (
            each for pattern in _SOUGHT.findall(self._text) for each in _PART.findall(pattern)
        )
        return tuple(set(starts)), tuple({*ends, *(e for e in starts if e.startswith("_"))})

    @cached_property
    def settings(self) -> frozenset[str]:
        """The names that the files of variables define."""
        paths = (p for p in self.project.files if _OF_VARIABLES.search(p, len(self.project.root)))
        return frozenset(n for p in paths for n, _ in top_level_keys(self.project.disk.peek(p)))

    @cached_property
    def _settings_by_ends(self) -> dict[tuple[str, int], set[str]]:
        found = defaultdict(set)
        for name in self.settings:
            for end in _ends(name):
                found[end, len(name)].add(name)
        return found

    @cached_property
    def _near_settings(self) -> NearWords:
        return NearWords(self.settings)

    def settings_like(self, word: str) -> Iterable[str]:
        """With all that are one slip from it, which leaves its start or its end as it was."""
        keys = ((end, len(word) + more) for end in _ends(word) for more in (-1, 0, 1))
        return self._near_settings.among(word, *(self._settings_by_ends.get(k, ()) for k in keys))

    def is_only_compared(self, word: str) -> bool:
        compared = re.findall(rf"""[=!]= ?["']{re.escape(word)}["']""", self._text)
        return self._in_text.of(word) + self._in_code.of(word) <= len(compared)

    @cached_property
    def groups(self) -> set[str]:
        """Each that the project reads, declares or aims a play at."""
        return {name for form in (GROUP_READ, *_GROUPS_NAMED) for name in form.findall(self._text)}

    def spells_as_a_value(self, name: str) -> bool:
        """As `result_name: NAME` does, for a `set_fact` whose key is worked out."""
        return name in self._values

    @cached_property
    def _values(self) -> set[str]:
        return set(_NAME_AS_A_VALUE.findall(self._text))

    @cached_property
    def _near_groups(self) -> NearWords:
        return NearWords(self.groups)

    def groups_like(self, name: str) -> Iterable[str]:
        return self._near_groups.among(name, self.groups)

    def has_key(self, key: str) -> bool:
        return any(f"{key}{quote}:" in self._text for quote in ("", "'", '"'))

    def may_be_put_together(self, name: str) -> bool:
        starts, ends = self._fragments
        return name.startswith(starts) or name.endswith(ends)

    def may_use(self, name: str) -> bool:
        """Whether something other than its plain name in Jinja may read the variable."""
        is_quoted = f"'{name}'" in self._text or f'"{name}"' in self._text
        return is_quoted or self.may_be_put_together(name) or bool(self._in_code.of(name))

    @cached_property
    def _installed(self) -> set[str]:
        return {
            word for line in _GALAXY_INSTALL.findall(self._text) for word in _NAME.findall(line)
        }

    def installs(self, role: str) -> bool:
        """Whether a script, a manual or a comment has `ansible-galaxy` install it."""
        return "." in role and ".".join(role.split(".")[:2]) in self._installed

    def documents_group(self, name: str) -> bool:
        """Whether a manual or another inventory shows the group, so that users add it."""
        return name in self.project.built(Manuals).text or f"\n[{name}]" in self._text

    def is_named_by_tasks_of(self, role_folder: str, name: str) -> bool:
        if role_folder not in self._role_tasks:
            files = self.project.disk.files_below(f"{role_folder}/tasks")
            self._role_tasks[role_folder] = "\n".join(map(self.project.disk.peek, files))
        return name in self._role_tasks[role_folder]
