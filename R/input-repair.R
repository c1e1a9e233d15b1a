# Reads the numbers in a text column, for selfx().

# Returns the `values`, the decimal `mark` and `unit` if the text shows them, and the `status` texts
# that became missing. `mark` settles what the text leaves open.
repair_numbers <- function(x, name, mark = NULL) {
  distinct <- unique(as.character(x))
  text <- tidy_text(distinct)
  unit <- units_in(text)
  flags <- match(text, c("FALSE", "TRUE", "False", "True", "false", "true")) - 1
  text <- replace(without_unit(text), !is.na(flags), flags[!is.na(flags)] %% 2)
  numeric <- looks_numeric(text) & !is.na(distinct)
  mark <- decimal_mark(text[numeric], name, mark)
  thousands <- switch(mark %||% ".", "," = "[. ']", "." = "[, ']", "[ ']")
  digits <- replace_all(thousands, "", text[numeric])
  values <- replace(rep(NA_real_, length(text)), numeric, as.numeric(chartr(",", ".", digits)))
  unread <- !numeric & !is_blank(distinct)
  with_unit <- unread & matches(unit_suffix, text)
  if (sum(with_unit) > sum(numeric)) {
    abort_selfx(
      "text", quote_names(name), " holds numbers in several units, such as ",
      enumerate(quote_text(distinct[with_unit]), most = 4), ". Convert them to one unit."
    )
  }
  place <- match(as.character(x), distinct)
  list(
    values = values[place], mark = mark, unit = if (length(unit) == 1) unit,
    status = distinct[place[unread[place]]]
  )
}

# "1,5" and "1.234,5" have a decimal comma. "1,234" and "1.234" can be read both ways.
decimal_mark <- function(text, name, known) {
  open <- matches("^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$", text)
  comma <- !open & matches("^[^,]*,[^,.]*$|[.].*[.]", text)
  point <- !open & matches("^[^.]*[.][^,.]*$|,.*,", text)
  open_comma <- open & matches(",", text)
  if (any(comma) && any(point)) {
    # Typed by hand, with either mark. That is plain unless some could be thousands marks.
    unclear <- open | matches(grouped_number, text)
    if (any(unclear)) abort_ambiguous(name, text[unclear][1])
    return("either")
  }
  mark <- if (any(comma)) "," else if (any(point)) "." else known
  if (any(open_comma) && !isTRUE(mark %in% c(",", "."))) abort_ambiguous(name, text[open_comma][1])
  mark
}

abort_ambiguous <- function(name, text) {
  abort_selfx(
    "text", quote_names(name), " holds numbers such as ", quote_text(text), ", whose mark could ",
    "be a decimal or a thousands mark. Read the file with read.csv2() if commas are decimal, or ",
    "remove the thousands marks."
  )
}

# Labels in one spelling: UTF-8, trimmed, and NA if blank.
as_labels <- function(x) {
  x <- as.character(x)
  distinct <- unique(x)
  labels <- tidy_text(enc2utf8(distinct))
  Encoding(labels) <- "UTF-8"
  replace(labels, is_blank(labels), NA)[match(x, distinct)]
}
