"""Who may define a variable that the walk has found undefined.

This is the one place that decides whether a name is an input, by the index of names. A gap is
narrow: it explains only the names that it could define.
"""

import os
import re
from functools import cache, cached_property

from lintrules.lazy_regex import regex
from lintrules.models.files import is_within
from lintrules.models.outside import (
    BY_THE_INVENTORY,
    WITH_THE_SWITCH,
    is_walked_apart,
    plausibly,
    possibly,
)
from lintrules.project.name_lines import top_level_keys
from lintrules.project.names import Use
from lintrules.project.near_miss import near_misses
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.project.project import Project
from lintrules.secrecy.names import is_secret_name
from lintrules.trace.steps import Step
from lintrules.trace.trace import RoleCall, Trace
from lintrules.values.conditions import is_supplied
from lintrules.values.faults import Fault, Kind
from lintrules.values.gaps import SUPPLIER, Gap, Unseen
from lintrules.values.guards import NEVER, Guard, any_of
from lintrules.values.platforms import is_platform
from lintrules.variables.definitions import Definition, Source

# Those that differ from host to host, or are made as the run goes.
OF_A_HOST = (Source.INVENTORY, Source.FACT, Source.REGISTERED, Source.INCLUDED)
_OF_A_TASK = (Source.FACT, Source.REGISTERED)
_OF_A_ROLE = (Source.DEFAULTS, Source.ROLE_VARS)
_AS_AN_INPUT = plausibly("the operator supplies it")
_BY_A_GAP = plausibly("what could not be followed defines it")
NOT_SUPPLIED = possibly("nothing supplies it at run time")
NOT_IN_AN_INVENTORY = possibly("no inventory defines it")
# A project that does this keeps only such names in its vaults.
_READS_A_VAULTED_NAME = regex(r"\{\{ ?vault_")
_SAMPLE_OF_SECRETS = regex(r"(?:secret|vault|private|credential)[^/]*(?:example|sample|dist)[^/]*$")
_FILE_OF_SECRETS = regex(r"(?m)^[^#!\n]*(?:secret|private|credential|vault(?![-_.]?pass))")
_POINTS_TO_A_SAMPLE = regex(r"(?im)^#.*\b(?:example|sample|template|fill in)")
_NOT_BY = {
    Unseen.VAULT: "no encrypted file defines it",
    Unseen.ROLE: "no role that is absent defines it",
    Unseen.TASKS: "nothing that could not be followed cures it",
    Unseen.SUPPLIER: "no caller, dynamic inventory or unknown file defines it",
}


