"""Which rules claim a failure's text as one of their messages."""

import re
from collections.abc import Mapping

from lintrules.rules.rule import Message, Rule


class KnownMessages:
    def __init__(self, rules: Mapping[str, Rule]) -> None:
        owned = [(name, message) for name, rule in rules.items() for message in rule.messages]
        # A message for ignored failures alone is the more specific, so it comes first.
        owned.sort(key=lambda pair: (pair[1].weak, not pair[1].ignored_only))
        self._messages: list[tuple[str, Message, re.Pattern[str]]] = [
            (name, message, re.compile(message.pattern, re.IGNORECASE)) for name, message in owned
        ]
        # The rules that are about the ignoring itself, whatever it was that failed.
        self.about_ignoring = {name for name, message in owned if message.ignored_only}

    def rules_for(self, text: str, ignored: bool) -> tuple[list[str], bool]:
        """The rules, best first, and whether even the best has only a weak claim."""
        claims = [
            (name, message.weak)
            for name, message, pattern in self._messages
            if (ignored or not message.ignored_only) and pattern.search(text)
        ]
        return list(dict.fromkeys(name for name, _ in claims)), bool(claims) and claims[0][1]
