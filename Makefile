PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test prove differential docs corpus benchmark hook-benchmark mutants

# Exit status 1 means findings: each broken sample must have some, and each fixed one none.
demo: $(VENV)/.installed
	@for sample in sample_playbooks/*/; do \
	  printf '\n==== %sbroken\n\n' "$$sample"; \
	  (cd "$$sample/broken" && "$(BIN)/lintrules" check); [ $$? -eq 1 ] || exit 1; \
	  printf '\n==== %sfixed\n\n' "$$sample"; \
	  (cd "$$sample/fixed" && "$(BIN)/lintrules" check) || exit 1; \
	done

test: $(VENV)/.installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/pytest" --numprocesses auto

# Runs the cases, the samples, each case that a fix changes and 1,000 generated plays under the real
# ansible-playbook. Needs root.
prove: $(VENV)/.installed-dev
	tools/run-cases tests/cases
	tools/run-samples
	tools/prove-fixes
	LINTRULES_SEEDS=1000 "$(BIN)/pytest" --numprocesses auto tests/oracle/test_guards_against_ansible.py

# Compares 2,000 generated projects with their real runs. The clock makes them new each time.
differential: $(VENV)/.installed-dev
	LINTRULES_FIRST_SEED=$${LINTRULES_FIRST_SEED:-$$(date +%s)0000} PYTHONPATH=tests/oracle \
	  "$(BIN)/python" -m differential $(ARGS)

# ARGS=--help lists the options.
mutants: $(VENV)/.installed-dev
	tools/delete-operands $(ARGS)

docs: $(VENV)/.installed
	"$(BIN)/python" tools/rule_reference.py

.PHONY: releases tables integration-targets

# These folders keep what is downloaded. ARGS=--help lists the options of each tool.
RELEASE_ENVS ?= .cache/releases
CORE_SDIST ?= .cache/sdist

releases: $(VENV)/pyvenv.cfg
	"$(BIN)/python" tools/prove_releases.py "$(RELEASE_ENVS)" $(ARGS)

tables: $(VENV)/pyvenv.cfg
	"$(BIN)/python" tools/generate_tables.py "$(RELEASE_ENVS)" $(ARGS)

integration-targets: $(VENV)/.installed
	"$(BIN)/python" tools/integration_targets.py "$(CORE_SDIST)" $(ARGS)

# CORPUS holds one folder for each project. ARGS=--help lists the options of either tool.
CORPUS_FOLDER = "$(or $(CORPUS),$(error name a folder of projects: make $@ CORPUS=DIR))"

corpus: $(VENV)/.installed
	"$(BIN)/python" tools/corpus.py $(CORPUS_FOLDER) $(ARGS)

benchmark: $(VENV)/.installed-dev
	"$(BIN)/python" tools/benchmark.py $(if $(CORPUS),$(CORPUS_FOLDER)) $(ARGS)

hook-benchmark: $(VENV)/.installed
	"$(BIN)/python" tools/hook_benchmark.py $(CORPUS_FOLDER) $(ARGS)

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

# An editable install copies the shim, so a change to it needs a new install.
INSTALL_INPUTS := $(VENV)/pyvenv.cfg pyproject.toml lintrules/extension/shim/lintrules_shim.py

$(VENV)/.installed: $(INSTALL_INPUTS)
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-dev: $(INSTALL_INPUTS)
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.installed
