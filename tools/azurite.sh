#!/usr/bin/env bash
# Installs Azurite, the Azure Storage emulator that the tests use, and prints the two words of the
# command that starts its Blob service, one to a line.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/environments.sh
source "$root/tools/environments.sh"

node_env=$(environment web)
packages=$root/environments/azurite
prefix=$cache/azurite-$(sha256sum <"$packages/package-lock.json" | cut -c1-12)

install_azurite() {
  [ ! -e "$prefix/.complete" ] || return 0
  say "installing Azurite into $prefix (once)"
  mkdir -p "$prefix"
  cp "$packages"/{package.json,package-lock.json,.npmrc} "$prefix"
  (cd "$prefix" && PATH=$node_env/bin:$PATH npm ci </dev/null >&2) || die "could not install Azurite."
  touch "$prefix/.complete"
}

locked "$prefix.lock" install_azurite
printf '%s\n' "$node_env/bin/node" "$prefix/node_modules/azurite/dist/src/blob/main.js"
