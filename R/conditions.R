# Errors, warnings and notes. Their text is pasted, never interpolated, so a column name cannot
# become markup or a format.

abort_selfx <- function(kind, ...) {
  classes <- c(paste0("selfx_error_", kind), "selfx_error", "error", "condition")
  stop(structure(list(message = paste0(...), call = user_call()), class = classes))
}

warn_selfx <- function(kind, ...) {
  classes <- c(paste0("selfx_warning_", kind), "selfx_warning")
  warning(warningCondition(paste0(...), class = classes))
}

note <- function(...) {
  message(paste0(...), domain = NA)
}

# The outermost function of this package on the stack, without its arguments, which may be huge.
user_call <- function() {
  package <- environment(user_call)
  for (frame in seq_len(sys.nframe())) {
    if (identical(environment(sys.function(frame)), package)) {
      called <- sys.call(frame)[1]
      return(if (!is.function(called[[1]])) called)
    }
  }
}

# "a, b and c", or "a, b and 7 more".
enumerate <- function(items, most = 8, last = "and") {
  if (length(items) > most) {
    items <- c(items[seq_len(most - 1)], paste(format_count(length(items) - most + 1), "more"))
  }
  if (length(items) < 2) {
    return(paste(items, collapse = ""))
  }
  paste(paste(items[-length(items)], collapse = ", "), last, items[length(items)])
}

quote_names <- function(names, ...) {
  enumerate(paste0("`", names, "`", recycle0 = TRUE), ...)
}

quote_text <- function(text) {
  encodeString(as.character(text), quote = "\"")
}

format_count <- function(n) {
  format(n, big.mark = ",", decimal.mark = ".", scientific = FALSE, trim = TRUE)
}

# "1 row", "1,030 rows".
count_of <- function(n, noun, plural = paste0(noun, "s")) {
  paste0(format_count(n), " ", ifelse(n == 1, noun, plural))
}

# NULL where `code` fails.
attempt <- function(code) {
  tryCatch(code, error = function(cause) NULL)
}

abort_damaged <- function(what) {
  abort_selfx(
    "damaged", "The object is damaged: ", what, ". Load an unchanged copy, or fit it again."
  )
}

abort_part <- function(name) {
  abort_damaged(paste0("its part `", name, "` is missing or altered"))
}

# Runs `code`, and lets each different message and warning through once.
said_once <- function(code) {
  said <- character()
  once <- function(restart) {
    function(condition) {
      text <- conditionMessage(condition)
      if (text %in% said) tryInvokeRestart(restart) else said <<- c(said, text)
    }
  }
  withCallingHandlers(code, message = once("muffleMessage"), selfx_warning = once("muffleWarning"))
}
