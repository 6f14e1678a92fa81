"""Installed among ansible-lint's custom rules. An editable install copies it, so it stays bare."""

from lintrules.extension import make_rules

globals().update(make_rules(__name__))
