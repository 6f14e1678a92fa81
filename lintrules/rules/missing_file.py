import os
from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.grading import NO_FAILURE, SOMETIMES, Failure
from lintrules.findings.occurrences import Meeting, Occurrence, occurrences
from lintrules.findings.reporting import finding, finding_in_file, note, place_of, whenever
from lintrules.findings.unevaluated import idle_tasks, misspelt
from lintrules.jinja.finding_files import PLAY_VARIABLES, ROLE_VARIABLES, WITH_DOTS
from lintrules.jinja.first_found import NO_CANDIDATE, ONLY_IN_FILES
from lintrules.models import absent_files, absent_roles
from lintrules.models.controller_files import MadeOnController
from lintrules.models.files import is_within
from lintrules.models.links import stray_links
from lintrules.models.outside import Outside, is_switched_off
from lintrules.project.near_miss import near_misses, suggestion
from lintrules.remedies.renaming import use_file
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.yaml_tree import Text
from lintrules.trace.trace import Trace
from lintrules.values.faults import Fault, Kind

ID = "missing-file"
_NOT_SUPPLIED = "its user has not supplied it, as the manual asks"
_NOUNS = {"files": "file", "templates": "template", "vars": "variables file", "tasks": "task file"}
_NOUNS |= dict.fromkeys((ROLE_VARIABLES, PLAY_VARIABLES), "variables file")
# Ansible does not take these, though they are there. Each with the message and the cure.
_OUT_OF_REACH = {
    WITH_DOTS: (
        "Jinja refuses the name '{}', as it has `..` in it",
        "move or link the file into a templates folder",
    ),
    ONLY_IN_FILES: (
        "'{}' lies in a files folder, where a call of first_found does not look",
        "add `paths=['files']`",
    ),
}


def check(trace: Trace) -> Iterator[Finding | None]:
    yield from _absent_inventories(trace)
    yield from _of_idle_tasks(trace)
    for step, source, writer, written in stray_links(trace):
        yield finding(
            ID,
            step,
            place_of(step, "src"),
            f"nothing writes {source}, and nothing links to {written}",
            whenever(trace, step, writer).assuming("no package brings that file"),
            related=[note(writer, "written under this name", "dest")],
            ansible_says="src file does not exist",
            help="give both tasks the same path",
        )
    yield from map(_file, occurrences(trace, Kind.NO_FILE, judge=_fails))
    for found in occurrences(trace, Kind.NO_ROLE, judge=_lacks_a_role):
        name, folders = found.fault.subject, found.fault.options
        if found.fault.detail:
            yield _off_the_path(found)
        elif not (
            absent_roles.is_supplied(trace, found.step, found.fault)
            or absent_files.is_no_real_name(name)
            or absent_files.is_on_another_roles_path(trace, name)
        ):
            near = _near_roles(trace, found.fault)
            yield found.report(
                ID,
                f"the role '{name}' is not in {_listed(trace, folders)},"
                " and no requirements file lists it",
                ansible_says=f"the role '{name}' was not found",
                kin=f"role {name}",
                help=suggestion(near, "add it to requirements.yml, or its folder to roles_path"),
            )


def _lacks_a_role(met: Meeting) -> Failure:
    fails = met.fails().only(SOMETIMES).unless(met.trace.model(Outside).installs_the_role(met.step))
    if _near_roles(met.trace, met.fault):
        return fails
    if is_switched_off(met.step, met.runs) and not met.trace.alternative:
        return fails.as_minor("the role was not retired with its switch")
    doubt = absent_roles.doubt_about(met.trace, met.fault)
    return fails.as_minor(doubt) if doubt else fails


def _near_roles(trace: Trace, fault: Fault) -> list[str]:
    entries = trace.project.disk.entries
    return near_misses(
        fault.subject, (each for folder in fault.options for each in entries(folder))
    )


def _of_idle_tasks(trace: Trace) -> Iterator[Finding | None]:
    for task, context in trace.model(idle_tasks):
        role = context.role
        name = task.arguments.get("src") if task.full_module == "template" else None
        if role and type(name) is Text and "{" not in name and not name.startswith("/"):
            folder, base = os.path.split(os.path.normpath(f"{role.path}/templates/{name}"))
            near = near_misses(base, trace.project.disk.entries(folder))
            if near and not any(path.endswith(f"/{base}") for path in trace.project.files):
                meant = [name.removesuffix(base) + each for each in near]
                message, says = (
                    f"the template '{name}' does not exist",
                    f"Could not find or access '{name}'",
                )
                yield misspelt(ID, name.at, name, meant, message, says)


