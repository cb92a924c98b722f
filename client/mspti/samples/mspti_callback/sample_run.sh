#!/bin/bash
set -eu
# shellcheck source=client/mspti/samples/common/run.sh
source "$(dirname -- "$0")/../common/run.sh"
build_and_run mspti_callback
