# The labels of a category, however they are spelled.

# Labels in one spelling: UTF-8, trimmed, and NA if blank.
as_labels <- function(x) {
  x <- as.character(without_value_labels(x))
  distinct <- unique(x)
  labels <- tidy_text(distinct)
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
