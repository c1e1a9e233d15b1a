#!/usr/bin/env bash
# Installs what is missing, then runs every linter, check and test. Its files go to .build/.
set -euo pipefail
cd "$(dirname "$0")/.."

export PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
tools/setup.sh --dev
root=$PWD
# One build folder for cargo, so that the crates are compiled once.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$root/.build/target}"
# Optimising across crates would be done again for each of the core's test programs.
export CARGO_PROFILE_RELEASE_LTO=false

# These checks take the processor time that the others leave, and their output comes last.
mkdir -p .build
nice -n 19 tools/test-platforms.sh > .build/platforms.log 2>&1 &
platforms=$!
trap 'pkill -P "$platforms" || true' EXIT

echo "== Rust: format, types, lints, tests"
cd "$root/src/rust"
cargo fmt --all --check
cargo check --locked --workspace --all-targets
cargo clippy --locked --workspace --all-targets -- -D warnings
cargo test --locked --release --workspace

echo "== R: build, check, tests"
rm -rf "$root/.build/check"
mkdir -p "$root/.build/check"
cd "$root/.build/check"
R CMD build "$root"
# An empty repository keeps the check from going online.
mkdir -p repository/src/contrib && touch repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$PWD/repository'))" > profile.R
# tools/test-conda.sh has the suggested packages that are missing here. The build ran the vignettes.
TZ="${TZ:-UTC}" NOT_CRAN=true R_PROFILE_USER="$PWD/profile.R" \
  SELFX_PYTHON="$root/.build/python/bin/python" \
  SELFX_OLDEST_PYTHON="$root/.build/python-oldest/bin/python" \
  _R_CHECK_FORCE_SUGGESTS_=false _R_CHECK_TESTS_NLINES_=0 \
  R CMD check --no-manual --no-vignettes selfX_*.tar.gz
grep '^\[ FAIL' selfX.Rcheck/tests/testthat.Rout | tail -n 1
if grep -E '^Status:.*(ERROR|WARNING)' selfX.Rcheck/00check.log; then exit 1; fi

mkdir library
cp -r selfX.Rcheck/selfX library
"$root/tools/test-conda.sh" library

echo "== R: lints"
cd "$root"
R_LIBS="$root/.build/check/selfX.Rcheck" Rscript tools/lint.R

status=0
wait "$platforms" || status=$?
cat .build/platforms.log
[ "$status" -eq 0 ] || exit "$status"
echo "All checks that could be run have passed."
