# Text columns that hold numbers. One decimal comma or one "Bad Input" makes R's readers keep a
# whole column as text, and it must then be neither skipped nor taken for categories.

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
  found <- matches(number_with_unit, bare) & looks_numeric(digits)
  odd <- odd[found]
  parts$digits[odd] <- digits[found]
  parts$before[odd] <- replace_all(number_with_unit, "\\2", bare[found])
  parts$after[odd] <- replace_all(number_with_unit, "\\5", bare[found])
  parts$limit[odd] <- matches(limit_sign, text[odd])
  parts
}

# The distinct cells of a text column: their `text`, the number of `rows` with each, each row's
# `place` among them, and split_numbers()'s parts. A cell is `numeric` unless its words are a
# remark, as in "Error 5" or "3 samples lost". `unit` is one that is known already.
number_cells <- function(x, unit = NULL) {
  x <- as.character(without_value_labels(x))
  distinct <- unique(x)
  place <- match(x, distinct)
  cells <- list(text = tidy_text(distinct), place = place, rows = tabulate(place, length(distinct)))
  cells <- c(cells, split_numbers(cells$text))
  cells$unit <- as_utf8(paste0(cells$before, cells$after))
  units <- unique(cells$unit)
  keys <- unit_key(units)
  own <- match(cells$unit, units)
  cells$key <- keys[own]
  is_word <- matches("^[A-Za-z]$", cells$before)
  cells$common <- (matches(currency, units) | matches(common_unit, keys))[own] & !is_word
  number <- !is.na(cells$digits)
  share <- stats::ave(cells$rows * number, match(cells$key, keys), FUN = sum) /
    sum(cells$rows[number])
  usual <- cells$common | cells$key %in% c("", unit_key(unit))
  cells$numeric <- number & (usual | share >= ifelse(nzchar(cells$before), 0.5, 0.1))
  cells
}

# Whether the words around the numbers make them labels: "B12", "Line 1", "1A", or a few pack sizes.
are_labels <- function(cells) {
  worded <- !is.na(cells$digits) & nzchar(cells$unit)
  few <- length(cells$text) <= 20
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

# What loggers and spreadsheets write for no reading. Other text may be anyone's note, and a model's
# steps do not quote it.
status_text <- paste0(
  "(?i)^(#?n[./]?[ad][.]?|nan|null|none|nil|[-?.*]+|#[a-z/0]+[!?]|bad( input| data)?|error|err|",
  "fail(ed)?|(i/o )?timeout|shutdown|off(line)?|no data|missing|calc failed|comm fail|not connect)$"
)

# Whether a few whole numbers and short words are the labels of one category: 1, 2, 3, A and B.
are_codes <- function(cells) {
  words <- !cells$numeric & matches("^[[:alnum:]]{1,8}$", cells$text) &
    !matches(status_text, cells$text)
  length(cells$text) <= 20 && all(matches("^[0-9]+$", cells$text[cells$numeric])) &&
    any(words & cells$rows >= 3) && !any(matches("(?i)^(true|false)$", cells$text))
}

# "numeric text" if most rows, or most of many distinct values, are numbers. A factor whose few
# levels are all plain numbers was made on purpose, and is a category.
text_kind <- function(x) {
  on_purpose <- is.factor(x)
  x <- x[!is_blank(x)]
  if (length(x) == 0) {
    return("empty")
  }
  cells <- number_cells(x[thin(length(x), 5e4)])
  on_purpose <- on_purpose && length(cells$text) <= 20 && all(matches(plain_number, cells$text))
  if (on_purpose || are_codes(cells)) {
    return("category")
  }
  numeric <- cells$numeric
  if (are_labels(cells)) {
    # Among a few such labels, "316" is one like "316L".
    numeric <- numeric & !nzchar(cells$unit) & (length(numeric) > 20 | matches("[.,]", cells$text))
  }
  # A sensor that was down for most of the table: a few fractional readings among one status text.
  down <- sum(!numeric) == 1 && sum(matches("[.,]", cells$digits[numeric])) >= 2
  mostly <- sum(cells$rows[numeric]) > sum(cells$rows) / 2 ||
    (sum(numeric) >= 5 && mean(numeric) > 0.5)
  if (mostly || down) "numeric text" else "category"
}
