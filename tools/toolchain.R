# Checks, before anything is compiled, that this machine can build selfX, and says what to run if
# not. A `machine` has its `system` as Sys.info() names it, R's `arch` and `version`, and R's C
# `compiler`.

this_machine <- function() {
  compiler <- reply_of(file.path(R.home("bin"), "R"), c("CMD", "config", "CC"))
  list(
    system = Sys.info()[["sysname"]], arch = R.version$arch, version = getRversion(),
    compiler = sub(" .*", "", c(compiler, "cc")[1])
  )
}

# What a program prints, or NULL if it is missing or fails.
reply_of <- function(program, arguments) {
  if (nzchar(Sys.which(program))) {
    reply <- suppressWarnings(system2(program, shQuote(arguments), stdout = TRUE, stderr = FALSE))
    if (is.null(attr(reply, "status"))) reply
  }
}

# The target whose code R can link with, where that may differ from Rust's own; or else NULL.
rust_target <- function(machine) {
  switch(machine$system,
    Windows = if (machine$arch == "aarch64") {
      "aarch64-pc-windows-gnullvm"
    } else {
      "x86_64-pc-windows-gnu"
    },
    Darwin = paste0(machine$arch, "-apple-darwin")
  )
}

# The first fault as its `cause` and its `remedy`, or NULL. `needed` is the oldest Rust that will
# do.
toolchain_fault <- function(machine, needed) {
  for (check in list(compiler_fault, version_fault, target_fault)) {
    fault <- check(machine, needed)
    if (!is.null(fault)) {
      return(fault)
    }
  }
}

compiler_fault <- function(machine, needed) {
  make <- sub(" .*", "", Sys.getenv("MAKE", "make"))
  # Without its command line tools, macOS has programs of these names that only fail.
  if (is.null(reply_of(machine$compiler, "--version")) || !nzchar(Sys.which(make))) {
    # Rtools45 also serves the later versions of R.
    rtools <- paste0("Rtools", min(10 * machine$version$major + machine$version$minor, 45))
    remedy <- switch(machine$system,
      Windows = paste("Install", rtools, "from CRAN, in the folder that it proposes."),
      Darwin = commands("xcode-select --install"),
      c(
        "Install a C compiler and make. On Debian or Ubuntu:",
        commands("sudo apt-get install r-base-dev")[-1]
      )
    )
    list(cause = "R's C compiler or make was not found.", remedy = remedy)
  }
}

version_fault <- function(machine, needed) {
  for (tool in c("cargo", "rustc")) {
    reply <- reply_of(tool, "--version")[1]
    found <- regmatches(reply, regexpr("[0-9]+[.][0-9]+[.][0-9]+", reply))
    if (length(found) == 0 || package_version(found) < needed) {
      has <- if (length(found) == 0) paste(tool, "was not found") else paste(tool, "is", found)
      return(list(
        cause = paste0("It needs Rust ", needed, " or later, and ", has, "."),
        remedy = switching_rust(machine)
      ))
    }
  }
}

target_fault <- function(machine, needed) {
  target <- rust_target(machine)
  host <- sub("^host: ", "", grep("^host: ", reply_of("rustc", "-vV"), value = TRUE))
  if (is.null(target) || identical(host, target)) {
    return(NULL)
  }
  # On Windows cargo is told the target, and Rust's own linker only has to build cargo's helpers.
  lacks <- if (machine$system != "Windows") {
    "R cannot link with that"
  } else if (!compiles(c("--crate-type", "staticlib", "--target", target))) {
    "that target is not installed"
  } else if (!compiles()) {
    "this one needs Visual Studio's link.exe"
  }
  if (!is.null(lacks)) {
    cause <- paste0("Rust's toolchain is for ", host, ". R needs ", target, ", and ", lacks, ".")
    list(cause = cause, remedy = switching_rust(machine))
  }
}

# Whether rustc compiles an empty program with these `arguments`.
compiles <- function(arguments = NULL) {
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  source <- file.path(folder, "probe.rs")
  writeLines("pub fn main() {}", source)
  !is.null(reply_of("rustc", c(arguments, "--out-dir", folder, source)))
}

# How to get a present-day Rust that suits the `machine`.
switching_rust <- function(machine) {
  toolchain <- paste(c("stable", rust_target(machine)), collapse = "-")
  installing <- if (machine$system == "Windows") {
    c("winget install Rustlang.Rustup", "(then open a new terminal)")
  } else {
    c("curl -sSf https://sh.rustup.rs | sh -s -- -y", ". ~/.cargo/env")
  }
  # rustup asks for this on a Mac that runs one of the two programs in emulation.
  forced <- if (machine$system == "Darwin") " --force-non-host" else ""
  commands(c(
    if (!nzchar(Sys.which("rustup"))) installing,
    paste0("rustup toolchain install ", toolchain, forced),
    paste0("rustup default ", toolchain, forced)
  ))
}

commands <- function(lines) {
  c("Run this in a terminal:", "", paste("   ", lines))
}

describe_fault <- function(fault) {
  c(
    "", paste("selfX cannot be built yet.", fault$cause), fault$remedy, "",
    "Then restart R, and install selfX again.", ""
  )
}
