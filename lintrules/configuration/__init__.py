"""Reading the settings of a project: its own, and those it has for ansible-lint."""
