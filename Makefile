PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo serve model test lint docs

demo: .venv/installed
	$(BIN)/doryang demo
	@echo 'To type `doryang` in this shell: . $(BIN)/activate'

serve: .venv/installed-server
	test -f doryang-demo/drift.html || $(BIN)/doryang demo
	cd doryang-demo && ../$(BIN)/doryang serve --store .doryang/doryang.db

# The tests of the local judge are skipped until its model is there.
model: .venv/installed
	$(BIN)/python -c 'from doryang.judges.local.download import model_folder; model_folder()'

# The tests start many processes, and in each the threads of OpenBLAS and PyTorch would spin.
# They write no bytecode, which would hide an edit that a test makes within a second, so the source
# is compiled first.
# `worksteal` keeps neighbouring tests in one process, where they share a browser or a model.
test: .venv/installed-dev
	$(BIN)/python -m compileall -q src tests/support
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1 \
		$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python docs/generate_reference.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/installed-server: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[server]'
	$(BIN)/python -m compileall -q src
	touch $@ .venv/installed

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@ .venv/installed .venv/installed-server
