"""Builds a small play from a seed, whose reads may or may not be guarded well enough.

Only `debug` tasks read anything that can be undefined, so a run that ignores their failures is
otherwise the same run.
"""

import random
from itertools import product

PLATFORM = "os_family"
FAMILIES = ("Debian", "RedHat", "Suse")
# No condition names it, so it stands for every other.
OTHER_FAMILY = "Archlinux"
WORDS = ("colour", "flavour", "shape")
FLAGS = ("wanted", "is_ready")
RESULTS = ("probe", "answer", "outcome")
VALUES = ("red", "green", "blue")


def negated(conditions):
    return f"not ({conjoined(conditions)})"


def conjoined(conditions):
    return " and ".join(f"({each})" if " or " in each else each for each in conditions)


class Play:
    def __init__(self, seed):
        self.seed = seed
        self.chance = chance = random.Random(seed)
        switches = chance.choice([2, 2, 2, 2, 3, 3, 4])
        self.has_platform = chance.random() < 0.6
        names = ("sw_a", "sw_b", "sw_c", "sw_d")[: switches - self.has_platform]
        self.defaults = {name: chance.random() < 0.5 for name in names}
        self.carelessness = chance.choice([0.3, 0.8, 1.0])
        self.size = chance.randint(5, 12)
        self.tasks = []
        while not self._is_worth_running():
            self.count = 0
            # For each name, the conditions of each of its writers, those of blocks included.
            self.writers = {}
            self.certain = set()
            # By the name of the task: the name that it reads.
            self.reads = {}
            self.stop_conditions = []
            self.tasks = self._tasks(self.size, [], 0)

    def _is_worth_running(self):
        text = str(self.tasks)
        switches = [*self.defaults, *[PLATFORM] * self.has_platform]
        return all(name in text for name in switches) and self.reads

    def demands(self, name):
        """A run that stops for want of a name shows that the operator supplies it."""
        return any(name in each for each in self.stop_conditions)

    def settings(self):
        """A play that never asks for the platform runs on one, which stands for all."""
        families = (*FAMILIES, OTHER_FAMILY) if self.has_platform else FAMILIES[:1]
        return [
            dict(zip([*self.defaults, PLATFORM], values, strict=True))
            for values in product(*[(False, True)] * len(self.defaults), families)
        ]

    def _tasks(self, size, outer, depth):
        tasks, end = [], self.count + size
        while room := end - self.count:
            roll, is_late = self.chance.random(), self.count >= self.size * 0.6
            if room >= 2 and depth < 2 and roll < 0.15:
                when = self._when()
                inner = self._tasks(self.chance.randint(2, min(room, 4)), outer + when, depth + 1)
                tasks.append({"block": inner, **_keyword(when)})
            elif roll > 0.93:
                tasks.append(self._support_check())
                self.stop_conditions += [*outer, tasks[-1]["when"]]
            elif self.writers and self.chance.random() < (0.8 if is_late else 0.25):
                tasks.append(self._read())
            elif room >= 2 and self.chance.random() < 0.3:
                tasks += self._branches(outer, room)
            else:
                when = self._when() if self.chance.random() < (0.4 if outer else 0.85) else []
                tasks.append(self._write(self.chance.choice(WORDS + FLAGS + RESULTS), when, outer))
        return tasks

    def _task(self, action, when):
        self.count += 1
        return {"name": f"task {self.count}", **action, **_keyword(when)}

    def _write(self, name, when, outer):
        self.writers.setdefault(name, []).append(outer + when)
        if not outer + when:
            self.certain.add(name)
        if name in RESULTS:
            return self._task({"debug": {"msg": "hello"}, "register": name}, when)
        value = self.chance.choice(VALUES if name in WORDS else (True, False))
        return self._task({"set_fact": {name: value}}, when)

    def _branches(self, outer, room):
        """One name in several branches, which may leave a case out."""
        name = self.chance.choice(WORDS + FLAGS)
        if self.has_platform and self.chance.random() < 0.5:
            families = self.chance.sample(FAMILIES, min(room, self.chance.choice([2, 2, 3])))
            branches = [[f"ansible_facts.os_family == '{each}'"] for each in families]
        else:
            first = self._when()
            branches = [first, [negated(first)] if self.chance.random() < 0.7 else self._when()]
        return [self._write(name, when, outer) for when in branches]

    def _support_check(self):
        action = self.chance.choice([{"fail": {"msg": "unsupported"}}, {"meta": "end_host"}])
        guards = [each for writers in self.writers.values() for each in writers if each]
        if guards and self.chance.random() < 0.5:
            return self._task(action, [negated(self.chance.choice(guards))])
        return self._task(action, [self._switch()])

    def _read(self):
        name = self.chance.choice(list(self.writers))
        value = f"{name}.msg" if name in RESULTS else name
        guard, when = self.chance.choice(self.writers[name]), []
        test = f"{name} is not skipped" if name in RESULTS else f"{name} is defined"
        if self.chance.random() < self.carelessness:
            # Nothing, something unrelated, too little, or the wrong way round.
            weaker = [f"({conjoined(guard or [test])}) or {self._switch()}"]
            when = self.chance.choice([[], [], [], self._when(), weaker, [negated([test])]])
            if when and self.chance.random() < 0.25:
                value, when = f"{value} if {conjoined(when)} else 'none'", []
        else:
            way = self.chance.choice(["default", "inline", "test", "same", "same", "stronger"])
            if way == "default":
                value += " | default('none')"
            elif way == "inline":
                value += f" if {conjoined(self.chance.choice([guard or [test], [test]]))} else 'no'"
            else:
                when = [test] if way == "test" else guard + [self._atom()] * (way == "stronger")
        task = self._task({"debug": {"msg": "{{ " + value + " }}"}}, when)
        self.reads[task["name"]] = name
        return task

    def _when(self):
        return [self._condition() for _ in range(self.chance.choice([1, 1, 1, 1, 2]))]

    def _condition(self, depth=0):
        if depth == 2 or self.chance.random() < (0.8 if depth else 0.65):
            return self._atom()
        parts = [self._condition(depth + 1), self._condition(depth + 1)]
        text = conjoined(parts) if self.chance.random() < 0.45 else " or ".join(parts)
        return f"not ({text})" if self.chance.random() < 0.2 else text

    def _atom(self):
        if not self.writers or self.chance.random() < 0.65:
            return self._switch()
        name = self.chance.choice(list(self.writers))
        if name in RESULTS:
            return f"{name} is {self.chance.choice(['skipped', 'not skipped'])}"
        if name in WORDS:
            return f"{name} is {self.chance.choice(['defined', 'defined', 'not defined'])}"
        if name in self.certain:
            return self.chance.choice([name, f"not {name}"])
        return self.chance.choice([f"{name} | default(false)", f"({name} is defined and {name})"])

    def _switch(self):
        name = self.chance.choice([*self.defaults, *[PLATFORM] * self.has_platform])
        if name != PLATFORM:
            return self.chance.choice([name, name, f"not {name}"])
        one, other = self.chance.sample(FAMILIES, 2)
        tests = [f"== '{one}'", f"== '{one}'", f"!= '{one}'", f"in {[one, other]}"]
        return f"ansible_facts.os_family {self.chance.choice(tests)}"


def _keyword(conditions):
    if not conditions:
        return {}
    return {"when": list(conditions) if len(conditions) > 1 else conditions[0]}
