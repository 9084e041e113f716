# Options: PYTHON=python3.12 and TORCH=cuda for set-up; ARGS=... for demo and test.
.PHONY: setup setup-robot demo test lint bench lock

BIN := .venv/bin
# Beside a sourced ROS, the venv is an overlay on it.
OVERLAY := $(if $(ROS_DISTRO),. .venv/local_setup.sh &&)

setup:
	@bash scripts/setup.sh full

setup-robot:
	@bash scripts/setup.sh robot

demo: setup
	$(BIN)/capable demo $(ARGS)

test: setup
	@bash scripts/setup.sh franka-sim
	$(OVERLAY) $(BIN)/python -m pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# One benchmark that fails does not keep the others from running.
bench: setup
	@$(OVERLAY) status=0; for script in benchmarks/[!_]*.py; do \
		echo "== $$script"; $(BIN)/python "$$script" || status=1; \
	done; exit $$status

lock:
	@bash scripts/setup.sh lock $(ARGS)
