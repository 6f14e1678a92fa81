"""Evaluates Jinja's statements, to the text that a template gives."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from jinja2 import nodes

from lintrules.jinja import access, finding_files
from lintrules.jinja.expressions import Macro, entry, evaluate, test
from lintrules.jinja.host_lookups import Collected, PerMember
from lintrules.jinja.operations import either, join
from lintrules.project.inventory_sources import python_literal
from lintrules.syntax import jinja
from lintrules.syntax.position import Position, Unreadable
from lintrules.values.faults import Kind
from lintrules.values.terms import Unknown, derive, has_holes, is_unknown, to_text, truth_of
from lintrules.variables.objects import Structure

if TYPE_CHECKING:
    from lintrules.jinja.evaluator import Evaluator

# Starts each line of a file that is there only under an undecided condition.
MAYBE = repr(Unknown("maybe"))
Output = list[Any]


class Scope:
    """The template being evaluated, and the names that it has set."""

    __slots__ = ("at", "in_file", "mutated", "names", "options", "outermost")

    def __init__(self, at: Position, in_file: bool = False, options: jinja.Options = ()) -> None:
        self.at = at
        self.in_file = in_file
        self.options = options
        # The task's own template: every include, however deep, is looked for beside it.
        self.outermost = at.path
        # Each value is in a cell that inner scopes share, so a change there shows outside.
        self.names: dict[str, list[Any]] = {}
        self.mutated = False

    def mutate(self, name: str) -> None:
        """Values are shared through the memo, so one that is changed in place becomes unknown."""
        self.mutated = True
        self.names.setdefault(name, [None])[0] = derive("changed", name, str(self.at))


class entered:
    __slots__ = ("evaluator", "line", "outer", "scope")

    def __init__(self, evaluator: "Evaluator", scope: Scope) -> None:
        self.evaluator, self.scope = evaluator, scope

    def __enter__(self) -> None:
        self.outer, self.line = self.evaluator.scope, self.evaluator.line
        self.evaluator.scope = self.scope

    def __exit__(self, *error: object) -> None:
        self.evaluator.scope, self.evaluator.line = self.outer, self.line


def broken(evaluator: "Evaluator", problem: jinja.Broken, text: str) -> Unknown:
    evaluator.line = problem.line
    evaluator.fail(Kind.LIMIT if problem.past_limit else Kind.SYNTAX, "syntax", problem.reason)
    return derive("broken", text)


def render_scalar(evaluator: "Evaluator", text: str, at: Position) -> Any:
    tree = jinja.parse_scalar(text)
    scope = Scope(at)
    with entered(evaluator, scope):
        if isinstance(tree, jinja.Broken):
            return broken(evaluator, tree, text)
        output: Output = []
        _run(evaluator, tree, output)
    if scope.mutated:
        made = [part for part in output if isinstance(part, Collected | PerMember)]
        return (
            made[0] if len(made) == 1 and output[-1] is made[0] else derive("mutated", text, output)
        )
    if len(output) == 1 and not isinstance(output[0], str):
        return output[0]
    solid = [part for part in output if not isinstance(part, str) or part.strip()]
    if len(solid) == 1 and isinstance(solid[0], (list, dict, bool, Unknown)):
        return solid[0]
    result = output[0] if len(output) == 1 else join(output)
    if "{%" in text and isinstance(result, str):
        # Until 2.19, Ansible turned text that spells a list, a mapping or a boolean into one.
        spelled = result.strip()
        if spelled.startswith(("[", "{")) or spelled in ("True", "False"):
            return derive("literal", result) if has_holes(result) else python_literal(spelled)
        if has_holes(result) and isinstance(truth := truth_of(spelled), Unknown):
            return truth
    return result


def render_file(
    evaluator: "Evaluator", path: str, options: jinja.Options = (), names: Any = None
) -> str:
    def render() -> str:
        scope = Scope(Position(path), in_file=True, options=options)
        scope.names = {name: [value] for name, value in (names or {}).items()}
        return to_text(join(_run_file(evaluator, scope)))

    if names:
        return render()
    entry = evaluator.entry((path, options), render)
    evaluator.faults += entry.faults
    text: str = entry.value
    return text


def _run_file(evaluator: "Evaluator", scope: Scope) -> Output:
    path = scope.at.path
    evaluator.spend(10)
    evaluator.fail(Kind.READ_FILE, path)
    key = (path, scope.options)
    if key not in evaluator.templates:
        try:
            text = evaluator.project.disk.read(path)
        except Unreadable as problem:
            evaluator.project.disk.report(problem)
            text = MAYBE
        text = MAYBE if text.startswith("$ANSIBLE_VAULT;") else text
        evaluator.templates[key] = jinja.parse_template(text, scope.options)
    tree = evaluator.templates[key]
    output: Output = []
    with entered(evaluator, scope):
        if isinstance(tree, jinja.Broken):
            return [broken(evaluator, tree, path)]
        _run(evaluator, tree, output)
    return output


def _run(evaluator: "Evaluator", body: list[Any], output: Output) -> str | None:
    """Gives "break" or "continue" when the body ends so, and "maybe" when it may have."""
    for index, node in enumerate(body):
        if type(node) is nodes.Output:
            for part in node.nodes:
                is_data = type(part) is nodes.TemplateData
                output.append(part.data if is_data else evaluate(evaluator, part))  # type: ignore[attr-defined]
        elif isinstance(node, (nodes.Break, nodes.Continue)):
            return type(node).__name__.lower()
        elif handler := _HANDLERS.get(type(node)):
            ending = handler(evaluator, node, output)
            if ending == "maybe" or type(node) is nodes.Extends:
                rest = body[index + 1 :]
                _undecided(
                    evaluator, Unknown("rest"), lambda out: _run(evaluator, rest, out), output
                )
                return "maybe"
            if ending:
                return ending
    return None


def _branch(
    evaluator: "Evaluator", truth: Unknown, outcome: bool, run: Callable[[Output], str | None]
) -> tuple[Output, dict[str, list[Any]], str | None]:
    scope = evaluator.scope
    before, scope.names = scope.names, dict(scope.names)
    output: Output = []
    ending = evaluator.assuming(truth.claims(outcome), lambda: run(output))
    after, scope.names = scope.names, before
    return output, after, ending


def _undecided(
    evaluator: "Evaluator",
    truth: Unknown,
    if_true: Callable[[Output], str | None],
    output: Output,
    if_false: Callable[[Output], str | None] = lambda output: None,
) -> str | None:
    one, one_names, one_ending = _branch(evaluator, truth, True, if_true)
    other, other_names, other_ending = _branch(evaluator, truth, False, if_false)
    names = evaluator.scope.names
    for name in one_names.keys() | other_names.keys():
        cells = one_names.get(name), other_names.get(name)
        if cells[0] is not names.get(name) or cells[1] is not names.get(name):
            if_so, if_not = (cell[0] if cell else truth for cell in cells)
            names[name] = [either(if_so, if_not, truth)]
    if evaluator.scope.in_file:
        for part in filter(None, (one, other)):
            lines = to_text(join(part)).splitlines(keepends=True)
            output.append(join([MAYBE + line for line in lines]))
    elif one or other:
        output.append(either(join(one), join(other), truth))
    return "maybe" if one_ending or other_ending else None


def _if(evaluator: "Evaluator", node: nodes.If, output: Output) -> str | None:
    def from_arm(index: int, into: Output) -> str | None:
        if index == len(arms):
            return _run(evaluator, node.else_, into)
        arm = arms[index]
        branches = [*(part for each in arms[index:] for part in each.body), *node.else_]
        truth = test(evaluator, arm.test, branches)
        if not isinstance(truth, Unknown):
            return _run(evaluator, arm.body, into) if truth else from_arm(index + 1, into)
        return _undecided(
            evaluator,
            truth,
            lambda out: _run(evaluator, arm.body, out),
            into,
            lambda out: from_arm(index + 1, out),
        )

    arms = [node, *node.elif_]
    return from_arm(0, output)


def _bind(evaluator: "Evaluator", target: Any, value: Any) -> None:
    if isinstance(target, nodes.Name):
        evaluator.scope.names[target.name] = [value]
    elif isinstance(target, nodes.Tuple):
        value = evaluator.opened(value)
        fits = isinstance(value, (list, tuple)) and len(value) == len(target.items)
        for index, item in enumerate(target.items):
            _bind(evaluator, item, value[index] if fits else derive("unpack", value, index))


def _for(evaluator: "Evaluator", node: nodes.For, output: Output) -> None:
    source = evaluate(evaluator, node.iter)
    items, complete = access.items_of(evaluator, source)
    scope = evaluator.scope
    outer = scope.names

    def turn(into: Output) -> str | None:
        truth = test(evaluator, node.test) if node.test else True
        if isinstance(truth, Unknown):
            return _undecided(evaluator, truth, lambda out: _run(evaluator, node.body, out), into)
        return _run(evaluator, node.body, into) if truth else None

    for index, item in enumerate(items):
        evaluator.spend(1 + len(node.body))
        scope.names = dict(outer)
        _bind(evaluator, node.target, item)
        counted = complete and not node.test and not node.recursive
        scope.names["loop"] = [_Loop(index, len(items)) if counted else Unknown("loop")]
        if is_unknown(source):
            _undecided(evaluator, derive("any", source), turn, output)
        elif turn(output) == "break":
            break
    scope.names = outer
    if not items:
        _run(evaluator, node.else_, output)
    elif not complete and not is_unknown(source):
        output.append(derive("more", source))


class _Loop(Structure):
    def __init__(self, index: int, length: int) -> None:
        super().__init__("loop")
        self.index, self.length = index, length

    def get(self, evaluator: "Evaluator", key: Any) -> Any:
        index, length = self.index, self.length
        known = {"index": index + 1, "index0": index, "length": length}
        known |= {"first": index == 0, "last": index == length - 1}
        return known[key] if isinstance(key, str) and key in known else self.part(key)


def _assign(evaluator: "Evaluator", node: nodes.Assign, output: Output) -> None:
    # Setting a name to an undefined value fails only where the name is used.
    _bind(evaluator, node.target, entry(evaluator, node.node))


def _assign_block(evaluator: "Evaluator", node: nodes.AssignBlock, output: Output) -> None:
    inner: Output = []
    _run(evaluator, node.body, inner)
    _bind(evaluator, node.target, derive("filtered", inner) if node.filter else join(inner))


def _macro(evaluator: "Evaluator", node: nodes.Macro, output: Output) -> None:
    home, names = evaluator.scope, evaluator.scope.names

    def call(positional: list[Any], by_name: dict[str, Any]) -> Any:
        if node in calling:
            return derive("recursive", positional)
        scope = Scope(home.at, home.in_file, home.options)
        scope.outermost = home.outermost
        scope.mutated = home.mutated or evaluator.scope.mutated
        scope.names = names | {name: [Unknown(name)] for name in ("caller", "varargs", "kwargs")}
        defaults = [None] * (len(node.args) - len(node.defaults)) + list(node.defaults)
        inner: Output = []
        calling.append(node)
        with entered(evaluator, scope):
            for index, (parameter, default) in enumerate(zip(node.args, defaults, strict=True)):
                value = positional[index] if index < len(positional) else Unknown(parameter.name)
                if index >= len(positional) and default:
                    value = evaluate(evaluator, default)
                scope.names[parameter.name] = [by_name.get(parameter.name, value)]
            _run(evaluator, node.body, inner)
        calling.pop()
        evaluator.scope.mutated |= scope.mutated
        return join(inner)

    calling: list[nodes.Macro] = []
    names[node.name] = [Macro(call)]


def _other_template(evaluator: "Evaluator", node: Any) -> tuple[Output, Scope | None]:
    name = evaluate(evaluator, node.template)
    evaluator.line = node.lineno
    outer = evaluator.scope
    beside = os.path.dirname(outer.outermost)
    optional = getattr(node, "ignore_missing", False)
    path = finding_files.find_template_part(evaluator, name, beside, optional)
    if path is None:
        return [derive("include", name)], None
    scope = Scope(Position(path), in_file=True, options=outer.options)
    scope.names = dict(outer.names)
    scope.mutated, scope.outermost = outer.mutated, outer.outermost
    return _run_file(evaluator, scope), scope


def _include(evaluator: "Evaluator", node: Any, output: Output) -> None:
    output += _other_template(evaluator, node)[0]


def _extends(evaluator: "Evaluator", node: nodes.Extends, output: Output) -> None:
    # Blocks of the parent may be replaced, so only its existence is checked.
    name = evaluate(evaluator, node.template)
    beside = os.path.dirname(evaluator.scope.outermost)
    if path := finding_files.find_template_part(evaluator, name, beside, optional=False):
        evaluator.fail(Kind.READ_FILE, path)


def _import(evaluator: "Evaluator", node: Any, output: Output) -> None:
    scope = _other_template(evaluator, node)[1]
    exported = {name: cell[0] for name, cell in scope.names.items()} if scope else {}
    names = evaluator.scope.names
    if isinstance(node, nodes.Import):
        names[node.target] = [exported if scope else Unknown("imported")]
        return
    for each in node.names:
        name, alias = each if isinstance(each, tuple) else (each, each)
        names[alias] = [exported.get(name, Unknown("imported"))]


def _with(evaluator: "Evaluator", node: nodes.With, output: Output) -> None:
    values = [evaluate(evaluator, value) for value in node.values]
    outer, evaluator.scope.names = evaluator.scope.names, dict(evaluator.scope.names)
    for target, value in zip(node.targets, values, strict=True):
        _bind(evaluator, target, value)
    _run(evaluator, node.body, output)
    evaluator.scope.names = outer


def _filter_block(evaluator: "Evaluator", node: Any, output: Output) -> None:
    _undecided(evaluator, Unknown("filtered"), lambda out: _run(evaluator, node.body, out), output)


def _expression(evaluator: "Evaluator", node: nodes.ExprStmt, output: Output) -> None:
    evaluate(evaluator, node.node)


_HANDLERS: dict[type, Callable[["Evaluator", Any, Output], str | None]] = {
    nodes.If: _if,
    nodes.For: _for,
    nodes.Assign: _assign,
    nodes.AssignBlock: _assign_block,
    nodes.Macro: _macro,
    nodes.Include: _include,
    nodes.Extends: _extends,
    nodes.Import: _import,
    nodes.FromImport: _import,
    nodes.With: _with,
    nodes.FilterBlock: _filter_block,
    nodes.ExprStmt: _expression,
    nodes.Block: lambda evaluator, node, output: _run(evaluator, node.body, output),
    nodes.Scope: lambda evaluator, node, output: _run(evaluator, node.body, output),
    nodes.CallBlock: lambda evaluator, node, output: output.append(evaluate(evaluator, node.call)),
}
