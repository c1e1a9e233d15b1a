# Which readings of an export are one series. Lines that share a tag's name must never be averaged.

# Labels tell series apart if at least this share of the rows have the time of another, and the
# labels leave at most that share of those.
repeated_share <- 0.05
# Or if they change in this share of the steps of a tag and so many times, and its values then move
# so many times as far as under one label.
alternating_share <- 0.25
least_turns <- 10
alternating_moves <- 2

line_words <- "line|unit|train|machine|reactor|plant|site|station|channel|id|no|nr|number"

# The columns of labels that split the tags of a `digest` into series, besides the user's `tag`.
learn_splits <- function(digest, export, request, quality) {
  table <- digest$table
  if (!export$is_long && !is.null(request$tag) && is.null(request$value)) {
    return(if (has_columns(table, request$tag)) request$tag else character())
  }
  labels <- varying_labels(table, export, request, names(quality))
  tags <- digest$tags$places %||% integer(nrow(table))
  splits <- labels_at_one_time(labels, tags, digest$times)
  if (length(splits) > 0 && !export$is_long && export$label != "lab") {
    check_not_long_export(table, splits, request)
  }
  if (length(labels) > length(splits)) {
    series <- combinations_of(c(list(tags), labels[splits]))$places
    readings <- take_columns(table, reading_columns(table, export, request))
    splits <- c(
      splits, labels_in_turn(labels[!names(labels) %in% splits], series, readings, export)
    )
  }
  splits
}

# For each column of a `table` that could tell series apart, the number of each row's label.
varying_labels <- function(table, export, request, except) {
  names <- other_columns(table, export, request) %||% setdiff(names(table), request$time)
  is_label <- function(name) {
    x <- table[[name]]
    may_be <- export$is_long || has_word(line_words, name) || reading_kind(x) == "category"
    is_single_column(x) && may_be && has_few_values(x)
  }
  labels <- lapply(table[Filter(is_label, setdiff(names, except))], distinct_places)
  lapply(Filter(function(part) length(part$distinct) > 1, labels), `[[`, "places")
}

# The fewest of the `labels` that tell apart the readings which a tag has at one time.
labels_at_one_time <- function(labels, tags, times) {
  repeats <- function(names) {
    sum(duplicated(combinations_of(c(list(tags, times), labels[names]))$places))
  }
  at_first <- left <- if (length(labels) > 0) repeats(character()) else 0
  chosen <- character()
  if (at_first < max(repeated_share * length(times), 2)) {
    return(chosen)
  }
  labels <- labels[order(vapply(labels, max, 0))]
  while (length(chosen) < length(labels)) {
    others <- setdiff(names(labels), chosen)
    counts <- vapply(others, function(name) repeats(c(chosen, name)), 0)
    if (min(counts) >= left) break
    chosen <- c(chosen, others[which.min(counts)])
    left <- min(counts)
    if (left <= repeated_share * at_first) {
      return(chosen)
    }
  }
  character()
}

# Those `labels` under which each of the `series` has values of its own, in turn
# with the others. A warning names the labels that may be lines, although they are not taken for
# those.
labels_in_turn <- function(labels, series, readings, export) {
  rows <- order(series)
  follows <- diff(series[rows]) == 0
  values <- Map(plain_numbers, readings, names(readings))
  changing <- vapply(labels, function(label) mean(diff(label[rows])[follows] != 0), 0)
  usual_move <- function(x, rows, follows) mean(abs(diff(x[rows]))[follows], na.rm = TRUE)
  are_apart <- function(label) {
    within <- order(series, label)
    stays <- diff(series[within]) == 0 & diff(label[within]) == 0
    ratios <- vapply(
      values, function(x) usual_move(x, rows, follows) / usual_move(x, within, stays), 0
    )
    isTRUE(stats::median(ratios, na.rm = TRUE) > alternating_moves)
  }
  is_alternating <- changing > max(alternating_share, least_turns / sum(follows))
  in_turn <- as.character(names(Filter(are_apart, labels[which(is_alternating)])))
  # In a wide table, a grade that changes from row to row looks the same, and is no line.
  splits <- in_turn[export$is_long | has_word(line_words, in_turn)]
  doubtful <- setdiff(if (export$is_long) names(labels)[which(changing > 0)] else in_turn, splits)
  if (length(doubtful) > 0 && export$label != "lab") {
    warn_selfx(
      "series", "Readings that differ in ", quote_names(doubtful),
      " were taken for one series. If ",
      "such a column tells lines or units apart, add it to `tag`",
      if (export$is_long) ". If it holds codes of quality, name it in `quality`", "."
    )
  }
  splits
}

# With a single column of readings, the labels are the names of tags, and the table is a long one.
check_not_long_export <- function(table, splits, request) {
  readings <- setdiff(names(table), c(request$time, splits))
  if (sum(!vapply(table[readings], is_text, TRUE)) <= 1 && length(readings) <= 3) {
    abort_selfx(
      "long", "`data` has several rows for each time, and ", quote_names(splits), " tells them ",
      "apart. Name that in `tag`, and the column of readings in `value`."
    )
  }
}

# For the `tags` of a digest, the common spelling of each that is a rare one of another's, by its
# name. The two must have no time in common.
learn_tag_spellings <- function(digest, export, request) {
  if (!export$is_long || length(request$tag) > 1) {
    return(NULL)
  }
  labels <- digest$tags$labels[[1]][digest$tags$places]
  levels <- learn_levels(labels)
  rare <- setdiff(labels, c(levels, NA))
  common <- levels[match_levels(rare, levels)]
  is_alike <- vapply(seq_along(rare), FUN.VALUE = TRUE, function(k) {
    !any(digest$times[labels %in% rare[k]] %in% digest$times[labels %in% common[k]])
  })
  if (any(is_alike)) {
    note(
      "Read the tag ", some_texts(rare[is_alike]), " as ", some_texts(common[is_alike]),
      ", since it is rare and differs only in spelling."
    )
  }
  stats::setNames(common, rare)[is_alike]
}

# The series of one `column` of readings in a `window`: their `names`, the `parts` that those are
# joined from, and each row's place among them. The places are NULL for a single series.
series_in <- function(window, column, export, request, layout) {
  combinations <- window$tags
  if (length(layout$splits) > 0) {
    columns <- take_columns(window$table, c(if (export$is_long) request$tag, layout$splits))
    combinations <- combinations_of(columns)
  }
  parts <- unname(c(if (!export$is_long) list(column), combinations$labels))
  respelled <- match(parts[[1]], names(layout$spellings))
  parts[[1]] <- ifelse(is.na(respelled), parts[[1]], layout$spellings[respelled])
  parts <- do.call(cbind, parts)
  names <- apply(parts, 1, function(labels) paste(labels[!is.na(labels)], collapse = "."))
  # A reading of a long table needs a tag.
  if (export$is_long) {
    names[rowSums(!is.na(parts[, seq_along(request$tag), drop = FALSE])) == 0] <- NA
  }
  list(names = names, parts = parts, places = combinations$places)
}
