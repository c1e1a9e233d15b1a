# Stops with installation advice unless cargo and rustc are as new as DESCRIPTION asks.

require_rust <- function() {
  requirements <- read.dcf("DESCRIPTION", "SystemRequirements")[[1]]
  needed <- sub(".*rustc >= ([0-9.]+).*", "\\1", requirements)
  for (tool in c("cargo", "rustc")) {
    reply <- if (nzchar(Sys.which(tool))) {
      suppressWarnings(system2(tool, "--version", stdout = TRUE, stderr = FALSE))
    }
    found <- regmatches(reply[1], regexpr("[0-9]+\\.[0-9]+\\.[0-9]+", reply[1]))
    if (length(found) == 0) {
      refuse_rust(needed, paste(tool, "was not found."))
    }
    if (package_version(found) < needed) {
      refuse_rust(needed, paste0("This machine has ", tool, " ", found, ", which is too old."))
    }
    message("Using ", reply[1])
  }
}

refuse_rust <- function(needed, problem) {
  message(
    "\nselfX needs Rust (cargo and rustc) ", needed, " or later to install. ", problem, "\n\n",
    "  * To install Rust, follow https://rustup.rs and then restart R.\n",
    "  * If you have rustup already, run: rustup update stable\n",
    "  * Debian's and Ubuntu's plain 'rustc' package may be too old: use rustup.\n"
  )
  quit(status = 1)
}
