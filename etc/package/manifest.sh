# shellcheck shell=bash
# Sourced. An installation lists its files, so that it replaces and removes only its own.

# lay-out.sh must know /usr however it is spelled. Links mean nothing for a staged tree.
prefix=/
[[ $INSTALL_PREFIX != /* ]] || prefix=$(realpath -ms "$INSTALL_PREFIX")
if [[ ! ${INSTALL_DESTDIR:-} && $(realpath -m "$prefix") =~ ^(/|/usr|/usr/local)$ ]]; then
    prefix=${BASH_REMATCH[0]}
fi
if [[ $prefix == / ]]; then
    echo "PREFIX must be an absolute path below /, not \"$INSTALL_PREFIX\"." >&2
    exit 1
fi
if [[ $prefix == *[:\;]* ]]; then
    echo "PREFIX cannot have a : or ; in it, since the loader could not name the libraries." >&2
    exit 1
fi
target=${INSTALL_DESTDIR:-}$prefix
# shellcheck disable=SC2034 # for the script that sources this
manifest=$target/lib/msprof/installed-files

# Takes paths below $target on standard input. Folders that this leaves empty go too.
remove_files() {
    local file folder
    while IFS= read -r file; do
        rm -f "$target/$file"
        folder=$(dirname "$file")
        [[ $file != *.py ]] || rm -rf "${target:?}/$folder/__pycache__"
        # Debian's /usr/local/man is a link to share/man.
        while [[ $folder == */* && $folder != share/man ]] && rmdir "$target/$folder" 2>/dev/null; do
            folder=${folder%/*}
        done
    done
}
