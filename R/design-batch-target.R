# The target of a design of batches (see design-batch.R): its kind, and the rows that keep it.

fewest_ended_batches <- 8
fewest_units <- 5

check_enough_batches <- function(count, least, design) {
  if (count < least) {
    abort_selfx(
      c("batch", "rows"), "A model of ", quote_names(design$target$name), " needs at least ", least,
      " batches that have ended and have the target. ", quote_names(design$group), " has ", count,
      "."
    )
  }
}

# If fewer than this share of the batches have several values, those are more likely mistakes than a
# target that moves.
most_mistaken_share <- 0.2

# Whether the target `y` is an end quality. One that only nearly is, is an error.
has_one_value_each <- function(y, batches, labels, name) {
  # A rare event also leaves most batches with one value, but with the same one.
  is_mostly_so <- function(found) {
    single <- stats::na.omit(found$first[!found$differs])
    sum(found$differs) < most_mistaken_share * sum(!is.na(found$first)) &&
      length(unique(single)) > max(2, length(single) / 4)
  }
  found <- values_by_batch(y, batches)
  if (!any(found$differs)) {
    return(TRUE)
  }
  if (is_mostly_so(found)) {
    rows <- batches[[which(found$differs)[1]]]
    abort_selfx(
      "batch", quote_names(name), " has one value in most batches, but ",
      enumerate(format_number(unique(stats::na.omit(y[rows])), 7), most = 3), " in ",
      quote_text(labels[rows[1]]), ". If it is the end quality, keep one value for each batch, ",
      "and give two batches two names."
    )
  }
  filler <- stats::quantile(found$first, 0.5, type = 1, na.rm = TRUE, names = FALSE)
  if (is_mostly_so(values_by_batch(replace(y, y == filler, NA), batches))) {
    abort_selfx(
      "batch", quote_names(name), " is ", exact_number(filler), " in each batch until it gets its ",
      "one other value. If it is the end quality, and ", exact_number(filler), " means that it is ",
      "not known yet, say so in `na`."
    )
  }
  FALSE
}

# Only the last row of a batch that has ended keeps the target, and has the batch's weight.
for_end_quality <- function(prepared, is_running) {
  design <- prepared$design
  if (design$time$lags > 0 || is.finite(design$time$delay)) {
    abort_selfx(
      "argument", quote_names(design$target$name), " has one value for each batch, and is ",
      "predicted from the whole batch so far. Leave out `lags` and `delay`."
    )
  }
  given <- values_by_batch(prepared$y, prepared$batches)$rows
  prepared$batches <- until_last_reading(prepared$batches, prepared$inputs, design)
  ends <- last_of_each(prepared$batches)
  values <- replace(prepared$y[given], is_running[ends], NA)
  prepared$y <- replace(rep(NA_real_, length(prepared$y)), ends, values)
  if (!is.null(prepared$weights)) prepared$weights[ends] <- prepared$weights[given]
  count <- sum(!is.na(values))
  check_enough_batches(count, fewest_ended_batches, design)
  check_target_varies(values[!is.na(values)], design$target$name)
  prepared$design$sampling <- NULL
  prepared$design$batch$usual_age <- stats::median(prepared$timeline$ages[ends[!is.na(values)]])
  prepared$steps <- c(prepared$steps, paste0(
    "Took ", quote_names(design$target$name), " for the end quality of ",
    count_of(count, "batch", "batches"),
    if (count < length(ends)) paste(", and left out", length(ends) - count, "that have none yet"),
    "."
  ))
  prepared
}

# Neighbouring rows of a countdown say nearly the same, so it is learned from about so many. Another
# target is limited only by the cells of its features.
most_countdown_rows <- 8000
most_batch_cells <- 1.2e7

for_row_target <- function(prepared, is_running, labels) {
  design <- prepared$design
  batches <- prepared$batches
  ended <- Filter(function(rows) !is_running[rows[1]] && any(!is.na(prepared$y[rows])), batches)
  check_enough_batches(length(ended), fewest_units, design)
  # A life may be counted by the clock, or in cycles of one row each.
  positions <- replace(prepared$timeline$ages, unlist(batches), sequence(lengths(batches)))
  countdown <- if (is.null(design$target$levels)) {
    countdown_of(prepared$y, prepared$timeline$ages, ended) %||%
      countdown_of(prepared$y, positions, ended)
  }
  if (any(is_running)) {
    prepared$y <- with_least_lives(prepared$y, countdown, batches, is_running, design)
    prepared$is_running <- is_running
    prepared$steps <- c(prepared$steps, paste0(
      "Completed the lives of ", count_of(sum(is_running[last_of_each(batches)]), "running unit"),
      " with estimates. The error and the intervals allow for that, but rest on the ",
      length(ended), " that have failed."
    ))
  }
  cells_in_row <- (length(row_kinds) + 1) * ncol(prepared$inputs)
  most <- if (is.null(countdown)) most_batch_cells / cells_in_row else 0
  stride <- ceiling(sum(!is.na(prepared$y)) / max(most, most_countdown_rows))
  # A running unit's life is completed from its latest row.
  latest <- Filter(function(row) is_running[row], last_of_each(batches))
  prepared$y <- replace(
    every_so_many(prepared$y, batches, stride, labels), latest, prepared$y[latest]
  )
  prepared$design$batch[c("counts_down", "stride")] <- list(!is.null(countdown), stride)
  prepared$steps <- c(prepared$steps, if (stride > 1) {
    paste0("Learned from one row in ", stride, " of each batch. The others supply their history.")
  })
  prepared
}

# A target counts down if it falls with the age alone, at one rate to within this share.
countdown_tolerance <- 0.05

# If the target `y` counts down with the `ages` in the `batches`: those ages, in its own unit.
# Otherwise NULL. It may rest at a cap first.
countdown_of <- function(y, ages, batches) {
  never_rises <- all(vapply(batches, function(rows) !is.unsorted(-y[rows], na.rm = TRUE), TRUE))
  top <- max(y, na.rm = TRUE)
  rates <- if (never_rises) {
    unlist(lapply(batches, function(rows) {
      rows <- rows[which(y[rows] < top)]
      # Over thirds of a life, rounding does not show, and a curve does.
      rows <- rows[thin(length(rows), 4)]
      -diff(y[rows]) / diff(ages[rows])
    }))
  }
  rate <- stats::median(c(rates, numeric()))
  if (isTRUE(stats::median(abs(rates / rate - 1)) < countdown_tolerance)) rate * ages
}

# A running unit without a target will last at least until its latest row. `ages` are
# countdown_of().
with_least_lives <- function(y, ages, batches, is_running, design) {
  if (is.null(ages)) {
    abort_selfx(
      "argument", "`running` is for a remaining life that falls evenly with `time` or from row to ",
      "row, perhaps from a cap, and ", quote_names(design$target$name),
      " does not. Predict such a ",
      "life itself, or give the rows whose target is not known yet none."
    )
  }
  cap <- cap_of(y, batches)
  for (rows in Filter(function(rows) is_running[rows[1]] && all(is.na(y[rows])), batches)) {
    y[rows] <- pmin(max(ages[rows]) - ages[rows], cap)
  }
  y
}
