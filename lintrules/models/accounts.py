"""The users and groups that a run makes, and that a new host therefore lacks."""

from lintrules.effects.kinds import Account
from lintrules.knowledge.tables import PLACES
from lintrules.trace.steps import Step
from lintrules.trace.trace import Trace

_OF_A_NEW_ACCOUNT = ("/sh", "/bash", "/nologin", "/false")


def account_makers(trace: Trace) -> dict[tuple[str, str], list[Step]]:
    """By kind and name."""
    made: dict[tuple[str, str], list[Step]] = {}
    there_before = {trace.settings.login_user, *PLACES.stock_accounts}
    for step, account in trace.effects(Account):
        adjusts = account.adjusts or _only_picks_a_shell(step) or _only_gives_a_login(step)
        if adjusts and (account.kind, account.name) not in made:
            there_before.add(account.name)
        for kind in {account.kind, *(["group"] if account.has_own_group else [])}:
            made.setdefault((kind, account.name), []).append(step)
    if made:
        logins = {str(play.play.written.get("remote_user")) for play in trace.plays}
        variables = filter(None, (trace.defined.get(login.strip("{ }")) for login in logins))
        there_before |= logins | {str(definition.value) for definition in variables}
        there_before |= {str(trace.project.config.get("remote_user"))}
        there_before |= {str(d.value) for n, d in trace.defined.items() if n == "ansible_user"}
    return {key: steps for key, steps in made.items() if key[1] not in there_before}


def _only_picks_a_shell(step: Step) -> bool:
    """As a person does for an account that they have. A new one gets bash, or none."""
    arguments = step.outcome.arguments
    shell = arguments.text("shell") or ""
    return arguments.keys() == {"name", "shell"} and not shell.endswith(_OF_A_NEW_ACCOUNT)


def _only_gives_a_login(step: Step) -> bool:
    """A key or a password, with no word of what the user is to be."""
    given = {str(key) for key in step.outcome.arguments} - {"name", "state"}
    adjusts = ("ssh_key", "generate_ssh_key", "password", "update_password")
    return step.task.module == "user" and bool(given) and all(k.startswith(adjusts) for k in given)
