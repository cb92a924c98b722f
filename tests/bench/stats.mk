# EXPORT_INPUTS keeps the generated capture, as for bench-export.
BENCHES += bench-stats

.PHONY: bench-stats
bench-stats: all
	$(RUN_BENCH) tests/bench/stats.py --inputs="$(EXPORT_INPUTS)"
