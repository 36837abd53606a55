PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: install demo test check bench bench-paper bench-accuracy fit lock

install: $(READY)

# --no-deps keeps out opencv-python, which would overwrite its headless twin.
$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	touch $@

demo: $(READY)
	$(BIN)/towerseg demo

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -c "import dagster, sd_assets.definitions as d; dagster.Definitions.validate_loadable(d.defs())"

# For some rows only: make bench ROWS="open memory"
bench: $(READY)
	$(BIN)/python -m benchmarks $(ROWS)

bench-paper: $(READY)
	$(BIN)/python -m benchmarks paper

bench-accuracy: $(READY)
	$(BIN)/python -m benchmarks.accuracy

fit: $(READY)
	$(BIN)/python -m fitting

# Needs uv.
lock:
	uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --all-extras --group dev \
		--no-emit-package opencv-python --no-annotate --no-header -o requirements.txt
