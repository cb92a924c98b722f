#!/bin/bash
# Usage: conformance.sh CONFORM MSPROF
# Compares our exports with the vendor's, on every case of the suites that msprof implements.
set -euo pipefail
conform=$1
msprof=$(realpath "$2")

"$conform" run "$msprof" --suite real
"$conform" run "$msprof" --suite simulator
"$conform" run "$msprof" --suite op

# One case expects a name that begins with = as the vendor writes it, where a spreadsheet runs it.
# That is what --csv-names=verbatim is for; every other case runs with the defaults.
verbatim=$(mktemp)
trap 'rm -f "$verbatim"' EXIT
printf '#!/bin/bash\nexec %q "$@" --csv-names=verbatim\n' "$msprof" >"$verbatim"
chmod +x "$verbatim"
"$conform" run "$verbatim" --suite generated --case names-plain
"$conform" run "$msprof" --suite generated --case names-plain --only timeline,db

others=()
for name in $("$conform" list | sed -n 's|^generated/\([^ ]*\).*|\1|p'); do
    [ "$name" = names-plain ] || others+=(--case "$name")
done
"$conform" run "$msprof" --suite generated "${others[@]}"
