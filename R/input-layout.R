# Tables that are not one row a moment and one column a signal, and what to do about them.

# A sentence, with a space before it, on how the file should have been read; or NULL. `wanted` is a
# column that was not found.
layout_hint <- function(table, wanted = NULL) {
  header <- header_row(table, wanted)
  first <- if (ncol(table) == 1) c(names(table), as.character(utils::head(table[[1]], 1)))
  if (any(matches("[;\t]", first))) {
    " The file seems to have been read with the wrong separator: try read.csv2() or read.delim()."
  } else if (!is.na(header)) {
    lines <- header - all(matches("^(V|X|[.]{3})[0-9]+$", names(table)))
    paste0(
      " Row ", header, " seems to be the header. Read the file again with ",
      if (lines > 0) {
        paste0("skip = ", lines, ", or more if empty lines stand above it")
      } else {
        "header = TRUE"
      },
      "."
    )
  }
}

# The first of the top rows that names the `wanted` column or, under made-up names, all columns.
header_row <- function(table, wanted) {
  top <- lapply(
    Filter(is_text, Filter(is_single_column, utils::head(as.list(table), 50))), utils::head, 20
  )
  if (length(top) == 0 || nrow(table) == 0) {
    return(NA)
  }
  cells <- matrix(tidy_text(unlist(lapply(top, as.character))), ncol = length(top))
  words <- matrix(!is_blank(cells) & !looks_numeric(cells), nrow(cells))
  made_up <- mean(matches("^((V|X|[.]{3})[.]?[0-9]*|Unnamed.*)?$", names(table))) >= 0.5
  plain <- function(x) replace_all("[^A-Za-z0-9,;]", "", x)
  naming <- matches(paste0("(^|[,;])", plain(wanted), "([,;]|$)"), plain(cells)) &
    (!is.null(wanted) && nzchar(plain(wanted)) && (made_up || ncol(table) <= 2))
  full <- rowSums(words) >= 0.8 * min(ncol(table), 50) & !all(words[nrow(cells), ])
  which(rowSums(matrix(naming, nrow(cells))) > 0 | (made_up & full))[1]
}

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

describe_long_table <- function(tag, value) {
  paste0(
    "The table seems to be a long export: ", quote_names(value), " mixes the signals that ",
    quote_names(tag), " names. Give each tag a column of its own, as with reshape() or ",
    "tidyr::pivot_wider()."
  )
}
