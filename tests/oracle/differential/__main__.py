"""Compares lintrules with ansible-playbook on LINTRULES_SEEDS seeds from LINTRULES_FIRST_SEED."""

import argparse
import shlex
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from differential.comparing import Difference, compare, seeds_asked_for, verdict_of, write_project
from differential.generator.playbooks import PLAYBOOK, generate
from differential.real_runs import Ansible

_LINE = 400


def _show(seed, ansible):
    project, folder = generate(seed), Path(tempfile.mkdtemp(prefix=f"seed{seed}-")).resolve()
    write_project(project, folder)
    options = ["-i", project.inventory, *(f"-e{each}" for each in project.extra_vars)]
    print(f"cd {folder} && ansible-playbook -c local {shlex.join(options)} {PLAYBOOK}")
    difference, _ = compare(project, folder, ansible.plain_run(project, folder))
    print(difference or "no difference")
    return bool(difference)


def _summarise(seeds, ansible):
    print(f"seeds {seeds.start} to {seeds.stop - 1}", flush=True)
    total, differing = Counter(), defaultdict(list)
    for seed in seeds:
        try:
            difference, counts = verdict_of(seed, ansible)
        except Exception as error:
            difference, counts = Difference("crash", repr(error)), Counter(projects=1)
        total += counts
        if difference:
            differing[difference.kind].append(seed)
            print(f"{seed} {difference}"[:_LINE], flush=True)
    for kind, found in sorted(differing.items(), key=lambda pair: -len(pair[1])):
        print(f"{len(found):5} {kind}, such as seed {found[0]}")
    print(
        f"{sum(map(len, differing.values()))} of {total['projects']} projects differ; "
        f"{total['failing']} fail under Ansible; "
        f"{total['certain']} of {total['steps']} steps are certain; "
        f"{total['known']} of {total['values']} values are known"
    )
    return bool(differing)


def main():
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    parser.add_argument(
        "--show",
        type=int,
        metavar="SEED",
        help="write out this project, run a plain ansible-playbook, and print the first difference",
    )
    seed = parser.parse_args().show
    with Ansible() as ansible:
        return _summarise(seeds_asked_for(2000), ansible) if seed is None else _show(seed, ansible)


if __name__ == "__main__":
    sys.exit(main())
