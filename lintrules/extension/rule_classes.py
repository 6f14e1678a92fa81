"""The rule classes that ansible-lint loads."""

from __future__ import annotations

import copy
import logging
from typing import TYPE_CHECKING

from ansiblelint.constants import RULE_DOC_URL
from ansiblelint.rules import AnsibleLintRule

from lintrules import __version__
from lintrules.errors import CannotCheck, described
from lintrules.extension.matches import as_match, failure_match
from lintrules.extension.session import FAILURE_RULE, Session
from lintrules.secrecy.redaction import redacted

if TYPE_CHECKING:
    from ansiblelint.config import Options
    from ansiblelint.errors import MatchError
    from ansiblelint.file_utils import Lintable

# ansible-lint decides the level by tag, so each match that must not fail the run gets this one.
WARNING_TAG = "lintrules-warning"
FAILURE_SUMMARY = "lintrules could not check the project"
FAILURE_EXPLANATION = "Its settings are unusable or it has a bug, so none of its rules has run."

_logger = logging.getLogger(__name__)


class BridgedRule(AnsibleLintRule):
    """Hands over its share of the session's findings, most on the first file that it is shown."""

    session: Session
    severity = "HIGH"
    version_changed = __version__
    # Otherwise a `profile` drops the rule, and the run passes.
    unloadable = True

    @property
    def options(self) -> Options | None:
        # The base class hides the options from an unloadable rule, and with them `warn_list`.
        return self._collection.options if self._collection else None

    @property
    def url(self) -> str:
        return f"{RULE_DOC_URL.removesuffix('rules/')}custom-rules/"

    def getmatches(self, file: Lintable) -> list[MatchError]:
        options = self.options
        if options is None:
            return []
        try:
            return self._matches(options, file)
        except CannotCheck as error:
            reason = redacted(str(error))
        except Exception as error:
            # ansible-lint would crash on it.
            _logger.debug("lintrules failed", exc_info=True)
            reason = described(error)
        # The selected tags go on the match, or `--tags` would filter the failure away.
        rule = self._with_tags(["lintrules", *options.tags])
        rule.id, rule.description = FAILURE_RULE, FAILURE_EXPLANATION
        return [failure_match(rule, f"{FAILURE_SUMMARY}: {reason}", file)]

    def _matches(self, options: Options, file: Lintable) -> list[MatchError]:
        matches = []
        for finding, fails in self.session.take(self.id, options, file):
            if not fails and WARNING_TAG not in options.warn_list:
                options.warn_list = [*options.warn_list, WARNING_TAG]
            rule = self if fails else self._with_tags([*self.tags, WARNING_TAG])
            matches.append(as_match(rule, finding, options.project_dir or "."))
        return matches

    def _with_tags(self, tags: list[str]) -> BridgedRule:
        rule = copy.copy(self)
        rule.tags = tags
        return rule


def make_rules(module: str) -> dict[str, type]:
    """One class for each rule, by name. ansible-lint loads only those that `module` owns."""
    session = Session()
    texts = {FAILURE_RULE: (FAILURE_SUMMARY, FAILURE_EXPLANATION)}
    tags = ["core"]
    try:
        from lintrules.configuration.ansible_lint import RULE_TAGS
        from lintrules.rules.registry import RULES

        texts |= {rule.id: (rule.summary, rule.explanation.strip()) for rule in RULES.values()}
        tags = list(RULE_TAGS)
    except Exception:
        # A broken install: the one rule that is left meets the same error, and reports it.
        _logger.debug("lintrules failed to load", exc_info=True)
    classes = {}
    for rule_id, (summary, explanation) in texts.items():
        name = rule_id.title().replace("-", "")
        attributes = {
            "__module__": module,
            "__doc__": summary,
            "id": rule_id,
            "description": explanation,
            "_help": f"# {rule_id}\n\n{explanation}\n",
            "tags": list(tags),
            "session": session,
        }
        classes[name] = type(name, (BridgedRule,), attributes)
    return classes
