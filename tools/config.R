# Checks the Rust toolchain and fills in src/Makevars, or src/Makevars.win.
#
# DEBUG set: an unoptimised build that keeps its build folder (roxygen2 and pkgload set it).
# CARGO_TARGET_DIR set: cargo builds there, and the folder is kept for the next install.
# With the vendored crates of a release tarball, cargo stays offline, writes nothing outside the
# package, and runs two jobs unless NOT_CRAN is set.

source("tools/toolchain.R")

# RStudio does not read the shell profile that puts rustup's or Homebrew's folder on the PATH.
# rustup's is also tried first, in case another Rust that does not suit hides it.
windows <- .Platform$OS.type == "windows"
home <- if (windows) Sys.getenv("USERPROFILE") else path.expand("~")
rustup_bin <- file.path(Sys.getenv("CARGO_HOME", file.path(home, ".cargo")), "bin")
folders <- c(Sys.getenv("PATH"), rustup_bin, if (!windows) c("/opt/homebrew/bin", "/usr/local/bin"))
machine <- this_machine()
needed <- sub(".*rustc >= ([0-9.]+).*", "\\1", read.dcf("DESCRIPTION", "SystemRequirements")[[1]])
for (path in list(folders, c(rustup_bin, folders))) {
  Sys.setenv(PATH = paste(path, collapse = .Platform$path.sep))
  fault <- toolchain_fault(machine, needed)
  if (is.null(fault)) break
}
if (!is.null(fault)) {
  message(paste(describe_fault(fault), collapse = "\n"))
  quit(status = 1)
}
for (tool in c("cargo", "rustc")) message("Using ", reply_of(tool, "--version")[1])

debug <- nzchar(Sys.getenv("DEBUG"))
shared_target <- Sys.getenv("CARGO_TARGET_DIR")
vendored <- file.exists("src/rust/vendor.tar.xz")
flags <- c(
  if (!debug) "--release", if (vendored) "--offline",
  if (vendored && !nzchar(Sys.getenv("NOT_CRAN"))) "-j 2"
)
settings <- c(
  "@CARGO_BIN@" = chartr("\\", "/", dirname(Sys.which("cargo"))),
  "@TARGET_DIR@" = if (nzchar(shared_target)) shared_target else "./rust/target",
  "@UNPACK@" = if (vendored) "tar xf rust/vendor.tar.xz && CARGO_HOME=\"`pwd`/.cargo\"" else "",
  "@FLAGS@" = paste(flags, collapse = " "),
  "@LIBDIR@" = if (debug) "debug" else "release",
  "@CLEAN_TARGET@" = if (debug) "" else "./rust/target",
  "@WINDOWS_TARGET@" = if (windows) rust_target(machine) else ""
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
