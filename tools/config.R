# Checks the Rust toolchain and fills in src/Makevars, or src/Makevars.win.
#
# DEBUG set: an unoptimised build that keeps its build folder (roxygen2 and pkgload set it).
# CARGO_TARGET_DIR set: cargo builds there, and the folder is kept for the next install.
# With the vendored crates of a release tarball, cargo stays offline, writes nothing outside the
# package, and runs two jobs unless NOT_CRAN is set.

source("tools/msrv.R")

# RStudio does not read the shell profile that puts rustup's folder on the PATH.
windows <- .Platform$OS.type == "windows"
home <- if (windows) Sys.getenv("USERPROFILE") else path.expand("~")
rustup_bin <- chartr(
  "\\", "/", file.path(Sys.getenv("CARGO_HOME", file.path(home, ".cargo")), "bin")
)
Sys.setenv(PATH = paste(Sys.getenv("PATH"), rustup_bin, sep = .Platform$path.sep))
require_rust()

debug <- nzchar(Sys.getenv("DEBUG"))
shared_target <- Sys.getenv("CARGO_TARGET_DIR")
vendored <- file.exists("src/rust/vendor.tar.xz")
flags <- c(
  if (!debug) "--release", if (vendored) "--offline",
  if (vendored && !nzchar(Sys.getenv("NOT_CRAN"))) "-j 2"
)
settings <- c(
  "@RUSTUP_BIN@" = rustup_bin,
  "@TARGET_DIR@" = if (nzchar(shared_target)) shared_target else "./rust/target",
  "@UNPACK@" = if (vendored) "tar xf rust/vendor.tar.xz && CARGO_HOME=\"`pwd`/.cargo\"" else "",
  "@FLAGS@" = paste(flags, collapse = " "),
  "@LIBDIR@" = if (debug) "debug" else "release",
  "@CLEAN_TARGET@" = if (debug) "" else "./rust/target",
  "@WINDOWS_TARGET@" =
    if (R.version$arch == "aarch64") "aarch64-pc-windows-gnullvm" else "x86_64-pc-windows-gnu"
)

file <- if (windows) "src/Makevars.win" else "src/Makevars"
makevars <- readLines(paste0(file, ".in"))
for (key in names(settings)) {
  makevars <- gsub(key, settings[[key]], makevars, fixed = TRUE)
}
# A binary connection keeps Windows from ending the lines with CRLF.
connection <- file(file, "wb")
writeLines(makevars, connection)
close(connection)
