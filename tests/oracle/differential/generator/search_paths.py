"""Files with copies in several folders. Each copy tells where it lies."""

from differential.generator.draft import braced, joined
from differential.generator.variables import definitions

_KINDS = ("files", "templates", "vars", "tasks")


def _scatter(draft, place, kind, name, content, is_sure):
    bases = {place.home, place.task_root, ".", *place.folders}
    bases |= {f"roles/{role}" for role in draft.roles}
    likely = [joined(base, below) for base in sorted(bases) for below in (kind, ".")]
    folders = draft.some(likely, 0.25 if is_sure else 0.12)
    folders += draft.some([joined(place.home, each) for each in _KINDS], 0.15)
    if is_sure:
        # The last place that is searched gives all the others their chance.
        last = [] if place.role else [place.home]
        folders.append(draft.pick(joined(place.home, kind), place.home, *last))
    for folder in dict.fromkeys(folders):
        draft.write(joined(folder, name), content(folder))


def _name(draft, stem, suffix):
    return draft.pick("", "", "", "part/") + draft.unique(stem) + suffix


def _plain_file(draft, place, is_sure):
    name = _name(draft, "note", ".txt")
    _scatter(draft, place, "files", name, lambda folder: f"note in {folder}\n", is_sure)
    return name


def _template(draft, place, is_sure):
    name, body = _name(draft, "page", ".j2"), "{{ colour | default('unset') }}"
    if draft.maybe(0.35):
        inner = draft.unique("inner") + ".j2"
        text = "{% macro where() %}FOLDER{% endmacro %}inner in FOLDER"
        _scatter(draft, place, "templates", inner, lambda at: text.replace("FOLDER", at), is_sure)
        body = draft.pick(
            f"{{% include '{inner}' %}}",
            f"{{% from '{inner}' import where %}}{{{{ where() }}}}",
            braced(f"lookup('template', '{inner}')"),
        )
    _scatter(draft, place, "templates", name, lambda at: f"page in {at}: {body}\n", is_sure)
    return name


def lookup(draft, place, is_sure=True):
    form = draft.pick("file", "file", "template", "template", "first_found", "optional")
    if form == "template":
        return braced(f"lookup('template', '{_template(draft, place, is_sure)}')")
    if form == "file":
        name = _plain_file(draft, place, is_sure)
        return braced(draft.pick("lookup('file', '%s')", "query('file', '%s')") % name)
    if form == "optional":
        name = _plain_file(draft, place, False)
        return braced(
            draft.pick(
                f"lookup('file', '{name}', errors='ignore')",
                f"query('first_found', ['{name}'], skip=true)",
                f"query('fileglob', '{name}')",
            )
        )
    names = [_plain_file(draft, place, False), _plain_file(draft, place, is_sure)]
    if is_sure:
        # Which subfolder this lookup searches depends on the task's action.
        draft.write(joined(place.home, names[-1]), "note at home\n")
    terms = draft.pick(names, {"files": names}, {"files": names, "paths": ["files", "."]})
    return braced(f"lookup('first_found', {terms!r})")


def _variables_file(draft, place, is_sure):
    name = _name(draft, "settings", ".yml")
    _scatter(draft, place, "vars", name, lambda _: definitions(draft, "include_vars"), is_sure)
    return name


def include_vars(draft, place, is_sure=True):
    form = draft.pick("free", "free", "file", "named", "first_found", "folder")
    if form == "folder":
        folder = draft.unique("folder")
        for name in ("b.yml", "a.yml"):
            draft.write(joined(place.home, "vars", folder, name), definitions(draft, "folder"))
        above = "" if place.role else "{{ playbook_dir }}/vars/"
        return {"include_vars": {"dir": above + folder}}
    name = _variables_file(draft, place, is_sure)
    if form == "first_found":
        names = [_variables_file(draft, place, False), name]
        return {"include_vars": "{{ item }}", "with_first_found": names}
    forms = {"free": name, "file": {"file": name}, "named": {"file": name, "name": "gathered_vars"}}
    return {"include_vars": forms[form]}


def task_file(draft, place, is_sure=True):
    """A name to include, and the paths of its copies."""
    name = draft.pick("", "", "sub/") + draft.unique("part") + ".yml"
    others = dict.fromkeys([*place.folders, place.home, joined(place.home, "tasks"), "."])
    folders = [place.task_root] * is_sure
    folders += [each for each in others if draft.often_for("search paths", 0.4)]
    return name, list(dict.fromkeys(joined(folder, name) for folder in folders))
