"""The values that a YAML file gives, and the files that are refused."""

import json

import pytest
from real_ansible import ask

from lintrules.project.disk import Disk
from lintrules.syntax.position import Unreadable

DOCUMENTS = [
    "[yes, No, ON, off, y, n, TRUE, tRue, ~, null, Null, '', 'yes', \"1\"]",
    "[0644, 0o644, 089, 0x1F, 0b11, 1_000, 22:22, 22:61, +1, -0, 1e3, 1.0e+3, 1., .5, 1.10]",
    "[http://x:80/y, a:b, {b:c}, b?c]",
    "[!!str 1, !!int '2', !!float 3, !!bool yes, !!null '']",
    "a: 1\nb: 2\na: 3",
    "base: &b {x: 1, y: 2}\nfirst: {<<: *b, y: 3}\nlast: {y: 3, <<: *b}",
    "a: &a {x: 1}\nb: &b {x: 2, y: 2}\nlisted: {<<: [*a, *b]}",
    "a: {'<<': 1}\nb: {'<<': {x: 1}}",
    "a: |\n  one\n  two\nb: >-\n  one\n  two\n\n  three\nc: one\n  two",
    "a: |\r\n  one\r\n  two\r\nb: 1\r\n",
    "a: 1\rb: 2\r",
    "\ufeff---\na:\t1\n...\n",
    "%YAML 1.1\n---\nnaïve: 日本語 😀",
    '{\n\t"a": [1e3, 1E-2, 1.5e3, 2, true, null],\n\t"b": "\\ud83d\\ude00 \\/"\n}',
    '{"b": "\\/"}',
    '{"a"\n: 1, "b": 2}',
    '{"a": 1e3, b: 2}',
    "",
    "# only a comment\n",
    "---\n",
    "a: 1\n---\nb: 2",
    "a: 1\n---\n",
    "a: *absent",
    "a: {{ b }}",
    "a: b: c",
    "a:\n\t- b",
    "a: {<<: 1}",
    "a: \x00",
    "a: &x 1\nb: &x 2",
    "a: &x [&x 1]",
    *(f"a: {value}" for value in ("!x", "!x y", "!x [1]", "!!map x", "!!str [1]", "!vault [1]")),
    *(f"a: {value}" for value in ("=", "<<", "[=]", "2024-13-45", "! x", "!!python/unicode x")),
    "=: 1",
]


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    paths = [folder / f"{number}.yml" for number in range(len(DOCUMENTS))]
    for path, text in zip(paths, DOCUMENTS, strict=True):
        path.write_bytes(text.encode())
    replies = ask("yaml_file", [[str(path)] for path in paths])
    return dict(zip(DOCUMENTS, zip(paths, replies, strict=True), strict=True))


@pytest.mark.parametrize("text", DOCUMENTS, ids=range(len(DOCUMENTS)))
def test_document(text, answers):
    path, real = answers[text]
    tree = Disk().parsed(str(path))
    ours = [] if isinstance(tree, Unreadable) else [tree]
    assert json.dumps(ours, sort_keys=True) == json.dumps(real, sort_keys=True)
