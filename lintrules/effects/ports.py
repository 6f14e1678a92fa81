"""Finds the ports and addresses that a service's settings tell it to listen on."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lintrules.lazy_regex import regex
from lintrules.values.terms import HOLE

_ANY_HOLE = HOLE.pattern.replace("(", "(?:", 1)
_PORT = rf"(\d{{2,5}}(?![\w.])|{_ANY_HOLE}(?![\w.:]))"
_SETTING = regex(
    r"(?<![\w.-])([\w.-]{0,40}(?:port|listen|bind|socket|addr)[\w.-]{0,20})[\"']?[ \t=:]{1,8}"
    r"[\"'\[]{0,2}((?:\w+://)?[^\s:\"']{0,200}:)?" + _PORT,
    re.IGNORECASE,
)
_ADDRESS = regex(
    r"(?<![\w.-])([\w.-]{0,40}(?:listen|bind|addr|host|ip)[\w.-]{0,20}|-l)[\"']?[ \t=:]{1,8}"
    rf"[\"'\[]{{0,2}}(?:\w+://)?(\d+\.\d+\.\d+\.\d+|{_ANY_HOLE})",
    re.IGNORECASE,
)
# An entry of a compose file's `ports`.
_PUBLISHED = regex(r"\s+- [\"']?(?:[\d.]+:)?(\d{2,5}):\d{2,5}(?:/tcp)?[\"']?\s*")
_ADDRESS_WORDS = frozenset("host ip listenaddress addresses l".split())
_SECTION = regex(r"\s*\[([^\]]+)\]\s*$|([\w-]+):\s*$")
_OWN_WORDS = frozenset(
    """port listen listener listeners bind socket addr address http https api server secure client
    web tcp grpc rest admin listenstream urls url service app on""".split()
)
_OTHER_SECTIONS = regex(
    r"database|db|smtp|mail|upstream|backend|cache|broker|ldap|proxy|client", re.I
)


@lru_cache(maxsize=4096)
def listening_ports(content: str, service: str) -> tuple[str, ...]:
    own_words = _OWN_WORDS | _words(service)
    ports = []
    for line in _own_lines(content):
        if published := _PUBLISHED.fullmatch(line):
            ports.append(published[1])
        lower = line.lower()
        if not any(word in lower for word in ("port", "listen", "bind", "socket", "addr")):
            continue
        for key, address, port in _SETTING.findall(line):
            words = _words(key)
            # `listen 8080` gives a port, but `bind {{ address }}` does not.
            if words <= own_words and (address or "port" in words or port.isdecimal()):
                ports.append(port)
    return tuple(ports)


@lru_cache(maxsize=4096)
def shuns_loopback(content: str, service: str) -> bool:
    """Whether the settings name addresses to listen on, and 127.0.0.1 may not be among them."""
    own_words = (_OWN_WORDS | _ADDRESS_WORDS | _words(service)) - {"port"}
    lines = [
        line
        for line in _own_lines(content)
        if any(_words(key) <= own_words for key, _ in _ADDRESS.findall(line))
    ]
    return bool(lines) and not any(re.search(r"127\.0\.0\.1|\b0\.0\.0\.0", line) for line in lines)


def _words(name: str) -> set[str]:
    return set(re.split(r"[\W_]+", name.lower())) - {""}


def _own_lines(content: str) -> Iterator[str]:
    """Leaves out comments, and the sections that say where the service connects to."""
    foreign = False
    for line in content.split("\n"):
        if section := _SECTION.match(line):
            foreign = bool(_OTHER_SECTIONS.search(section[1] or section[2]))
        if not (foreign or line.lstrip().startswith(("#", ";")) or len(line) > 2000):
            yield line
