# Folds that follow the data. The statistics are in core/src/folds.

# `x` holds the numeric inputs and `y` the `target`, on the `rows` of `table` that are in use.
# `units` is find_units()'s result. Each fold gets its share of each of the `strata`.
automatic_folds <- function(table, rows, x, y, target, units, count = fold_count, strata = NULL) {
  if (is_sorted_by(strata) && ncol(x) > 0) {
    # In a table that is sorted by class, only what the classes leave can show an order.
    means <- rowsum(x, strata, na.rm = TRUE) / rowsum(1 * !is.na(x), strata)
    x <- x - means[strata + 1, , drop = FALSE]
    y <- rowSums(scale(x), na.rm = TRUE)
  }
  series <- find_dependence(table, rows, x, y, target, units)
  order <- series$order %||% seq_along(y)
  # A plant that comes back to a state also gives nearly equal rows. Blocks test that better.
  scattered <- length(rle(units$unit[order])$lengths) > 2 * max(units$unit)
  if (!is.null(series) && scattered && units$evidence == "replicates") {
    units[c("unit", "finding")] <- list(seq_along(y), NULL)
  }
  note_structure(units, series)
  unit <- units$unit
  if (!is.null(series)) {
    fold <- stratified_blocks(match(unit, unique(unit[order])), strata %||% (0 * y), count)
  } else if (units$evidence == "none") {
    fold <- if (is.null(strata)) {
      sample(blocked_folds(max(unit), count))[unit]
    } else {
      dealt_folds(rarest_strata(unit, strata), count)[unit]
    }
  } else {
    fold <- grouped_folds(unit, count, strata)
    # A learner's own validation then holds out whole units too.
    order <- order(sample.int(max(unit))[unit])
  }
  scheme <- if (!is.null(series)) "blocked" else if (is.null(units$finding)) "random" else "grouped"
  new_folds(
    fold[order], scheme, order = if (is.unsorted(order)) order, finding = units$finding,
    rows_depend = !is.null(series) || units$evidence != "none", original = units$original[order],
    autocorrelation = if (is.null(strata)) series$strength, units = unit[order]
  )
}

is_sorted_by <- function(strata) {
  !is.null(strata) && length(rle(strata)$lengths) == max(strata) + 1
}

note_structure <- function(units, series) {
  if (!is.null(units$finding)) {
    note(
      "Found ", units$finding, ". Rows that belong together stay in one fold, or the model would ",
      "be tested on what it knows."
    )
  }
  if (is.null(series) && length(units$doubtful) > 0) {
    note(
      "Rows with the same ", quote_names(units$doubtful), " have part of their error in common. ",
      "If they are batches, and new rows will come from new ones, pass that column as `folds`."
    )
  }
  if (!is.null(series)) {
    note(
      "Neighbouring rows depend on each other (autocorrelation ", format_number(series$strength, 2),
      if (!is.null(series$order)) ", in the order of their timestamps",
      "), so each fold is a block of consecutive rows: random folds would understate the error."
    )
  }
}

# The autocorrelation of the rows, as its `strength`, if they depend on each other; otherwise NULL.
# If they do so only once they are sorted by time, also that `order`.
find_dependence <- function(table, rows, x, y, target, units) {
  by_time <- time_order(table, rows)
  orders <- c(list(seq_along(rows)), if (is.unsorted(by_time)) list(by_time))
  # Each order is tested without the copies, and then with only the first row of each batch.
  tested <- lapply(orders, function(order) {
    firsts <- if (units$evidence != "none") list(list(rows = order[!duplicated(units$unit[order])]))
    c(list(list(rows = order[units$original[order]])), firsts)
  })
  others <- lapply(table[!names(table) %in% c(colnames(x), target)], sort_key, rows)
  args <- list(x = x, y = y, others = unname(Filter(length, others)), orders = do.call(c, tested))
  dependence <- rust("dependence", args)
  if (length(dependence) > 0) {
    needs_sorting <- dependence$order > length(tested[[1]])
    list(strength = dependence$strength, order = if (needs_sorting) by_time)
  }
}

# An unused column on the `rows`, if the table could be sorted by it.
sort_key <- function(column, rows) {
  if (is_text(column) && is_single_column(column)) {
    labels <- as_labels(column[rows])
    list(values = as.double(match(labels, unique(labels))), labelled = TRUE)
  } else if (column_kind(column) == "number") {
    list(values = column_numbers(column, "")[rows], labelled = FALSE)
  }
}

# Copies are not trained on unless more than this share of the rows are originals.
least_original_share <- 0.8
# Rows are far enough apart once their autocorrelation has fallen to this.
negligible_autocorrelation <- 0.1

# Takes two kinds of row out of each split's training rows. In a short series, the neighbours of the
# test rows would give those away. Many copies would pass for a perfect fit in a learner's own
# validation.
purged <- function(folds) {
  n <- length(folds$fold)
  if (mean(folds$original) <= least_original_share) folds$training <- which(folds$original)
  # A short series understates its autocorrelation. `memory` is the rows that it takes to forget.
  rho <- if (is.null(folds$autocorrelation)) 0 else folds$autocorrelation * (1 + 3 / n) + 1 / n
  memory <- log(negligible_autocorrelation) / log(min(rho, 0.999))
  gap <- if (memory > n / 100) min(memory, n / 4) else 0
  folds$splits <- lapply(folds$splits, function(split) {
    train <- if (length(folds$training) < n) intersect(split$train, folds$training) else split$train
    apart <- train[gap == 0 | train < min(split$test) - gap | train > max(split$test) + gap]
    leaves_enough <- length(apart) >= max(length(train) / 3, 8)
    split$train <- if (leaves_enough) apart else train
    split
  })
  folds
}

forward_blocks <- 8
fewest_forward_rows <- 3 * forward_blocks

check_enough_history <- function(rows, design, timeline) {
  if (rows < fewest_forward_rows) {
    abort_selfx(
      "rows", "Validation in time needs at least ", fewest_forward_rows, " rows with the target, ",
      "and the table has ", rows, ". ", if (uses_history(design)) history_needed(design),
      if (uses_history(design) && timeline$breaks > 0) {
        paste0(
          " The times have ", count_of(timeline$breaks, "uneven step"), ". Put them on an even ",
          "grid, or leave out `time` to count rows as they come."
        )
      }
    )
  }
}

# Folds that predict later rows from earlier ones.
#
# Of eight blocks of time, the last six are each predicted from the rows before them, and the last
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
