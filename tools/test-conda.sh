#!/usr/bin/env bash
# The checks that need what Debian 12 lacks: a newer R with tidymodels, caret, DALEX, plumber, DuckDB,
# Arrow and chromote, and the oldest Rust that selfX supports. The argument is a library that holds selfX alone.
set -euo pipefail
library=$(realpath "$1")
cd "$(dirname "$0")/.."
root=$PWD
source tools/conda.sh

echo "== Rust 1.85"
provide oldest-rust rust=1.85.1
PATH="$root/.build/oldest-rust/bin:$PATH" CARGO_TARGET_DIR="$root/.build/oldest-target" \
  cargo check --locked --workspace --all-targets --manifest-path src/rust/Cargo.toml

echo "== R 4.5: the adapters, DuckDB, Arrow, and the app in Chromium"
provide newer-r r-base=4.5 r-{caret,dalex,dials,future,mirai,parsnip,plumber,recipes,rsample} \
  r-{arrow,callr,dbplyr,duckdb,lubridate,rsqlite,testthat,tune,withr,workflows} \
  r-{base64enc,bslib,chromote,readr,readxl,shiny,writexl}
command -v chromium google-chrome >/dev/null || not_run "the app's tests need Chromium."
# One test runs the app itself in the system's R, whose shiny and bslib are older.
SELFX_APP_RSCRIPT=$(command -v Rscript) R_LIBS="$library" NOT_CRAN=true .build/newer-r/bin/Rscript -e '
  results <- testthat::test_local(filter = "adapters|^app|signals-remote", load_package = "installed", reporter = "summary")
  stopifnot("None of these tests may be skipped." = !any(as.data.frame(results)$skipped))
'
