#!/bin/bash
# Usage: build.sh VERSION DIR BUILD PRODUCT...
# Writes DIR/msprof_VERSION_ARCHITECTURE.deb, for the machine that it runs on. Needs no root.
set -euo pipefail
version=$1 directory=$2
shift 2
here=$(realpath "$(dirname "$0")")
architecture=$(dpkg --print-architecture)
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/msprof
tree=$root/usr/lib/msprof
"$here/../lay-out.sh" /usr "$root/usr" "$@"
install -D -m 644 -t "$root/etc" "$here/../../profd.json"
gzip -9nr "$root/usr/share/man"

# The examples keep their debugging information: msprof op shows their source lines.
mapfile -t binaries < <(find "$tree/bin" "$tree/lib" -type f \( -name '*.so*' -o -path '*/bin/*' \) \
    -exec sh -c 'readelf -h "$1" >/dev/null 2>&1' sh {} \; -print)
strip --strip-unneeded "${binaries[@]}"

# dpkg-shlibdeps wants a source package around it, and warns of our libraries' plain sonames.
mkdir "$root/DEBIAN"
printf 'Source: msprof\n\nPackage: msprof\nArchitecture: any\n' >"$work/debian/control"
if ! depends=$(env -C "$work" dpkg-shlibdeps -O "${binaries[@]}" 2>"$work/log"); then
    cat "$work/log" >&2
    exit 1
fi

sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/" \
    -e "s/@SIZE@/$(du -sk "$root" | cut -f1)/; s/@DEPENDS@/${depends#*=}/" \
    "$here/control" >"$root/DEBIAN/control"
echo /etc/profd.json >"$root/DEBIAN/conffiles"
install -t "$root/DEBIAN" "$here/postinst" "$here/prerm" "$here/postrm"
(cd "$root" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)

package=$directory/msprof_${version}_$architecture.deb
mkdir -p "$directory"
dpkg-deb --root-owner-group -Zgzip --build "$root" "$package" >/dev/null
echo "$package"
