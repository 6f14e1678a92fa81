"""The names of a project, and what one place defines. A value tells where it was written."""

from differential.generator.draft import braced

# Defined here and there, so that a read may find none. Each may refer to a later one.
SCATTERED = ("colour", "flavour", "shape", "texture")
# Defined for all hosts, and overridden here and there.
TYPED = {
    "word": "text",
    "amount": "number",
    "enabled": "flag",
    "fruits": "texts",
    "ports": "numbers",
    "sizes": "mapping",
    "people": "records",
}
WORDS = ("apple", "Pear", "fig", "plum tree", "a-b_c", "kiwi.txt", "10", "")


def typed_value(draft, kind):
    chance = draft.chance
    match kind:
        case "text":
            return chance.choice(WORDS)
        case "number":
            return chance.randint(0, 9)
        case "flag":
            return draft.maybe(0.6)
        case "texts":
            return chance.choices(WORDS, k=draft.pick(0, 1, 2, 2, 3))
        case "numbers":
            return chance.choices(range(9), k=draft.pick(1, 2, 3))
        case "mapping":
            return {key: chance.randint(0, 9) for key in ["low", "high", *draft.some(["mid"], 0.4)]}
    return [
        {"name": name, "uid": chance.randint(1, 4)} | dict(draft.some([("shell", "zsh")], 0.5))
        for name in chance.sample(("ann", "bob", "cy"), 2)
    ]


def for_all_hosts(draft):
    return {name: typed_value(draft, kind) for name, kind in TYPED.items()}


def plain_definitions(draft, source, likelihood=0.3):
    return {name: draft.unique(f"{source}-") for name in draft.some(SCATTERED, likelihood)}


def definitions(draft, source, likelihood=0.4):
    found = plain_definitions(draft, source, likelihood)
    for name in draft.some(found, 0.15):
        if later := SCATTERED[SCATTERED.index(name) + 1 :]:
            found[name] += "+" + braced(f"{draft.pick(*later)} | default('unset')")
    found |= {name: typed_value(draft, TYPED[name]) for name in draft.some(TYPED, 0.06)}
    return found or {draft.pick(*SCATTERED): draft.unique(f"{source}-")}


def vars_keyword(draft, source, likelihood=0.5):
    return {"vars": definitions(draft, source)} if draft.often_for("precedence", likelihood) else {}


def reading_all():
    return " ".join(braced(f"{name} | default('unset')") for name in SCATTERED)
