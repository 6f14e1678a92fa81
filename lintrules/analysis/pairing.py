"""Decides which of a project's inventories a playbook is for."""

import os
import re
from dataclasses import replace

from lintrules.models.files import is_within
from lintrules.project.inventory import Inventory
from lintrules.project.inventory_discovery import (
    FoundInventory,
    configured_sources,
    holds_environments,
    recognised_inventories,
)
from lintrules.project.patterns import LOCAL_NAMES, parse_pattern
from lintrules.walk.runs import Run, imported_playbooks
from lintrules.walk.session import Session
from lintrules.walk.targets import resembled_group


class Pairing:
    def __init__(self, session: Session) -> None:
        self.session = session
        project = session.project
        named = configured_sources(project)
        # The controller's own /etc/ansible/hosts says nothing about the project.
        sources = tuple(p for p in named if project.holds(p + "/") and project.disk.exists(p))
        self.absent = tuple(path for path in named if path not in sources)
        sources = tuple(p for p in sources if not holds_environments(project.disk, p))
        self.configured = [FoundInventory(sources, sources[-1], project.root)] if sources else []
        taken = set(map(_identity, session.inventory(sources).files))
        self.recognised = [
            self._with_shared_sources(each, sources)
            for each in recognised_inventories(project)
            if taken.isdisjoint(map(_identity, each.sources))
        ]

    def _with_shared_sources(self, found: FoundInventory, named: tuple[str, ...]) -> FoundInventory:
        """With `inventory = common,staging`, production stands in for staging alone."""
        own = self._inventory(found).filled_groups
        shared = [p for p in named if own.isdisjoint(self.session.inventory((p,)).filled_groups)]
        has_a_rival = len(shared) < len(named)
        return replace(found, sources=(*shared, *found.sources)) if has_a_rival else found

    def runs(self, playbook: str, extra_vars: tuple[str, ...]) -> list[Run]:
        """Those with a guessed inventory come last."""
        plain = Run(playbook, extra_vars=extra_vars, absent_inventories=self.absent)
        sure, doubtful = self._paired(playbook)
        groups = frozenset(name for each in sure for name in self._inventory(each).groups)
        runs = [
            replace(plain, inventories=each.sources, other_groups=groups)
            if each in self.recognised
            else replace(plain, inventories=each.sources)
            for each in sure
        ]
        guessed = replace(plain, inventory_guessed=True, other_groups=frozenset())
        runs += [replace(guessed, inventories=each.sources) for each in doubtful]
        return runs or [plain]

    def _paired(self, playbook: str) -> tuple[list[FoundInventory], list[FoundInventory]]:
        """Those that it is for, and those that it may be for."""
        near = [each for each in self.recognised if is_within(playbook, each.home)]
        beside = [each for each in near if _lie_together(playbook, each)]
        candidates = self.configured + (beside or near)
        candidates = [e for e in candidates if self._is_named_after(playbook, e)] or candidates
        names, has_open_play = self._targets(playbook)
        fitting = [each for each in candidates if any(self._knows(each, name) for name in names)]
        others = [e for e in fitting if e.is_sample and self._is_for_another(e, playbook)]
        fitting = [each for each in fitting if each not in others] or fitting
        if not fitting:
            own = [each for each in candidates if not self._is_for_another(each, playbook)]
            candidates = own or candidates
        else:
            # Without the named groups, another environment of the site still runs a play for `all`.
            kin = (e for e in candidates if any(self._are_alike(e, other) for other in fitting))
            candidates = list(dict.fromkeys([*fitting, *(kin if has_open_play else ())]))

        def is_sure(each: FoundInventory) -> bool:
            if each in self.configured:
                return each in fitting or not fitting
            if each.is_sample or names:
                return each in fitting and not each.is_sample
            others = [other for other in candidates if other != each and not other.is_sample]
            return not others or any(self._are_alike(each, other) for other in others)

        sure = list(filter(is_sure, candidates))
        return sure, [each for each in candidates if each not in sure]

    def finds_hosts(self, playbook: str) -> bool | None:
        names, has_open_play = self._targets(playbook)
        return None if has_open_play else self.has_any_of(names)

    def has_any_of(self, names: set[str]) -> bool | None:
        """Whether a real inventory has one of these groups or hosts. None if that says nothing."""
        real = [each for each in (*self.configured, *self.recognised) if not each.is_sample]
        if not names or not any(self._inventory(each).hosts for each in real):
            return None
        return any(self._knows(each, name) for each in real for name in names)

    def _inventory(self, found: FoundInventory) -> Inventory:
        return self.session.inventory(found.sources)

    def _targets(self, playbook: str) -> tuple[set[str], bool]:
        """The groups and hosts that its plays name, and whether a play could take any host."""
        project = self.session.project
        playbooks, names, is_open = [playbook], set(), False
        for path in playbooks:
            imported = filter(project.disk.is_file, imported_playbooks(self.session, path))
            playbooks += [each for each in imported if each not in playbooks]
            plays = project.plays(path)
            for pattern in (play.written["hosts"] for play in plays if play.written.get("hosts")):
                terms = [] if "{" in str(pattern) else parse_pattern(pattern)
                plain = {t.name for t in terms if t.is_plain and t.operator != "!"} - {"all"}
                # An inventory that has only `live` is not for `web:&live`.
                plain = plain - {t.name for t in terms if t.operator} or plain
                names |= plain - LOCAL_NAMES
                is_open |= not plain
        return names, is_open

    def _knows(self, found: FoundInventory, name: str) -> bool:
        inventory = self._inventory(found)
        is_listed = name in inventory.groups or name in inventory.hosts
        return inventory.dynamic or is_listed or bool(resembled_group(name, inventory.groups))

    def _are_alike(self, one: FoundInventory, other: FoundInventory) -> bool:
        """Whether they are environments of one site, such as staging and production."""
        ours, theirs = (
            self._inventory(e).groups.keys() - {"all", "ungrouped"} for e in (one, other)
        )
        return ours == theirs or not ours.isdisjoint(theirs)

    def _is_named_after(self, playbook: str, found: FoundInventory) -> bool:
        """As `deploy-staging.yml` and `staging/site.yml` are."""
        words = re.split(r"[-_./]", os.path.splitext(playbook[len(found.home) :])[0])
        return found.name in words

    def _is_for_another(self, found: FoundInventory, playbook: str) -> bool:
        """`guests.yml` has the name of the inventory `guests`."""
        namesake = f"{os.path.dirname(playbook)}/{found.name}{os.path.splitext(playbook)[1]}"
        is_rival = namesake not in (playbook, *found.sources) and found not in self.configured
        return is_rival and self.session.project.disk.is_file(namesake)


def _identity(path: str) -> tuple[str, str]:
    """A link to another environment's file still has the variables that lie beside it."""
    return os.path.realpath(os.path.dirname(path)), os.path.realpath(path)


def _lie_together(playbook: str, found: FoundInventory) -> bool:
    """As they do where each environment's folder has its own playbooks."""
    folder = os.path.dirname(found.path)
    return folder != found.home and os.path.dirname(playbook) == folder
