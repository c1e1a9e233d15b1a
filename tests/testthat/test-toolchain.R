# The advice that the install gives on a `system` whose PATH holds only stand-ins for its
# `programs`. Their Rust has this `version` and `host`, and fails on any arguments that match
# `fails`.
advice_on <- function(system, host, arch = "x86_64", version = "1.90.0", fails = "never",
                      programs = c("cargo", "rustc", "rustup", "cc", "make")) {
  testthat::skip_on_os("windows")
  script <- Find(file.exists, file.path(c("../..", "../../00_pkg_src/selfX"), "tools/toolchain.R"))
  testthat::skip_if(is.null(script), "The source is not beside the tests.")
  tools <- new.env()
  sys.source(script, tools)
  folder <- withr::local_tempdir()
  for (program in programs) {
    writeLines(con = file.path(folder, program), c(
      "#!/bin/sh", paste0("case \"$*\" in ", fails, ") exit 1;; esac"),
      paste("echo", program, version), paste("echo host:", host)
    ))
  }
  Sys.chmod(file.path(folder, programs))
  file.symlink(Sys.which("which"), folder)
  withr::local_envvar(PATH = folder, MAKE = "make")
  machine <- list(
    system = system, arch = arch, version = R_system_version("4.4.1"), compiler = "cc"
  )
  fault <- tools$toolchain_fault(machine, "1.85")
  if (!is.null(fault)) paste(tools$describe_fault(fault), collapse = " ")
}

test_that("a toolchain that can build selfX passes", {
  expect_null(advice_on("Linux", "x86_64-unknown-linux-gnu"))
  expect_null(advice_on("Darwin", "aarch64-apple-darwin", "aarch64"))
  expect_null(advice_on("Windows", "x86_64-pc-windows-gnu"))
  # With Visual Studio and the GNU target
  expect_null(advice_on("Windows", "x86_64-pc-windows-msvc"))
})

test_that("rustup's default on Windows is refused with the commands that cure it", {
  cure <- "rustup default stable-x86_64-pc-windows-gnu"
  advice <- function(...) advice_on("Windows", "x86_64-pc-windows-msvc", ...)
  expect_match(advice(fails = "*--target*"), paste0("target is not installed.*", cure))
  expect_match(advice(fails = "--out-dir*"), paste0("link.exe.*", cure))
  expect_match(advice(programs = c("cc", "make")), paste0("winget install.*", cure))
  expect_match(advice(programs = c("cargo", "rustc")), "Install Rtools44")
  expect_match(advice(fails = "*--target*", arch = "aarch64"), "stable-aarch64-pc-windows-gnullvm")
})

test_that("a Mac is told of its command line tools, and of a Rust for the other processor", {
  advice <- function(...) advice_on("Darwin", "x86_64-apple-darwin", ...)
  expect_match(advice(arch = "aarch64"), "rustup default stable-aarch64-apple-darwin")
  expect_match(advice(fails = "*"), "xcode-select --install")
  expect_match(advice(programs = c("cc", "make")), "cargo was not found.*sh.rustup.rs")
})

test_that("Linux is told to install rustup only if it has none", {
  advice <- function(...) advice_on("Linux", "x86_64-unknown-linux-gnu", version = "1.63.0", ...)
  expect_match(advice(), "1.85 or later, and cargo is 1.63.0.*rustup toolchain install stable ")
  expect_no_match(advice(), "curl")
  expect_match(advice(programs = c("cargo", "rustc", "cc", "make")), "curl")
  expect_match(advice(programs = "cargo"), "r-base-dev")
})
