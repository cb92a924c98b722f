BENCHES += bench-simulator

.PHONY: bench-simulator
bench-simulator: $(BUILD)/bin/msprof
	$(RUN_BENCH) tests/bench/simulator.py
