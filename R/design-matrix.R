# From a table to the target and the matrix of a design (see design.R).

# The target `y` in `table`, with NA where it is unusable, its `raw` column, and the number of rows
# of an `unknown` class; or NULL if the table lacks it.
design_target <- function(design, table) {
  if (has_columns(table, design$target$columns)) {
    read <- read_terms(design, list(design$target), table)
    for (text in describe_new_repairs(design, list(design$target), read)$text) note(text)
    y <- replace(read$values[, 1], !is_usable(read$values[, 1]), NA)
    unknown <- 0
    if (!is.null(design$target$levels)) {
      unknown <- sum(y == 0, na.rm = TRUE)
      y <- known_classes(y, design$target)
    }
    list(y = y, unknown = unknown, raw = raw_target(design$target, read$columns, y))
  }
}

# The matrix `x` for the `rows` of `table` that can be predicted, in the order of time; with a known
# target, also their `ages` and whether they are `stale`. For all rows, the `inputs` and their
# `timeline`. The rows in which the plant is `idle`, the target is only `held`, and each input is
# `undefined`; the counts of `respelled` labels, and the `repairs` made.
design_matrix <- function(design, table, threads) {
  table <- with_unknown_target(with_times(table, design$time$clock), design)
  read <- read_terms(design, design$inputs, table)
  inputs <- read$values
  timeline <- table_timeline(design, table, "newdata")
  idle <- idle_rows(design$shutdown, inputs)
  held <- NULL
  for (j in if (!is.null(design$ages)) inputs_with(design, "known")) {
    y <- replace(inputs[, j], idle, NA)
    inputs[, j] <- only_samples(design, y, raw_target(design$target, read$columns, y), timeline)
    held <- held_rows(design, inputs[, j], timeline)
    inputs[held, j] <- NA
  }
  wanted <- if (!design$fills_gaps) predictable_rows(inputs, input_names(design))
  made <- derive_features(design, inputs, timeline, threads, wanted)
  if (!is.null(design$ages)) made <- with_staleness(made, design, inputs, timeline)
  if (design$needs_input && anyNA(inputs)) made <- take_rows(made, !is_blind(made, design, inputs))
  c(made, list(
    inputs = inputs, timeline = timeline, idle = idle, held = held, undefined = read$undefined,
    respelled = read$respelled, repairs = describe_new_repairs(design, design$inputs, read)
  ))
}

# The gaps that read_terms() made, as one `text` or NULL. They are `usual` if training had some too.
describe_new_repairs <- function(design, terms, read) {
  if (length(read$gaps) > 0 || any(lengths(read$undefined) > 0)) {
    undefined <- describe_undefined(terms, read$undefined)
    usual <- vapply(design$readers[names(read$gaps)], function(own) isTRUE(own$gaps > 0), TRUE)
    text <- paste(c(describe_new_gaps(read$gaps), undefined), collapse = " ")
    list(text = text, usual = all(usual) && is.null(undefined))
  }
}

# Whether each of the `made` rows has no value of any input, now or earlier.
is_blind <- function(made, design, inputs) {
  earlier <- feature_is(design$features, "looks_back")
  rowSums(!is.na(inputs[made$rows, measured_inputs(design), drop = FALSE])) == 0 &
    rowSums(!is.na(made$x[, earlier, drop = FALSE])) == 0
}

# `x` and its `rows`: those of the `wanted` rows, or of all, that have the history for every
# feature.
derive_features <- function(design, inputs, timeline, threads, wanted = NULL) {
  features <- design$features
  order <- timeline$slots
  places <- if (is.null(wanted)) {
    which(!is.na(order))
  } else {
    which(tabulate(wanted, nrow(inputs))[order] > 0)
  }
  if (all(is_unchanged(features))) {
    x <- inputs[order[places], features$input, drop = FALSE]
    return(list(x = if (all_usable(x)) x else replace(x, !is_usable(x), NA), rows = order[places]))
  }
  series <- list(
    depth = timeline$depth, carry = if (uses_history(design)) design$time$lags else 0,
    delay = min(design$time$delay, max_rows), does_without = isTRUE(design$does_without)
  )
  args <- list(
    features = features, inputs = inputs[order, , drop = FALSE], rows = places, series = series
  )
  made <- rust("derive", args, threads, "Preparing inputs")
  list(x = made$x, rows = order[made$rows])
}
