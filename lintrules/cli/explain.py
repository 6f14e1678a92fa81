"""`lintrules explain`."""

import argparse
import sys

from lintrules.cli.options import Subcommands
from lintrules.cli.terminal import show


def register(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser(
        "explain",
        help="describe one rule, with examples",
        description="Describe one rule, with a bad and a good example.",
    )
    parser.add_argument("rule", metavar="RULE", help="an id that `lintrules rules` lists")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from lintrules.configuration.spelling import rule_ids
    from lintrules.report.rule_text import rule_lines
    from lintrules.rules.registry import RULES

    (name,) = rule_ids([arguments.rule], "explain")
    show(rule_lines(RULES[name]), sys.stdout)
    return 0
