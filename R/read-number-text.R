# Reads the numbers in a text column.

# Returns the `values`; the decimal `mark` and the `unit`, if the text shows them; the rows whose
# text is `unread`, those of them that tell of a `failure`, and the rows with detection `limits`.
# The `mark` may be known already. New rows have the `reader` of training.
read_number_text <- function(x, name, mark = NULL, reader = NULL) {
  cells <- number_cells(x, reader)
  numeric <- cells$numeric
  mark <- decimal_mark(cells$digits[numeric], name, mark)
  thousands <- switch(mark %||% ".", "," = "[. ']", "." = "[, ']", "[ ']")
  digits <- chartr(",", ".", replace_all(thousands, "", cells$digits[numeric]))
  values <- replace((match(cells$text, flag_text) - 1) %% 2, numeric, as.numeric(digits))
  check_one_unit(cells, values, name)
  unread <- is.na(values) & !is_blank(cells$text)
  check_wholly_read(cells, unread, name)
  rows_of <- function(chosen) which(chosen[cells$place])
  units <- cells$unit[numeric & nzchar(cells$key)]
  list(
    values = values[cells$place], mark = mark, unit = if (length(units) > 0) units[1],
    unread = rows_of(unread), failure = rows_of(unread & !matches(gap_text, cells$text)),
    limits = rows_of(cells$limit & numeric)
  )
}

# Text that contradicts what the `reader` knows is an error, and is never read another way.
read_new_number_text <- function(x, name, reader) {
  read <- read_number_text(x, name, reader$mark, c(reader, list()))
  if (all(is.na(read$values)) && length(unique(x[read$unread])) > 5) abort_not_numbers(x, name)
  unit <- reader$measure$unit
  if (length(unique(unit_key(c(unit, read$unit)))) > 1) abort_other_unit(name, unit, read$unit)
  is_near <- function(value, widths) abs(value - mean(reader$range)) <= widths * diff(reader$range)
  if (!is.null(reader$range)) {
    # "1.250" is doubtful if only 1250 would be like the values in training.
    doubtful <- which(!is_near(read$values, 0.6) & is_near(1000 * read$values, 0.6))
    doubtful <- doubtful[matches("(^|[^0-9.])[1-9][0-9]{0,2}[.][0-9]{3}($|[^0-9.])", x[doubtful])]
    if (length(doubtful) > 0 && !identical(read$mark, ",")) abort_ambiguous(name, x[doubtful[1]])
    # A unit that training did not name shows only in the size of the values.
    is_new_unit <- is.null(unit) && !is.null(read$unit)
    if (is_new_unit && !is_near(stats::median(read$values, na.rm = TRUE), 0.75)) {
      abort_other_size(name, reader$range, read$unit)
    }
  }
  read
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

# Cells without a unit have that of the others, unless they are of another size.
check_one_unit <- function(cells, values, name) {
  sized <- which(cells$numeric & values != 0)
  sizes <- split(abs(values[sized]), nzchar(cells$key[sized]))
  other_size <- length(sizes) == 2 && (
    abs(diff(log(vapply(sizes, stats::median, 0)))) > log(8) && !any(cells$limit[sized]) ||
      any(matches("(^|[^A-Za-z/ ] ?)[kM]$", cells$unit[sized]))
  )
  if (other_size || length(setdiff(cells$key[cells$numeric], "")) > 1) {
    abort_several_units(name, cells$text[cells$numeric][!duplicated(cells$key[cells$numeric])])
  }
}

# Status texts are few. Many different ones with digits are numbers in a spelling that is not read.
check_wholly_read <- function(cells, unread, name) {
  digits <- unread & matches("^[^A-Za-z]*[0-9]", cells$text)
  if (sum(digits) > 5 && sum(cells$rows[digits]) > 0.02 * sum(cells$rows)) {
    abort_half_read(name, sum(cells$rows[digits]), cells$text[digits][1])
  }
}
