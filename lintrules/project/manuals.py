"""What a project's manuals and samples ask of its users."""

import os
import re
from functools import cache, cached_property

from lintrules.lazy_regex import regex
from lintrules.project.project import Project

_BECOME_FLAG = regex(r" (?:--become|-b[Kkv]*|(?:-u|--user)[ =]root)(?![\w-])")
_RUN = regex(r"ansible-playbook .*\.ya?ml.*")
_LIMIT_FLAG = regex(r" (?:--limit|-l)[ =]")
_INSTALLED_BY_ADDRESS = regex(r"ansible-galaxy .*install \S+/([\w-]+)")
_LOGS_IN_AS_ROOT = regex(r"ansible_(?:(?:ssh_)?user(?:=|: )root|become(?:=|: )(?i:true|yes))\b")
_BRINGS_A_FILE = regex(
    r"(?i)\b(?:cp|copy|create|place|put|download|save|generate|provide|add"
    r"|be (?:added|copied|created|placed|provided|supplied))\b"
)
_GOES_ON = regex(r"\s*(?:[-*] |$)")
_LONGEST = 400
_SAMPLE_FILE = regex(r"[._-](?:example|sample|dist)(?:\.ya?ml)?$")


class Manuals:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.is_run_with_become = cache(self._is_run_with_become)
        self.ask_for_file = cache(self._ask_for_file)

    @cached_property
    def text(self) -> str:
        manuals = (path for path in self.project.files if path.endswith((".md", ".rst")))
        return "\n".join(map(self.project.disk.peek, manuals))

    @cached_property
    def _samples(self) -> str:
        paths = filter(_SAMPLE_FILE.search, self.project.files)
        return "\n".join(map(self.project.disk.peek, paths))

    def show_in_a_sample(self, name: str) -> bool:
        return f"{name}:" in self._samples

    def _ask_for_file(self, name: str) -> bool:
        """Whether one tells its reader to make or bring a file of this name."""
        asked = ""
        for line in self.text.split("\n") if name in self.text else ():
            # The entries of a list go on with the sentence above it.
            asked = f"{asked} {line}"[:_LONGEST] if "." in name and _GOES_ON.match(line) else line
            if name in line and (_BRINGS_A_FILE.search(asked) or _BRINGS_A_FILE.search(line)):
                return True
        return False

    def install_role(self, role: str) -> bool:
        """By its address, or with a requirements file that lists its collection."""
        collection = role.rpartition(".")[0]
        if "." in collection and f"- name: {collection}\n" in self.text:
            return True
        return role in self.text and role in _INSTALLED_BY_ADDRESS.findall(self.text)

    def is_run_with_a_limit(self, playbook: str) -> bool:
        """Whether every command that they, or its own comments, show for it has one."""
        name, comments = os.path.basename(playbook), _RUN.findall(self.project.disk.peek(playbook))
        own = [line for line in (*self._runs, *comments) if name in line]
        return bool(own) and all(map(_LIMIT_FLAG.search, own))

    def pass_a_value(self, name: str) -> bool:
        return any(re.search(rf"\b{name}=", line) for line in self._runs)

    @cached_property
    def _runs(self) -> list[str]:
        scripts = (self.project.disk.peek(p) for p in self.project.files if p.endswith(".sh"))
        text = "\n".join([self.text, *scripts]).replace("\\\n", " ")
        return _RUN.findall(text)

    @cached_property
    def show_a_login_as_root(self) -> bool:
        """In an inventory that its user is to write."""
        project = self.project
        manuals = (path for path in project.files_of_the_checkout if path.endswith((".md", ".rst")))
        return any(_LOGS_IN_AS_ROOT.search(project.disk.peek(path)) for path in manuals)

    def _is_run_with_become(self, playbook: str) -> bool:
        """Whether they escalate on the command line: for this playbook, or as a rule."""
        name = os.path.basename(playbook)
        own = [line for line in self._runs if name in line]
        runs = own or self._runs
        escalating = sum(bool(_BECOME_FLAG.search(line)) for line in runs)
        return bool(escalating) and (bool(own) or 4 * escalating >= len(runs))
