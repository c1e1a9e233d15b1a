# Rows whose target is no measurement of a running plant: a laboratory value that was filled in
# between samples, a shutdown, or a logger that froze. core/src/screen finds them.

# Returns `y` with NA in such rows, the `steps` that say so, how the `lab`
# samples lie, what marks a `shutdown`, the rows with `extremes` of the target, and which
# of the `described` inputs are `copies` of it. `raw` is the target before any transform.
screen_rows <- function(described, y, raw, table, time, group, target) {
  x <- values_matrix(lapply(described, `[[`, "values"), length(y))
  colnames(x) <- described_names(described)
  kinds <- pluck(described, "kind", "")
  dotted <- vapply(described, function(input) length(input$term$dotted) > 0, TRUE)
  found <- find_odd_rows(
    x, replace(raw, is.na(y), NA), row_sequence(table, time, group), kinds == "category",
    which(dotted & kinds == "number")
  )
  found$y <- replace(y, is.na(found$y), NA)
  if (!is.null(found$shutdown)) found$shutdown$level <- stats::median(y[found$shutdown$rows])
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
  if (sum(!is.na(found$y)) < 8) {
    abort_selfx(
      "rows", paste(steps, collapse = " "), " That leaves fewer than the 8 rows that a model needs."
    )
  }
  spacing <- stats::median(diff(which(!is.na(y))))
  every <- found$lab$every %||% if (spacing > 2) as.double(spacing)
  lab <- if (!is.null(every)) list(every = every, before = isTRUE(found$lab$before == 1))
  c(found[c("y", "copies", "extremes")], list(steps = steps, shutdown = found$shutdown, lab = lab))
}

# What core/src/screen/rows.rs finds. Only the `optional` inputs may be copies of the target.
find_odd_rows <- function(x, y, sequence, labelled = logical(ncol(x)), optional = integer()) {
  args <- list(x = x, y = y, labelled = labelled, optional = optional, sequence = sequence)
  found <- rust("odd_rows", args)
  if (!is.null(found$shutdown)) found$shutdown$names <- colnames(x)[found$shutdown$inputs]
  found$between <- sum(is.na(found$y) & !is.na(y)) - length(
    union(found$shutdown$rows, found$frozen)
  )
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
  list(order = order, times = as.double(times), series = match(series, unique(series)))
}

# The target of new rows, with NA between the samples if it is a laboratory value that is filled in.
lab_samples_of <- function(design, y, raw, timeline) {
  if (is.null(design$lab)) {
    return(y)
  }
  sequence <- list(
    order = timeline$order, times = as.double(timeline$times %||% seq_along(y)),
    series = timeline$series
  )
  rows <- rust(
    "lab_samples", c(list(y = replace(raw, is.na(y), NA), sequence = sequence), design$lab)
  )$rows
  if (is.null(rows)) y else replace(rep(NA_real_, length(y)), rows, y[rows])
}

describe_lab <- function(found, target) {
  paste0(
    quote_names(target), " was ", if (found$lab$held == 1) "held" else "interpolated", " in ",
    count_of(found$between, "row"), " between ",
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
    rust(
      "shutdown_rows", c(list(x = inputs[, rule$inputs, drop = FALSE]), rule[c("lower", "upper")])
    )$rows
  }
}

# For modeling.owa(), which learns from every row that it is given.
warn_of_filled_rows <- function(table, x, y, rows, target) {
  all <- match(seq_len(nrow(table)), rows)
  found <- find_odd_rows(x[all, , drop = FALSE], y[all], row_sequence(table, NULL, NULL))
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

described_names <- function(described) {
  vapply(described, function(input) input$term$name, "")
}

# The one numeric column that the target is computed from, or else the target `y` itself.
raw_target <- function(term, columns, y) {
  raw <- columns[term$columns]
  if (length(raw) == 1 && is.vector(raw[[1]], "double")) raw[[1]] else y
}