def _off_the_path(found: Occurrence) -> Finding | None:
    trace, name = found.trace, found.fault.subject
    if absent_files.may_have_a_roles_path(trace, found.step):
        return None
    return found.report(
        ID,
        f"the role '{name}' is in {_listed(trace, (found.fault.detail,))},"
        " where Ansible does not look for this playbook",
        ansible_says=f"the role '{name}' was not found",
        kin=found.fault.detail,
        help="add that folder to roles_path in ansible.cfg",
    )


def _absent_inventories(trace: Trace) -> Iterator[Finding | None]:
    project = trace.project
    written = project.config.get("inventory")
    for path in trace.absent_inventories:
        if written and written.at.path and project.holds(path) and not project.is_ignored((path,)):
            name = os.path.relpath(path, os.path.dirname(written.at.path))
            near = near_misses(os.path.basename(path), project.disk.entries(os.path.dirname(path)))
            is_asked_for = trace.manuals.ask_for_file(os.path.basename(path))
            fails = Failure(SOMETIMES)
            yield finding_in_file(
                ID,
                written.at,
                f"the inventory '{name}' does not exist, so a run without -i has none of its hosts",
                fails if near or not is_asked_for else fails.as_minor(_NOT_SUPPLIED),
                subject=name,
                ansible_says=f"Unable to parse {name} as an inventory source",
                help=suggestion(
                    near, "mend the path, or list it in .gitignore if each user makes it"
                ),
            )


def _listed(trace: Trace, folders: tuple[str, ...]) -> str:
    root = trace.project.root
    shown = (
        os.path.relpath(f, root)
        if is_within(f, root)
        else f.replace(os.path.expanduser("~"), "~", 1)
        for f in folders
    )
    return ", ".join(dict.fromkeys(shown))


def _folders(fault: Fault) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(os.path.dirname, fault.options)))


def _near(trace: Trace, fault: Fault) -> list[str]:
    names = (each for folder in _folders(fault) for each in trace.project.disk.entries(folder))
    return near_misses(os.path.basename(fault.subject), names)


def _fails(met: Meeting) -> Failure:
    trace, step, fault = met
    alternative = trace.alternative
    if (
        alternative
        and alternative.value in os.path.basename(fault.subject)
        and not alternative.likely
    ):
        return NO_FAILURE
    conditions = (step.task.written.get("when"), *step.context.keywords.when)
    is_tested = met.is_undecided and any(
        absent_files.EXISTENCE_TEST.search(str(each)) for each in conditions
    )
    if absent_files.is_no_real_name(fault.subject) or absent_files.is_demanded(trace, step, fault):
        return NO_FAILURE
    if step.outcome.ignores or is_tested or trace.project.is_ignored(fault.options):
        return NO_FAILURE
    if fault.detail in _OUT_OF_REACH:
        return met.fails()
    if fault.detail != "templates" and absent_files.has_a_sample(trace, fault):
        return NO_FAILURE
    if (assumed := _may_be_made(met)) is None:
        return NO_FAILURE
    fails = met.fails().assuming(*assumed)
    # Ansible passes over it, and fails only where one of its variables is missed.
    kind = "vars" if fault.detail == PLAY_VARIABLES else fault.detail
    fails = fails if kind == fault.detail else fails.only(SOMETIMES)
    if absent_files.is_made_by_a_script(trace, fault) or absent_files.is_of_another_checkout(
        trace, fault
    ):
        return NO_FAILURE
    if absent_files.lies_beside_a_link(trace, step, fault):
        return NO_FAILURE
    if absent_files.is_named_by_an_input(trace, step):
        return fails.as_minor("it is run without the variables that the project's commands pass")
    if kind != fault.detail and absent_files.is_a_hosts_own(step, fault):
        return fails.as_minor("each host is meant to have one")
    if _near(trace, fault):
        return fails
    if absent_files.lies_elsewhere(trace, fault):
        return NO_FAILURE
    if kind != fault.detail and not absent_files.has_neighbours(trace, fault):
        fails = fails.as_minor("something reads one of its variables")
    if kind in ("files", "vars") and absent_files.is_a_secret(trace, fault):
        fails = fails.as_minor("it is not kept out of the repository on purpose")
    if kind in ("files", "vars") and trace.manuals.ask_for_file(os.path.basename(fault.subject)):
        return fails.as_minor(_NOT_SUPPLIED)
    return fails.unless(trace.model(Outside).supplies_file(step, kind, met.is_undecided))


