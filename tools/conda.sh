# Sourced by the checks that need programs from conda-forge. `root` is the repository's folder.

# Ends a check whose tools cannot be had. Under .ci/run, that is a failure.
not_run() {
  echo "NOT RUN: $1" >&2
  if [ -n "${SELFX_RUN_ALL:-}" ]; then exit 1; else exit 0; fi
}

# Installs packages into the environment .build/NAME, unless it has just these.
provide() {
  local folder="$root/.build/$1"
  shift
  if [ "$(cat "$folder/provided" 2>/dev/null)" != "$*" ]; then
    command -v micromamba >/dev/null || not_run "$(basename "$0") needs micromamba."
    micromamba create -q -y -p "$folder" -c conda-forge "$@" || not_run "micromamba could not get $*."
    echo "$*" > "$folder/provided"
  fi
}
