# New rows for a model of batches (see model-incoming.R). They are judged as the training rows were:
# the inputs batch by batch, and the target in the same rows of each batch.

# As read_incoming(), but with a row of `inputs` for each batch. Of an end quality, only the batches
# that are old enough to have ended count. Its `stages` then have the labelled ones at each age.
read_incoming_batches <- function(model, table, read, y, running, threads) {
  design <- model$design
  timeline <- table_timeline(design, table, "newdata")
  labels <- group_labels(design, table)
  inputs <- replace(read$values, !is_usable(read$values), NA)
  batches <- rows_of_batches(timeline)
  is_running <- running_rows(running, labels, batches, design$group)
  y <- replace(y %||% rep(NA_real_, nrow(table)), is_running | is.na(timeline$ages), NA)
  weights <- incoming_weights(design, table, y)
  y[which(weights == 0)] <- NA
  if (is_end_quality(design)) {
    given <- rows_with_quality(y, batches, model$target)
    batches <- until_last_reading(batches, inputs, design)
    ends <- last_of_each(batches)
    has_ended <- timeline$ages[ends] >= model$ending$earliest & !is_running[ends]
    y <- replace(rep(NA_real_, length(y)), ends[has_ended], y[given][has_ended])
    if (!is.null(weights)) weights[ends] <- weights[given]
    batches <- batches[has_ended]
  } else {
    y <- every_so_many(y, batches, design$batch$stride, labels)
  }
  if (design$time$in_seconds) batches <- batches[order(timeline$times[last_of_each(batches)])]
  derived <- features_at(design, inputs, timeline, which(!is.na(y)), threads)
  place <- rep(seq_along(batches), lengths(batches))[match(derived$rows, unlist(batches))]
  taken <- order(place)
  rows <- derived$rows[taken]
  labelled <- list(
    x = unname(derived$x[taken, , drop = FALSE]), y = y[rows],
    times = times_of(rows, timeline, design),
    groups = batch_names(labels, batches)[rows], ages = derived$ages[taken, 1],
    place = place[taken],
    weights = weights[rows],
    rows = rows
  )
  list(
    inputs = batch_levels(design, inputs, timeline$ages, batches),
    y = if (is_end_quality(design)) y[last_of_each(batches)], stale = 0, labelled = labelled,
    stages = if (is_end_quality(design)) {
      stage_snapshots(design, inputs, timeline, batches, pluck(model$stages, "age", 0), threads)
    }
  )
}

# For each of the `batches`, the first row that has the end quality `y`, or NA.
rows_with_quality <- function(y, batches, name) {
  found <- values_by_batch(y, batches)
  if (any(found$differs)) {
    abort_selfx(
      "batch", quote_names(name), " is an end quality, but has several values in the batch that ",
      "begins in row ", batches[[which(found$differs)[1]]][1], ". Keep one value for each batch, ",
      "and give two batches two names."
    )
  }
  found$rows
}

# A unit that the model has learned from may come again with more rows. So where a row is not `new`,
# neither are the earlier ones of its batch, which the model need not have kept. `place` numbers the
# batches, and the rows of each are in order.
new_in_batches <- function(is_new, place) {
  stats::ave(is_new, place, FUN = function(of_batch) rev(cumsum(rev(!of_batch))) == 0)
}

# The new `cases`, as sparse as the rows that the model keeps, and with each batch under a name that
# no kept one has.
as_kept_batches <- function(model, cases) {
  stride <- max(round(length(model$rows) / kept_rows), 1)
  rows <- unname(split(seq_along(cases$y), cases$place))
  # A batch's last row tells how far it has been seen.
  is_last <- seq_along(cases$y) %in% last_of_each(rows)
  cases <- take_rows(cases, is_last | !is.na(every_so_many(cases$y, rows, stride, cases$groups)))
  known <- unique(model$kept$groups)
  firsts <- !duplicated(cases$place)
  names <- utils::tail(make.unique(c(known, cases$groups[firsts]), " #"), sum(firsts))
  replace(cases, "groups", list(names[cumsum(firsts)]))
}
