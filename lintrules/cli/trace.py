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
    from lintrules.configuration.loader import Configurations
    from lintrules.project.disk import Disk
    from lintrules.report.trace_text import trace_lines
    from lintrules.secrecy.screen import Screen

    screen = Screen(Disk())
    walks = traces(
        arguments.playbook,
        inventories=arguments.inventories,
        extra_vars=arguments.extra_vars,
        settings_at=Configurations(
            file=arguments.config, release=arguments.ansible_core
        ).settings_at,
        screen=screen,
    )
    show(([(line, "")] for line in trace_lines(walks, os.getcwd(), screen)), sys.stdout)
    return 0
