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
# One unit for each crate takes the least processor time, and other checks use the other cores.
export CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1
export TZ="${TZ:-UTC}"

# Runs a command beside the other checks, in a process group of its own. Its output comes last.
declare -A started
in_background() {
  local name=$1
  shift
  set -m
  "$@" > "$root/.build/$name.log" 2>&1 < /dev/null &
  set +m
  started[$name]=$!
}
trap 'for job in "${started[@]}"; do kill -- "-$job" 2>/dev/null || true; done' EXIT

# sudo cannot ask for a password in the background. What is still missing is reported there.
tools/setup.sh --platforms || true
in_background platforms tools/test-platforms.sh

echo "== Rust: format, types, lints, tests"
cd "$root/src/rust"
cargo fmt --all --check
cargo check --locked --workspace --all-targets
cargo clippy --locked --workspace --all-targets -- -D warnings
cargo test --locked --release --workspace

echo "== R: build, check, tests"
check=$root/.build/check
rm -rf "$check"
mkdir -p "$check"/{library,selfX}
cd "$check"
# R CMD build would copy all of .build/ before it leaves that out.
tar -c -C "$root" --exclude=./.git --exclude=./.build --exclude=./src/rust/target . | tar -x -C selfX
R CMD build selfX
R CMD INSTALL --library=library selfX_*.tar.gz 2>&1 | tee install.log

lint_and_test_in_conda() {
  cd "$root"
  echo "== R: lints"
  R_LIBS="$check/library" Rscript tools/lint.R
  tools/test-conda.sh "$check/library"
}
in_background conda lint_and_test_in_conda

# An empty repository keeps the check from going online.
mkdir -p repository/src/contrib && touch repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$PWD/repository'))" > profile.R
# tools/test-conda.sh has the suggested packages that are missing here. The build ran the vignettes.
NOT_CRAN=true R_PROFILE_USER="$PWD/profile.R" SELFX_PYTHON="$root/.build/python/bin/python" \
  SELFX_OLDEST_PYTHON="$root/.build/python-oldest/bin/python" \
  _R_CHECK_FORCE_SUGGESTS_=false _R_CHECK_TESTS_NLINES_=0 \
  R CMD check --no-manual --no-vignettes --library=library --install=check:install.log selfX_*.tar.gz
grep '^\[ FAIL' selfX.Rcheck/tests/testthat.Rout | tail -n 1
if grep -E '^Status:.*(ERROR|WARNING)' selfX.Rcheck/00check.log; then exit 1; fi

for name in conda platforms; do
  status=0
  wait "${started[$name]}" || status=$?
  cat "$root/.build/$name.log"
  [ "$status" -eq 0 ] || exit "$status"
done
echo "All checks that could be run have passed."
