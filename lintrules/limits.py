"""Bounds on what a project may ask of the linter. docs/limits.md explains each."""

FILE_BYTES = 8_000_000
YAML_DEPTH = 100
YAML_NODES = 1_000_000
SHELL_CHARACTERS = 100_000
INVENTORY_HOSTS = 100_000
INCLUDE_DEPTH = 40
# For one walk of one playbook.
WALK_TASKS = 150_000
# For one task on one host: turns of Jinja loops, calls of macros, items of filters.
EVALUATION_STEPS = 200_000
VALUE_CHARACTERS = 1_000_000
VALUE_ITEMS = 100_000
LOOP_ITEMS = 200
