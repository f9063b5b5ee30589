# shellcheck shell=bash
# Finds or makes the conda-forge environments that ./dev works in. Sourced, with $root set.

# Outside the checkout, so that every clone shares the environments and the compiler cache.
# Root's go where other users can read them, because PostgreSQL refuses to run as root.
if [ -n "${WEIR_DEV_CACHE:-}" ]; then
  cache=$WEIR_DEV_CACHE
elif [ "$(id -u)" = 0 ]; then
  cache=/var/cache/weir-dev
else
  cache=${XDG_CACHE_HOME:-$HOME/.cache}/weir-dev
fi

micromamba_release=${WEIR_MICROMAMBA_RELEASE:-https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0}

say() { printf 'dev: %s\n' "$*" >&2; }
die() { say "$*"; exit 1; }

# Runs a command while holding the named lock, so that two ./dev calls never work on one thing.
locked() {
  local lock=$1
  shift
  mkdir -p "$(dirname "$lock")"
  (flock 9 && "$@" 9>&-) 9>"$lock"
}

download_micromamba() {
  local target=$1 asset published
  [ ! -x "$target" ] || return 0
  case "$(uname -sm)" in
    "Linux x86_64") asset=micromamba-linux-64 ;;
    "Linux aarch64") asset=micromamba-linux-aarch64 ;;
    *) die "Weir builds on Linux (x86_64 or aarch64), and this is $(uname -sm)." ;;
  esac
  say "downloading $micromamba_release/$asset"
  mkdir -p "$(dirname "$target")"
  if ! curl -fsSL --retry 2 -o "$target.part" "$micromamba_release/$asset" ||
    ! published=$(curl -fsSL --retry 2 "$micromamba_release/$asset.sha256"); then
    rm -f "$target.part"
    die "could not download micromamba. Put micromamba, mamba or conda on PATH and run this again."
  fi
  if [ "$(sha256sum <"$target.part" | cut -c1-64)" != "${published:0:64}" ]; then
    rm -f "$target.part"
    die "the downloaded micromamba does not match its published checksum, so it was not used."
  fi
  chmod +x "$target.part"
  mv "$target.part" "$target"
}

# Prints the package manager's path.
package_manager() {
  command -v micromamba || command -v mamba || command -v conda || {
    locked "$cache/micromamba.lock" download_micromamba "$cache/bin/micromamba" &&
      echo "$cache/bin/micromamba"
  }
}

create_environment() {
  local file=$1 prefix=$2 manager log=$2.log
  [ ! -e "$prefix/.complete" ] || return 0
  manager=$(package_manager) || exit 1
  say "installing the packages of environments/${file##*/} into $prefix (once)"
  rm -rf "$prefix"
  if ! MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$manager" env create --prefix "$prefix" --file "$file" </dev/null >"$log" 2>&1; then
    tail -n 30 "$log" >&2
    die "could not install the packages. The whole log is in $log."
  fi
  mkdir -p "$prefix"
  touch "$prefix/.complete"
}

# Prints the folder of environment NAME, which is named after its file's content.
environment() {
  # shellcheck disable=SC2154  # root comes from the caller
  local file=$root/environments/$1.yml prefix
  prefix=$cache/$1-$(sha256sum <"$file" | cut -c1-12)
  [ -e "$prefix/.complete" ] || locked "$prefix.lock" create_environment "$file" "$prefix" || exit 1
  echo "$prefix"
}
