# Options: PYTHON=python3.12 and TORCH=cuda for set-up; ARGS=... for demo and test.
.PHONY: setup setup-robot demo test lint bench animation lock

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

# Each interface on a small and a large input. One that fails does not keep the others from running.
BENCHMARKS := inference.py allocation.py training.py startup.py \
	"graph_latency.py --ticks 1200" "graph_latency.py --rate 50 --ticks 1000" \
	"simulation.py --tasks libero_goal:2,6 libero_10:0,5" \
	"evaluation.py --tasks libero_goal:2 libero_10:5" \
	"bags.py --minutes 1" "bags.py --minutes 10"
bench: setup
	@$(OVERLAY) status=0; for benchmark in $(BENCHMARKS); do \
		echo "== $$benchmark"; $(BIN)/python benchmarks/$$benchmark || status=1; \
	done; exit $$status

animation: setup
	bash scripts/animation.sh

lock:
	@bash scripts/setup.sh lock $(ARGS)
