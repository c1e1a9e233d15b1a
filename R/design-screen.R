# Inputs that are of no use, or that would make a model look better than it is.

left_out_because <- c(
  empty = "as empty or constant",
  other = "as neither numbers nor labels",
  time = "as timestamps (see the argument `time`)",
  identifier = "as only identifying the rows",
  unread = "as text that is neither labels nor numbers in a spelling that can be read",
  copy = "as copying the target",
  batch = "as naming the batches, which will be new in new rows"
)

# For each described input, a name in `left_out_because`, or NA to keep it.
reasons_to_leave_out <- function(inputs, y) {
  reasons <- vapply(inputs, reason_to_leave_out, "", y = y)
  # In a table of two columns, a counter is the input.
  counters <- which(reasons %in% "identifier" & pluck(inputs, "kind", "") == "number")
  if (!anyNA(reasons) && length(counters) == 1) reasons[counters] <- NA
  reasons
}

reason_to_leave_out <- function(input, y) {
  values <- input$values[!is.na(y)]
  known <- values[!is.na(values)]
  varies <- any(known != known[1]) || (length(known) >= 5 && length(values) - length(known) >= 5)
  if (input$kind == "other") {
    "other"
  } else if (!varies) {
    "empty"
  } else if (length(input$term$dotted) == 0) {
    NA_character_
  } else if (input$kind == "time" || looks_like_times(input$term$levels) || is_serial_time(input)) {
    "time"
  } else if (is_identifier(input)) {
    if (isTRUE(mean(matches("^[0-9][0-9 :/.,-]*$", input$term$levels)) > 0.9)) {
      "unread"
    } else {
      "identifier"
    }
  } else {
    NA_character_
  }
}

looks_like_times <- function(levels) {
  date <- "^(\\d{4}[-/]\\d\\d?[-/]\\d\\d?|\\d\\d?[-/.]\\w{1,3}[-/.]\\d\\d(\\d\\d)?)($|[T ,])"
  length(levels) > 0 && mean(matches(date, utils::head(levels, 1000))) > 0.9
}

# A spreadsheet's days, or Unix's seconds, from about 1980 to 2060 and under a name that says so.
is_serial_time <- function(input) {
  has_word("date|datetime|timestamp|time", input$term$name) && input$kind == "number" && {
    ends <- range(input$values, na.rm = TRUE)
    all(ends > 29000 & ends < 59000) || all(ends > 3e8 & ends < 3e9)
  }
}

# Labels that hardly repeat, row numbers, or distinct whole numbers under a telling name.
is_identifier <- function(input) {
  known <- input$values[!is.na(input$values)]
  if (input$kind == "category") {
    return(length(input$term$levels) > max(6, 0.9 * length(known)))
  }
  if (length(known) < 8 || any(known != round(known)) || anyDuplicated(known) > 0) {
    return(FALSE)
  }
  words <- replace_all("([a-z])([A-Z])", "\\1 \\2", input$term$name)
  telling <- paste0(
    "(?i)(^|[^a-z])(id|no|nr|num|number|index|idx|row|key|serial|sample|batch|lot|run|record)",
    "[^a-z]*$|^id[^a-z]|^(?-i:X)$|^[.]{3}1$|^V1$|^unnamed"
  )
  matches(telling, words) || (min(known) <= 1 && diff(range(known)) == length(known) - 1)
}

describe_left_out <- function(names, reasons) {
  vapply(intersect(names(left_out_because), reasons), USE.NAMES = FALSE, function(reason) {
    paste0(
      "Left out ", quote_names(names[reasons %in% reason]), ", ", left_out_because[[reason]], ".",
      if (reason %in% c("identifier", "copy", "batch")) " Name a column in the formula to keep it."
    )
  }, "")
}
