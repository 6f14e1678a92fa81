"""Which fixes a report may show: those that `--fix` would make."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from lintrules.findings.edits import Fix
from lintrules.findings.finding import Finding

# Most checks have no fix to offer, and need not load what makes one.
if TYPE_CHECKING:
    from lintrules.fixes.files import ProjectFiles
    from lintrules.fixes.recheck import Outcome, Recheck, Veto

# Trying fixes costs another check, which takes about a second at this many tasks.
QUICK_TASKS = 500
# Each edit parses its file again.
QUICK_EDITS = 50
# Tasks times fixes: each fix that does not hold costs further checks.
QUICK_TRIALS = 2000


@dataclass(frozen=True)
class Offers:
    """Nothing is read or tried until it is asked for."""

    # All that the rules found, and those of them that may be fixed.
    found: Sequence[Finding] = ()
    wanted: Sequence[Finding] = ()
    # The paths that are checked, those that are excluded, and each file's digest.
    scope: tuple[Sequence[str], Sequence[str], Mapping[str, str]] = ((), (), {})
    recheck: Recheck = lambda overlay: ()
    tasks: int = 0

    @cached_property
    def files(self) -> ProjectFiles:
        from lintrules.fixes.files import ProjectFiles

        return ProjectFiles(*self.scope)

    def settle(self, *, unsafe: bool, veto: Veto | None = None) -> Outcome:
        from lintrules.fixes.drafts import Drafts
        from lintrules.fixes.recheck import settle

        drafts = Drafts(self.files)
        return settle(drafts, self.found, self.wanted, self.recheck, unsafe=unsafe, veto=veto)

    def after_trying(self, *, unsafe: bool) -> Offers:
        """What is left when `--fix` has had its turn."""
        held_back = [f for f in self.wanted if f.fix and not (unsafe or f.fix.safe)]
        return replace(self, wanted=held_back)

    @cached_property
    def proposed(self) -> dict[Finding, Fix]:
        return {finding: finding.fix for finding in self.wanted if finding.fix}

    @cached_property
    def writable(self) -> dict[Finding, Fix]:
        return {finding: fix for finding, fix in self.proposed.items() if self._can_write(fix)}

    @cached_property
    def tried(self) -> dict[Finding, Fix]:
        made = set()
        for unsafe in {not fix.safe for fix in self.writable.values()}:
            # A safe fix must hold without the unsafe ones.
            applied = self.settle(unsafe=unsafe).applied
            made |= {each.first for each in applied if each.fix.safe is not unsafe}
        return {finding: fix for finding, fix in self.writable.items() if finding in made}

    @property
    def shown(self) -> dict[Finding, Fix]:
        """Where trying them would be slow, the rules' own proposals."""
        return self.tried if self.are_at_hand else self.proposed

    @cached_property
    def are_at_hand(self) -> bool:
        """Whether `tried` costs little or nothing more."""
        edits = sum(len(fix.edits) for fix in self.proposed.values())
        is_small = self.tasks <= QUICK_TASKS and edits <= QUICK_EDITS
        return not edits or (is_small and self.tasks * len(self.proposed) <= QUICK_TRIALS)

    def _can_write(self, fix: Fix) -> bool:
        from lintrules.fixes.changes import Declined
        from lintrules.fixes.drafts import Drafts

        try:
            Drafts(self.files).fixed(fix)
        except Declined:
            return False
        return True
