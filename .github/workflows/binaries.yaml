# Builds the packages that Windows and macOS install without Rust. A tag's go to its release.
name: binaries

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        r: [release, oldrel-1]
        platform:
          - { name: windows, os: windows-latest, rust: stable-x86_64-pc-windows-gnu, ending: zip }
          - { name: macos-arm64, os: macos-15, rust: stable, ending: tgz }
          - { name: macos-x86_64, os: macos-15-intel, rust: stable, ending: tgz }
    runs-on: ${{ matrix.platform.os }}
    defaults:
      run:
        shell: Rscript {0}
    steps:
      - uses: actions/checkout@v4
      - run: rustup default ${{ matrix.platform.rust }}
        shell: bash
      - uses: r-lib/actions/setup-pandoc@v2
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::pkgbuild
      - name: Build the package with its vignettes, and try it
        env:
          PLATFORM: ${{ matrix.platform.name }}
          ENDING: ${{ matrix.platform.ending }}
        run: |
          built <- pkgbuild::build(pkgbuild::build(".", tempdir()), tempdir(), binary = TRUE)
          # R takes a package's name from the part of its file's name before the first underscore.
          dir.create("binaries")
          file <- sprintf(
            "binaries/selfX_%s_R-%s_%s.%s", read.dcf("DESCRIPTION", "Version")[[1]],
            getRversion()[, 1:2], Sys.getenv("PLATFORM"), Sys.getenv("ENDING")
          )
          stopifnot(file.copy(built, file))
          install.packages(file, repos = NULL)
          stopifnot(selfX::selfx(Ozone ~ ., airquality)$metrics[["R2"]] > 0.5)
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform.name }}-${{ matrix.r }}
          path: binaries/

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: binaries
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" binaries/* --draft --verify-tag --title "selfX $GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
