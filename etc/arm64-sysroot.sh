#!/bin/bash
# Usage: arm64-sysroot.sh DIR PACKAGE...
# Unpacks the arm64 builds of the packages, and of all they depend on, in DIR/root.
# apt gets a state of its own, so this needs no root and leaves the machine's packages alone.
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1")
shift
root=$folder/root

mkdir -p "$folder"/lists/partial "$folder"/cache/archives/partial
: >"$folder/status"
apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o Dir::State::Lists="$folder/lists" -o Dir::State::status="$folder/status" \
        -o Dir::State::extended_states="$folder/states" -o Dir::Cache="$folder/cache" \
        -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true -o Acquire::Languages=none "$@"
}
apt update
apt install --yes --download-only --no-install-recommends "$@"

rm -rf "$root"
mkdir -p "$root/usr/lib"
ln -s usr/lib "$root/lib"
for package in "$folder"/cache/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -C "$root" --keep-directory-symlink --no-same-owner -xf -
done
rm -rf "$folder/lists" "$folder/cache"

# An absolute link would lead to this machine's own libraries.
find "$root" -type l -lname '/*' | while IFS= read -r link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
done
