# Adds to a design what batches need. Their rows are a series each (see design-timeline.R), and
# core/src/serve/batch makes their features.
#
# A design's `batch` says whether the target is the `end_quality`, and has the `usual_age` at which
# a batch ends, in steps. Otherwise the target belongs to its row: it may be one that `counts_down`,
# and one row in every `stride` is learned from. A tag's term has its `path` (see `Tags` in
# paths.rs) and, for a target of each row, its `normal` means by age. The term of a value that holds
# for a whole batch `is_constant`.

# `prepared` is add_time()'s result, and gains the rows of its `batches`. `running` has the names of
# those that have not ended.
add_batches <- function(prepared, table, running) {
  prepared$y[is.na(prepared$timeline$ages)] <- NA
  prepared <- with_batch_clock(prepared, table)
  design <- prepared$design
  batches <- prepared$batches
  labels <- group_labels(design, table)
  is_running <- running_rows(running, labels, batches, design$group)
  design$batch <- list(
    end_quality = has_one_value_each(prepared$y, batches, labels, design$target$name),
    usual_age = stats::median(prepared$timeline$ages[last_of_each(batches)])
  )
  prepared$design <- design <- with_constants_marked(design, prepared$inputs, batches)
  prepared$inputs <- with_constants(prepared$inputs, design, prepared$timeline)
  prepared <- if (is_end_quality(design)) {
    for_end_quality(prepared, is_running)
  } else {
    for_row_target(prepared, is_running, labels)
  }
  with_batch_features(prepared)
}

# The `prepared` table, whose `time` has its `batches` as core/src/serve/timeline.rs takes them.
with_batch_clock <- function(prepared, table) {
  design <- prepared$design
  timeline <- prepared$timeline
  by_name <- rows_of_batches(timeline)
  check_batch_sizes(by_name, design)
  design$time$bridge <- max(lengths(by_name))
  if (!is.null(design$time$column) && isTRUE(design$time$step > 0)) {
    # Such a pause would pass for part of the longest batch, so that is first measured by its rows.
    # Names that have one value of the target each stand for one batch each.
    if (any(values_by_batch(prepared$y, by_name)$differs)) {
      design$time$batches$longest_pause <- pause_between_namesakes * design$time$bridge
      timeline <- table_timeline(design, table)
    }
    ends <- last_of_each(rows_of_batches(timeline))
    design$time$batches$longest_pause <- min(
      design$time$batches$longest_pause, pause_between_namesakes * (max(timeline$ages[ends]) + 1)
    )
    if (!design$time$in_seconds) {
      times <- timeline$times
      design$time$batches$origin <- shared_origin(
        times[timeline$firsts[ends]], times[ends], design$time$step
      )
    }
  }
  prepared$design <- design
  prepared$timeline <- table_timeline(design, table)
  prepared$batches <- rows_of_batches(prepared$timeline)
  if (length(prepared$batches) > length(by_name)) {
    prepared$steps <- c(prepared$steps, paste0(
      "Took the ", count_of(length(by_name), "name"), " in ", quote_names(design$group), " for ",
      format_count(length(prepared$batches)), " batches, since some come again after a long pause."
    ))
  }
  prepared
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
