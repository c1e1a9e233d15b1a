name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  all-tests:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  tarball:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.85
      - run: tools/tarball.sh
      - run: R CMD check --as-cran --no-manual -o .build .build/selfX_*.tar.gz
        env:
          _R_CHECK_FORCE_SUGGESTS_: false

  platforms:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, r: "4.2", rust: "1.85" }
          - { os: ubuntu-24.04, r: devel, rust: stable }
          - { os: macos-latest, r: release, rust: stable }
          - { os: windows-latest, r: release, rust: stable-x86_64-pc-windows-gnu }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup default ${{ matrix.rust }}
      - uses: r-lib/actions/setup-pandoc@v2
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::rcmdcheck
          needs: check
      - uses: r-lib/actions/check-r-package@v2
