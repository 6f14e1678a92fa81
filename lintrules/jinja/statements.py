"""Evaluates Jinja's statements, to the text that a template gives."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from operator import is_

from jinja2 import nodes

from lintrules.jinja import access, compiling, filters, finding_files, mismatches
from lintrules.jinja.evaluation import Evaluation, entered
from lintrules.jinja.expressions import arguments, entry, evaluate, forget_missing_else, test
from lintrules.jinja.host_lookups import Collected, PerMember
from lintrules.jinja.operations import Range, bounded, join
from lintrules.jinja.results_of_templates import stays_as_it_is, value_of_output
from lintrules.jinja.scope import Cells, Macro, Scope
from lintrules.knowledge.releases import Change
from lintrules.syntax import jinja
from lintrules.syntax.position import Position
from lintrules.values.choices import Owner
from lintrules.values.conditions import Test, guard_of, is_true
from lintrules.values.faults import Fault, Kind
from lintrules.values.guards import ALWAYS, NEVER, Guard, any_of, stated
from lintrules.values.terms import (
    Unknown,
    Value,
    derive,
    is_unknown,
    placeholder,
    to_text,
)
from lintrules.variables.objects import Members
from lintrules.variables.structures import Reader, Structure

# Starts each line of a file that is there only under an undecided condition.
MAYBE = repr(Unknown("maybe"))
Output = list[Value]
_GIVE_PLAIN_TEXT = ("string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml")


def broken(evaluation: Evaluation, problem: jinja.Broken, text: str) -> Unknown:
    evaluation.line = problem.line
    evaluation.fail(Kind.LIMIT if problem.past_limit else Kind.SYNTAX, "syntax", problem.reason)
    return derive("broken", text)


def render_scalar(evaluation: Evaluation, text: str, at: Position) -> Value:
    tree = jinja.parse_scalar(text)
    # As `entered` does, which here would cost as much as the rest.
    outer = evaluation.scope, evaluation.line
    scope = evaluation.scope = Scope(at)
    try:
        if isinstance(tree, jinja.Broken):
            return broken(evaluation, tree, text)
        if "|" in text or "%" in text or " is " in text or text.startswith("#"):
            compiling.check(evaluation, text, tree)
        output: Output = []
        start = len(evaluation.faults)
        _run(evaluation, tree, output)
        if len(evaluation.faults) > start:
            forget_missing_else(evaluation, start)
    finally:
        evaluation.scope, evaluation.line = outer
    if scope.mutated:
        made = [part for part in output if isinstance(part, (Collected, PerMember))]
        return (
            made[0] if len(made) == 1 and output[-1] is made[0] else derive("mutated", text, output)
        )
    if (
        len(output) == 1
        and type(output[0]) is not Range
        and evaluation.release.has(Change.TEXT_STAYS_TEXT)
    ):
        return output[0]
    if len(output) == 1 and stays_as_it_is(output[0]):
        return output[0]
    only = tree[0].nodes[0] if len(tree) == 1 and isinstance(tree[0], nodes.Output) else None
    is_text = isinstance(only, nodes.Filter) and only.name in (
        evaluation.project.config.words("dont_type_filters") or _GIVE_PLAIN_TEXT
    )
    with entered(evaluation, scope):
        return value_of_output(evaluation, output, isinstance(only, nodes.Name), not is_text)


def run_file(evaluation: Evaluation, scope: Scope) -> Output:
    path = scope.at.path
    evaluation.spend(10)
    evaluation.record(Fault(Kind.READ_FILE, path, evaluation.here))
    text, tree = evaluation.template_at(path, scope.options)
    output: Output = []
    with entered(evaluation, scope):
        if isinstance(tree, jinja.Broken):
            return [broken(evaluation, tree, path)]
        compiling.check(evaluation, text, tree)
        _run(evaluation, tree, output)
    return output


def _guess(node: nodes.Node) -> Guard:
    """That the template gets here, where we do not follow how."""
    return stated(f"the template gets past its line {node.lineno}", Owner.ANALYSER)


def _run(evaluation: Evaluation, body: Sequence[nodes.Node], output: Output) -> str | None:
    """Gives "break" or "continue" when the body ends so, and "maybe" when it may have."""
    for index, node in enumerate(body):
        if type(node) is nodes.Output:
            for part in node.nodes:
                output.append(
                    part.data if type(part) is nodes.TemplateData else evaluate(evaluation, part)
                )
        elif isinstance(node, (nodes.Break, nodes.Continue)):
            return type(node).__name__.lower()
        elif type(node) is nodes.Extends:
            return _extends(evaluation, node, body[index + 1 :], output)
        elif handler := _HANDLERS.get(type(node)):
            ending = handler(evaluation, node, output)
            if ending == "maybe":
                rest = body[index + 1 :]
                _undecided(
                    evaluation, _guess(node), lambda out: _run(evaluation, rest, out), output
                )
                return "maybe"
            if ending:
                return ending
    return None


def _branch(
    evaluation: Evaluation, guard: Guard, run: Callable[[Output], str | None]
) -> tuple[Output, Cells, str | None]:
    scope = evaluation.scope
    before, scope.names = scope.names, dict(scope.names)
    output: Output = []
    ending = evaluation.assuming(guard, partial(run, output))
    after, scope.names = scope.names, before
    return output, after, ending


def _undecided(
    evaluation: Evaluation,
    guard: Guard,
    if_true: Callable[[Output], str | None],
    output: Output,
    if_false: Callable[[Output], str | None] | None = None,
) -> str | None:
    one, one_names, one_ending = _branch(evaluation, guard, if_true)
    names = evaluation.scope.names
    other, other_names, other_ending = (
        _branch(evaluation, ~guard, if_false) if if_false else ([], names, None)
    )
    is_unchanged = _are_the_same(one_names, names) and _are_the_same(other_names, names)
    for name in () if is_unchanged else one_names.keys() | other_names.keys():
        cells = one_names.get(name), other_names.get(name)
        if cells[0] is not names.get(name) or cells[1] is not names.get(name):
            if_so, if_not = (cell[0] if cell else placeholder(name) for cell in cells)
            names[name] = [evaluation.either(guard, if_so, if_not)]
    if evaluation.scope.in_file:
        output += map(_maybe, filter(None, (one, other)))
    elif one or other:
        nothing = None if evaluation.release.has(Change.NATIVE_VALUES) else ""
        output.append(evaluation.either(guard, _whole(one, nothing), _whole(other, nothing)))
    return "maybe" if one_ending or other_ending else None


def _maybe(output: Output) -> Value:
    return bounded(MAYBE.join(["", *to_text(join(output)).splitlines(keepends=True)]))


def _are_the_same(one: Cells, other: Cells) -> bool:
    return one is other or (len(one) == len(other) and all(map(is_, one.values(), other.values())))


def _if(evaluation: Evaluation, node: nodes.If, output: Output, first: int = 0) -> str | None:
    """From its arm of this number on."""
    arms = [node, *node.elif_]
    for index in range(first, len(arms)):
        arm = arms[index]
        branches = arm.body + node.else_
        for later in arms[index + 1 :]:
            branches += later.body
        truth = test(evaluation, arm.test, branches)
        if truth is True:
            return _run(evaluation, arm.body, output)
        if truth is not False:
            return _undecided(
                evaluation,
                truth.guard,
                partial(_run, evaluation, arm.body),
                output,
                partial(_if, evaluation, node, first=index + 1)
                if arms[index + 1 :] or node.else_
                else None,
            )
    return _run(evaluation, node.else_, output)


def _bind(evaluation: Evaluation, target: nodes.Node, value: Value) -> None:
    if isinstance(target, nodes.Name):
        evaluation.scope.names[target.name] = [value]
    elif isinstance(target, nodes.Tuple):
        value = evaluation.opened(value)
        parts = (
            value if isinstance(value, (list, tuple)) and len(value) == len(target.items) else None
        )
        for index, item in enumerate(target.items):
            _bind(evaluation, item, parts[index] if parts else derive("unpack", value, index))


def _for(evaluation: Evaluation, node: nodes.For, output: Output) -> None:
    source = evaluate(evaluation, node.iter)
    if type(node.target) is nodes.Tuple:
        mismatches.check_pairs(evaluation, source)
    items, complete = access.items_of(evaluation, source)
    scope = evaluation.scope
    outer = scope.names

    # For each item, the runs in which the body is entered.
    turns: list[Guard] = []

    def turn(into: Output) -> str | None:
        truth = test(evaluation, node.test) if node.test else True
        turns[-1] &= guard_of(truth)
        if isinstance(truth, Test):
            return _undecided(
                evaluation, truth.guard, lambda out: _run(evaluation, node.body, out), into
            )
        return _run(evaluation, node.body, into) if truth else None

    for index, (guard, item) in enumerate(items):
        evaluation.spend(1 + len(node.body))
        scope.names = dict(outer)
        _bind(evaluation, node.target, item)
        counted = complete and not node.test and not node.recursive
        scope.names["loop"] = [
            _Loop(index, len(items)) if counted else placeholder("loop", item, index)
        ]
        turns.append(guard if guard is ALWAYS else guard.usually & _is_not_empty(guard, source))
        if guard is not ALWAYS:
            _undecided(evaluation, turns[-1], turn, output)
        elif turn(output) == "break":
            break
    scope.names = outer
    if node.else_ and (none := ~any_of(turns)) is ALWAYS:
        _run(evaluation, node.else_, output)
    elif node.else_ and none is not NEVER:
        _undecided(evaluation, none, partial(_run, evaluation, node.else_), output)
    if items and not complete and not is_unknown(source):
        output.append(source.rest if type(source) is Members else derive("more", source))


def _is_not_empty(visited: Guard, source: Value) -> Guard:
    """Unlike a task, a template often loops over what is empty unless a feature is used."""
    return ALWAYS if visited.usually is visited else is_true(derive("text", source))


def _whole(output: Output, nothing: Value) -> Value:
    parts = [part for part in output if part is not None]
    return parts[0] if len(parts) == 1 else join(parts) if parts else nothing


class _Loop(Structure):
    def __init__(self, index: int, length: int) -> None:
        super().__init__("loop")
        self.index, self.length = index, length

    def get(self, reader: Reader, key: Value) -> Value:
        index, length = self.index, self.length
        known: dict[str, Value] = {"index": index + 1, "index0": index, "length": length}
        known |= {"first": index == 0, "last": index == length - 1}
        return known[key] if isinstance(key, str) and key in known else self.part(key)


def _assign(evaluation: Evaluation, node: nodes.Assign, output: Output) -> None:
    # Setting a name to an undefined value fails only where the name is used.
    _bind(evaluation, node.target, entry(evaluation, node.node))


def _assign_block(evaluation: Evaluation, node: nodes.AssignBlock, output: Output) -> None:
    inner: Output = []
    _run(evaluation, node.body, inner)
    _bind(evaluation, node.target, _filtered(evaluation, node.filter, join(inner)))


def _macro(evaluation: Evaluation, node: nodes.Macro, output: Output) -> None:
    home, names = evaluation.scope, evaluation.scope.names

    def call(positional: list[Value], by_name: dict[str, Value]) -> Value:
        if node in calling:
            return derive("recursive", positional)
        scope = home.within(home.at, home.in_file)
        scope.mutated |= evaluation.scope.mutated
        scope.names = names | {
            name: [placeholder(name)] for name in ("caller", "varargs", "kwargs")
        }
        defaults = [None] * (len(node.args) - len(node.defaults)) + list(node.defaults)
        inner: Output = []
        calling.append(node)
        with entered(evaluation, scope):
            for index, (parameter, default) in enumerate(zip(node.args, defaults, strict=True)):
                value = (
                    positional[index] if index < len(positional) else placeholder(parameter.name)
                )
                if index >= len(positional) and default:
                    value = evaluate(evaluation, default)
                scope.names[parameter.name] = [by_name.get(parameter.name, value)]
            _run(evaluation, node.body, inner)
        calling.pop()
        evaluation.scope.mutated |= scope.mutated
        return join(inner)

    calling: list[nodes.Macro] = []
    names[node.name] = [Macro(call)]


def _other_template(
    evaluation: Evaluation, node: nodes.Include | nodes.Import | nodes.FromImport | nodes.Extends
) -> tuple[Output, Scope | None]:
    name = evaluate(evaluation, node.template)
    evaluation.line = node.lineno
    outer = evaluation.scope
    beside = os.path.dirname(outer.outermost)
    optional = getattr(node, "ignore_missing", False)
    path = finding_files.find_template_part(evaluation, name, beside, optional)
    if path is None:
        return [derive("include", name)], None
    scope = outer.within(Position(path), in_file=True)
    scope.blocks = outer.blocks if isinstance(node, nodes.Extends) else {}
    return run_file(evaluation, scope), scope


def _include(evaluation: Evaluation, node: nodes.Include, output: Output) -> None:
    output += _other_template(evaluation, node)[0]


def _extends(
    evaluation: Evaluation, node: nodes.Extends, rest: Sequence[nodes.Node], output: Output
) -> str | None:
    """The child only sets names. The parent is rendered, with the child's blocks for its own."""
    scope = evaluation.scope
    blocks = (each for part in rest for each in (part, *part.find_all(nodes.Block)))
    own = {each.name: (each, scope.at) for each in blocks if isinstance(each, nodes.Block)}
    scope.blocks = own | scope.blocks
    _run(
        evaluation, [each for each in rest if not isinstance(each, (nodes.Output, nodes.Block))], []
    )
    rendered, parent = _other_template(evaluation, node)
    output += rendered
    for block, _ in () if parent else own.values():
        _undecided(evaluation, _guess(node), partial(_block, evaluation, block), output)
    return "break"