class Suppliers:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._files = frozenset(trace.files)
        self.is_input = cache(self._is_input)
        self.is_optional = cache(self._is_optional)
        self._is_kept_out = cache(self._is_kept_out_of_the_repository)

    def _is_input(self, name: str) -> bool:
        """The run demands or declares it, or a script of the project passes it."""
        names = self.trace.names
        return names.has(name, Use.PASSED) or names.has(
            name, Use.REQUIRED, Use.DECLARED, within=self._files
        )

    def _is_optional(self, name: str) -> bool:
        return self.trace.names.has(name, Use.TESTED, within=self._files)

    @cached_property
    def has_a_file_to_fill_in(self) -> bool:
        """One of the inventory's, with no variable but a comment that points to a sample."""
        texts = map(self.trace.project.disk.peek, self._files & self._inventory_files)
        return any(_POINTS_TO_A_SAMPLE.search(t) and not any(top_level_keys(t)) for t in texts)

    @property
    def _inventory_files(self) -> frozenset[str]:
        return self.trace.project.built(_inventory_files)

    def note_input(self, step: Step, fault: Fault) -> None:
        """For the summary, which lists what a plain run of a playbook must be given."""
        if not (step.side or fault.gaps):
            self.trace.inputs.add(fault)

    def is_the_login_user(self, step: Step, name: str) -> bool:
        """Whether this is `ansible_user`, and anything but the inventory may set it."""
        if name != "ansible_user":
            return False
        trace, definition = self.trace, self.trace.defined.get(name)
        is_per_host = definition is not None and definition.source is Source.INVENTORY
        has_user = "remote_user" in step.context.keywords.values or trace.project.config.get(
            "remote_user"
        )
        is_apart = step.host.invented or step.host.name in LOCAL_NAMES or trace.inventory_guessed
        return bool(
            not is_per_host
            or has_user
            or trace.settings.login_user
            or is_apart
            or step.outcome.delegate
        )

    def of_a_documented_default(self, step: Step, fault: Fault) -> Guard:
        name = fault.subject
        if self.trace.names.has(name, Use.PASSED) or self.is_optional(name) or step.side:
            return _AS_AN_INPUT
        is_open = step.host.invented or fault.gaps
        return (
            BY_THE_INVENTORY
            if self.is_in_some_inventory(name)
            else NOT_SUPPLIED
            if is_open
            else NEVER
        )

    def of_a_role_argument(self, call: RoleCall, name: str) -> Guard:
        """For one that the role requires. Its own manual speaks to its caller."""
        names, step = self.trace.names, call.step
        manuals = names.places(name, Use.DOCUMENTED)
        is_asked_for = any(not is_within(at.path, call.role.path) for at in manuals)
        if is_asked_for or names.has(name, Use.PASSED):
            return _AS_AN_INPUT
        if step.host.invented or step.side or call.has_gaps:
            return _BY_A_GAP
        return NOT_SUPPLIED

    def before_the_hosts(self, name: str) -> Guard:
        """For a name that a host has, where only `-e`, the play or a role could give it."""
        trace = self.trace
        # An empty value in the inventory only marks the place of an input.
        if name in trace.defined and trace.defined[name].value is None:
            return _AS_AN_INPUT
        if (
            self.is_input(name)
            or name in trace.launching.passed
            or trace.launching.passes_files_of_variables
        ):
            return _AS_AN_INPUT
        return NOT_SUPPLIED if trace.lone_role or trace.names.has(name, Use.DOCUMENTED) else NEVER

    def of_a_slip(self, step: Step, fault: Fault, meant: str) -> Guard:
        """For a name that nothing defines, but that is nearly one which the run does."""
        name = fault.subject
        if self.is_input(name) or self.is_optional(name):
            return _AS_AN_INPUT
        if is_walked_apart(step) and self._is_in_a_file_of_variables(step, name):
            return WITH_THE_SWITCH
        # `port: "{{ ports }}"` hands an input on, and `_port` is private to a role that is absent.
        twin = self.trace.defined.get(meant)
        if twin and (twin.at.path, twin.at.line) == (fault.at.path, fault.at.line):
            return _AS_AN_INPUT
        if name == f"_{meant}" and any(gap.what is Unseen.ROLE for gap in fault.gaps):
            return _BY_A_GAP
        # A list and its item are both meant, so what we cannot see may well hold the list.
        if name == f"{meant}s" and (fault.gaps or meant == step.task.loop_variable):
            return _BY_A_GAP
        is_own = meant in step.context.frame.role_defaults and bool(near_misses(name, [meant]))
        gaps = (_by_gap(gap, not is_own and _may_define(gap, name, None)) for gap in fault.gaps)
        return any_of(gaps) | NOT_SUPPLIED

    def _is_in_a_file_of_variables(self, step: Step, name: str) -> bool:
        """One of the role's, which the same switch may have had an earlier task load."""
        role, disk = step.context.role, self.trace.project.disk
        texts = map(disk.peek, disk.files_below(f"{role.path}/vars")) if role else ()
        return any(key == name for text in texts for key, _ in top_level_keys(text))

    def of_a_name_out_of_reach(
        self, step: Step, fault: Fault, definition: Definition | None
    ) -> Guard:
        """For a name that the run defines, but not here. Only `ansible_host` has no definition."""
        name, source = fault.subject, definition.source if definition else Source.INVENTORY
        # A task defines it for this very host, in other runs.
        is_conditional = fault.cause is not None or (self.is_switched_off(step, name))
        if self.is_input(name) or (self.is_optional(name) and source not in _OF_A_TASK):
            return _AS_AN_INPUT
        if source is Source.INVENTORY and self._is_kept_out(name):
            return _AS_AN_INPUT
        # That host has not run the task: it is in a later batch, or outside the limit.
        is_behind = fault.detail in step.play.waiting or (fault.detail and self.trace.fleet.limit)
        is_awaited = source in _OF_A_TASK and bool(is_behind)
        if name in self.trace.launching.passed:
            return _AS_AN_INPUT
        if SUPPLIER in fault.gaps and self.trace.manuals.show_in_a_sample(name):
            return _AS_AN_INPUT
        if source in _OF_A_TASK and self.trace.launching.is_passed_by_a_program(name):
            return _AS_AN_INPUT
        if is_walked_apart(step) and (
            source not in _OF_A_ROLE or self.trace.names.has(name, Use.DOCUMENTED)
        ):
            return WITH_THE_SWITCH
        # The inventory that turns a switch on is not known, so neither is what else it sets.
        if step.side and step.host.invented and not is_conditional and not self.trace.lone_role:
            return WITH_THE_SWITCH
        if fault.kind is Kind.NO_HOST_VARIABLE and self.trace.gap_before(step):
            if any("/tasks/" in at.path for at in self.trace.names.places(name, Use.DEFINED)):
                return _BY_A_GAP
        if step.host.invented and (
            self.is_in_some_inventory(name)
            or (not is_conditional and self._may_be_in_the_inventory(fault, source))
        ):
            return BY_THE_INVENTORY
        made = definition if not is_conditional else None
        cures = [_by_gap(gap, _may_define(gap, name, made, is_conditional)) for gap in fault.gaps]
        if step.host.invented and SUPPLIER not in fault.gaps:
            cures.append(NOT_IN_AN_INVENTORY)
        if self.trace.inventory_guessed and source is Source.INVENTORY:
            cures.append(possibly("the real inventory lacks it too"))
        may_be_given = self.is_optional(name) or (is_conditional and fault.cause is None)
        if may_be_given and not (fault.gaps or is_awaited):
            cures.append(NOT_SUPPLIED)
        return any_of(cures) | self.by_a_plugin()

    def _is_kept_out_of_the_repository(self, name: str) -> bool:
        """A sample of the secrets shows it, or it is a secret and git ignores a file of those."""
        project = self.trace.project
        samples = project.built(_samples_of_secrets)
        if self.trace.names.has(name, Use.DEFINED, Use.DOCUMENTED, within=samples):
            return True
        ignored = "\n".join(
            project.disk.peek(f"{each}/.gitignore") for each in (project.root, project.top)
        )
        return is_secret_name(name) and bool(_FILE_OF_SECRETS.search(ignored))

    def of_a_renamed_name(self, fault: Fault) -> Guard:
        absent = (gap for gap in fault.gaps if gap.what is Unseen.ROLE)
        return (
            _BY_A_GAP
            if any(_may_define(gap, fault.subject, None) for gap in absent)
            else NOT_SUPPLIED
        )

    def of_a_name_of_another_run(self, fault: Fault) -> Guard:
        """For a name that only another inventory, playbook or role defines."""
        name = fault.subject
        if is_secret_name(name):
            return _AS_AN_INPUT

        def may_define(gap: Gap) -> bool:
            if gap.what is Unseen.VAULT:
                return not self.trace.vocabulary.mentions(_READS_A_VAULTED_NAME)
            return _may_define(gap, name, None)

        return any_of(_by_gap(gap, may_define(gap)) for gap in fault.gaps) | self.by_a_plugin()

    def may_stand_in_for_the_task(self, step: Step, fault: Fault) -> bool:
        """A task that sets it is skipped, not by the platform, and what we lack may give it."""
        definition = self.trace.defined.get(fault.subject)
        if not (definition and definition.source in _OF_A_TASK):
            return False
        if not fault.cause:
            is_open = SUPPLIER in fault.gaps or step.host.invented
            return is_open and self.is_switched_off(step, fault.subject)
        own = fault.bad.choices - is_supplied(fault.subject).choices
        return SUPPLIER in fault.gaps and not (own and all(map(is_platform, own)))

    def is_switched_off(self, step: Step, name: str) -> bool:
        """Whether the tasks that would define it are."""
        definition = self.trace.defined.get(name)
        is_retrial = step.side is not None and step.side.is_whole
        is_of_a_task = definition is not None and definition.source in _OF_A_TASK
        return is_of_a_task and (is_retrial or name not in self.trace.set_names)

    def is_in_some_inventory(self, name: str) -> bool:
        return self.trace.names.has(name, Use.DEFINED, within=self._inventory_files)

    @staticmethod
    def _may_be_in_the_inventory(fault: Fault, source: Source) -> bool:
        if fault.kind is Kind.NO_HOST_VARIABLE:
            return source is not Source.DEFAULTS
        return source in OF_A_HOST

    def of_a_key(self, step: Step, fault: Fault) -> Guard:
        """An encrypted file of the inventory may replace a role's default whole."""
        has_a_vault = any(
            gap.what is Unseen.VAULT for gap in (*step.host.gaps, *step.host.inventory_gaps)
        )
        if not (has_a_vault and fault.cause and "/defaults/" in fault.cause.path):
            return NEVER
        return _by_gap(Gap(Unseen.VAULT, ""), is_secret_name(fault.subject))

    def by_a_plugin(self) -> Guard:
        return (
            possibly("no vars plugin defines it")
            if self.trace.project.plugins.has_vars_plugin
            else NEVER
        )

    def may_be_meant_for_others(self, step: Step, definition: Definition) -> bool:
        """A condition may keep the read to some inventory, or to one caller of a shared task."""
        if step.host.invented or definition.source not in _OF_A_ROLE:
            return step.host.invented
        if self.trace.names.has(definition.name, Use.DOCUMENTED):
            return True
        role = step.context.role
        if role and len(step.context.roles) > 1:
            home = os.path.dirname(os.path.dirname(definition.at.path))
            if self.trace.vocabulary.is_named_by_tasks_of(home, role.name):
                return True
        steps = self.trace.steps_by_task[step.task]
        callers = (each for other in steps for each in other.context.roles)
        return any(is_within(definition.at.path, each.path) for each in callers)


def _inventory_files(project: Project) -> frozenset[str]:
    return frozenset(p for p in project.files if "/group_vars/" in p or "/host_vars/" in p)


def _samples_of_secrets(project: Project) -> frozenset[str]:
    return frozenset(filter(_SAMPLE_OF_SECRETS.search, project.files))


def _by_gap(gap: Gap, is_plausible: bool) -> Guard:
    return _BY_A_GAP if is_plausible else possibly(_NOT_BY[gap.what])


def _may_define(
    gap: Gap, name: str, elsewhere: Definition | None, is_conditional: bool = False
) -> bool:
    """`elsewhere` is the run's own definition, which is out of reach."""
    source = elsewhere.source if elsewhere else None
    if gap.what is Unseen.VAULT:
        # Where one group has a name in the clear, another may have it in its vault.
        return is_secret_name(name) or source in (Source.INVENTORY, Source.INCLUDED)
    if gap.what is Unseen.ROLE:
        words = set(re.split(r"[\W_]+", os.path.basename(gap.name).rpartition(".")[2]))
        return name.lstrip("_").partition("_")[0] in words or source in _OF_A_TASK
    if gap.what is Unseen.TASKS:
        return is_conditional or source in OF_A_HOST
    return not is_conditional
