import difflib
from collections.abc import Iterator

from lintrules.findings.finding import Finding
from lintrules.findings.grading import Failure
from lintrules.findings.occurrences import Meeting, occurrences
from lintrules.findings.unevaluated import idle_tasks, misspellings, misspelt, unevaluated
from lintrules.jinja.compiling import EXTENSIONS
from lintrules.knowledge.plugin_names import FILTERS, LOOKUPS, TESTS
from lintrules.knowledge.releases import OLDEST, Release
from lintrules.models.outside import Outside
from lintrules.project.misspellings import Word
from lintrules.project.near_miss import near_misses, suggestion
from lintrules.rules.rule import Message, Rule
from lintrules.syntax.jinja import Broken, parse_expression
from lintrules.syntax.yaml_tree import Text, as_list
from lintrules.trace.trace import Trace
from lintrules.values.faults import Kind
from lintrules.values.guards import ALWAYS

ID = "template-error"
_SYNTAX_ERROR = "Syntax error in template"
_KNOWN = {"filter": FILTERS, "test": TESTS, "lookup": LOOKUPS}
_ANSIBLE_SAYS = {
    "tag": "Encountered unknown tag '{name}'.",
    "lookup": "The lookup plugin '{name}' was not found.",
}


def check(trace: Trace) -> Iterator[Finding | None]:
    for found in occurrences(trace, Kind.SYNTAX):
        yield found.report(
            ID,
            f"this Jinja does not parse: {found.fault.detail}",
            ansible_says=_SYNTAX_ERROR,
            help="mend it, or mark text that is not Jinja with {% raw %} or !unsafe",
        )
    for task, _ in trace.model(idle_tasks):
        for text in as_list(task.written.get("when")):
            is_plain = type(text) is Text and text.strip(" ,") == text != "" and "{" not in text
            if (
                is_plain
                and isinstance(tree := parse_expression(str(text)), Broken)
                and not tree.past_limit
            ):
                message = f"this Jinja does not parse: {tree.reason}"
                yield unevaluated(
                    ID, text.at, message, subject="syntax", ansible_says=_SYNTAX_ERROR
                )
    for _, name, meant, at in misspellings(trace, Word.FILTER):
        says = f"No filter named '{name}'."
        yield misspelt(ID, at, name, meant, f"there is no filter named '{name}'", says)
    for found in occurrences(trace, Kind.NO_PLUGIN, judge=_fails):
        name, what = found.fault.subject, found.fault.detail
        if what == "tag":
            help = f"add jinja2.ext.{EXTENSIONS[name]} to jinja2_extensions in ansible.cfg"
        elif what == "filter" and name in TESTS:
            help = f"tests are no filters since Ansible 2.9: write `is {name}`"
        else:
            near = difflib.get_close_matches(name, sorted(_KNOWN[what]), 1)
            help = suggestion(near, "if a collection has it, use its full name")
        yield found.report(
            ID,
            f"there is no {what} named '{name}'",
            ansible_says=_ANSIBLE_SAYS.get(what, "No {what} named '{name}'.").format(
                what=what, name=name
            ),
            help=help,
        )


def _fails(met: Meeting) -> Failure:
    """Nobody brings a filter that is named as a test is, but Ansible took one until 2.9."""
    if met.fault.subject in TESTS:
        is_refused = met.trace.chosen_release.stated >= Release(2, 9)
        return met.fails().only(ALWAYS if is_refused else met.trace.since(OLDEST))
    name, fails = met.fault.subject, met.fails()
    if not met.trace.model(Outside).may_bring_a_plugin():
        return fails
    is_a_slip = near_misses(name, _KNOWN.get(met.fault.detail, ()))
    return (fails.assuming if is_a_slip else fails.as_minor)("no role that is absent brings it")


RULE = Rule(
    ID,
    "Jinja does not parse, or names a filter or test that does not exist",
    """
    Ansible parses a template, an argument or a variable only when it is used, so a fault can sleep
    until one host takes one branch. The rule covers whatever the walk evaluates. It honours
    `#jinja2:` headers, `{% raw %}` and `!unsafe`, and the project's own filter and test plugins,
    which it reads but never runs. A filter with a collection's full name is taken on trust. Where
    an absent role or a caller may bring plugins, a name that is like none of Ansible's is a note.
    """,
    bad="""
    -- site.yml --
    - hosts: all
      tasks:
        - debug:
            msg: "{{ group_names | to_pretty_json }}"
    """,
    good="""
    -- site.yml --
    - hosts: all
      tasks:
        - debug:
            msg: "{{ group_names | to_nice_json }}"
    """,
    check=check,
    messages=(
        Message(r"template error while templating|Syntax error in (?:template|expression)"),
        Message(r"No (?:filter|test) named|TemplateSyntaxError"),
    ),
    fixable=True,
)
