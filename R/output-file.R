# The files that the package writes.

check_output_file <- function(file) {
  if (!rlang::is_string(file) || !nzchar(file) || dir.exists(file)) {
    abort_argument("file", "the name of a file", file)
  }
  if (file.access(dirname(file), 2) != 0) {
    abort_selfx("argument", "The folder ", quote_text(dirname(file)), " is missing or read-only.")
  }
}

# `write(path)` makes the `file`. An older one stays whole until the new one is.
write_whole <- function(file, write) {
  drafts <- c(tempfile(), tempfile("selfx", dirname(file)))
  on.exit(unlink(drafts))
  write(drafts[1])
  if (!file.copy(drafts[1], drafts[2]) || !file.rename(drafts[2], file)) {
    abort_selfx("argument", quote_text(file), " cannot be written.")
  }
  invisible(file)
}
