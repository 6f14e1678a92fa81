"""Where in the playbook the walk is: the play, the role, and what is inherited."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lintrules.lazy_regex import regex
from lintrules.project.playbooks import Play
from lintrules.project.roles import Role
from lintrules.project.tagging import Tagged, Tagging
from lintrules.project.tasks import Task
from lintrules.syntax.position import Position
from lintrules.syntax.yaml_tree import Mapping, Yaml, as_list
from lintrules.values.guards import Guard
from lintrules.variables.definitions import Layer
from lintrules.variables.hosts import Frame, Host

# The hosts that reach a place, each with the runs in which it does.
Walkers = dict[Host, Guard]

_INHERITED = (
    *("become", "become_user", "remote_user", "connection", "delegate_to", "delegate_facts"),
    *("run_once", "ignore_errors", "no_log", "throttle", "notify", "module_defaults"),
    *("check_mode", "become_method", "collections"),
)
_OLD_NAMES = {
    "sudo": "become",
    "su": "become",
    "sudo_user": "become_user",
    "su_user": "become_user",
}
_RELEVANT = frozenset({*_INHERITED, *_OLD_NAMES, "when", "user", "tags", "environment"})
_SERVER_SETTING = regex(r"(?:_ADDR|HOST|(?<!PROXY)_URL|_ENDPOINTS?)$")


_ALWAYS_TAGGED = Mapping(tags="always")


def _all_defaults(outer: Yaml, inner: Yaml) -> Yaml:
    """The inner ones replace those of the same module."""
    entries = (
        pair
        for each in (*as_list(outer), *as_list(inner))
        if isinstance(each, dict)
        for pair in each.items()
    )
    return {str(module).rpartition(".")[2]: given for module, given in entries}


class Keywords:
    """The keywords in force. Equal ones are one object, so that evaluations can be shared."""

    def __init__(self, pool: dict[Hashable, "Keywords"], tagging: Tagging) -> None:
        self._pool = pool
        self._tagging = tagging
        # Only those that decide whether the task runs.
        self.tags = tagging.of_no_task
        self._children: dict[Hashable, tuple[Mapping, Keywords]] = {}
        self._unconditional: Keywords | None = None
        self.when: tuple[Yaml, ...] = ()
        self.values: dict[str, Yaml] = {}
        self.places: dict[str, Position] = {}

    def child(self, written: Mapping, skip: tuple[str, ...] = ()) -> "Keywords":
        if known := self._children.get((id(written), skip)):
            return known[1]
        if _RELEVANT.isdisjoint(written):
            return self
        child = Keywords(self._pool, self._tagging)
        child.tags = (
            self.tags if "tags" in skip else self._tagging.add(self.tags, written.get("tags"))
        )
        child.when = (*self.when, *(() if "when" in skip else as_list(written.get("when"))))
        child.values, child.places = dict(self.values), dict(self.places)
        for key, value in written.items():
            name = (
                "remote_user" if key == "user" and "hosts" in written else _OLD_NAMES.get(key, key)
            )
            if name in _INHERITED and value is not None and name not in skip:
                child.values[name], child.places[name] = value, written.key_position(key)
        # Only a client's server is kept, so that other environments share their evaluations.
        environment = written.get("environment")
        for name, value in environment.items() if isinstance(environment, dict) else ():
            if _SERVER_SETTING.search(str(name)):
                child.values["server"] = value
        if "module_defaults" in self.values and "module_defaults" in written:
            child.values["module_defaults"] = _all_defaults(
                self.values["module_defaults"], written["module_defaults"]
            )
        child = child._pooled()
        self._children[id(written), skip] = (written, child)
        return child

    @cached_property
    def conditions(self) -> frozenset[str]:
        """Those of `when` that are text."""
        return frozenset(each for each in self.when if isinstance(each, str))

    @cached_property
    def is_left_out(self) -> bool:
        """By its tags, in a run that is given none."""
        return not self._tagging.selects(self.tags)

    def for_a_handler(self) -> "Keywords":
        """It runs when it is notified, whatever its tags."""
        return self.child(_ALWAYS_TAGGED) if self.is_left_out else self

    def without(self, condition: Yaml) -> "Keywords":
        return self._with_conditions(tuple(each for each in self.when if each is not condition))

    def unconditional(self) -> "Keywords":
        if self._unconditional is None:
            self._unconditional = self._with_conditions(()) if self.when else self
        return self._unconditional

    def _with_conditions(self, when: tuple[Yaml, ...]) -> "Keywords":
        child = Keywords(self._pool, self._tagging)
        child.when, child.tags = when, self.tags
        child.values, child.places = self.values, self.places
        return child._pooled()

    def _pooled(self) -> "Keywords":
        # Many plays say `become: true` or list the same collections, and where changes nothing.
        values = tuple(
            (name, str(value) if name == "collections" else id(value))
            for name, value in self.values.items()
        )
        usual = ("collections", "become" if self.values.get("become") is True else None)
        places = tuple(at for name, at in self.places.items() if name not in usual)
        return self._pool.setdefault((tuple(map(id, self.when)), values, places, self.tags), self)


class Hop(NamedTuple):
    at: Position
    label: str


@dataclass(frozen=True, eq=False)
class Side:
    """A side walk: what it assumes to be switched on."""

    parent: "Side | None"
    # With what the enclosing ones assume.
    guard: Guard
    bindings: Layer
    # This and all enclosing assumptions.
    assumed: frozenset[str]
    # The whole run was walked so, and not only what the switch guards.
    is_whole: bool = False

    @cached_property
    def is_forced(self) -> bool:
        """It takes a condition to hold, without knowing any value for which it would."""
        return not all(each.bindings for each in self.chain())

    def chain(self) -> list["Side"]:
        return [*(self.parent.chain() if self.parent else ()), self]


@dataclass(eq=False)
class PlayRun:
    play: Play
    # The folder of the playbook that holds the play.
    folder: str
    pattern: str = ""
    hosts: list[Host] = field(default_factory=list)
    # Whether more than one host is, or may be, in the play.
    many: bool = False
    # How many hosts run at once; None for all of them.
    batch: int | None = None
    rolling: bool = False
    batch_undecided: bool = False
    # Each batch of a play is a run of its own, with its `hosts`. All have one list of the play's.
    whole: list[Host] = field(default_factory=list)
    # The names of those in later batches.
    waiting: frozenset[str] = frozenset()
    # Each host goes at its own pace, and so each runs a `run_once` task.
    is_free: bool = False
    # By `--limit`.
    is_left_out: bool = False
    handlers: set[Task] = field(default_factory=set)

    @property
    def hosts_overlap(self) -> bool:
        return self.many and self.batch != 1


# A play with one of the roles that it lists, or with None for its own tasks.
Part = tuple[Play, Role | None]


class Context(NamedTuple):
    play: PlayRun
    keywords: Keywords
    frame: Frame
    route: tuple[Hop, ...] = ()
    # The roles that led here, outermost first.
    roles: tuple[Role, ...] = ()
    # The task files that led here, outermost first.
    files: tuple[str, ...] = ()
    # A `rescue` section handles failures here.
    rescued: bool = False
    # An `always` section runs after a failure here.
    is_followed_up: bool = False
    # Inside a `rescue` section, which runs only after a failure.
    rescuing: bool = False
    # A condition is false for all hosts, so tasks only register that they were skipped.
    off: str | bool | None = None
    # Each `environment` around it that is templated.
    environments: tuple[Yaml, ...] = ()
    # Those of the dynamic includes around it, which its tasks do not inherit.
    conditions: frozenset[str] = frozenset()
    # The role has already run, so only other roles that it imports may run again.
    is_completed: bool = False
    tagged: Tagged = Tagged()
    # What the dynamic includes around it need to be followed: names, and the absence of flags.
    needs: frozenset[object] = frozenset()

    def under(self, keywords: Keywords, frame: Frame) -> "Context":
        """Several times faster than `_replace`, for what nearly every task needs."""
        return tuple.__new__(Context, (self.play, keywords, frame, *self[3:]))

    def but(self, **changes: object) -> "Context":
        """As `_replace`, at less than half its cost."""
        values: list[object] = list(self)
        for name, value in changes.items():
            values[_PLACE_OF[name]] = value
        return tuple.__new__(Context, values)

    def with_tags(self, tagged: Tagged) -> "Context":
        """As fast."""
        return tuple.__new__(Context, (*self[:-2], tagged, self.needs))

    @property
    def role(self) -> Role | None:
        return self.roles[-1] if self.roles else None

    @property
    def part(self) -> Part:
        return self.play.play, self.roles[0] if self.roles else None


_PLACE_OF = {name: index for index, name in enumerate(Context._fields)}


def with_environment(context: Context, written: Mapping) -> Context:
    if "{{" not in str(written.get("environment")):
        return context
    return context._replace(environments=(*context.environments, written["environment"]))
