"""Bounds on what a project may ask of the linter. docs/limits.md explains each."""

FILE_BYTES = 4_000_000
YAML_DEPTH = 100
YAML_NODES = 300_000
JINJA_TOKENS = 100_000
NUMBER_DIGITS = 1_000
# A shell command, `key=value` arguments, a host pattern or a line of an INI inventory.
LINE_CHARACTERS = 20_000
INVENTORY_HOSTS = 100_000
# Each listing of a host and each of its variables, with ranges expanded.
INVENTORY_ENTRIES = 500_000
# The hosts and groups below each group, summed over all groups.
GROUP_MEMBERS = 3_000_000
INCLUDE_DEPTH = 40
# For one walk of one playbook.
WALK_TASKS = 150_000
# What walking every host of a large group adds to one run of a playbook.
HOST_STEPS = 150_000
# The tasks that one run may visit again with other settings of its switches: so many, and one for
# each so many of its own.
RETRIAL_TASKS, RETRIAL_SHARE = 500, 4
# For one task on one host: turns of Jinja loops, calls of macros, items of filters.
EVALUATION_STEPS = 200_000
# The ways in which one regular expression could backtrack on one subject.
REGEX_PATHS = 10_000_000
VALUE_CHARACTERS = 1_000_000
# A template, or what it renders to, that is parsed as JSON, TOML or YAML.
RENDERED_CHARACTERS = 50_000
VALUE_ITEMS = 100_000
LOOP_ITEMS = 10_000
# The items of a loop times those of the looped includes around it; and past that, how many of its
# items are still followed.
NESTED_ITEMS, NESTED_ITEMS_FOLLOWED = 30_000, 300
# Of one entry of `dependencies`, below one role that a play lists or a task brings in.
DEPENDENCY_RUNS = 16
# The items of one looped include times its hosts. Past that, one host takes the other items.
INCLUDED_FOR_HOSTS = 2_000
# Those with a variable in their name, of roles that a play has since loaded again.
EARLIER_HANDLERS = 200
# The tasks of one run for whose staged path a fix is sought, each through the whole run.
STAGING_FIXES = 20
# The nodes of one guard's decision diagram.
GUARD_NODES = 40
# The arms of one value, and the nodes of the guard that chooses between them.
VALUE_ARMS = 8
ARM_NODES = 8
# The arms of a value that follows from the platform, and the combinations that an operation tries.
PLATFORM_ARMS = 100