def _file(found: Occurrence) -> Finding | None:
    trace, fault, name = found.trace, found.fault, found.fault.subject
    if fault.detail == NO_CANDIDATE:
        return found.report(
            ID,
            "each candidate reads an undefined name, and the loop is evaluated before `when`",
            label="not found",
            ansible_says="No file was found when using first_found",
            help="add `skip: true` beside `files`, or move the task into a file that is included",
        )
    if fault.detail in _OUT_OF_REACH:
        message, help = _OUT_OF_REACH[fault.detail]
        return found.report(ID, message.format(name), label="not found", help=help)
    near = _near(trace, fault)
    return found.report(
        ID,
        f"the {_NOUNS.get(fault.detail, fault.detail)} '{name}' is not on Ansible's search path",
        label="not found",
        ansible_says=f"Could not find or access '{name}'",
        kin=_cause(found),
        help=suggestion(near, f"Ansible looks in {_listed(trace, _folders(fault))}"),
        fix=None if _may_be_made(found.meeting) else use_file(found, near),
    )


def _cause(found: Occurrence) -> str:
    """An absent folder, or else the place that works out the name, or else the file."""
    fault, disk = found.fault, found.trace.project.disk
    folders = tuple(map(os.path.normpath, _folders(fault)))
    if "/" in fault.subject and folders and not any(map(disk.is_folder, folders)):
        return folders[0]
    is_worked_out = "{" in str(found.step.task.arguments)
    return str(fault.at) if is_worked_out else f"{fault.subject} {fault.options[:1]}"


def _may_be_made(found: Meeting) -> list[str] | None:
    """None when an earlier step makes the file on the controller; else what is in doubt."""
    trace, step, base = found.trace, found.step, os.path.basename(found.fault.subject.rstrip("/"))
    made = trace.model(MadeOnController)
    # A build on the controller may leave any file behind.
    built = made.may_be_built("" if found.fault.detail == "files" else base, step)
    if built or made.is_written(base, found.fault.options, step):
        return None
    return ["no earlier step makes it"] if made.has_unknown_write_before(step) else []


RULE = Rule(
    ID,
    "A template, file, include or role is not on Ansible's search path",
    """
    Ansible looks in the role's `templates`, `files`, `vars` or `tasks` folder, then in those of
    the roles that led to it, then beside the playbook. It finds out only when the task runs.

    It is an error for a template, a copied file, a script, a task file, a variables file or a
    template's own include. A file that an earlier step makes on the controller counts as there, and
    so does one that `.gitignore` names, that an `assert` or `fail` demands first, or that lies
    outside the project, behind a link to another checkout or in a git submodule that is not checked
    out. So does one that a script of the project writes, that an example names, that has a sample
    such as `NAME.example` beside it, or that lies beside a link to the playbook. A file that a
    manual tells its reader to supply is a note, as is a variables file whose folder holds none yet,
    and a name that the project's own commands replace with `-e`. So is a key or a vault in a folder
    that holds no other, and a `vars_files` entry that is named after the host.
    The files of one absent folder draw one finding.

    An absent role is a warning, unless the project says where it comes from: a requirements file,
    an execution environment, an `ansible-galaxy install` line, a git submodule, a Zuul job,
    ansible-lint's `mock_roles`, the `meta` of the role that the repository is, or a collection in
    the same checkout. It is a note behind a switch that is off, or where a script copies roles in.
    So it is if a role that no playbook uses names a published one, or one elsewhere in the
    checkout. An absent inventory that `ansible.cfg` names is a warning, or a note if a manual asks
    for it.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - template: src=motd.j2 dest=/etc/motd
    -- files/motd.j2 --
    Welcome
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - template: src=motd.j2 dest=/etc/motd
    -- templates/motd.j2 --
    Welcome
    """,
    check=check,
    messages=(
        Message(r"Could not find or access '(?!(?:/var)?/tmp/)|the role '.*' was not found"),
        Message(r"TemplateNotFound|not found in search path"),
        Message(r"Unable to retrieve file contents|No file was found when using first_found"),
    ),
    fixable=True,
)
