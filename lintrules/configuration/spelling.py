"""Refusing a mistyped name, and saying what was probably meant."""

from collections.abc import Collection, Iterable

from lintrules.errors import CannotCheck


def require_known(name: str, known: Collection[str], kind: str, where: str) -> None:
    if name in known:
        return
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), known, n=1) or [k for k in known if name and name in k]
    advice = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(sorted(known))}"
    raise CannotCheck(f"{where}: unknown {kind} '{name}'; {advice}")


def rule_ids(names: Iterable[str], where: str) -> frozenset[str]:
    from lintrules.rules.registry import RULES

    names = tuple(names)
    for name in names:
        require_known(name, RULES, "rule", where)
    return frozenset(names)
