"""Evaluates Jinja on values that may be unknown. No plugin or lookup is ever loaded."""
