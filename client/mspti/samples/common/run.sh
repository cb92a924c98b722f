# shellcheck shell=bash
# What every sample_run.sh shares.

samples=$(cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
root=${samples%/tools/mspti/samples}

if [ -z "${ASCEND_HOME_PATH-}" ]; then
    echo "ASCEND_HOME_PATH is not set. First run: source \"$root/set_env.sh\"" >&2
    exit 1
fi

# By name, since LD_PRELOAD cannot hold a path with a space.
run_preloaded() {
    LD_LIBRARY_PATH="$root/lib:$ASCEND_HOME_PATH/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
        LD_PRELOAD="libmspti.so${LD_PRELOAD:+:$LD_PRELOAD}" "$@"
}

# Takes a sample's name and further libraries. The installed tree may be read-only.
build_and_run() {
    local name=$1
    shift
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    "${CC:-cc}" -O2 -pthread -o "$work/$name" "$samples/$name/$name.c" "$samples"/common/*.c \
        -I"$root/include" -I"$ASCEND_HOME_PATH/include" -I"$ASCEND_HOME_PATH/include/aclnn" \
        -L"$root/lib" -L"$ASCEND_HOME_PATH/lib64" -Wl,--allow-shlib-undefined \
        -lascendcl -lnnopbase -lopapi "$@" -lmspti -ldl
    run_preloaded "$work/$name"
}
