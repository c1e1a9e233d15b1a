#!/usr/bin/env bash
# The checks for other platforms, from Debian on x86-64: Windows under wine, ARM under qemu, and the
# types for Apple silicon, which has no SDK here to link with.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
source tools/conda.sh

[ "$(uname -sm)" = "Linux x86_64" ] || not_run "the checks for other platforms need Linux on x86-64."
tools/setup.sh --platforms || not_run "the checks for other platforms need wine and qemu."
# This mingw uses the same C library as Rtools, and Debian's does not.
provide cross actionlint gcc_impl_win-64=14.3.0 \
  {rust,rust-src,rust-std-aarch64-unknown-linux-gnu,rust-std-aarch64-apple-darwin}=1.93.1

export PATH="$root/.build/cross/bin:$PATH" CARGO_TARGET_DIR="$root/.build/cross-target"
R_HOME=$(R RHOME)
R_INCLUDE_DIR=$(Rscript -e 'cat(R.home("include"))')
export R_HOME R_INCLUDE_DIR
# At a lower level, the learners' loops take a hundred times as long.
export CARGO_PROFILE_DEV_OPT_LEVEL=2 CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
export CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false CARGO_PROFILE_DEV_CODEGEN_UNITS=1

# Runs cargo for a target. Of the crates, only the numeric kernels are worth optimising.
cargo_for() {
  local target=$1
  shift
  cargo "$@" --locked --target "$target" --config 'profile.dev.package."*".opt-level=0' \
    --config=profile.dev.package.{libm,matrixmultiply}.opt-level=2
}

echo "== The GitHub workflows"
actionlint .github/workflows/*.yaml
cd src/rust

echo "== Apple silicon: types"
cargo_for aarch64-apple-darwin check --workspace --all-targets

echo "== ARM Linux: the core's tests"
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
  CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu" \
  cargo_for aarch64-unknown-linux-gnu test -p selfx-core

echo "== Windows: the library, and the core's tests"
export WINEPREFIX="$root/.build/wine" WINEDEBUG=-all,err+module WINEPATH="$root/.build/wine-dlls"
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_LINKER=x86_64-w64-mingw32-gcc
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
mkdir -p "$WINEPATH"
x86_64-w64-mingw32-gcc -shared -o "$WINEPATH/bcryptprimitives.dll" "$root/tools/wine-random.c" -ladvapi32
# conda-forge has no standard library for this target, so cargo builds one.
for_windows() {
  RUSTC_BOOTSTRAP=1 cargo_for x86_64-pc-windows-gnu "$@" --workspace -Zbuild-std=std,panic_unwind
}
for_windows build --lib --tests
for_windows test
