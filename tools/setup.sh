#!/usr/bin/env bash
# Installs R and the packages that selfX needs on Debian or Ubuntu, where they are missing.
# With --dev, also what the tests and linters need. With --bench, the benchmarks' peers too. With
# --platforms, also what runs code for Windows and ARM.
set -euo pipefail

packages=(r-base-core r-base-dev r-cran-{base64enc,cli,codetools,generics,ggplot2,htmltools,rlang})
packages+=(r-cran-foreach)
if [ $# -gt 0 ]; then
  packages+=(pandoc qpdf r-cran-{bit64,callr,data.table,jsonlite,knitr,lintr,rmarkdown})
  packages+=(r-cran-{cluster,future,future.batchtools,glmnet,nortest,roxygen2,testthat,tibble,withr})
  packages+=(r-cran-{dbplyr,haven,lubridate,pls,rsqlite,units} python3-venv)
  packages+=(r-cran-{bslib,readr,readxl,shiny})
  # Ubuntu has no such package. There the app's tests take any Chrome that is installed.
  if grep -qx ID=debian /etc/os-release; then packages+=(chromium); fi
fi
if [ "${1:-}" = --bench ]; then
  packages+=(r-cran-{deoptim,e1071,mass,mlbench,nnet,pcapp,randomforest,ranger})
fi
if [ "${1:-}" = --platforms ]; then
  packages+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user wine wine64)
fi

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

missing=()
for package in "${packages[@]}"; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if [ ${#missing[@]} -gt 0 ]; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

if [ $# -gt 0 ] && ! { cargo clippy --version && cargo fmt --version; } >/dev/null 2>&1; then
  if command -v rustup >/dev/null; then
    rustup component add clippy rustfmt
  else
    echo "The tests need cargo's clippy and rustfmt. Install them as you installed cargo." >&2
    exit 1
  fi
fi

# Installs Python's modules into the environment .build/NAME.
install_modules() {
  local environment
  environment=$(dirname "$0")/../.build/$1
  shift
  [ -x "$environment/bin/pip" ] || python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet --disable-pip-version-check --upgrade "$@"
}

# The tests score exported models on the newest onnxruntime, and on the oldest that ?model.export
# names, and compare explanations with shap's. Some benchmarks have their peers in Python too.
if [ $# -gt 0 ] && [ "$1" != --platforms ]; then
  install_modules python onnx onnxruntime shap
  install_modules python-oldest onnx onnxruntime==1.21.0
fi
if [ "${1:-}" = --bench ]; then
  install_modules python lightgbm scikit-optimize scipy
fi
