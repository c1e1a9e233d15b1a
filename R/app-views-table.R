# The app's views of a file, a table and its audit. See app-views.R.

view_sheets <- function(results, path) {
  readxl::excel_sheets(path)
}

# A `preview` of a file, any `fault` in how it was read, the `delimiter` that it was read with, and
# whether it `has_commas` in its numbers.
view_cells <- function(results) {
  cells <- result_of(results, "cells")
  has_commas <- function(text) {
    any(grepl("^-?[0-9.]+,[0-9]+$", text[thin(length(text), 1000)], useBytes = TRUE))
  }
  list(
    preview = shown_cells(cells), fault = reading_fault(cells, results$text),
    delimiter = results$separator,
    has_commas = any(vapply(Filter(is.character, cells), has_commas, TRUE))
  )
}

# A workbook has no `text`.
reading_fault <- function(cells, text) {
  ragged <- if (!is.null(text)) readr::problems(cells)
  if (!is.null(text) && has_stray_quote(cells, text)) {
    "A quotation mark is not closed in its cell, which would lose rows. Remove it from the file."
  } else if (NROW(ragged) > 0) {
    paste0(
      "Row ", format_count(ragged$row[1]), " has ", ragged$actual[1], ", where the header has ",
      ragged$expected[1], ". Check the separator, and skip any rows above the header."
    )
  } else if (nrow(cells) == 0) {
    "There are no rows below the header. Check the file, its sheet and the rows to skip."
  }
}

# Such a mark has no partner, or finds one some lines later.
has_stray_quote <- function(cells, text) {
  spans_lines <- function(column) any(grepl("\"", grep("\n", column, fixed = TRUE, value = TRUE)))
  quotes <- sum(charToRaw(text) == charToRaw("\""))
  quotes %% 2 == 1 || (quotes > 0 && any(vapply(cells, spans_lines, TRUE)))
}

# The size and a `preview` of the table called `name`, its `columns`, and the `labels` of each that
# has only a few.
view_table <- function(results, name) {
  table <- result_of(results, name)
  if (nrow(table) == 0 || ncol(table) == 0) abort_selfx("data", "The table is empty.")
  has_name <- !is.na(names(table)) & nzchar(names(table))
  has_few_labels <- function(column) {
    inherits(column, c("character", "factor", "logical")) &&
      length(unique(column)) <= most_shown[["labels"]]
  }
  few <- table[has_name & !duplicated(names(table)) & vapply(table, has_few_labels, TRUE)]
  labels <- lapply(Filter(has_few_labels, attempt(as_numbers(few)) %||% few), function(column) {
    sort(as.character(unique(column)))
  })
  list(
    rows = nrow(table), columns = unique(names(table)[has_name]), preview = shown_cells(table),
    labels = labels
  )
}

view_audit <- function(results) {
  audit <- result_of(results, "audit")
  if (nrow(audit) == 0) {
    return(list())
  }
  findings <- data.frame(
    key = eval(finding_keys, results), column = audit$column, rows = lengths(audit$rows),
    reason = audit$reason, action = audit$action
  )
  # Numbers that are stored as text are many, and hardly need a decision.
  findings <- findings[order(audit$kind == "numbers"), ]
  figure <- shown_figure(
    autoplot(audit), "Where the findings lie", height = 3 + min(nrow(audit), 30) / 10
  )
  list(findings = findings, figure = figure)
}
