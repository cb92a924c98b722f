#!/bin/bash
# Usage: QEMU_LD_PREFIX=ROOT emulated.sh BUILD
# Runs an aarch64 tree under qemu-user: the unit tests, one collection, and the corpus if it is there.
set -euo pipefail
build=$1
conform=$(dirname "$0")/../../shared/tools/conform
# Emulating pointer authentication's real cipher would take most of the time.
export QEMU_CPU=max,pauth-impdef=on

work=$(mktemp -d)
daemon=
trap '[ -z "$daemon" ] || { kill "$daemon" && wait; }; rm -rf "$work"' EXIT

for tests in "$build"/tests/*unit; do
    MSPROF_BUILD=$build CK_TIMEOUT_MULTIPLIER=20 qemu-aarch64 "$tests"
done

printf '#!/bin/bash\nexec qemu-aarch64 %q "$@"\n' "$build/bin/msprof" >"$work/msprof"
chmod +x "$work/msprof"

# The kernel need not know how to start aarch64 programs, so each one is started through qemu.
chmod 755 "$work"
qemu-aarch64 "$build/bin/profd" --sim=1 --socket="$work/socket" &
daemon=$!
until "$work/msprof" status --socket="$work/socket" >/dev/null 2>&1; do
    kill -0 "$daemon"
    sleep 0.2
done
# qemu's own loader complains of the aarch64 probe, and the emulated loader then takes it.
"$work/msprof" --socket="$work/socket" --strict --output="$work/out" \
    qemu-aarch64 "$build/examples/add" --launches=100
[ "$(cat "$work"/out/PROF_*/mindstudio_profiler_output/op_summary_*.csv | grep -c AddCustom)" = 100 ]

if [ -x "$conform" ]; then
    for suite in real op simulator; do
        "$conform" run "$work/msprof" --suite "$suite"
    done
fi
