# The plain values of a column, whatever it holds.

is_text <- function(x) {
  is.character(x) || is.factor(x)
}

# A column from haven as a plain one, with NA where its file declares a value to be missing.
without_value_labels <- function(x) {
  if (!inherits(x, "haven_labelled")) {
    return(x)
  }
  values <- as.vector(unclass(x))
  span <- attr(x, "na_range") %||% c(NA, NA)
  declared <- values %in% attr(x, "na_values") | (values >= span[1] & values <= span[2])
  replace(values, which(declared), NA)
}

is_single_column <- function(x) {
  inherits(x, "POSIXlt") || (!is.list(x) && length(x) == NROW(x))
}

# Squares of larger numbers, summed over a table, could overflow.
max_magnitude <- 1e100

is_usable <- function(x) {
  !is.na(x) & abs(x) <= max_magnitude
}

# Needs no memory of the size of `x`.
all_usable <- function(x) {
  all(is_usable(c(min(x, 0), max(x, 0))))
}

# Text in any encoding and locale. Patterns match bytes, so that no text can raise an error.

matches <- function(pattern, text) {
  grepl(pattern, text, perl = TRUE, useBytes = TRUE)
}

replace_all <- function(pattern, replacement, text) {
  gsub(pattern, replacement, text, perl = TRUE, useBytes = TRUE)
}

# In the C locale, R's readers leave UTF-8 text unmarked.
as_utf8 <- function(text) {
  unmarked <- which(Encoding(text) != "latin1" & validUTF8(text))
  text[unmarked] <- `Encoding<-`(text[unmarked], "UTF-8")
  enc2utf8(text)
}

# UTF-8 without padding, and with plain spaces and minus signs.
tidy_text <- function(text) {
  text <- as_utf8(as.character(text))
  odd <- which(matches("^\\s|\\s$|[\\x80-\\xff]", text))
  plain <- replace_all("\\xef\\xbb\\xbf|\\xe2\\x80\\x8b", "", text[odd])
  plain <- replace_all("\\xc2\\xa0|\\xe2\\x80[\\x87\\x89\\xaf]|\\xe3\\x80\\x80", " ", plain)
  plain <- replace_all(
    "^[ \\t\\r\\n]+|[ \\t\\r\\n]+$", "", replace_all("\\xe2\\x88\\x92", "-", plain)
  )
  replace(text, odd, as_utf8(plain))
}

is_blank <- function(x) {
  if (is_text(x)) is.na(x) | !matches("\\S", as.character(x)) else is.na(x)
}

# Whether a name holds one of the `words`, a pattern, as a word of its own: `BatchNo`, `batch_id`.
has_word <- function(words, names) {
  spaced <- replace_all("([a-z])([A-Z])", "\\1 \\2", names)
  matches(paste0("(?i)(^|[^a-z])(", words, ")([^a-z]|$)"), spaced)
}

# The labels of a category, however they are spelled.

# Labels in one spelling: UTF-8, trimmed, and NA if blank.
as_labels <- function(x) {
  x <- without_value_labels(x)
  # Writing a number as text is slow, so each different one is written once.
  if (!is.vector(x, "numeric")) x <- as.character(x)
  distinct <- unique(x)
  labels <- as.character(distinct)
  # That keeps 15 digits, and an id may have 16.
  is_long <- if (is.double(distinct)) which(abs(distinct) > 1e15 & abs(distinct) <= 2^53)
  labels <- tidy_text(replace(labels, is_long, sprintf("%.0f", as.double(distinct[is_long]))))
  replace(labels, is_blank(labels), NA)[match(x, distinct)]
}

# Equal for labels that differ only in case, spacing or a closing full stop.
fold_case <- function(labels) {
  as_utf8(rust("spellings", list(text = as_utf8(labels)))$folded)
}

# The different labels, commonest first.
distinct_labels <- function(labels) {
  distinct <- unique(labels[!is.na(labels)])
  distinct[order(-tabulate(match(labels, distinct), length(distinct)))]
}

# As distinct_labels(), but a rare spelling that differs from one common label only in case is left
# out, and so read as that label.
learn_levels <- function(labels) {
  levels <- distinct_labels(labels)
  counts <- tabulate(match(labels, levels), length(levels))
  folded <- fold_case(levels)
  commonest <- match(folded, folded)
  rare <- counts <= counts[commonest] / 3 & counts < min(max(0.05 * sum(counts), 5), 30)
  rivals <- tabulate(commonest[!rare], length(levels))[commonest] > 1
  levels[!rare | rivals]
}

# The position of each of `values` among the `levels`: 0 for an unseen label, and NA for none.
match_levels <- function(values, levels) {
  labels <- as_labels(values)
  codes <- match(labels, levels, nomatch = 0)
  open <- which(codes == 0 & !is.na(labels))
  if (length(open) > 0) codes[open] <- match_loosely(values[open], labels[open], levels)
  replace(codes, is.na(labels), NA) + 0
}

match_loosely <- function(values, labels, levels) {
  # R's readers turn the labels "01" and "F" into 1 and FALSE where no other text is beside them.
  if (is.vector(values, "numeric") || is.logical(values)) {
    alike <- suppressWarnings(if (is.logical(values)) as.logical(levels) else as.double(levels))
    return(match(values, alike, nomatch = 0))
  }
  folded <- fold_case(levels)
  folded[folded %in% folded[duplicated(folded)]] <- NA
  distinct <- unique(labels)
  match(fold_case(distinct), folded, nomatch = 0)[match(labels, distinct)]
}

# For a column that says which rows belong together: a number for each label, or NA for none.
label_codes <- function(x) {
  labels <- as_labels(x)
  match_levels(labels, learn_levels(labels))
}
