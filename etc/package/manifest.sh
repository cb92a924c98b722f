# shellcheck shell=bash
# Sourced. An installation lists its files, so that it replaces and removes only its own.

prefix=${INSTALL_PREFIX%/}
if [[ $prefix != /* ]]; then
    echo "PREFIX must be an absolute path below /, not \"$INSTALL_PREFIX\"." >&2
    exit 1
fi
target=${INSTALL_DESTDIR:-}$prefix
manifest=$target/lib/msprof/installed-files

# Takes paths below $target on standard input. Folders that this leaves empty go too.
remove_files() {
    local file folder
    while IFS= read -r file; do
        rm -f "$target/$file"
        folder=$(dirname "$file")
        [[ $file != *.py ]] || rm -rf "${target:?}/$folder/__pycache__"
        while [[ $folder == */* ]] && rmdir "$target/$folder" 2>/dev/null; do
            folder=${folder%/*}
        done
    done
}
