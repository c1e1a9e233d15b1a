# What training and new rows both need to know of batches (see design-batch.R). `batches` is always
# a list with the rows of each, in their order.

is_end_quality <- function(design) {
  isTRUE(design$batch$end_quality)
}

# So many cases of a model, which are rows unless it is of an end quality.
count_of_cases <- function(count, design) {
  if (is_end_quality(design)) count_of(count, "batch", "batches") else count_of(count, "row")
}

# A list with the rows of each batch, in their order.
rows_of_batches <- function(timeline) {
  firsts <- timeline$firsts[timeline$order]
  unname(split(timeline$order, cumsum(firsts == timeline$order)))
}

last_of_each <- function(batches) {
  vapply(batches, function(rows) rows[length(rows)], 0L)
}

# For each of the `batches`, its `first` value that is not missing, the `rows` of those, and whether
# any other `differs`.
values_by_batch <- function(values, batches) {
  is_missing <- is_blank(values)
  known <- lapply(batches, function(rows) rows[!is_missing[rows]])
  firsts <- vapply(known, `[`, 0L, 1)
  list(
    rows = firsts, first = values[firsts],
    differs = vapply(known, function(rows) any(values[rows] != values[rows[1]]), TRUE)
  )
}

# The `values` with that of each batch on all of its rows, if no batch has two.
spread_over_batches <- function(values, batches) {
  found <- values_by_batch(values, batches)
  if (!any(found$differs)) values[unlist(batches)] <- rep(found$first, lengths(batches))
  values
}

# The target `y` on one in every `stride` of each batch's rows that have it. Where that count begins
# follows from the batch's name in the `labels`. So batches of one length do not all give the same
# ages, and a batch that comes again gives the same rows.
every_so_many <- function(y, batches, stride, labels) {
  offsets <- strtoi(substr(checksums(as.list(labels[last_of_each(batches)])), 1, 6), 16L)
  skipped <- Map(batches, offsets, f = function(rows, offset) {
    rows <- rows[!is.na(y[rows])]
    rows[(seq_along(rows) + offset) %% min(stride, length(rows)) != 0]
  })
  replace(y, unlist(skipped), NA)
}

# The highest value of a remaining life `y`, if that was capped there; otherwise Inf.
cap_of <- function(y, batches) {
  top <- max(y, na.rm = TRUE)
  at_top <- vapply(batches, function(rows) sum(y[rows] == top, na.rm = TRUE), 0)
  if (any(at_top > 1)) top else Inf
}

# The times of some `rows`, as a model keeps them. A batch's own counter says nothing of when it
# ran.
times_of <- function(rows, timeline, design) {
  if (is.null(design$batch) || design$time$in_seconds) timeline$times[rows]
}

check_running <- function(running, batch) {
  if (!is.null(running) && is.null(batch)) {
    abort_selfx("argument", "`running` names batches, so it needs `batch`.")
  }
  if (!is.null(running) && (!is.atomic(running) || is.logical(running) || anyNA(running))) {
    abort_argument("running", "the names of the batches that have not ended", running)
  }
  running
}

# The names in `running`, spelled as among the `labels` of the `column`.
running_labels <- function(running, labels, column) {
  known <- unique(labels)
  positions <- match_levels(as_labels(running), known)
  unknown <- unique(running[!(positions > 0) %in% TRUE])
  if (length(unknown) > 0) {
    abort_selfx(
      c("batch", "argument"), "`running` names ", enumerate(quote_text(as.character(unknown))),
      ", and ", quote_names(column), " has no such batch."
    )
  }
  known[positions]
}

is_age <- function(term) {
  length(term$columns) == 0
}

constant_inputs <- function(design) {
  which(vapply(design$inputs, function(term) isTRUE(term$is_constant), TRUE))
}

# The `inputs`, in which a batch's constants hold from the row that gives them. `stamps` has the
# `times` and the `series` of the rows.
with_constants <- function(inputs, design, stamps) {
  constants <- constant_inputs(design)
  if (anyNA(inputs[, constants])) {
    args <- list(
      stamped = core_stamps(stamps, nrow(inputs), design),
      values = inputs[, constants, drop = FALSE]
    )
    inputs[, constants] <- rust("constants", args)$x
  }
  inputs
}

# As core/src/serve/batch/paths.rs takes them.
core_tags <- function(design) {
  each <- function(part) vapply(design$inputs, function(term) term$path[[part]] %||% 1, 0)
  lapply(stats::setNames(nm = c("patience", "resolution", "lower", "upper")), each)
}

# The inputs that move within a batch.
moving_inputs <- function(design) {
  setdiff(measured_inputs(design), constant_inputs(design))
}

# The `batches` without the rows after the last reading of a tag. A laboratory's result may come in
# such a row, hours after the batch has ended.
until_last_reading <- function(batches, inputs, design) {
  moving <- moving_inputs(design)
  tags <- moving[!is_labelled(design$inputs[moving])]
  is_read <- function(rows) rowSums(!is.na(inputs[rows, tags, drop = FALSE])) > 0
  silent <- which(!is_read(last_of_each(batches)) & length(tags) > 0)
  batches[silent] <- lapply(batches[silent], function(rows) {
    rows[seq_len(max(which(is_read(rows)), 1))]
  })
  batches
}

# For each row, the name of its batch from the `labels`, numbered where several batches have it.
batch_names <- function(labels, batches) {
  names <- make.unique(labels[last_of_each(batches)], " #")
  replace(labels, unlist(batches), rep(names, lengths(batches)))
}

# For each row, whether the user has named its batch as `running`. Of several batches of one name,
# that is the last.
running_rows <- function(running, labels, batches, column) {
  names <- labels[last_of_each(batches)]
  is_named <- names %in% running_labels(running, labels, column) &
    !duplicated(names, fromLast = TRUE)
  seq_along(labels) %in% unlist(batches[is_named])
}
