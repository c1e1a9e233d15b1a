# Adds to a design what batches need. Their rows are a series each (see design-timeline.R), and
# core/src/serve/batch makes their features.
#
# A design's `batch` says whether the target is the `end_quality`, and has the `usual_age` at which
# a batch ends, in steps. Otherwise the target belongs to its row: it may be one that `counts_down`,
# and one row in every `stride` is learned from. A tag's term has its `path` (see `Tags` in
# paths.rs) and, for a target of each row, its `normal` means by age. The term of a value that holds
# for a whole batch `is_constant`.

fewest_ended_batches <- 8
fewest_units <- 5

is_end_quality <- function(design) {
  isTRUE(design$batch$end_quality)
}

# `prepared` is add_time()'s result. `running` has the labels of the batches that have not ended.
add_batches <- function(prepared, table, running) {
  design <- prepared$design
  design$time <- learn_batch_clock(design$time, prepared$timeline)
  timeline <- prepared$timeline <- table_timeline(design, table)
  batches <- rows_of_batches(timeline)
  check_batch_sizes(batches, design)
  labels <- group_labels(design, table)
  is_running <- labels %in% running_labels(running, labels, design$group)
  y <- replace(prepared$y, is.na(timeline$ages), NA)
  design$batch <- list(
    end_quality = has_one_value_each(y, batches, labels, design$target$name),
    usual_age = stats::median(timeline$ages[last_of_each(batches)])
  )
  design <- with_constants_marked(design, prepared$inputs, batches)
  prepared$inputs <- with_constants(prepared$inputs, design, timeline)
  prepared[c("design", "y")] <- list(design, y)
  prepared <- if (is_end_quality(design)) {
    for_end_quality(prepared, batches, is_running)
  } else {
    for_row_target(prepared, batches, is_running)
  }
  with_batch_features(prepared, batches)
}

# A list with the rows of each batch, in their order.
rows_of_batches <- function(timeline) {
  firsts <- timeline$firsts[timeline$order]
  unname(split(timeline$order, cumsum(firsts == timeline$order)))
}

last_of_each <- function(batches) {
  vapply(batches, function(rows) rows[length(rows)], 0L)
}

# Under one name, a pause of this many times the longest batch separates two batches.
pause_between_namesakes <- 10

# The design's `time`, with its `batches` as core/src/serve/timeline.rs takes them.
learn_batch_clock <- function(time, timeline) {
  batches <- rows_of_batches(timeline)
  ages <- timeline$ages[last_of_each(batches)]
  time$bridge <- max(lengths(batches))
  if (!is.null(time$column) && isTRUE(time$step > 0)) {
    starts <- timeline$times[vapply(batches, `[`, 0L, 1)]
    ends <- timeline$times[last_of_each(batches)]
    if (!time$in_seconds) time$batches$origin <- shared_origin(starts, ends, time$step)
    time$batches$longest_pause <- pause_between_namesakes * (max(ages) + 1)
  }
  time
}

check_batch_sizes <- function(batches, design) {
  if (stats::median(lengths(batches)) < 2) {
    abort_selfx(
      "batch", "Most names in ", quote_names(design$group), " have only one row, so there is no ",
      "path to learn from. Every row of a batch needs its name. If the table has one row for each ",
      "batch, leave out `batch`."
    )
  }
}

