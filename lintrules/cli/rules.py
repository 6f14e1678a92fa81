"""`lintrules rules`."""

import argparse
import sys

from lintrules.cli.options import Subcommands
from lintrules.cli.terminal import show


def register(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser("rules", help="list the rules", description="List the rules.")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from lintrules.rules.registry import RULES

    width = max(map(len, RULES)) + 2
    for name, rule in sorted(RULES.items()):
        fixable = " (fixable)" if rule.fixable else ""
        show([[(name.ljust(width), "bold"), (rule.summary, ""), (fixable, "dim")]], sys.stdout)
    return 0
