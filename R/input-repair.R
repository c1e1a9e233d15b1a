# Reads the numbers in a text column for selfx(), and says why the paper's functions cannot.

# Returns the `values`, the decimal `mark` and `unit` if the text shows them, the `status` texts
# that became missing, and the number of detection `limits`. `mark` and `unit` are known already.
repair_numbers <- function(x, name, mark = NULL, unit = NULL) {
  cells <- number_cells(x, unit)
  numeric <- cells$numeric
  mark <- decimal_mark(cells$digits[numeric], name, mark)
  thousands <- switch(mark %||% ".", "," = "[. ']", "." = "[, ']", "[ ']")
  digits <- chartr(",", ".", replace_all(thousands, "", cells$digits[numeric]))
  flags <- match(cells$text, c("FALSE", "TRUE", "False", "True", "false", "true"))
  values <- replace((flags - 1) %% 2, numeric, as.numeric(digits))
  check_one_unit(cells, values, name)
  unread <- is.na(values) & !is_blank(cells$text)
  check_wholly_read(cells, unread, name)
  place <- cells$place
  units <- cells$unit[numeric & nzchar(cells$key)]
  list(
    values = values[place], mark = mark, unit = if (length(units) > 0) units[1],
    status = cells$text[place[unread[place]]], limits = sum(cells$rows[cells$limit & numeric])
  )
}

# "1,5" and "1.234,5" have a decimal comma. "1,234" and "1.234" can be read both ways.
decimal_mark <- function(text, name, known) {
  shown <- marks_shown(text)
  if (shown$comma && shown$point) {
    # Typed by hand, with either mark. That is plain unless some could be thousands marks.
    unclear <- shown$open | matches(grouped_number, text)
    if (any(unclear)) abort_ambiguous(name, text[unclear][1])
    return("either")
  }
  mark <- if (shown$comma) "," else if (shown$point) "." else known
  open_comma <- shown$open & matches(",", text)
  if (any(open_comma) && !isTRUE(mark %in% c(",", "."))) abort_ambiguous(name, text[open_comma][1])
  mark
}

marks_shown <- function(text) {
  open <- matches("^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$", text)
  list(
    open = open, comma = any(!open & matches("^[^,]*,[^,.]*$|[.].*[.]", text)),
    point = any(!open & matches("^[^.]*[.][^,.]*$|,.*,", text))
  )
}

# "," if the text `columns` that show their decimal mark all show a comma.
shared_mark <- function(columns) {
  shown <- lapply(columns, function(x) {
    cells <- number_cells(utils::head(x, 1000))
    marks_shown(cells$digits[cells$numeric])
  })
  if (any(pluck(shown, "comma", TRUE)) && !any(pluck(shown, "point", TRUE))) ","
}

abort_ambiguous <- function(name, text) {
  abort_selfx(
    "text", quote_names(name), " holds numbers such as ", quote_text(text), ", whose mark could ",
    "be a decimal or a thousands mark. Read the file with read.csv2() if commas are decimal, or ",
    "remove the thousands marks."
  )
}

# Cells without a unit have that of the others, unless they are of another size.
check_one_unit <- function(cells, values, name) {
  sized <- which(cells$numeric & values != 0)
  sizes <- split(abs(values[sized]), nzchar(cells$key[sized]))
  other_size <- length(sizes) == 2 && (
    abs(diff(log(vapply(sizes, stats::median, 0)))) > log(8) && !any(cells$limit[sized]) ||
      any(matches("(^|[^A-Za-z/ ] ?)[kM]$", cells$unit[sized]))
  )
  if (other_size || length(setdiff(cells$key[cells$numeric], "")) > 1) {
    examples <- cells$text[cells$numeric][!duplicated(cells$key[cells$numeric])]
    abort_selfx(
      "text", quote_names(name), " holds numbers in several units, such as ",
      enumerate(quote_text(examples), most = 4), ". Convert them to one unit."
    )
  }
}

# Status texts are few. Many different ones with digits are numbers in a spelling that is not read.
check_wholly_read <- function(cells, unread, name) {
  digits <- unread & matches("^[^A-Za-z]*[0-9]", cells$text)
  if (sum(digits) > 5 && sum(cells$rows[digits]) > 0.02 * sum(cells$rows)) {
    abort_selfx(
      "text", quote_names(name), " holds ", count_of(sum(cells$rows[digits]), "cell"), " such as ",
      quote_text(cells$text[digits][1]), ", which cannot be read as numbers like its others. ",
      "Spell them all alike, or set these to NA."
    )
  }
}

numeric_text_problem <- function(x, name) {
  cells <- number_cells(x)
  odd <- which(!is_blank(cells$text) & !matches(plain_number, cells$text))
  cell <- c(odd, which(!is_blank(cells$text)))[1]
  row <- match(cell, cells$place)
  text <- quote_text(as.character(without_value_labels(x))[row])
  remedy <- if (length(odd) == 0) {
    "Convert it with as.numeric(as.character())"
  } else if (!cells$numeric[cell]) {
    paste0("Read such text as missing, with na.strings = ", text)
  } else if (cells$limit[cell]) {
    "Replace each detection limit by a number"
  } else if (nzchar(cells$unit[cell])) {
    "Remove the unit from the values"
  } else if (looks_numeric(cells$text[cell])) {
    "Read the file with its decimal and thousands marks, as in read.csv2() or dec = \",\""
  } else {
    "Write negative numbers with a minus in front"
  }
  paste0(
    quote_names(name), " holds numbers stored as text: row ", row, " is ", text, ". ", remedy,
    ", or use selfx(), which repairs it."
  )
}

# A line for each column of numeric text, or NULL.
numeric_text_problems <- function(columns, kinds, table) {
  found <- which(kinds == "numeric text")
  if (length(found) > 0) {
    shown <- utils::head(found, 5)
    lines <- unlist(Map(numeric_text_problem, columns[shown], names(columns)[shown]))
    rest <- names(columns)[setdiff(found, shown)]
    if (length(rest) > 0) lines <- c(lines, paste0("The same goes for ", quote_names(rest), "."))
    paste(c(lines, trimws(layout_hint(table))), collapse = "\n")
  }
}

check_no_numeric_text <- function(columns, kinds, table) {
  problems <- numeric_text_problems(columns, kinds, table)
  if (!is.null(problems)) abort_selfx("text", problems)
}
