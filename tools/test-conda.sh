#!/usr/bin/env bash
# The checks that need what Debian 12 lacks: a newer R with tidymodels, caret, DALEX, plumber, DuckDB and
# Arrow, and the oldest Rust that selfX supports. The argument is a library that holds selfX alone.
set -euo pipefail
library=$(realpath "$1")
cd "$(dirname "$0")/.."
root=$PWD

if ! command -v micromamba >/dev/null; then
  echo "NOT RUN: the checks with R's modelling tools and the oldest Rust need micromamba." >&2
  exit 0
fi

provide() {
  [ -d "$root/.build/$1" ] || micromamba create -q -y -p "$root/.build/$1" -c conda-forge "${@:2}"
}

echo "== Rust 1.85"
provide oldest-rust rust=1.85.1
PATH="$root/.build/oldest-rust/bin:$PATH" CARGO_TARGET_DIR="$root/.build/oldest-target" \
  cargo check --locked --workspace --all-targets --manifest-path src/rust/Cargo.toml

echo "== R 4.5: the adapters, DuckDB and Arrow"
provide newer-r r-base=4.5 r-{caret,dalex,dials,future,mirai,parsnip,plumber,recipes,rsample} \
  r-{arrow,callr,dbplyr,duckdb,lubridate,rsqlite,testthat,tune,withr,workflows}
R_LIBS="$library" NOT_CRAN=true .build/newer-r/bin/Rscript -e '
  results <- testthat::test_local(filter = "adapters|signals-remote", load_package = "installed", reporter = "summary")
  stopifnot("None of these tests may be skipped." = !any(as.data.frame(results)$skipped))
'
