# TORCH_PYTHON picks the PyTorch that is measured.
TORCH_PYTHON ?= $(PYTHON)
BENCHES += bench-pytorch

.PHONY: bench-pytorch
bench-pytorch:
	$(TORCH_PYTHON) -B tests/bench/pytorch_cost.py $(BUILD)/bin/msprof
