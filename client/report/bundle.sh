#!/bin/sh
# Usage: bundle.sh WEB_DIRECTORY
# Prints index.html with its style sheets and modules inside it, up to where the data goes. The
# modules become one, in the order of their imports, so their top-level names must differ.
set -eu
cd "$1"

# A Content-Security-Policy names inline text by this hash.
hash_of() {
    env printf "$(printf %s "$1" | sha256sum | sed 's/ .*//; s/../\\x&/g')" | base64
}

style=$(sed -n 's/^<link rel="stylesheet" href="\(.*\)">$/\1/p' index.html | xargs cat)
modules=$(awk -F "['/]" '/ from .\.\/.*\.js.;$/ { print $3, FILENAME }' ./*.js | sed 's| \./| |' | tsort)
# shellcheck disable=SC2086 # one word per module
script=$(awk '/^import / { skip = 1 } !skip { sub(/^export /, ""); print } /;$/ { skip = 0 }' $modules)

sed '/<link rel="stylesheet"/d; /<script/,$d' index.html |
    sed "s|script-src 'self'|script-src 'sha256-$(hash_of "$script")'|
         s|style-src 'self'|style-src 'sha256-$(hash_of "$style")'|"
printf '<style>%s</style>\n<script type="module">%s</script>\n' "$style" "$script"
sed '1,/<script/d; /<\/body>/,$d' index.html