check_enough_batches <- function(count, least, design) {
  if (count < least) {
    abort_selfx(
      c("batch", "rows"), "A model of ", quote_names(design$target$name), " needs at least ", least,
      " batches that have ended and have the target. ", quote_names(design$group), " has ", count,
      "."
    )
  }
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

# For each of the `batches`, its first value that is not missing, and whether it has any other.
values_by_batch <- function(values, batches) {
  is_missing <- is_blank(values)
  known <- lapply(batches, function(rows) rows[!is_missing[rows]])
  list(
    first = values[vapply(known, `[`, 0L, 1)],
    differs = vapply(known, function(rows) any(values[rows] != values[rows[1]]), TRUE)
  )
}

# The `values` with that of each batch on all of its rows, if no batch has two.
spread_over_batches <- function(values, batches) {
  found <- values_by_batch(values, batches)
  if (!any(found$differs)) values[unlist(batches)] <- rep(found$first, lengths(batches))
  values
}

# If fewer than this share of the batches have several values, those are more likely mistakes than
# a target that moves.
most_mistaken_share <- 0.2

has_one_value_each <- function(y, batches, labels, name) {
  found <- values_by_batch(y, batches)
  single <- stats::na.omit(found$first[!found$differs])
  # A rare event also leaves most batches with one value, but with the same one.
  is_mostly_so <- sum(found$differs) < most_mistaken_share * sum(!is.na(found$first)) &&
    length(unique(single)) > max(2, length(single) / 4)
  if (any(found$differs) && is_mostly_so) {
    rows <- batches[[which(found$differs)[1]]]
    abort_selfx(
      "batch", quote_names(name), " has one value in most batches, but ",
      enumerate(format_number(unique(stats::na.omit(y[rows])), 7), most = 3), " in ",
      quote_text(labels[rows[1]]), ". If it is the end quality, keep one value for each batch, ",
      "and give two batches two names."
    )
  }
  !any(found$differs)
}

# Only the last row of a batch that has ended keeps the target.
for_end_quality <- function(prepared, batches, is_running) {
  design <- prepared$design
  if (design$time$lags > 0 || is.finite(design$time$delay)) {
    abort_selfx(
      "argument", quote_names(design$target$name), " has one value for each batch, and is ",
      "predicted from the whole batch so far. Leave out `lags` and `delay`."
    )
  }
  ends <- last_of_each(batches)
  values <- replace(values_by_batch(prepared$y, batches)$first, is_running[ends], NA)
  prepared$y <- replace(rep(NA_real_, length(prepared$y)), ends, values)
  count <- sum(!is.na(values))
  check_enough_batches(count, fewest_ended_batches, design)
  check_target_varies(values[!is.na(values)], design$target$name)
  prepared$design$batch$usual_age <- stats::median(prepared$timeline$ages[ends[!is.na(values)]])
  prepared$steps <- c(prepared$steps, paste0(
    "Took ", quote_names(design$target$name), " for the end quality of ",
    count_of(count, "batch", "batches"),
    if (any(is_running)) paste(", and left out the", sum(is_running[ends]), "still running"), "."
  ))
  prepared
}

# Neighbouring rows of a countdown say nearly the same, so it is learned from about so many. Another
# target is limited only by the cells of its features.
most_countdown_rows <- 8000
most_batch_cells <- 3e7

for_row_target <- function(prepared, batches, is_running) {
  design <- prepared$design
  ages <- prepared$timeline$ages
  ended <- Filter(function(rows) !is_running[rows[1]] && any(!is.na(prepared$y[rows])), batches)
  check_enough_batches(length(ended), fewest_units, design)
  rate <- if (is.null(design$target$levels)) countdown_rate(prepared$y, ages, ended)
  if (any(is_running)) {
    prepared$y <- with_least_lives(prepared$y, ages, rate, batches, is_running, design)
    prepared$is_running <- is_running
    prepared$steps <- c(prepared$steps, paste0(
      "Completed the lives of ", count_of(sum(is_running[last_of_each(batches)]), "running unit"),
      " with estimates. The error and the intervals allow for that, but rest on the ",
      length(ended), " that have failed."
    ))
  }
  most <- if (is.null(rate) && !any(is_running)) {
    most_batch_cells / (length(row_kinds) + 1) / ncol(prepared$inputs)
  } else {
    most_countdown_rows
  }
  stride <- ceiling(sum(!is.na(prepared$y)) / most)
  prepared$y <- every_so_many(prepared$y, batches, stride)
  design$batch[c("counts_down", "stride")] <- list(!is.null(rate), stride)
  # A unit may stand still for any time, and is no new one for that.
  if (!is.null(rate)) design$time$batches$longest_pause <- max_magnitude
  prepared$steps <- c(prepared$steps, if (stride > 1) {
    paste0("Learned from one row in ", stride, " of each batch. The others supply their history.")
  })
  replace(prepared, "design", list(design))
}

# The target `y` on one in every `stride` of each batch's rows that have it, including the last.
every_so_many <- function(y, batches, stride) {
  skipped <- lapply(batches, function(rows) {
    rows <- rev(rows[!is.na(y[rows])])
    rows[(seq_along(rows) - 1) %% stride != 0]
  })
  replace(y, unlist(skipped), NA)
}

# A target counts down if it falls with the age alone, at one rate to within this share.
countdown_tolerance <- 0.05

# How much the target `y` falls in one step, if it counts down in the `batches`; otherwise NULL. It
# may rest at a cap first.
countdown_rate <- function(y, ages, batches) {
  below_cap <- lapply(batches, function(rows) rows[which(y[rows] < max(y, na.rm = TRUE))])
  below_cap <- Filter(function(rows) length(rows) > 1 && diff(range(ages[rows])) > 0, below_cap)
  rates <- vapply(below_cap, function(rows) diff(range(y[rows])) / diff(range(ages[rows])), 0)
  never_rises <- all(vapply(batches, function(rows) !is.unsorted(-y[rows], na.rm = TRUE), TRUE))
  usual <- stats::median(rates)
  if (never_rises && isTRUE(stats::median(abs(rates / usual - 1)) < countdown_tolerance)) usual
}

# A running unit without a target will last at least until its latest row.
with_least_lives <- function(y, ages, rate, batches, is_running, design) {
  if (!is.null(design$target$levels)) {
    abort_selfx(
      "argument", "`running` is for a target of numbers, such as a remaining life. Give the rows ",
      "whose class is not known yet no ", quote_names(design$target$name), "."
    )
  }
  blank <- Filter(function(rows) is_running[rows[1]] && all(is.na(y[rows])), batches)
  cap <- cap_of(y, batches)
  for (rows in if (!is.null(rate)) blank) {
    y[rows] <- pmin(rate * (max(ages[rows]) - ages[rows]), cap)
  }
  y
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

# So many cases of a model, which are rows unless it is of an end quality.
count_of_cases <- function(count, design) {
  if (is_end_quality(design)) count_of(count, "batch", "batches") else count_of(count, "row")
}
