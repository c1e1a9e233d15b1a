#' Remove empty rows, and empty or constant columns
#'
#' Algorithm 1 of the paper. It removes the rows in which every value is missing, then the columns
#' with no value or only one, but for rounding. Blank text counts as missing. A message names what
#' went.
#'
#' A text column that mostly holds numbers is left as it is, with a warning. [data.repair()]
#' converts it.
#'
#' @param data A data frame, tibble, data.table, or matrix with column names.
#' @return The table, in its own class and with its row names. A clean table comes back unchanged.
#' @seealso [outliers.missing.treatment()] for the next step.
#' @export
#' @examples
#' raw <- data.frame(flow = c(3.1, NA, 2.8), site = c("A", "", "A"), spare = NA)
#' initial.cleandata(raw)
initial.cleandata <- function(data) {
  check_given("data")
  table <- as_table(data)
  kinds <- column_kinds(table)
  constant <- kinds != "empty" & vapply(table, is_constant, TRUE)
  measured <- .subset(table, kinds == "number" & !constant)
  # Bad cells are for the next step, outliers.missing.treatment().
  rules <- setdiff(paper_rules, "slip")
  read <- audit_numbers(table, measured, new_repairs(), rules, resolve_threads(NULL))
  audit <- read$audit
  constant[names(table) %in% audit$column[audit$kind == "rounding"]] <- TRUE
  tell_findings(with_action(audit[audit$kind %in% c("total", "thousands"), ], "drop", "warn"))
  warn_if_long(table, read$columns)
  keep <- kinds != "empty" & !constant
  if (!any(keep)) {
    abort_selfx(
      "constant", "Every column of `data` is empty or constant, so nothing would be left."
    )
  }
  empty <- seq_len(nrow(table))
  for (column in table) {
    empty <- if (NCOL(column) == 1) empty[is_blank(column[empty])] else integer()
  }
  text <- names(table)[keep & kinds == "numeric text"]
  hint <- layout_hint(table)
  if (length(text) > 0) {
    warn_selfx(
      "text", "Numbers are stored as text in ", quote_names(text), ". selfX reads them as ",
      "numbers, and data.repair() converts them for other uses.", hint
    )
  } else if (!is.null(hint)) {
    warn_selfx("separator", trimws(hint))
  }

  if (length(empty) > 0) note("Removed ", describe_rows(empty), " with no values.")
  note_removed(names(table)[kinds == "empty"], "with no values")
  note_removed(names(table)[constant], "with a single value")
  subset_table(data, if (length(empty) > 0) -empty, if (!all(keep)) which(keep))
}

is_constant <- function(column) {
  differs <- function(x) length(unique(x[!is_blank(x)])) > 1
  NCOL(column) == 1 && !differs(utils::head(column, 100)) && !differs(column)
}

describe_rows <- function(rows) {
  paste0(count_of(length(rows), "row"), " (", enumerate(rows, most = 6), ")")
}

note_removed <- function(names, reason) {
  if (length(names) > 0) {
    note(
      "Removed ", count_of(length(names), "column"), " ", reason, ": ",
      quote_names(names, most = 50), "."
    )
  }
}
