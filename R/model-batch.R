# New rows for a model in service, and the faults that they may hold.

# For each column, what core/src/usual.rs finds.
describe_signals <- function(x, threads = 1) {
  rust("usual", list(x = as.matrix(x)), threads)$signals
}

# `signals` holds the inputs and, last, any target, in the order of time, with their `usual`
# behaviour and `names`; `inputs` has the categories too. `labelled` has the `x`, `y`, `times` and
# `place` in `signals` of the rows that can be predicted and have the target.
read_batch <- function(model, newdata, threads, need_target = FALSE) {
  table <- as_table(newdata, "newdata")
  if (nrow(table) == 0) abort_selfx("rows", "`newdata` is empty.")
  design <- model$design
  y <- design_target(design, table)
  if (is.null(y) && need_target) find_columns(table, design$target$columns, "newdata")
  made <- design_matrix(design, table, threads, most_slips = rare_share)
  for (text in made$repairs$text) note(text)
  timed <- !is.null(design$time$column) && has_columns(table, design$time$column)
  timeline <- if (timed) table_timeline(design, table, "newdata", TRUE) else made$timeline
  if (!is.null(y)) y <- lab_samples_of(design, replace(y, made$idle, NA), timeline)
  if (length(made$idle) > 0) {
    note("Left out ", count_of(length(made$idle), "row"), " of a shutdown.")
    timeline$order <- setdiff(timeline$order, made$idle)
  }
  if (length(timeline$order) == 0) {
    abort_selfx("rows", "Every row of `newdata` lacks its time, or belongs to a shutdown.")
  }
  place <- match(made$rows, timeline$order)
  known <- which(!is.na(y[made$rows]) & !is.na(place))
  known <- known[order(timeline$position[made$rows[known]])]
  watched <- sort(unique(design$features$input[design$features$kind == "value"]))
  signals <- cbind(made$inputs[, watched, drop = FALSE], y)[timeline$order, , drop = FALSE]
  list(
    signals = replace(signals, !is_usable(signals), NA), watched = watched,
    inputs = made$inputs[timeline$order, , drop = FALSE],
    usual = c(model$usual$inputs[watched], if (!is.null(y)) list(model$usual$target)),
    names = c(input_names(model)[watched], if (!is.null(y)) model$target), has_target = !is.null(y),
    labelled = list(
      x = unname(made$x[known, , drop = FALSE]), y = as.double(y[made$rows[known]]),
      times = timeline$times[made$rows[known]], place = place[known]
    )
  )
}

# The `reasons` to distrust a batch, and for each row of its `signals` whether it is `faulty`.
find_faults <- function(model, batch) {
  faulty <- logical(nrow(batch$signals))
  reasons <- character()
  for (j in seq_along(batch$names)) {
    rows <- which(!is.na(batch$signals[, j]))
    values <- batch$signals[rows, j]
    is_target <- batch$has_target && j == length(batch$names)
    usual <- batch$usual[[j]]
    found <- list(
      "is stuck" = if (is_target || is_continuous(usual)) {
        is_stuck(
          values, usual, before = if (is_target) utils::tail(model$kept$y, 2 * usual$run + 5)
        )
      },
      "is far from its usual range, as if in another unit," = is_off_scale(values, usual)
    )
    for (what in names(Filter(any, found))) {
      faulty[rows[found[[what]]]] <- TRUE
      reasons <- c(reasons, paste0(
        quote_names(batch$names[j]), " ", what, " in ", count_of(sum(found[[what]]), "row"),
        " (", format_number(values[found[[what]]][1], 4), ")."
      ))
    }
  }
  for (j in unique(
    model$design$features$input[!model$design$features$kind %in% c("known", "source")]
  )) {
    term <- model$design$inputs[[j]]
    gaps <- !is_usable(batch$inputs[, j])
    if (is_down(gaps, term$missing %||% 0)) {
      faulty <- faulty | gaps
      reasons <- c(
        reasons, paste0(quote_names(term$name), " is missing in ", count_of(sum(gaps), "row"), ".")
      )
    }
  }
  list(faulty = faulty, reasons = reasons)
}

# Whether a signal has lost a quarter of its readings, beyond chance and its `usual` share of gaps.
is_down <- function(gaps, usual) {
  chance <- stats::pbinom(sum(gaps) - 1, length(gaps), max(usual, 0.01), lower.tail = FALSE)
  chance < 0.001 && mean(gaps) > usual + 0.25 * (1 - usual)
}

# Unlike a set point or a flag, for which a long rest is natural.
is_continuous <- function(usual) {
  usual$distinct >= min(usual$rows / 2, 100)
}

# Runs of one value, much longer than any in training. One may have begun `before`.
is_stuck <- function(values, usual, before = NULL) {
  runs <- rle(c(before, values))$lengths
  utils::tail(rep(runs, runs) > max(2 * usual$run, 4) + 1, length(values))
}

is_off_scale <- function(values, usual) {
  q <- usual$quantiles
  core <- if (q[3] > q[2]) q[2:3] else q[c(1, 4)]
  beyond <- pmax(core[1] - values, values - core[2]) / diff(core)
  off <- beyond > 1.5 & (values < q[1] | values > q[4])
  # A signal in another unit is wrong also where it happens to look right.
  if (length(values) >= 5 && isTRUE(stats::median(beyond) > 0.75 || mean(off) > 0.2)) {
    off <- seq_along(values) >= which(beyond > 0)[1]
  }
  shrunk <- length(values) >= 10 && is_continuous(usual) && any(values != values[1]) &&
    stats::sd(values) < usual$step / 5 && max(abs(values)) < max(abs(core)) / 5
  off %in% TRUE | shrunk
}
