"""What is taken to hold where no inventory lists a play's hosts, and one host stands for them."""

import posixpath
import re

from lintrules.lazy_regex import regex
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace
from lintrules.values.choices import Owner
from lintrules.values.faults import Fault, Kind
from lintrules.values.terms import HOLE, root_of

_INVENTORIES = ("inventory", "inventories", "hosts", "group_vars", "host_vars")
_CONNECTS_LOCALLY = regex(r"ansible_connection(?:=|: )local\b")
_OF_ONE_MACHINE = regex(r"(?:\w+[_-])?(?:bastion|jump_?(?:host|box)|primary|leader|server|host)")


def is_likely_alone(step: Step) -> bool:
    """Its group is named for one machine, or its feature is off and so shows no fleet."""
    return step.host.invented and bool(step.side or _OF_ONE_MACHINE.fullmatch(step.play.pattern))


def shows_a_fleet(step: Step) -> bool:
    """Whether an inventory says that several hosts run it."""
    return not step.host.invented


def may_be_on_the_controller(trace: Trace, step: Step) -> bool:
    """The inventory lacks the play's hosts, or the project shows a host that is the controller."""
    if not step.host.invented:
        return False
    is_for_another = bool(step.side and trace.fleet.environment.inventory.hosts)
    return is_for_another or trace.vocabulary.mentions(_CONNECTS_LOCALLY)


def is_named_by_an_input(step: Step, path: str) -> bool:
    """The inventory may give that variable another value for each host."""
    keys = HOLE.findall(posixpath.basename(path))
    return step.host.invented and any(root_of(key).isidentifier() for key in keys)


def has_a_doubtful_login(trace: Trace, step: Step) -> bool:
    """Who logs in is the inventory's word, and this may be another playbook's inventory."""
    user, environment = step.outcome.user, trace.fleet.environment
    groups = environment.inventory.groups.keys()
    if user.escalated or not environment.inventory.hosts:
        return False
    is_from_it = bool(user.at and user.at.path in environment.files)
    is_one_of_many = step.play.pattern == "all" and (trace.other_groups or frozenset()) > groups
    return step.host.invented or (is_from_it and (trace.inventory_guessed or is_one_of_many))


def has_a_private_inventory(trace: Trace, step: Step) -> bool:
    """Git ignores it, or `ansible.cfg` names one that the project does not hold."""
    project = trace.project
    usual = tuple(f"{project.root}/{each}" for each in _INVENTORIES)
    return step.host.invented and bool(trace.absent_inventories or project.is_ignored(usual))


def may_follow_another_playbook(trace: Trace, step: Step) -> bool:
    """Only another playbook's `add_host` makes its group, so both are given to one command."""
    if not step.host.invented or trace.new_hosts or not step.play.pattern.isidentifier():
        return False
    group = rf"""add_host:(?:.*\n){{0,4}}?.*\bgroup(?:s|name)?[:=][ '"\[]*{step.play.pattern}\b"""
    return trace.vocabulary.mentions(re.compile(group))


def may_have_set_it(trace: Trace, step: Step, fault: Fault) -> bool:
    """The other host whose fact is read may be in an earlier batch, or be this very host."""
    if fault.kind is not Kind.NO_HOST_VARIABLE or fault.detail == step.host.name:
        return False
    if step.play.batch_undecided or (step.play.rolling and step.host.invented):
        return True
    return step.host.invented and fault.detail in LOCAL_NAMES and fault.subject in trace.set_names


def lacks_it_by_chance(step: Step, fault: Fault) -> bool:
    """A search of a list that finds nothing, or a reply that lacks something, ends such a run."""
    choices = fault.bad.choices
    return step.host.invented and any(c.owner is Owner.RUN_TIME or c.shifting for c in choices)
