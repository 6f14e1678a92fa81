"""Known, partly known and unknown values; Jinja evaluation; variable precedence."""
