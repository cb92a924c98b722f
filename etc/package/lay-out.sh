#!/bin/bash
# Usage: lay-out.sh PREFIX STAGE BUILD PRODUCT...
# Fills STAGE with what belongs under PREFIX.
set -euo pipefail
prefix=$1 stage=$2 build=$3
shift 3
source=$(dirname "$0")/../..
umask 022

# Our libraries and headers bear CANN's names. Where the system would find them by itself,
# they could take the place of CANN's, so there the tree gets a folder of its own.
case $prefix in
/usr | /usr/local) tree=lib/msprof ;;
*) tree=. ;;
esac

mkdir -p "$stage/$tree"
tar -C "$build" -cf - "$@" | tar -C "$stage/$tree" --no-same-owner -xf -

if [ "$tree" != . ]; then
    mv "$stage/$tree/share" "$stage"
    mkdir "$stage/bin" "$stage/lib/pkgconfig"
    for program in "$stage/$tree"/bin/*; do
        ln -s "../$tree/bin/${program##*/}" "$stage/bin"
    done
    for package in "$stage/$tree"/lib/pkgconfig/*.pc; do
        sed "s|^prefix=.*|prefix=$prefix/$tree|" "$package" >"$stage/lib/pkgconfig/${package##*/}"
    done
fi

install -D -m 644 -t "$stage/lib/systemd/system" "$source/systemd/profd.socket"
service=$(<"$source/systemd/profd.service")
echo "${service//"/usr/bin/env profd"/"\"${prefix//%/%%}/bin/profd\""}" \
    >"$stage/lib/systemd/system/profd.service"
install -D -m 644 "$source/systemd/profd.sysusers.conf" "$stage/lib/sysusers.d/profd.conf"
install -D -m 644 "$source/systemd/profd.tmpfiles.conf" "$stage/lib/tmpfiles.d/profd.conf"
install -D -m 644 -t "$stage/share/doc/msprof" "$source/README.md"
install -D -m 644 -t "$stage/share/doc/msprof/etc" "$source/etc/profd.json"
tar -C "$source" --exclude=docs/man --exclude='*.mk' -cf - docs | tar -C "$stage/share/doc/msprof" --no-same-owner -xf -

chmod -R u=rwX,go=rX "$stage"
find "$stage" -type f -name '*.so' -exec chmod a-x {} +
