"""Handlers of plays and roles, which share names and topics, and the keywords that notify them."""

from differential.generator.draft import joined
from differential.generator.expressions import condition, when_keyword
from differential.generator.messages import show
from differential.generator.variables import vars_keyword

TOPIC = "settings changed"
# Every play answers these, so that any role may notify them.
OF_EVERY_PLAY = ("restart", "reload", TOPIC)


def _handler(draft, place, name, listens=False):
    handler = {"name": name, **show(draft, place), **vars_keyword(draft, "handler", 0.2)}
    if listens or draft.maybe(0.25):
        handler["listen"] = draft.pick(TOPIC, [TOPIC, "other topic"])
    if name != "reload" and draft.maybe(0.2):
        handler |= {"changed_when": True, "notify": "reload"}
    return handler | when_keyword(draft, place, 0.1)


def _moved_to_a_file(draft, place, action, tasks):
    name = draft.unique("handlers") + ".yml"
    draft.write(joined(place.home, "handlers" if place.role else ".", name), tasks)
    return {action: name}


def _handlers(draft, place, names):
    handlers = [_handler(draft, place, name) for name in draft.some(OF_EVERY_PLAY[:2], 0.25)]
    for name in names:
        handler = _handler(draft, place, name, listens=name.endswith("listener"))
        form = draft.pick(*["plain"] * 7, "block", "import", "include")
        if form == "block":
            handler = {"name": "grouped", "block": [handler]}
        elif form == "import":
            handler = _moved_to_a_file(draft, place, "import_tasks", [handler])
        elif form == "include":
            include = _moved_to_a_file(draft, place, "include_tasks", [show(draft, place)])
            handler = {key: handler[key] for key in ("name", "listen") if key in handler} | include
        handlers.append(handler)
    draft.chance.shuffle(handlers)
    return handlers


def of_play(draft, place):
    """Its handlers, and what its tasks may notify. The play must define `tier`."""
    names = ["restart", "reload", "listener", *draft.some(["stop {{ tier }}"], 0.3)]
    return _handlers(draft, place, names), (*OF_EVERY_PLAY, *["stop front"] * (len(names) > 3))


def of_role(draft, place):
    own = f"{place.role} listener"
    prefixed = (f"{place.role} : {own}", f"{place.role} : {TOPIC}")
    return _handlers(draft, place, [own]), (*OF_EVERY_PLAY, own, *prefixed)


def notify_keywords(draft, place, likelihood=0.5):
    if not (place.notifiable and draft.maybe(likelihood)):
        return {}
    names = draft.chance.choices(place.notifiable, k=draft.pick(1, 1, 2))
    changed = draft.pick(True, True, True, True, False, condition(draft, place))
    keywords = {"notify": names if len(names) > 1 else names[0]}
    return keywords if draft.maybe(0.08) else keywords | {"changed_when": changed}
