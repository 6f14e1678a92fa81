"""`lintrules trace`."""

import argparse
import os
import sys

from lintrules.cli.options import Subcommands, add_run_options
from lintrules.cli.terminal import show


def register(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser(
        "trace",
        help="print the walk of a playbook",
        description="Print each step of a playbook with its hosts, machine, user and effects.",
    )
    parser.add_argument("playbook", metavar="PLAYBOOK")
    add_run_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from lintrules.analysis import traces
    from lintrules.configuration.loader import load_configuration
    from lintrules.report.trace_text import trace_lines

    walks = traces(
        arguments.playbook,
        inventories=arguments.inventories,
        extra_vars=arguments.extra_vars,
        settings=load_configuration([arguments.playbook], file=arguments.config).settings,
    )
    show(([(line, "")] for line in trace_lines(walks, os.getcwd())), sys.stdout)
    return 0
