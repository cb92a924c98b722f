# shellcheck shell=bash
# Source this file in bash or zsh. It puts msprof and msPTI first on the search paths, and points
# ASCEND_HOME_PATH at CANN or, where none is installed, at the software device.

if [ -z "${BASH_VERSION-}${ZSH_VERSION-}" ]; then
    echo "set_env.sh: only bash and zsh can tell where this file is. Source it in one of them." >&2
    return 1
fi

# Takes a directory out of a variable's list.
_msprof_remove() {
    local rest
    eval "rest=\":\${$1-}:\""
    while [ "${rest#*":$2:"}" != "$rest" ]; do
        rest="${rest%%":$2:"*}:${rest#*":$2:"}"
    done
    rest=${rest#:}
    export "$1=${rest%:}"
}

_msprof_put_first() {
    _msprof_remove "$1" "$2"
    eval "export $1=\"\$2\${$1:+:\$$1}\""
}

_msprof_find_cann() {
    local place
    for place in "${ASCEND_HOME_PATH-}" "${ASCEND_TOOLKIT_HOME-}" \
        "${HOME-}/Ascend/cann" "${HOME-}/Ascend/ascend-toolkit/latest" \
        /usr/local/Ascend/cann /usr/local/Ascend/ascend-toolkit/latest; do
        if [ -n "$place" ] && [ -e "$place/lib64/libascendcl.so" ] &&
            [ ! -e "$place/bin/simctl" ]; then
            printf '%s\n' "$place"
            return
        fi
    done
}

_msprof_use_cann() {
    local cann=$1 script
    shift
    for script in "$cann/set_env.sh" "${cann%/*}/set_env.sh"; do
        if [ -r "$script" ]; then
            # shellcheck source=/dev/null
            . "$script"
            break
        fi
    done
    export ASCEND_HOME_PATH=$cann
}

_msprof_set_env() {
    local root cann
    root=$(CDPATH='' cd -P -- "$(dirname -- "$(readlink -f -- "$1")")" >/dev/null && pwd) || return
    if [ ! -e "$root/lib/libmspti.so" ]; then
        echo "set_env.sh: this copy is not at the root of a built tree. Source build/set_env.sh." >&2
        return 1
    fi
    case $root in *[:\;]*)
        echo "set_env.sh: a search path cannot name $root, which has a : or ; in it." >&2
        return 1
        ;;
    esac
    cann=$(_msprof_find_cann)
    if [ -n "$cann" ]; then
        _msprof_remove LD_LIBRARY_PATH "$root/lib/msprof/sim/lib64"
        _msprof_use_cann "$cann"
    else
        export ASCEND_HOME_PATH=$root/lib/msprof/sim
        echo "No CANN is installed, so programs run on the software device and all times are" \
            "simulated: ASCEND_HOME_PATH=$ASCEND_HOME_PATH" >&2
    fi
    _msprof_put_first LD_LIBRARY_PATH "$ASCEND_HOME_PATH/lib64"
    _msprof_put_first LD_LIBRARY_PATH "$root/lib"
    _msprof_put_first PATH "$root/bin"
    _msprof_put_first PYTHONPATH "$root/lib/msprof/site-packages"
    _msprof_put_first PYTHONPATH "$root/tools/mspti/python"
}

_msprof_set_env "${BASH_SOURCE[0]:-$0}"
eval "unset -f _msprof_remove _msprof_put_first _msprof_find_cann _msprof_use_cann _msprof_set_env
    return $?"
