# EXPORT_PEER       the vendor's parser: the folder that holds msprof/msprof.py
# EXPORT_PEER_TASKS the largest capture that the peer is run on; beyond it its time is an estimate
# EXPORT_INPUTS     a folder that keeps the generated captures from one run to the next
BENCHES += bench-export
EXPORT_PEER_TASKS ?= 100000

.PHONY: bench-export
bench-export: all
	$(RUN_BENCH) tests/bench/export.py --peer="$(EXPORT_PEER)" --peer-tasks=$(EXPORT_PEER_TASKS) \
		--inputs="$(EXPORT_INPUTS)"
