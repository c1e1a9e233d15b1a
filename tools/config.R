# Checks the Rust toolchain and fills in src/Makevars.
#
# DEBUG set: an unoptimised build that keeps its build folder (roxygen2 and pkgload set it).
# CARGO_TARGET_DIR set: cargo builds there, and the folder is kept for the next install.

source("tools/msrv.R")

# RStudio does not read the shell profile that puts rustup's folder on the PATH.
rustup_bin <- file.path(Sys.getenv("CARGO_HOME", path.expand("~/.cargo")), "bin")
Sys.setenv(PATH = paste(Sys.getenv("PATH"), rustup_bin, sep = .Platform$path.sep))
require_rust()

debug <- nzchar(Sys.getenv("DEBUG"))
shared_target <- Sys.getenv("CARGO_TARGET_DIR")
settings <- c(
  "@RUSTUP_BIN@" = rustup_bin,
  "@TARGET_DIR@" = if (nzchar(shared_target)) shared_target else "./rust/target",
  "@PROFILE@" = if (debug) "" else "--release",
  "@LIBDIR@" = if (debug) "debug" else "release",
  "@CLEAN_TARGET@" = if (debug) "" else "./rust/target"
)

makevars <- readLines("src/Makevars.in")
for (key in names(settings)) {
  makevars <- gsub(key, settings[[key]], makevars, fixed = TRUE)
}
writeLines(makevars, "src/Makevars")
