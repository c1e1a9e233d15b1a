# Rows whose target is no measurement of a running plant: a laboratory value that was filled in
# between samples, a shutdown, or a logger that froze. core/src/screen finds them.

# Returns `y` with NA in such rows, the `steps` that say so, the usual number of rows between
# samples as `lab_every`, and what marks a `shutdown`. `described` holds the inputs.
screen_rows <- function(described, y, table, time, group, target) {
  x <- values_matrix(lapply(described, `[[`, "values"), length(y))
  colnames(x) <- described_names(described)
  found <- find_filled_rows(
    x, pluck(described, "kind", "") == "category", y, row_sequence(table, time, group)
  )
  learned <- replace(y, c(found$shutdown$rows, found$frozen, found$between), NA)
  steps <- c(
    if (!is.null(found$shutdown)) {
      paste0(
        "Found ", describe_shutdown(found$shutdown, target), ". They are left out of the training ",
        "and of the error, and such rows are predicted to be ", format_number(found$shutdown$level),
        "."
      )
    },
    if (length(found$frozen) > 0) {
      paste0(
        "Did not train on ", count_of(length(found$frozen), "row"), " in which all values froze."
      )
    },
    if (!is.null(found$lab)) paste0(describe_lab(found, target), ". Only the samples are used.")
  )
  if (sum(!is.na(learned)) < 8) {
    abort_selfx(
      "rows", paste(steps, collapse = " "), " That leaves fewer than the 8 rows that a model needs."
    )
  }
  spacing <- stats::median(diff(which(!is.na(y))))
  list(
    y = learned, steps = steps, shutdown = found$shutdown,
    lab_every = found$lab$every %||% if (spacing > 2) as.double(spacing)
  )
}

# The `shutdown`, the `frozen` rows, and the `lab` samples with the rows `between` them.
find_filled_rows <- function(x, labelled, y, sequence) {
  found <- list()
  known <- sequence$order[!is.na(y[sequence$order])]
  if (ncol(x) == 0 || length(known) < 8) {
    return(found)
  }
  columns <- thin(ncol(x), 200)
  args <- list(x = x[known, columns, drop = FALSE], y = y[known], labelled = labelled[columns])
  state <- rust("shutdown", args)
  found$frozen <- known[state$frozen]
  if (!is.null(state$rows)) {
    found$shutdown <- c(
      list(rows = known[state$rows], names = colnames(x)[columns[state$inputs]]),
      state[c("lower", "upper", "level")]
    )
  }
  y[c(found$shutdown$rows, found$frozen)] <- NA
  numbers <- which(!labelled)[thin(sum(!labelled), 50)]
  found$lab <- find_lab_samples(y, sequence, x = x[sequence$order, numbers, drop = FALSE])
  if (!is.null(found$lab)) found$between <- setdiff(which(!is.na(y)), found$lab$rows)
  found
}

# The `order` of the rows in time and series by series, with their `times` and `series`.
row_sequence <- function(table, time, group) {
  group <- group %||% batch_column(table)
  column <- time %||% stamp_column(table)
  series <- if (is.null(group)) numeric(nrow(table)) else label_codes(take_column(table, group))
  stamps <- if (!is.null(column)) take_column(table, column)
  times <- if (!is.null(column)) attempt(time_values(stamps, list(column = column)))
  order <- order(series, times %||% seq_along(series))
  steps <- diff(times[order])[diff(series[order]) == 0]
  if (is.null(times) || !isTRUE(all(steps > 0))) times <- order(order)
  list(order = order, times = times, series = match(series, unique(series)))
}

# The `rows` with a real sample, their spacing `every`, and whether the target was `held`; or NULL.
# `...` gives the inputs `x` to detect them by, or else the spacing `every` that training found.
find_lab_samples <- function(y, sequence, ...) {
  order <- sequence$order
  times <- as.double((sequence$times %||% seq_along(y))[order])
  args <- list(y = y[order], times = times, series = as.integer(sequence$series[order]), ...)
  found <- if (sum(!is.na(y)) > 2) rust("lab_samples", args)
  if (length(found) > 0) replace(found, "rows", list(order[found$rows]))
}

# The target of new rows, with NA between the samples if it is a laboratory value that is filled in.
lab_samples_of <- function(design, y, timeline) {
  found <- if (!is.null(design$lab_every)) find_lab_samples(y, timeline, every = design$lab_every)
  if (is.null(found)) y else replace(rep(NA_real_, length(y)), found$rows, y[found$rows])
}

describe_lab <- function(found, target) {
  paste0(
    quote_names(target), " was ", if (found$lab$held == 1) "held" else "interpolated", " in ",
    count_of(length(found$between), "row"), " between ",
    count_of(length(found$lab$rows), "real sample"),
    ", about one in ", format_count(round(found$lab$every)), " rows"
  )
}

describe_shutdown <- function(shutdown, target) {
  paste0(
    count_of(length(shutdown$rows), "row"), " of a shutdown, in which ",
    quote_names(c(target, shutdown$names), most = 5), " are far from their running values"
  )
}

# The `inputs` that tell a shutdown by lying between `lower` and `upper`, and the target's `level`
# then. `names` are those of the design's inputs.
shutdown_rule <- function(shutdown, names) {
  kept <- utils::head(which(shutdown$names %in% names), 8)
  if (length(kept) > 0) {
    list(
      inputs = match(shutdown$names[kept], names), lower = shutdown$lower[kept],
      upper = shutdown$upper[kept], level = shutdown$level
    )
  }
}

idle_rows <- function(rule, inputs) {
  if (!is.null(rule)) {
    rust("shutdown_rows", c(list(x = inputs[, rule$inputs, drop = FALSE]), rule))$rows
  }
}

# For modeling.owa(), which learns from every row that it is given.
warn_of_filled_rows <- function(table, x, y, rows, target) {
  all <- match(seq_len(nrow(table)), rows)
  found <- find_filled_rows(
    x[all, , drop = FALSE], logical(ncol(x)), y[all], row_sequence(table, NULL, NULL)
  )
  problems <- c(
    if (!is.null(found$shutdown)) paste("The table has", describe_shutdown(found$shutdown, target)),
    if (!is.null(found$lab)) describe_lab(found, target)
  )
  if (length(problems) > 0) {
    warn_selfx(
      "rows", paste0(problems, ". ", collapse = ""), "Such rows make the error look smaller than ",
      "it is. Remove them, or use selfx(), which does."
    )
  }
}
