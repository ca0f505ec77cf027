# `make demo` and `make test` set up all that they need in .venv, at the versions in constraints.txt.

PYTHON ?= python3
BIN := .venv/bin
PARALLEL := -n 2 --dist loadfile --no-loadscope-reorder
# The part oov comes as an extra, as `corpusal setup oov` would also download WordNet.
PARTS := neural embed hf server cluster
LIBRARIES := neural,hf,server,cluster,oov,dev
export PIP_CONSTRAINT := $(CURDIR)/constraints.txt
export PIP_DISABLE_PIP_VERSION_CHECK := 1
export PIP_FIND_LINKS += $(CURDIR)/.venv/wheels
# Compile a module when it is first imported, and only then: most of torch never is, and the tests
# start hundreds of processes.
export PIP_COMPILE := false
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-newest test-lowest lint format

demo: .venv/.neural
	$(BIN)/corpusal demo

# ARGS goes to pytest, as in: make test ARGS="tests/selection -k dwds"
test: .venv/.everything
	$(BIN)/pytest $(PARALLEL) $(ARGS)

test-quick: .venv/.everything
	$(BIN)/pytest $(PARALLEL) -m "not slow" $(ARGS)

# The tests at both ends of what pyproject.toml allows, each in an environment that is made afresh.
test-newest test-lowest: export PIP_CONSTRAINT := /dev/null

test-newest:
	$(PYTHON) -m venv --clear .venv-newest
	.venv-newest/bin/python -m pip install --quiet --upgrade pip
	.venv-newest/bin/python -m pip install --quiet --editable ".[oov,dev]"
	.venv-newest/bin/corpusal setup $(PARTS)
	.venv-newest/bin/pytest $(PARALLEL) $(ARGS)

# uv can resolve to the lower bounds. The tools of the extra dev come after it, at their newest.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet uv
	.venv-lowest/bin/uv pip install --quiet --python .venv-lowest --resolution lowest-direct \
		--editable ".[neural,embed,hf,server,oov,cluster]"
	.venv-lowest/bin/uv pip install --quiet --python .venv-lowest --editable ".[dev]"
	.venv-lowest/bin/corpusal setup $(PARTS)
	.venv-lowest/bin/pytest $(PARALLEL) $(ARGS)

lint: .venv/.libraries
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.libraries
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

.venv/.pip: constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	mkdir -p .venv/wheels
	$(BIN)/python -m pip install --quiet --upgrade pip
	touch $@

# fairseq and fastText come as source. With --jobs, they compile while the rest installs.
.venv/.%-wheel: .venv/.pip
	CFLAGS=-O3 CXXFLAGS=-O3 $(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir .venv/wheels $*
	touch $@

.venv/.neural: pyproject.toml .venv/.pip
	$(BIN)/python -m pip install --quiet --no-warn-conflicts --editable .
	$(BIN)/corpusal setup neural
	touch $@

.venv/.libraries: pyproject.toml .venv/.pip
	$(BIN)/python -m pip install --quiet --no-warn-conflicts --editable ".[$(LIBRARIES)]"
	touch $@

.venv/.everything: .venv/.libraries .venv/.fasttext-wheel .venv/.fairseq-wheel
	$(BIN)/corpusal setup $(PARTS)
	touch $@
