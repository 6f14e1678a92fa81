"""Finds the ports that a service's settings tell it to listen on."""

import re
from functools import lru_cache

from lintrules.values.unknown import HOLE

_PORT = rf"(\d{{2,5}}(?![\w.])|{HOLE.pattern.replace('(', '(?:', 1)}(?![\w.:]))"
_SETTING = re.compile(
    r"(?<![\w.-])([\w.-]{0,40}(?:port|listen|bind|socket|addr)[\w.-]{0,20})[\"']?[ \t=:]{1,8}"
    r"[\"'\[]{0,2}((?:\w+://)?[^\s:\"']{0,200}:)?" + _PORT,
    re.IGNORECASE,
)
_SECTION = re.compile(r"\s*\[([^\]]+)\]\s*$|([\w-]+):\s*$")
_OWN_WORDS = frozenset(
    """port listen listener listeners bind socket addr address http https api server secure client
    web tcp grpc rest admin listenstream urls url service app on""".split()
)
_OTHER_SECTIONS = re.compile(
    r"database|db|smtp|mail|upstream|backend|cache|broker|ldap|proxy|client", re.I
)


@lru_cache(maxsize=4096)
def listening_ports(content: str, service: str) -> tuple[str, ...]:
    own_words = _OWN_WORDS.union(re.split(r"[\W_]+", service))
    ports = []
    foreign = False
    for line in content.split("\n"):
        if section := _SECTION.match(line):
            foreign = bool(_OTHER_SECTIONS.search(section[1] or section[2]))
        lower = line.lower()
        if foreign or line.lstrip().startswith(("#", ";")) or len(line) > 2000:
            continue
        if not any(word in lower for word in ("port", "listen", "bind", "socket", "addr")):
            continue
        for key, address, port in _SETTING.findall(line):
            words = set(re.split(r"[\W_]+", key.lower())) - {""}
            # `listen 8080` gives a port, but `bind {{ address }}` does not.
            if words <= own_words and (address or "port" in words or port.isdecimal()):
                ports.append(port)
    return tuple(ports)
