# EXPORT_INPUTS keeps the generated capture, as for bench-export.
BENCHES += bench-report

.PHONY: bench-report
bench-report: all
	$(RUN_BENCH) tests/bench/report.py --inputs="$(EXPORT_INPUTS)"
