"""An index gives the answers of the search that it takes over from."""

from lintrules.project.near_miss import slips_for
from lintrules.project.word_indexes import NearWords, WordCounts


def test_near_words():
    words = {"listen_port", "listen_ports", "Listen-Port", "lisetn_port", "listen_sort", "other"}
    near = NearWords(words)
    answers = [list(near.among("listen_port", words)) for _ in range(50)]
    assert ("other" in answers[0], "other" in answers[-1]) == (True, False)
    assert slips_for("listen_port", answers[-1]) == sorted(words - {"listen_port", "other"})


def test_word_counts():
    counts = WordCounts("port port_a a.port éport a-b")
    assert {(counts.of("port"), counts.of("a-b")) for _ in range(300)} == {(2, 1)}
