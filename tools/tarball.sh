#!/usr/bin/env bash
# Builds .build/selfX_<version>.tar.gz, a source package that installs without a network.
set -euo pipefail
cd "$(dirname "$0")/.."

export PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
tools/setup.sh --dev
root=$PWD
mkdir -p .build
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/selfX"
tar -c --exclude=./.git --exclude=./.build --exclude=./src/rust/target . | tar -x -C "$work/selfX"
(cd "$work/selfX" && Rscript tools/vendor.R)
cp "$work/selfX/inst/AUTHORS" inst/AUTHORS
cp "$work/selfX/DESCRIPTION" DESCRIPTION
cd .build
R CMD build "$work/selfX"
ls -l "$root"/.build/selfX_*.tar.gz
