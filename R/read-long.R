# A long export, with one row for each reading and a column of tags.

# The name of the column that says which signal each row's `value` belongs to, or NULL. Such a table
# has no measurement but that one. `time` names a column that is known to hold the times.
tag_column <- function(table, value, y, time = NULL) {
  if (ncol(table) > 8 || nrow(table) < 12) {
    return(NULL)
  }
  rows <- thin(nrow(table), 5000)
  others <- lapply(Filter(is_single_column, as.list(table)[names(table) != value]), `[`, rows)
  kinds <- vapply(others, column_kind, "")
  timed <- kinds == "time" | vapply(others, is_time_text, TRUE) | names(others) %in% time |
    has_word("t|ts|time|timestamp|date|datetime", names(others))
  varied <- vapply(others, function(x) length(unique(x)), 0)
  counter <- has_word("id|index|row|x", names(others)) & varied == length(rows)
  if (any(kinds %in% c("number", "numeric text") & !timed & !counter & varied > 5)) {
    return(NULL)
  }
  is_tag <- function(name) {
    codes <- label_codes(others[[name]])
    named <- has_word("tag|tagname|signal|sensor|variable|parameter|point|channel|name", name) &&
      has_word("value|val|reading|result|measurement", value)
    named || (any(timed) && are_separate_signals(y[rows], codes, others[[which(timed)[1]]]))
  }
  Find(is_tag, names(others)[kinds == "category" & !timed & varied > 1])
}

# Series that run side by side in time, and whose values hardly overlap.
are_separate_signals <- function(y, codes, stamps) {
  known <- which(is.finite(y) & !is.na(codes))
  moments <- match(stamps, unique(stamps))[known]
  y <- y[known]
  codes <- codes[known]
  within <- stats::var(y - stats::ave(y, codes))
  isTRUE(within < 0.02 * stats::var(y)) && min(table(codes)) >= 5 && mean(duplicated(moments)) > 0.3
}

# For the paper's functions. The last of the numeric `columns` would be the one of values.
warn_if_long <- function(table, columns) {
  value <- names(columns)[length(columns)]
  tag <- if (length(columns) > 0) tag_column(table, value, columns[[length(columns)]])
  if (!is.null(tag)) warn_selfx("faults", describe_long_table(tag, value))
}
