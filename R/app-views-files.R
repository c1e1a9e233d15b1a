# The files that the app's worker writes for a download. See app-views.R.

# Writes one of the `take_aways` to the `path`. `marks` are the separator and decimal mark of a
# table.
view_file <- function(results, kind, path, marks) {
  writing <- function(table) write_for_spreadsheet(table, path, marks)
  switch(kind,
    predictions = , episodes = writing(result_of(results, kind)),
    settings = writing(tidy(result_of(results, "best"))),
    report = selfx.report(result_of(results, "model"), path),
    model = , detector = saveRDS(result_of(results, kind), path),
    onnx = model.export(result_of(results, "model"), path)
  )
  path
}

write_for_spreadsheet <- function(table, path, marks) {
  # A spreadsheet takes text with such a start for a formula, unless it is a number.
  as_text <- function(text) {
    is_formula <- grepl("^\\s*[-=+@]|^[\t\r]", text) &
      !grepl("^[-+][0-9.,]+([eE][-+]?\\d+)?$", text)
    replace(text, is_formula, paste0("'", text[is_formula]))
  }
  columns <- lapply(table, function(column) {
    if (inherits(column, "POSIXt")) {
      format(column)
    } else if (is.character(column) || is.factor(column)) {
      as_text(as.character(column))
    } else {
      column
    }
  })
  write <- if (marks$decimal == ",") readr::write_excel_csv2 else readr::write_excel_csv
  write(
    list2DF(stats::setNames(columns, as_text(names(table)))), path, na = "", delim = marks$separator
  )
}
