"""What a project's programs, provisioners and instructions pass to Ansible as they run it."""

import os
from collections.abc import Container, Iterator
from functools import cache, cached_property

from lintrules.lazy_regex import regex
from lintrules.project.name_files import wrappers_beside
from lintrules.project.name_lines import top_level_keys
from lintrules.project.project import Project
from lintrules.syntax.yaml_tree import has_yaml_suffix

_PASSES_A_FILE = regex(r"""["'](?:-e|--extra-vars)["'], *f?["']@[%{"']""")
_A_SCRIPT_PASSES_A_FILE = regex(
    r"""(?m)^(?![ \t]*#)[^\n]{0,400}?(?<![\w-])(?:-e|--extra-vars)[ =]?["']?@["']?\$"""
)
_OF_A_PROVISIONER = regex(r"(?:(?:packer|ansible|pkr)[^/]*\.json|\.hcl|\.tf|/Vagrantfile)$")
_PASSES_VARIABLES = regex(r"extra.(?:vars|arguments)|ansible_\w*vars")
_GIVEN_A_VALUE = regex(r"""\b(\w{1,100})["']?(?: ?=|:)""")
_ON_A_COMMAND_LINE = regex(r"""(?:-e|--extra-vars)[ =](["'][^"'\n]{1,1000}|\w{1,100}=)""")
_ECHOED_INTO_YAML = regex(r"""\becho ["'](\w{1,100}): [^\n]{0,400}>[^\n]{1,200}\.ya?ml""")
_REDIRECTED = regex(r"""(?m)[ "']>>? ?["']?(?:[^\s>]{0,200}/)?([\w.-]{1,100})["']?[ \t\r]*$""")
_COPIES_ROLES = regex(
    r"""(?m)\b(?:cp|rsync|mv|git clone) [^\n]{1,400}[ /]roles/?["']?(?: \\;|\s*$)"""
)
_PAIR = regex(r"""(?:^["']?| )(\w{1,100})=""")
_A_FILE_ON_A_COMMAND_LINE = regex(r"""(?:-e|--extra-vars)[ =]?["']?@([\w./-]{1,200})""")


class Launching:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._files_that_set = cache(self._find_files_that_set)

    @property
    def _files(self) -> list[str]:
        return self.project.files_of_the_checkout

    @cached_property
    def _programs(self) -> str:
        """Those in Python that run Ansible with extra variables."""
        texts = (self.project.disk.peek(path) for path in self._files if path.endswith(".py"))
        return "\n".join(text for text in texts if "extra_vars" in text)

    @cached_property
    def passes_files_of_variables(self) -> bool:
        """Whether a program runs Ansible with `-e @FILE`, for files that its user fills."""
        return bool(_PASSES_A_FILE.search(self._programs))

    @cached_property
    def _a_script_passes_a_file(self) -> bool:
        """With `-e @$FILE`, which does not say which file that is."""
        return "@" in self._scripts and bool(_A_SCRIPT_PASSES_A_FILE.search(self._scripts))

    def may_pass(self, name: str, loaded: Container[str]) -> bool:
        """Whether a wrapper passes some file with `-e`, and one that no run loads sets the name."""
        passes_one = self._a_script_passes_a_file or self.passes_files_of_variables
        return passes_one and any(path not in loaded for path in self._files_that_set(name))

    def _find_files_that_set(self, name: str) -> list[str]:
        texts = ((p, self.project.disk.peek(p)) for p in filter(has_yaml_suffix, self._files))
        return [p for p, text in texts if name in text and name in dict(top_level_keys(text))]

    def is_passed_by_a_program(self, name: str) -> bool:
        return any(f"extra_vars[{q}{name}{q}]" in self._programs for q in "'\"")

    def _in_files_that_are_passed(self) -> Iterator[str]:
        disk, root = self.project.disk, self.project.root
        texts = (disk.peek(path) for path in self._files if path.endswith((".md", ".rst", ".sh")))
        for name in {name for text in texts for name in _A_FILE_ON_A_COMMAND_LINE.findall(text)}:
            if self.project.holds(path := os.path.normpath(f"{root}/{name}")):
                yield from (key for key, _ in top_level_keys(disk.peek(path)))

    @cached_property
    def _scripts(self) -> str:
        """Those of CI, and those that lie where a wrapper of Ansible would."""
        return "\n".join(map(self.project.disk.peek, wrappers_beside(self.project)))

    @cached_property
    def files_written(self) -> set[str]:
        """The names of those into which a script sends output."""
        return set(_REDIRECTED.findall(self._scripts))

    @cached_property
    def brings_roles(self) -> bool:
        return bool(_COPIES_ROLES.search(self._scripts))

    @cached_property
    def shown(self) -> set[str]:
        """By a command in a YAML file, most often an example in a comment."""
        texts = map(self.project.disk.peek, filter(has_yaml_suffix, self.project.files))
        given = (a for t in texts if "ansible-playbook" in t for a in _ON_A_COMMAND_LINE.findall(t))
        return {name for argument in given for name in _PAIR.findall(argument)}

    @cached_property
    def passed(self) -> set[str]:
        """By Packer, Terraform or Vagrant, or by a command that the project runs or shows."""
        settings = map(self.project.disk.peek, filter(_OF_A_PROVISIONER.search, self._files))
        return {
            *self._in_files_that_are_passed(),
            *(
                n
                for t in settings
                if _PASSES_VARIABLES.search(t)
                for n in _GIVEN_A_VALUE.findall(t)
            ),
            *self.shown,
            *_ECHOED_INTO_YAML.findall(self._scripts),
        }
