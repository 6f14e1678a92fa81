"""Finds the name that a mistyped one was meant to be."""

import difflib
from collections.abc import Iterable
from functools import cache

from lintrules.lazy_regex import regex

_PUNCTUATION = regex(r"[\W_]+")
_NUMBERING = regex(r"\d+|(?<=_)[a-z]$")


@cache
def bare(name: str) -> str:
    return _PUNCTUATION.sub("", name.lower())


def _one_edit_apart(one: str, other: str) -> bool:
    """`one` has three letters or more, so an edit leaves one of its halves."""
    half = (len(one) - 1) // 2
    if not (other.startswith(one[:half]) or other.endswith(one[-half:])):
        return False
    start = next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if start is None:
        return abs(len(one) - len(other)) == 1
    swapped = one[start + 1 : start + 2] + one[start] + one[start + 2 :]
    rest, other_rest = one[start:], other[start:]
    return other_rest in (rest[1:], swapped) or other_rest[1:] in (rest, rest[1:])


def near_misses(name: str, candidates: Iterable[str]) -> list[str]:
    """Names that differ in case, punctuation or one letter. Another number is another thing."""
    own, found = bare(name), []
    lengths = range(len(name) - 3, len(name) + 4)
    for candidate in candidates:
        if len(candidate) not in lengths or candidate == name:
            continue
        other = bare(candidate)
        if other[:2] != own[:2] and other[-2:] != own[-2:]:
            continue
        close = other == own or (len(own) > 4 and _one_edit_apart(own, other))
        if close and _NUMBERING.findall(name) == _NUMBERING.findall(candidate):
            found.append(candidate)
    return sorted(set(found))


def slips_for(word: str, vocabulary: Iterable[str]) -> list[str]:
    """As `near_misses`, among the few words that Ansible allows in a place, however short."""
    own = bare(word)
    return sorted(
        {
            each
            for each in vocabulary
            if -4 < len(each) - len(word) < 4 and each != word
            if (other := bare(each)) == own or (len(own) > 2 and _one_edit_apart(own, other))
        }
    )


def is_a_typing_slip(word: str, meant: str) -> bool:
    """Of two near words. A plural, another letter or another number often makes another word."""
    one, other = sorted((word, meant), key=len)
    is_plural = any(other == f"{one}{end}" for end in "sd") or other.replace("s_", "_") == one
    is_swapped = sorted(one) == sorted(other)
    return is_swapped or (len(one) < len(other) and not is_plural and not other[-1].isdecimal())


def closest(word: str, vocabulary: Iterable[str]) -> list[str]:
    """For a word that is certainly wrong, so that a looser guess does no harm."""
    known = sorted(vocabulary)
    return slips_for(word, known) or difflib.get_close_matches(word, known, 1, 0.75)


def differ_only_in_form(one: str, other: str) -> bool:
    return bare(one) == bare(other)


def are_siblings(one: str, other: str) -> bool:
    """`node-a` and `node-b`, or `mount` and `umount`, are two things and no slip."""
    ours, theirs = (set(_PUNCTUATION.split(each.lower())) for each in (one, other))
    words = sorted(ours ^ theirs, key=len)
    return len(words) == 2 and (len(words[1]) == 1 or words[1] in (f"u{words[0]}", f"un{words[0]}"))


def one_word_apart(name: str, candidates: Iterable[str]) -> list[str]:
    """Names with one word replaced, the closest first."""
    words, found = name.split("_"), []
    for candidate in candidates if len(words) > 1 and words[0] != "vault" else ():
        others = candidate.split("_")
        if len(others) == len(words) and sum(map(str.__ne__, words, others)) == 1:
            found.append(candidate)
    return difflib.get_close_matches(name, sorted(found), 2, 0.8)


def suggestion(near: list[str], otherwise: str) -> str:
    return f"did you mean '{near[0]}'?" if near else otherwise