def _block(evaluation: Evaluation, node: nodes.Block, output: Output) -> None:
    outer = evaluation.scope
    block, at = outer.blocks.get(node.name, (node, outer.at))
    scope = outer.within(at, outer.in_file)
    scope.blocks = {name: each for name, each in outer.blocks.items() if name != node.name}
    with entered(evaluation, scope):
        _run(evaluation, block.body, output)


def _import(evaluation: Evaluation, node: nodes.Import | nodes.FromImport, output: Output) -> None:
    scope = _other_template(evaluation, node)[1]
    exported: dict[Value, Value] = (
        {name: cell[0] for name, cell in scope.names.items()} if scope else {}
    )
    names = evaluation.scope.names
    if isinstance(node, nodes.Import):
        names[node.target] = [exported if scope else placeholder("imported")]
        return
    for each in node.names:
        name, alias = each if isinstance(each, tuple) else (each, each)
        names[alias] = [exported.get(name, placeholder("imported", name))]


def _with(evaluation: Evaluation, node: nodes.With, output: Output) -> None:
    values = [evaluate(evaluation, value) for value in node.values]
    outer, evaluation.scope.names = evaluation.scope.names, dict(evaluation.scope.names)
    for target, value in zip(node.targets, values, strict=True):
        _bind(evaluation, target, value)
    _run(evaluation, node.body, output)
    evaluation.scope.names = outer


