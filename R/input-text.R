# Text columns that hold numbers. One decimal comma or one "Bad Input" makes R's readers keep a
# whole column as text, and it must then be neither skipped nor taken for categories.

plain_number <- "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
comma_number <- "^[-+]?([0-9]+,[0-9]*|,[0-9]+)([eE][-+]?[0-9]+)?$"
grouped_number <- "^[-+]?[1-9][0-9]{0,2}([., '])[0-9]{3}(\\1[0-9]{3})*([.,][0-9]+)?$"
# What follows a number: one word after a space, or letters and signs such as "%" and "m3/h".
unit_suffix <- "^([-+]?[0-9.,]+)( [^0-9 ][^ ]*|(?![-+.,:/'])(?:m[23]|[^0-9 ])+)$"

# Bytes are matched, so that text in a wrong encoding cannot raise an error.
matches <- function(pattern, text) {
  grepl(pattern, text, perl = TRUE, useBytes = TRUE)
}

replace_all <- function(pattern, replacement, text) {
  gsub(pattern, replacement, text, perl = TRUE, useBytes = TRUE)
}

# Trims, and turns non-breaking spaces and the typographic minus into their plain forms.
tidy_text <- function(text) {
  text <- replace_all("\\xe2\\x88\\x92", "-", as.character(text))
  replace_all("^\\s+|\\s+$", "", replace_all("\\xc2\\xa0|\\xe2\\x80\\xaf", " ", text))
}

is_blank <- function(x) {
  if (!is.character(x) && !is.factor(x)) {
    return(is.na(x))
  }
  x <- as.character(x)
  is.na(x) | !matches("\\S", x)
}

units_in <- function(text) {
  unique(replace_all(" ", "", replace_all(unit_suffix, "\\2", text[matches(unit_suffix, text)])))
}

# Removes a unit, if all the values that have one have the same.
without_unit <- function(text) {
  if (length(units_in(text)) == 1) replace_all(unit_suffix, "\\1", text) else text
}

looks_numeric <- function(text) {
  matches(plain_number, text) | matches(comma_number, text) | matches(grouped_number, text)
}

# "numeric text" if most rows, or most of many distinct values, are numbers. A factor whose few
# levels are all plain numbers was made on purpose, and is a category.
text_kind <- function(x) {
  values <- unique(x)
  values <- values[!is_blank(values)]
  if (length(values) == 0) {
    return("empty")
  }
  text <- tidy_text(values)
  if (is.factor(x) && length(text) <= 20 && all(matches(plain_number, text))) {
    return("category")
  }
  # A few values such as "1A" and "2A" are labels.
  labels <- length(text) <= 20 && !any(matches("[ %.,]", text))
  numeric <- looks_numeric(if (labels) text else without_unit(text))
  # A sensor that was down for most of the table: a few fractional readings among one status text.
  down <- sum(!numeric) == 1 && sum(matches("[.,]", text[numeric])) >= 2
  rows <- tabulate(match(x, values), length(values))
  mostly <- sum(rows[numeric]) > sum(rows) / 2 || (sum(numeric) >= 5 && mean(numeric) > 0.5)
  if (mostly || down) "numeric text" else "category"
}

numeric_text_problem <- function(x, name) {
  text <- tidy_text(x)
  odd <- which(!is_blank(x) & !matches(plain_number, text))
  row <- c(odd, which(!is_blank(x)))[1]
  remedy <- if (length(odd) == 0) {
    "Convert it with as.numeric(as.character())"
  } else if (matches(comma_number, text[row]) || matches(grouped_number, text[row])) {
    "Read the file with its decimal and thousands marks, as in read.csv2() or dec = \",\""
  } else if (matches(unit_suffix, text[row])) {
    "Remove the unit from the values"
  } else {
    paste0("Read such text as missing, with na.strings = ", quote_text(x[row]))
  }
  paste0(
    quote_names(name), " holds numbers stored as text: row ", row, " is ", quote_text(x[row]), ". ",
    remedy, ", or use selfx(), which repairs it."
  )
}

# A line for each column of numeric text, or NULL.
numeric_text_problems <- function(columns, kinds) {
  found <- which(kinds == "numeric text")
  if (length(found) > 0) {
    shown <- utils::head(found, 5)
    lines <- unlist(Map(numeric_text_problem, columns[shown], names(columns)[shown]))
    rest <- names(columns)[setdiff(found, shown)]
    if (length(rest) > 0) lines <- c(lines, paste0("The same goes for ", quote_names(rest), "."))
    paste(lines, collapse = "\n")
  }
}

check_no_numeric_text <- function(columns, kinds) {
  problems <- numeric_text_problems(columns, kinds)
  if (!is.null(problems)) abort_selfx("text", problems)
}
