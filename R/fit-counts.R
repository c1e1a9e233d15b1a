# Weights that are counts. A table of frequencies is written out before anything is learned from it,
# so that a fold holds out some of a row's cases and not all of them.

# The written-out table has at most so many rows and cells. Past them, each row of it stands for
# several cases, and has their number as its weight.
most_counted_rows <- 2e5
most_counted_cells <- 2e7

# The `table`, its repaired reading `read` and the `config`, with each row as often as its weight
# says if the weights are counts. The `config` then has the `origin` of each row.
written_out <- function(formulas, table, read, config) {
  counts <- counts_in(formulas, table, read, config)
  if (is.null(counts)) {
    return(list(table = table, read = read, config = config))
  }
  room <- max(min(most_counted_rows, most_counted_cells / ncol(table)), nrow(table))
  copies <- pmax(ceiling(counts / max(sum(counts) / room, 1)), 1)
  origin <- rep(seq_along(counts), copies)[sample.int(sum(copies))]
  table[[config$weights]] <- counts / copies
  read$columns <- take_rows(read$columns, origin)
  read$dropped$rows <- which(origin %in% read$dropped$rows)
  read$audit$rows <- lapply(read$audit$rows, function(rows) which(origin %in% rows))
  if (length(config$folds) == length(counts)) config$folds <- config$folds[origin]
  config$origin <- origin
  config$row_counts <- counts
  # `[` would spend most of its time on making the names of repeated rows unique.
  table <- structure(take_rows(table, origin), class = "data.frame", row.names = seq_along(origin))
  list(table = table, read = read, config = config)
}

# The weights if they are counts, and otherwise NULL. Counts are whole numbers, in a table most of
# whose rows have the same inputs as another.
counts_in <- function(formulas, table, read, config) {
  if (is.null(config$weights) || is_in_time(config) || inherits(config$folds, "rset")) {
    return(NULL)
  }
  counts <- read_numbers(take_column(table, config$weights), config$weights)$values
  targets <- columns_of(lapply(formulas, function(formula) variable_term(formula[[2]], table)))
  inputs <- read$columns[!names(read$columns) %in% c(targets, read$dropped$columns)]
  are_whole <- all(is_usable(counts) & counts >= 0 & counts == round(counts)) && any(counts > 1)
  if (are_whole && length(inputs) > 0 && all(vapply(inputs, is_single_column, TRUE))) {
    inputs <- list2DF(unname(inputs))
    if (mean(duplicated(inputs) | duplicated(inputs, fromLast = TRUE)) > 0.5) counts
  }
}

describe_counts <- function(config) {
  counts <- config$row_counts
  if (!is.null(counts)) {
    paste0(
      "Took the weights for counts, since they are whole numbers and rows share their inputs: the ",
      count_of(length(counts), "row"), " stand for ", format_count(sum(counts)), "."
    )
  }
}

# A `model` of written-out rows, with one value for each of the user's rows again.
with_counted_rows <- function(model, config) {
  origin <- config$origin[model$rows]
  places <- match(sort(unique(origin)), origin)
  model$counted <- c(
    rows = sum(config$row_counts[origin[places]]), folds = max(model$folds, na.rm = TRUE)
  )
  # Of a row's copies, one that was held out stands for all.
  held_out <- which(!is.na(model$folds))
  firsts <- held_out[match(origin[places], origin[held_out])]
  places <- ifelse(is.na(firsts), places, firsts)
  by_row <- intersect(row_fields, names(model))
  model[by_row] <- take_rows(model[by_row], places)
  if (!is.null(model$familiar$scales)) model$familiar$scales <- model$familiar$scales[places]
  model$rows <- origin[places]
  model$weights <- config$row_counts[model$rows]
  replace(model, "table_rows", length(config$row_counts))
}
