"""Completes a step's effects with what earlier steps did: paths in results, deployed scripts."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from dataclasses import replace

from lintrules.effects.commands import effects_of_script
from lintrules.effects.kinds import (
    MADE_UP_NAME,
    Account,
    Effect,
    Listing,
    Need,
    Opaque,
    Read,
    Service,
    Write,
)
from lintrules.knowledge.tables import PLACES
from lintrules.lazy_regex import regex
from lintrules.trace.steps import Step, User
from lintrules.values.terms import HOLE, Unknown, has_holes
from lintrules.variables.hosts import Host
from lintrules.walk.session import Session

# `found.files[0].path` and its like, however the list was sorted or looped over.
_FOUND_PATH = regex(r"(.+)\.files(?:[.+][^+]*)?\.path")
_HOME_FACTS = ("ansible_env.HOME", "ansible_user_dir")
# The key of a result has an `@`.
_FILLED = regex("|".join(("@", *_HOME_FACTS)))


def _is_a_script(write: Write) -> bool:
    content = write.content if write.kind == "file" else None
    return bool(content and (content.startswith("#!") or write.path.endswith(".sh")))


def _may_be_filled(text: str) -> bool:
    return has_holes(text) and _FILLED.search(text) is not None


def _stands_alone(effect: Effect, is_registered: bool) -> bool:
    if isinstance(effect, (Account, Listing)):
        return False
    if isinstance(effect, Write) and is_registered and effect.returned_as:
        return False
    if isinstance(effect, Write) and _is_a_script(effect):
        return False
    if isinstance(effect, Read) and effect.runs:
        return False
    if isinstance(effect, (Read, Write)):
        return not (effect.path.startswith("~") or _may_be_filled(effect.path))
    if isinstance(effect, Opaque):
        return not any(map(_may_be_filled, effect.words))
    return not (isinstance(effect, Need) and _may_be_filled(effect.name))


class Resolver:
    def __init__(self, session: Session) -> None:
        self.session = session
        # By the key of a result's field, then by the host that it was returned for.
        self._paths: dict[str, dict[Host, str]] = defaultdict(dict)
        self._gathered_by_root: dict[Host, bool] = {}
        self._account_homes = dict(PLACES.homes)
        # By path, and by bare name for a caller whose folder is not known.
        self._scripts: dict[tuple[Host, str], str] = {}
        self._secret_scripts: set[str] = set()

    def note_gathering(self, host: Host, user: User) -> None:
        """The facts name the home of the user who gathered them, whoever a later task becomes."""
        # A value that was kept from an earlier gathering cannot be told from a new one.
        self._gathered_by_root[host] = user.becomes_root and self._gathered_by_root.get(host, True)

    def resolve(self, step: Step) -> None:
        outcome = step.outcome
        if outcome.stands_alone is None:
            is_registered = bool(step.task.register)
            outcome.stands_alone = all(_stands_alone(e, is_registered) for e in outcome.effects)
        if not outcome.stands_alone:
            self._resolve(step)

    def _resolve(self, step: Step) -> None:
        for account in step.outcome.effects:
            if isinstance(account, Account) and (account.home or account.makes_home):
                known = self._account_homes.get(account.name, f"/home/{account.name}")
                self._account_homes[account.name] = account.home or known
        effects = [self._with_home(step, self._with_paths(step, e)) for e in step.outcome.effects]
        for read in [each for each in effects if isinstance(each, Read) and each.runs]:
            effects = self._with_script(step, read, effects)
        if step.task.register:
            key = f"{step.result_key}{step.item_number or ''}"
            effects = [self._note_returned(step, key, effect) for effect in effects]
        for write in effects:
            if isinstance(write, Write) and write.content and _is_a_script(write):
                for name in (write.path, posixpath.basename(write.path)):
                    self._scripts[step.host, name] = write.content
                if step.handles_secrets:
                    self._secret_scripts.add(write.content)
        if tuple(effects) != step.outcome.effects:
            step.outcome = step.outcome.copy()
            step.outcome.effects = tuple(effects)

    def _with_home(self, step: Step, effect: Effect) -> Effect:
        """`~` is the home of the user that the task becomes."""
        if not isinstance(effect, (Read, Write)) or effect.local or effect.path[:1] != "~":
            return effect
        name, slash, rest = effect.path[1:].partition("/")
        user = step.outcome.user
        home = self._account_homes.get(
            name or (user.escalated and not effect.sudo and user.name) or ""
        )
        return effect.but(path=home.rstrip("/") + slash + rest) if home else effect

    def _with_paths(self, step: Step, effect: Effect) -> Effect:
        def path_for(hole: re.Match[str]) -> str:
            if hole[1] in _HOME_FACTS:
                return "/root" if self._gathered_by_root.get(step.host) else hole[0]
            found = _FOUND_PATH.fullmatch(hole[1])
            by_host = self._paths.get(f"{found[1]}.files" if found else hole[1], {})
            only = next(iter(by_host.values())) if len(by_host) == 1 else hole[0]
            return by_host.get(step.host, only)

        def filled(text: str) -> str:
            return HOLE.sub(path_for, text) if _may_be_filled(text) else text

        if isinstance(effect, (Read, Write, Listing)):
            if (path := filled(effect.path)) != effect.path:
                return effect.but(path=path)
        elif isinstance(effect, Need):
            return effect.but(name=filled(effect.name))
        elif isinstance(effect, Opaque):
            if (words := tuple(map(filled, effect.words))) != effect.words:
                return effect.but(words=words)
        return effect

    def _note_returned(self, step: Step, key: str, effect: Effect) -> Effect:
        if isinstance(effect, Listing):
            effect = effect.but(found=f"{effect.path}/{Unknown(f'{key}.files')!r}")
            self._paths[f"{key}.files"][step.host] = effect.found
        elif isinstance(effect, Write) and effect.returned_as:
            name = Unknown(key, per_host=step.play.many and not step.once)
            effect = effect.but(path=effect.path.replace(MADE_UP_NAME, repr(name)))
            for field in effect.returned_as:
                self._paths[f"{key}.{field}"][step.host] = effect.path
        return effect

    def _with_script(self, step: Step, read: Read, effects: list[Effect]) -> list[Effect]:
        text = self._scripts.get((step.host, read.path))
        folder, name = posixpath.split(read.path)
        if text is None and has_holes(folder):
            text = self._scripts.get((step.host, name))
        known = self.session.kept.scripts
        if text and (text, read.runs) not in known:
            known[text, read.runs] = effects_of_script(text, list(read.runs), self.session.tables)
        inner = known[text, read.runs] if text else None
        if inner is None:
            return effects
        if text in self._secret_scripts:
            step.outcome = replace(step.outcome, no_log=True)
            self.session.reach.no_log_tasks.add(step.task)
        # What the script says replaces what its name suggested.
        tells = any(isinstance(each, Service) for each in inner)
        if tells or not any(isinstance(each, Opaque) for each in inner):
            effects = [e for e in effects if not (isinstance(e, Service) and e.guessed)]
        return effects + [
            each.but(sudo=each.sudo or read.sudo, optional=each.optional or read.optional)
            if read.sudo or read.optional
            else each
            for each in inner
        ]
