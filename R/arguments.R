# Checks of single arguments. Each returns the value to use.

describe_value <- function(x) {
  if (is.atomic(x) && length(x) == 1) {
    if (is.character(x)) quote_text(x) else format(x)
  } else if (is.null(x)) {
    "NULL"
  } else {
    paste0("of class ", class(x)[1], " and length ", length(x))
  }
}

abort_argument <- function(name, rule, x) {
  abort_selfx("argument", "`", name, "` must be ", rule, ". It is ", describe_value(x), ".")
}

check_number <- function(x, name, min = -Inf, max = Inf, whole = FALSE) {
  sound <- is.numeric(x) && length(x) == 1 && is.finite(x)
  if (!sound || x < min || x > max || (whole && x != round(x))) {
    span <- if (is.finite(max)) paste("from", min, "to", max) else paste("of at least", min)
    abort_argument(name, paste(if (whole) "a whole number" else "a number", span), x)
  }
  as.double(x)
}

check_flag <- function(x, name) {
  if (!rlang::is_bool(x)) abort_argument(name, "TRUE or FALSE", x)
  x
}

check_choice <- function(x, name, choices) {
  if (!rlang::is_string(x) || !x %in% choices) {
    abort_argument(name, enumerate(quote_text(choices), last = "or"), x)
  }
  x
}

efforts <- c("quick", "normal", "best")

check_effort <- function(effort) {
  check_choice(effort, "effort", efforts)
}

check_orness <- function(orness) {
  check_number(orness, "orness", 0, 1)
}

check_names <- function(x, name, single = FALSE) {
  if (is.factor(x)) x <- as.character(x)
  if (!is.character(x) || length(x) == 0 || (single && length(x) > 1)) {
    abort_argument(name, if (single) "the name of one column" else "the names of columns", x)
  }
  unique(as.vector(x))
}

# A misspelt argument must not vanish into `...`.
check_no_dots <- function(...) {
  if (...length() > 0) {
    given <- setdiff(...names(), c("", NA))
    what <- if (length(given) > 0) quote_names(given) else "a value without a name"
    abort_selfx("argument", "Unknown argument: ", what, ".")
  }
}

# Names the first of the caller's arguments that was left out.
check_given <- function(names, frame = parent.frame()) {
  for (name in names) {
    if (eval(call("missing", as.name(name)), frame)) {
      abort_selfx("argument", "`", name, "` is needed, and was not given.")
    }
  }
}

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
