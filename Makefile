PYTHON ?= python3
BIN := .venv/bin
UV := $(or $(shell command -v uv 2>/dev/null),.tools/bin/uv)
GDSCRIPT := godot_addon app/demos/godot tests/games
# The tests start Python thousands of times, and would compile every module again each time.
unexport PYTHONDONTWRITEBYTECODE
BENCH = $(BIN)/python -m tests.bench

.PHONY: bench-desktop bench-stories bench-bugs bench-plans bench-simulate bench-agents bench-logic bench-suspicions bench-graphical bench-proofs bench-rewind bench-scores bench-edits bench-real bench-changed bench-instruments run test test-all reference schema bench-kills bench-cluster bench-containers bench-web test-model bench-estimate lint wheel-test setup system godot bench-godot screenshot bench bench-exactness bench-soak bench-tui

run: setup
	@$(BIN)/playtroupe

test: setup system godot
	$(BIN)/pytest -n 4 -m 'not slow' $(ARGS)

# Also the slow whole-program tests, which do not fit in CI's time.
test-all: setup system godot
	$(BIN)/pytest -n 4 $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=.venv/linked $(BIN)/mypy -p playtroupe
	PYTHONPATH=.venv/linked $(BIN)/lint-imports
	bash tests/setup/lint-workflow
	$(BIN)/gdlint $(GDSCRIPT)
	$(BIN)/gdformat --check --line-length 110 $(GDSCRIPT)
	$(CC) -std=gnu11 -O2 -Wall -Wextra -Werror -Wno-nonnull-compare -fno-delete-null-pointer-checks \
		-shared -fPIC drivers/process/preload/*.c -o /dev/null
	$(CC) -std=gnu11 -O2 -Wall -Wextra -Werror -Wno-nonnull-compare -fno-builtin \
		-shared -fPIC drivers/instruments/native/agent/*.c -o /dev/null
	$(CC) -std=gnu11 -O2 -Wall -Wextra -Werror -shared -fPIC drivers/relayed/parking/*.c -o /dev/null
	$(CC) -std=gnu11 -Wall -Wextra -Werror -fsyntax-only drivers/desktop/agent/*.c
	$(CC) -std=gnu11 -Wall -Wextra -Werror -ffreestanding -fsyntax-only drivers/sandbox/container/init/*.c

wheel-test: setup
	UV=$(abspath $(UV)) PYTHON=$(PYTHON) bash tests/setup/try-wheel

# Needs llama-server, or micromamba to install it. Downloads a 720 MB model once.
test-model: setup system
	UV=$(abspath $(UV)) bash tests/setup/local-model/play $(ARGS)

bench: setup system
	$(BENCH).speed

# The rest take from 2 minutes to 3 hours. docs/figures.md describes them.
bench-bugs bench-plans bench-simulate bench-agents bench-proofs bench-rewind bench-scores bench-edits bench-real bench-changed bench-instruments bench-estimate bench-kills bench-cluster bench-containers bench-web bench-exactness bench-soak bench-tui: setup system
	$(BENCH).$(@:bench-%=%) $(ARGS)

# ARGS is a checkout of godotengine/godot-demo-projects. See docs/reference/benchmarks.md.
bench-godot: setup system godot
	$(BENCH).godot $(ARGS)

# docs/reference/benchmarks.md says which folder of games ARGS names.
bench-desktop bench-graphical bench-logic bench-stories bench-suspicions: setup system godot
	$(BENCH).$(@:bench-%=%) $(ARGS)

reference: setup
	$(BIN)/python -m tests.setup.write_reference

schema: setup
	$(BIN)/python -c 'import json; from playtroupe.reports.model import Report; print(json.dumps(Report.model_json_schema(), indent=1))' \
		> docs/report.schema.json

screenshot: setup
	$(BENCH).screenshots

# The C parts are built in the checkout. While they are missing, each setup tries again: a compiler may have come.
setup: $(UV)
	@$(UV) sync --quiet --python $(PYTHON) $(if $(wildcard drivers/instruments/native/*.so),,--reinstall-package playtroupe)
	@$(BIN)/python tests/setup/link_source.py

system:
	@bash tests/setup/install-packages
	@bash tests/setup/ensure-story-engines

godot:
	@bash tests/setup/ensure-godot

.tools/bin/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Playtroupe needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -m venv .tools || { echo "Python's venv module is missing: sudo apt install python3-venv"; exit 1; }
	.tools/bin/pip install --quiet 'uv>=0.8,<1'
