"""Text to trees with positions: YAML, Jinja, shell, INI and systemd units."""
