# Text columns that hold numbers. One decimal comma or one "Bad Input" makes R's readers keep a
# whole column as text, and it must then be neither skipped nor taken for categories.

# A column with up to so many different values may hold labels, although they look like numbers.
few_values <- 20

plain_number <- "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
comma_number <- "^[-+]?([0-9]+,[0-9]*|,[0-9]+)([eE][-+]?[0-9]+)?$"
grouped_number <- "^[-+]?[1-9][0-9]{0,2}([., '])[0-9]{3}(\\1[0-9]{3})*([.,][0-9]+)?$"

tolerance <- " ?(?:\\xc2\\xb1|[+]/?-) ?[0-9][0-9.,]*"
limit_sign <- "^(?:[<>]=?|\\xe2\\x89[\\xa4\\xa5]) ?"
# A sign, what precedes the number, a sign again, the number, and what follows it. Digits in a unit
# follow a letter, as in "m3/h" and "cm-1", or begin "1/min". "2nd" has no unit.
number_with_unit <- paste0(
  "^([-+]?) ?((?:[^-+0-9.,:=<>()][^-+0-9,:<>()]*?)?) ?([-+]?)",
  "((?:[0-9]+(?:[.,'][0-9]+| ",
  "[0-9]{3})*[.,]?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)(?!(?:st|nd|rd|th)\\b) ?",
  "((?:(?:(?<= )1/|/?[^-+0-9.,:/' ])(?:[^0-9]|(?<=[a-zO^])[2-4](?![0-9])|(?<=[a-z]-)[1-3])*)?)$"
)

currency <- paste0(
  "[$]|\\xe2\\x82[\\xa0-\\xbf]|\\xc2[\\xa3\\xa5]|",
  "^(?i:eur|usd|gbp|chf|jpy|cny|rmb|inr|rs|cad|aud|brl|mxn|zar|pln|czk|[sn][eo]k|dkk|kr)\\b"
)
# Common units, as unit_key() spells them. Any other word is a unit only if many cells have it.
common_unit <- paste0(
  "^([kMmcdhu]?(g|m|l|pa|bar|w|wh|v|a|j|n|hz|s|mol)|n?m[23]|t|k|M|c|f|h|d|%|min|sec|hrs?|psi[ag]?|",
  "bar[ag]|atm|pp[mb]|rpm|lbs?|oz|gal|gpm|ft|in|tons?|ph)(/.*)?$"
)

# One spelling for "deg C" and the degree sign, or "KG" and "kg". Mega stays apart from milli.
unit_key <- function(unit) {
  key <- replace_all("(?i)[ .]|deg(rees?)?(?=.)|\\xc2[\\xb0\\xba]", "", unit)
  key <- replace_all("\\xc2\\xb5|\\xce\\xbc", "u", replace_all("\\xc2\\xb3", "3", key))
  as_utf8(replace_all("((?!^M(?!3))[A-Z])", "\\L\\1", key))
}

looks_numeric <- function(text) {
  matches(plain_number, text) | matches(comma_number, text) | matches(grouped_number, text)
}

# Puts the minus of "(5.2)" and "5.2-" in front. "100,-" has no cents, and "'5" is Excel's text.
with_leading_sign <- function(text) {
  text <- replace_all("\\xe2\\x80\\x99", "'", replace_all("\\xe2\\x80\\x93", "-", text))
  text <- replace_all("^'|(?<=[0-9])[.,]-+(?= |$)", "", replace_all("^=\"(.*)\"$", "\\1", text))
  text <- replace_all("^([^0-9(]*)[(] ?([^()]*[0-9][^()]*?) ?[)]([^()]*)$", "-\\1\\2\\3", text)
  replace_all("^([^-]*[0-9][^-]*?) ?-( [^0-9].*)?$", "-\\1\\2", text)
}

# For each tidy text: its signed `digits` or NA, what stands `before` and `after` them, and whether
# it is a detection `limit`.
split_numbers <- function(text) {
  wide <- which(matches("\\xef\\xbc", text))
  if (length(wide) > 0) text[wide] <- rust("spellings", list(text = text[wide]))$standard
  blank <- character(length(text))
  parts <- list(digits = text, before = blank, after = blank, limit = logical(length(text)))
  odd <- which(!looks_numeric(text))
  parts$digits[odd] <- NA
  odd <- odd[matches("[0-9]", text[odd]) & nchar(text[odd], "bytes") <= 60]
  bare <- with_leading_sign(replace_all(paste0(limit_sign, "|", tolerance), "", text[odd]))
  digits <- replace_all(number_with_unit, "\\1\\3\\4", bare)
  has_unit <- matches(number_with_unit, bare) & looks_numeric(digits)
  odd <- odd[has_unit]
  parts$digits[odd] <- digits[has_unit]
  parts$before[odd] <- replace_all(number_with_unit, "\\2", bare[has_unit])
  parts$after[odd] <- replace_all(number_with_unit, "\\5", bare[has_unit])
  parts$limit[odd] <- matches(limit_sign, text[odd])
  parts
}

