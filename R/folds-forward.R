# Folds that predict later rows from earlier ones.

forward_blocks <- 8
fewest_forward_rows <- 3 * forward_blocks

check_enough_history <- function(rows, design, timeline) {
  if (rows < fewest_forward_rows) {
    abort_selfx(
      "rows", "Validation in time needs at least ", fewest_forward_rows, " rows with the target, ",
      "and the table has ", rows, ". ", if (uses_history(design)) history_needed(design),
      if (uses_history(design) && timeline$gaps > 0) {
        paste0(
          " The times have ", count_of(timeline$gaps, "uneven step"), ". Put them on an even ",
          "grid, or leave out `time` to count rows as they come."
        )
      }
    )
  }
}

# Eight blocks of time. The last six are each predicted from the rows before them, and the last
# five of those are scored. Labels that follow each other in time stay in one block.
forward_folds <- function(position, labels, delay) {
  blocks_of <- function(key) {
    blocks <- ceiling(forward_blocks * rank(key, ties.method = "min") / length(key))
    match(blocks, sort(unique(blocks)))
  }
  splits_of <- function(blocks) {
    lapply(utils::tail(seq_len(max(blocks))[-1], fold_count + 1), function(k) {
      before <- min(position[blocks == k]) - if (is.finite(delay)) delay else 0
      list(train = which(position < before & blocks < k), test = which(blocks == k))
    })
  }
  are_usable <- function(splits) {
    length(splits) > 2 && length(splits[[1]]$train) >= max(3, length(position) / 20)
  }
  splits <- if (!is.null(labels)) splits_of(blocks_of(stats::ave(position, labels, FUN = min)))
  if (!are_usable(splits)) {
    if (!is.null(labels)) {
      note("The labels of `group` are few or run side by side, so the folds follow time alone.")
    }
    splits <- splits_of(blocks_of(position))
  }
  if (!are_usable(splits)) {
    abort_selfx(
      "rows",
      "Too few rows are left to train on before the first rows to predict. The table needs ",
      "more different times", if (is.finite(delay)) " or a shorter `delay`", "."
    )
  }
  folds <- rep(NA_integer_, length(position))
  for (k in seq_along(splits)[-1]) folds[splits[[k]]$test] <- k - 1L
  new_folds(folds, "forward", splits)
}
