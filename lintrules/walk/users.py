"""The user that a task runs as: variables outrank keywords, which outrank ansible.cfg."""

from __future__ import annotations

from lintrules.jinja.operations import to_flag
from lintrules.project.patterns import LOCAL_NAMES
from lintrules.syntax.position import Position
from lintrules.trace.context import Keywords
from lintrules.trace.steps import User
from lintrules.values.terms import OMIT, Unknown, Value, to_text
from lintrules.variables.definitions import Source
from lintrules.walk.session import Session


def user_of(session: Session, keywords: Keywords, delegate: str | None) -> User:
    evaluator, config = session.evaluator, session.project.config

    def setting(
        variables: tuple[str, ...], keyword: str, configured: str
    ) -> tuple[Value, Position | None]:
        for name in variables:
            if definition := evaluator.definition(name):
                # A delegate's own inventory variables apply instead.
                if delegate and definition.source is Source.INVENTORY:
                    return Unknown(name), None
                return evaluator.rescue(lambda: evaluator.resolve(definition))[0], definition.at
        value = evaluator.value(keywords.values.get(keyword))
        if value is not None and not (isinstance(value, Unknown) and value == OMIT):
            return value, keywords.places[keyword]
        given = config.get(configured)
        return given, given.at if given is not None and given.at.path else None

    become, become_at = setting(("ansible_become",), "become", "become")
    escalates = to_flag(become)
    if isinstance(escalates, Unknown):
        return User(certain=False)
    if escalates:
        method = to_text(setting(("ansible_become_method",), "become_method", "become_method")[0])
        method = method.rpartition(".")[2] or "sudo"
        # The plugin's own spelling outranks the general one.
        variables = (f"ansible_{method}_user", "ansible_become_user")
        name, at = setting(
            variables, "become_user", "sudo_user" if method == "sudo" else "become_user"
        )
        return User(to_text(name) or "root", escalated=True, at=at)
    connection = setting(("ansible_connection",), "connection", "transport")[0]
    if delegate and delegate not in LOCAL_NAMES and _logs_in_as_root(session):
        # The delegate has a login of its own, but in one inventory that is most often the same.
        return User(certain=False)
    if delegate or to_text(connection).endswith("local"):
        return User(opts_out=become_at)
    name, at = setting(("ansible_ssh_user", "ansible_user"), "remote_user", "remote_user")
    if isinstance(name, Unknown) or not name:
        return User(session.settings.login_user, opts_out=become_at)
    return User(to_text(name), at=at, opts_out=become_at)


def _logs_in_as_root(session: Session) -> bool:
    definition = session.evaluator.definition("ansible_user")
    return definition is not None and definition.value == "root"