# The distinct cells of a text column: their `text`, the number of `rows` with each, each row's
# `place` among them, and split_numbers()'s parts. A cell is `numeric` unless its words are a
# remark, as in "Error 5" or "3 samples lost". Training takes words that many cells share for a
# unit. New rows have the `unit` of their `reader`, or a common one.
number_cells <- function(x, reader = NULL) {
  x <- as.character(without_value_labels(x))
  distinct <- unique(x)
  place <- match(x, distinct)
  cells <- list(text = tidy_text(distinct), place = place, rows = tabulate(place, length(distinct)))
  cells <- c(cells, split_numbers(cells$text))
  cells$unit <- as_utf8(paste0(cells$before, cells$after))
  units <- unique(cells$unit)
  keys <- unit_key(units)
  unit_place <- match(cells$unit, units)
  cells$key <- keys[unit_place]
  is_word <- matches("^[A-Za-z]$", cells$before)
  cells$common <- (matches(currency, units) | matches(common_unit, keys))[unit_place] & !is_word
  number <- !is.na(cells$digits)
  share <- stats::ave(cells$rows * number, match(cells$key, keys), FUN = sum) /
    sum(cells$rows[number])
  usual <- cells$common | cells$key %in% c("", unit_key(reader$measure$unit))
  is_shared <- is.null(reader) & share >= ifelse(nzchar(cells$before), 0.5, 0.1)
  cells$numeric <- number & (usual | is_shared)
  cells
}

# Whether the words around the numbers make them labels: "B12", "Line 1", "1A", or a few pack sizes.
are_labels <- function(cells) {
  worded <- !is.na(cells$digits) & nzchar(cells$unit)
  few <- length(cells$text) <= few_values
  whole <- !any(matches("[.,][0-9]", cells$digits[worded]))
  named <- nzchar(cells$before) & !cells$common
  several <- length(unique(cells$key[worded])) > 1
  lettered <- all(matches("^[0-9]+[A-Za-z]+$", cells$text[worded]))
  if (sum(cells$rows[worded]) <= sum(cells$rows[!is.na(cells$digits)]) / 2) {
    few && lettered && any(worded)
  } else if (all(named[worded])) {
    whole || few || !any(matches("[ =]", cells$text[worded]))
  } else {
    (lettered && (few || (several && !all(cells$common[worded])))) ||
      (several && few && sum(cells$rows) >= 2 * length(cells$text))
  }
}

# What stands for a gap, and what loggers and spreadsheets write where a reading failed. Other text
# may be anyone's note, and a model does not quote it.
gap_text <- "(?i)^(#?n[./]?a[.]?|nan|null|[-?.*]+|missing)$"
status_text <- paste0(
  gap_text, "|^(n[./]?d[.]?|none|nil|#[a-z/0]+[!?]|bad( input| data)?|error|err|fail(ed)?|",
  "(i/o )?timeout|shutdown|off(line)?|no data|calc failed|comm fail|not connect)$"
)
flag_text <- c("FALSE", "TRUE", "False", "True", "false", "true")
# Among a few codes, these are a state like the others.
state_text <- "(?i)^(none|nil|off)$"

# Whether a few values are the labels of one category, which is right even if they are numbers too:
# whole numbers beside words (1, 2, A) or with a leading zero, and bands ("< 1", "> 5"; "2", "> 2").
are_codes <- function(cells, is_target) {
  is_word <- !cells$numeric & (!matches(status_text, cells$text) | matches(state_text, cells$text))
  bare <- cells$digits[cells$numeric & !cells$limit]
  is_band <- cells$limit & (length(bare) == 0 | (!is_target & cells$digits %in% bare))
  is_label <- (is_word & !cells$text %in% flag_text) | is_band | matches("^0[0-9]", cells$text)
  length(cells$text) <= few_values && sum(cells$rows) >= 2 * length(cells$text) &&
    any(is_label & cells$rows >= 3) && !any(matches("[.,]", bare))
}

# A factor holds labels, unless it is plainly a measurement that R's readers took for text: one with
# decimals that hardly repeat, or with many levels of which some have a comma, a unit or a remark.
is_declared_category <- function(cells) {
  few <- length(cells$text) <= few_values
  repeats <- sum(cells$rows) >= 2 * length(cells$text)
  all(matches("^[A-Za-z]{0,3}-?[0-9]+$", cells$text)) ||
    sum(few, repeats, all(matches(plain_number, cells$text))) >= 2
}

# "numeric text" if most rows, or most of many distinct values, are numbers.
text_kind <- function(x, is_target = FALSE) {
  x <- x[!is_blank(x)]
  if (length(x) == 0) {
    return("empty")
  }
  cells <- number_cells(x[thin(length(x), 5e4)])
  if ((is.factor(x) && is_declared_category(cells)) || are_codes(cells, is_target)) {
    return("category")
  }
  numeric <- cells$numeric
  if (are_labels(cells)) {
    # Among a few such labels, "316" is one like "316L".
    numeric <- numeric & !nzchar(cells$unit) &
      (length(numeric) > few_values | matches("[.,]", cells$text))
  }
  # A sensor that was down for most of the table: a few fractional readings among one status text.
  down <- sum(!numeric) == 1 && sum(matches("[.,]", cells$digits[numeric])) >= 2
  mostly <- sum(cells$rows[numeric]) > sum(cells$rows) / 2 ||
    (sum(numeric) >= 5 && mean(numeric) > 0.5)
  if (mostly || down) "numeric text" else "category"
}

# As text_kind(), for a column that is expected to hold readings: "numeric text" even if most or
# all of it is status text.
reading_kind <- function(x, ...) {
  if (!is_text(x) || !is_single_column(x)) {
    return("number")
  }
  cells <- number_cells(x[thin(length(x), 5e4)])
  words <- !cells$numeric & !is_blank(cells$text) & !matches(status_text, cells$text)
  may_be_labels <- is.factor(x) || any(words) || (any(cells$numeric) && are_labels(cells))
  if (may_be_labels && text_kind(x) == "category") "category" else "numeric text"
}
