# What is shown on the console: what all print methods share, and the progress of long work.

format_number <- function(x, digits = 3) {
  vapply(x, format, "", digits = digits, USE.NAMES = FALSE)
}

# Prints sentences, wrapped to the console.
say <- function(..., indent = 0) {
  writeLines(strwrap(paste0(...), indent = indent, exdent = 2 * indent))
}

# The first rows of a data frame, with short numbers and blanks for NA.
print_table <- function(table, most, digits = 3) {
  shown <- utils::head(table, most)
  shown[] <- lapply(shown, function(column) {
    text <- if (is.double(column)) format_number(column, digits) else as.character(column)
    text <- replace(text, is.na(column), "")
    if (is.numeric(column)) text else format(clip_text(text, 44))
  })
  left <- !vapply(table, is.numeric, TRUE)
  names(shown)[left] <- mapply(
    function(name, text) format(c(name, text))[1], names(shown), shown
  )[left]
  shown[left] <- Map(
    function(name, text) format(c(name, text))[-1], names(shown)[left], shown[left]
  )
  print(shown, row.names = FALSE)
  if (nrow(table) > most) say("... and ", count_of(nrow(table) - most, "more row"), ".")
}

# Long tags lose their middle, since they tend to differ at either end.
clip_text <- function(text, width) {
  text <- encodeString(as.character(text))
  long <- nchar(text) > width
  half <- (width - 2) %/% 2
  ends <- substring(text[long], nchar(text[long]) - half + 1)
  replace(text, long, paste0(substr(text[long], 1, half), "..", ends))
}

# A title, then labelled lines that wrap under their text.
print_fields <- function(fields) {
  writeLines(fields[[1]])
  labels <- paste0("  ", format(paste0(names(fields)[-1], ":")), " ")
  for (i in seq_along(labels)) {
    writeLines(strwrap(
      fields[[i + 1]],
      width = getOption("width"), initial = labels[i], prefix = strrep(" ", nchar(labels[i]))
    ))
  }
}

# "90 minutes", "2 hours": in the largest unit of which there are two, or exactly one.
describe_duration <- function(seconds) {
  units <- c(second = 1, minute = 60, hour = 3600, day = 86400)
  unit <- units[pmax(1, findInterval(seconds, 2 * units), match(seconds, units, 1))]
  unit[seconds == 0] <- 60
  counts <- signif(seconds / unit, 3)
  unlist(Map(count_of, counts, names(units)[match(unit, units)]), use.names = FALSE)
}

# Progress is a bar on a console, a few lines in a log, and nothing in a knitted report.
# A function of the work `done` and its `total`, which is 0 if unknown. A bar ends with the `frame`.
# Each call also signals a condition, for a display of the caller's own.
new_progress <- function(label, frame) {
  show <- progress_display(label, frame)
  function(done, total) {
    rlang::signal(label, "selfx_progress", label = label, done = done, total = total)
    show(done, total)
  }
}

progress_display <- function(label, frame) {
  if (isTRUE(getOption("knitr.in.progress"))) {
    return(function(done, total) NULL)
  }
  if (cli::is_dynamic_tty()) {
    bar <- cli::cli_progress_bar(label, auto_terminate = FALSE, .envir = frame)
    return(function(done, total) {
      cli::cli_progress_update(id = bar, set = done, total = if (total > 0) total else NA)
    })
  }
  started <- proc.time()[["elapsed"]]
  due <- getOption("cli.progress_show_after", 15)
  function(done, total) {
    spent <- proc.time()[["elapsed"]] - started
    if (spent >= due) {
      due <<- 4 * max(spent, 15)
      share <- if (total > 0) paste0(": ", round(100 * done / total), "%")
      note(label, share, " after ", round(spent), " s.")
    }
  }
}