def _filter_block(evaluation: Evaluation, node: nodes.FilterBlock, output: Output) -> None:
    inner: Output = []
    _run(evaluation, node.body, inner)
    value = _filtered(evaluation, node.filter, join(inner))
    # A file most likely still has these lines.
    output.append(_maybe(inner) if evaluation.scope.in_file and is_unknown(value) else value)


def _filtered(evaluation: Evaluation, node: nodes.Node | None, text: Value) -> Value:
    if not isinstance(node, nodes.Filter):
        return text
    value, name = _filtered(evaluation, node.node, text), node.name.removeprefix("ansible.builtin.")
    return filters.apply(evaluation, name, value, *arguments(evaluation, node))


def _expression(evaluation: Evaluation, node: nodes.ExprStmt, output: Output) -> None:
    evaluate(evaluation, node.node)


_HANDLERS: dict[type, Callable[..., str | None]] = {
    nodes.If: _if,
    nodes.For: _for,
    nodes.Assign: _assign,
    nodes.AssignBlock: _assign_block,
    nodes.Macro: _macro,
    nodes.Include: _include,
    nodes.Import: _import,
    nodes.FromImport: _import,
    nodes.With: _with,
    nodes.FilterBlock: _filter_block,
    nodes.ExprStmt: _expression,
    nodes.Block: _block,
    nodes.Scope: lambda evaluation, node, output: _run(evaluation, node.body, output),
    nodes.CallBlock: lambda evaluation, node, output: output.append(
        evaluate(evaluation, node.call)
    ),
}
