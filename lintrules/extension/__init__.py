"""The ansible-lint extension: every lintrules rule as an ansible-lint rule."""

from lintrules.extension.rule_classes import make_rules

__all__ = ["make_rules"]
