#!/bin/bash
# Usage: INSTALL_PREFIX=DIR [INSTALL_DESTDIR=DIR] install.sh BUILD PRODUCT...
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=etc/package/manifest.sh
. "$here/manifest.sh"
export LC_ALL=C
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$here/lay-out.sh" "$prefix" "$work/stage" "$@"
find "$work/stage" ! -type d -printf '%P\n' | sort >"$work/new"
if [ -f "$manifest" ]; then sort "$manifest"; fi >"$work/old"

foreign=$(comm -23 "$work/new" "$work/old" | while IFS= read -r file; do
    if [ -e "$target/$file" ] || [ -L "$target/$file" ]; then echo "  $target/$file"; fi
done)
if [ -n "$foreign" ]; then
    printf '%s\n' "Nothing was installed, since these files are not from make install:" "$foreign" \
        "Choose another PREFIX, or remove them." >&2
    exit 1
fi

# The list comes first, so that an installation that fails halfway can be repeated or removed.
mkdir -p "${manifest%/*}"
sort -u "$work/old" "$work/new" >"$manifest"
# tar unlinks each file before it writes, so running programs keep their old copy.
tar -C "$work/stage" -cf - -T "$work/new" | env -C "$target" tar --no-same-owner -xf -
comm -13 "$work/new" "$work/old" | remove_files
cp "$work/new" "$manifest"
echo "Installed in $target. Next: $target/share/doc/msprof/docs/install.md"
