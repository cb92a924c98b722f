#!/bin/bash
# Usage: INSTALL_PREFIX=DIR [INSTALL_DESTDIR=DIR] uninstall.sh
set -euo pipefail
# shellcheck source=etc/package/manifest.sh
. "$(dirname "$0")/manifest.sh"

if [ ! -f "$manifest" ]; then
    echo "make install has put nothing in $target. Give the PREFIX and DESTDIR that it had." >&2
    exit 1
fi
remove_files <"$manifest"
remove_files <<<"${manifest#"$target"/}"
echo "Removed from $target. The settings, the job journal and the user profd stay."
