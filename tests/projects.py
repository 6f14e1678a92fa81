"""Writes small projects and checks them."""

from textwrap import dedent

from lintrules.analysis import analyse
from lintrules.configuration.loader import Configurations
from lintrules.rules.rule import example_files


def write(folder, text):
    for name, content in example_files(dedent(text).lstrip("\n")).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")


def analyse_arguments(words, settings=None):
    """Take the words of `lintrules check`, in the working folder."""
    given = {"-i": [], "-e": [], "": []}
    words = iter(words)
    for word in words:
        given[word if word in given else ""].append(next(words) if word in given else word)
    settings_at = (lambda _: settings) if settings else Configurations().settings_at
    return analyse(
        given[""], inventories=given["-i"], extra_vars=given["-e"], settings_at=settings_at
    )
