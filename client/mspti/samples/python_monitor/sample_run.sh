#!/bin/bash
set -eu
# shellcheck source=client/mspti/samples/common/run.sh
source "$(dirname -- "$0")/../common/run.sh"
run_preloaded "${PYTHON:-python3}" -B "$samples/python_monitor/python_monitor.py"
