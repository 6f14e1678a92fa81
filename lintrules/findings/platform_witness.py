"""Picks the platform that a warning names, and says whether the project shows it in use."""

from lintrules.knowledge.platforms import COMMON, GALAXY_FAMILIES
from lintrules.project.roles import Role
from lintrules.syntax.yaml_tree import as_list
from lintrules.values.choices import Choice
from lintrules.values.guards import NEVER, Guard, any_of
from lintrules.values.platforms import FAMILIES, PLATFORMS, is_platform, platform_fact

_COMMON = {
    family: any_of(PLATFORMS[family][name] for name in names) for family, names in COMMON.items()
}
_ANY_COMMON = any_of(_COMMON.values())
_FEW_FAMILIES = 4


def supported_by(role: Role | None) -> Guard | None:
    """The families that the role's metadata lists, if it lists only such as we know."""
    info = role.meta.get("galaxy_info") if role else None
    listed = as_list(info.get("platforms")) if isinstance(info, dict) else []
    names = [str(each.get("name") if isinstance(each, dict) else each).lower() for each in listed]
    if not names or not all(name in GALAXY_FAMILIES for name in names):
        return None
    return any_of(FAMILIES[GALAXY_FAMILIES[name]] for name in names)


def on_one_platform(fails: Guard, shown: Guard) -> tuple[Guard, bool]:
    """The failing runs of one family or distribution, and whether it is among those in use."""
    is_shown = fails.allows(shown)
    candidates = fails & shown if is_shown else fails
    for family, guard in FAMILIES.items():
        if candidates.allows(guard):
            whole = guard & (~guard | fails).for_all(is_platform)
            if whole is not NEVER:
                return whole, is_shown
            # The package manager says as much as the distribution.
            by_manager = guard & (~guard | fails).for_all(
                lambda each: each.subject == "ansible_distribution"
            )
            first = next(each for each in PLATFORMS[family].values() if candidates.allows(each))
            return fails & first if by_manager is NEVER else by_manager, is_shown
    return fails, is_shown


def _is_no_platform(choice: Choice) -> bool:
    return not is_platform(choice)


def platforms_in_use(
    reached: Guard, fails: Guard, supported: Guard | None, only_named: bool
) -> Guard:
    """A project is taken to be run on the common platforms, unless it shows which it is for."""
    failing, there = fails.for_some(_is_no_platform), reached.for_some(_is_no_platform)
    whole = any_of(family for family in FAMILIES.values() if (family & there).implies(failing))
    common = NEVER if only_named or _lists_platforms(there, failing) else _ANY_COMMON
    if supported is not None:
        return supported & (whole | common)
    # A condition that lets in only a few families names each of them.
    are_named = sum(map(there.allows, FAMILIES.values())) <= _FEW_FAMILIES
    return whole | common if are_named else common


def refused_by_manager(world: Guard, reached: Guard) -> Guard:
    """A run that stops for `yum` is not for Red Hat's family, unless the task asks for `dnf`."""
    with_yum = any_of(guard for guard, name in platform_fact("pkg_mgr").arms if name == "yum")
    is_refused = not world.allows(with_yum) and reached.allows(with_yum)
    return FAMILIES["RedHat"] if is_refused else NEVER


def _lists_platforms(reached: Guard, failing: Guard) -> bool:
    """It works on a common platform of each common family, so others are left out on purpose."""
    return all((common & reached).allows(~failing) for common in _COMMON.values())
