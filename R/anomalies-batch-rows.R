# From a table to the rows that a detector of batches takes (see core/src/anomaly/batch).
#
# Rows are a list of the signals `x` and, for each row, the `name` of its batch, its `time` and its
# `phase`. A detector's `batch` has the `column` of the names and any `phase_column`, the `phases`
# that it knows, and the `shortest` and the `longest` age of a good batch. Its `time` has any
# `origin` at which the clock starts with each batch.

# A row that names no batch is in none.
read_batch_rows <- function(detector, table, x, arg) {
  labels <- function(column) as_labels(take_column(table, column, arg))
  name <- labels(detector$batch$column)
  rows <- list(
    x = unname(x), name = name, phase = rep("", nrow(table)), time = rep(NA_real_, nrow(table))
  )
  if (!is.null(detector$batch$phase_column)) rows$phase <- labels(detector$batch$phase_column)
  if (!is.null(detector$time)) {
    stamps <- take_columns(table, detector$time$column, arg)
    stamps[[1]][is.na(name)] <- stamps[[1]][which(!is.na(name) & !is_blank(stamps[[1]]))[1]]
    if (any(!is.na(name))) rows$time <- row_times(list2DF(stamps), detector$time, arg)
  }
  rows
}

joined_rows <- function(earlier, later) {
  Map(function(a, b) if (is.matrix(b)) rbind(a, b) else c(a, b), earlier[names(later)], later)
}

# Once a detector knows the longest good batch, a pause of this many times that ends a batch.
pause_before_namesake <- 2

# For each of the `rows`, the number of its batch, or NA. A name is used again if its batch is old
# enough to have ended, and since then its clock has started anew or paused for long or, without a
# clock, another batch has begun and had several rows. The first `seen` rows are the detector's own.
number_batches <- function(rows, detector, seen = 0) {
  names <- match(rows$name, unique(rows$name), incomparables = NA)
  by_name <- split(seq_along(names), names)
  numbers <- rep(NA_integer_, length(names))
  count <- 0L
  for (own in by_name) {
    runs <- if (!is.null(detector$batch$shortest)) {
      runs_of_name(own, rows, detector, seen)
    } else if (!is.null(detector$time)) {
      runs_between_pauses(
        rows$time[own], pause_between_namesakes * max(lengths(by_name)) * detector$time$step
      )
    } else {
      1L
    }
    numbers[own] <- count + runs
    count <- count + max(runs)
  }
  numbers
}

runs_between_pauses <- function(times, pause) {
  order <- order(times)
  cumsum(c(TRUE, diff(times[order]) > pause))[order(order)]
}

# Without a clock, a batch that is old enough has ended once another has had so many rows on end.
rows_of_successor <- 10

# For the rows `own`, which have one name, the number of the batch of that name.
runs_of_name <- function(own, rows, detector, seen) {
  if (is.null(detector$time)) {
    return(runs_by_order(own, rows$name, detector$batch$shortest))
  }
  times <- rows$time[own]
  pause <- pause_before_namesake * (detector$batch$longest + 1) * detector$time$step
  runs <- runs_between_pauses(times, pause)
  # A clock that goes back to the start begins a batch anew, if that is in a new call or it runs
  # through the same times again. Otherwise the rows are only out of order.
  is_back <- times <= cummin(c(Inf, times))[seq_along(times)] + detector$time$step / 2 &
    c(FALSE, diff(times) < 0)
  is_again <- duplicated(times) & c(duplicated(times)[-1], own[length(own)] == length(rows$time))
  is_back <- is_back & (is_again | c(FALSE, diff(own > seen) > 0))
  keys <- paste(runs, cumsum(is_back))
  match(keys, unique(keys))
}

runs_by_order <- function(own, names, shortest) {
  runs <- rep(1L, length(own))
  begun <- 1
  for (k in which(diff(own) > rows_of_successor)) {
    between <- names[own[k] + seq_len(own[k + 1] - own[k] - 1)]
    if (k - begun >= shortest && max(rle(between)$lengths) >= rows_of_successor) {
      runs[-seq_len(k)] <- runs[k] + 1L
      begun <- k + 1
    }
  }
  runs
}

# The `rows` as the `core` takes them. The `order` has their numbers, batch by batch and in time,
# and `batch` the number of each one's batch. A reading that comes twice counts once, so each row
# has the `place` of its reading there, or NA.
arranged_rows <- function(rows, detector, seen = 0) {
  numbers <- number_batches(rows, detector, seen)
  source <- if (is.null(detector$time)) seq_along(numbers) else copies_in_batches(rows, numbers)
  order <- which(source == seq_along(source) & !is.na(numbers))
  order <- order[order(numbers[order], rows$time[order])]
  batch <- match(numbers[order], unique(numbers[order]))
  starts <- which(!duplicated(batch))
  ages <- seq_along(batch) - starts[batch]
  if (!is.null(detector$time)) {
    times <- rows$time[order]
    ages <- pmax(
      round((times - (detector$time$origin %||% times[starts][batch])) / detector$time$step), 0
    )
  }
  core <- list(
    x = rows$x[order, , drop = FALSE], starts = starts, ages = as.double(ages),
    phases = phase_numbers(visits_of(rows$phase[order], batch), detector$batch$phases)
  )
  list(core = core, order = order, batch = batch, place = match(source, order))
}

copies_in_batches <- function(rows, numbers) {
  source <- seq_along(numbers)
  moments <- match(rows$time, rows$time) * (max(numbers, 0, na.rm = TRUE) + 1) + numbers
  tied <- which(moments %in% moments[duplicated(moments, incomparables = NA)])
  if (length(tied) > 0) {
    keys <- row_checksums(cbind(moments[tied], rows$x[tied, , drop = FALSE]), seq_along(tied))
    source[tied] <- tied[match(keys, keys)]
  }
  source
}

# For each row, the `label` of its phase and the number of the batch's `visit` to that phase. A row
# without a label is in the phase before it.
visits_of <- function(labels, batch) {
  is_given <- !is.na(labels) | !duplicated(batch)
  labels <- labels[cummax(seq_along(labels) * is_given)]
  codes <- match(labels, unique(labels))
  begins <- which(!duplicated(batch) | c(FALSE, diff(codes) != 0))
  visits <- stats::ave(begins, paste(batch[begins], codes[begins]), FUN = seq_along)
  list(label = labels, visit = visits[findInterval(seq_along(labels), begins)])
}

# A visit to a phase has a path of its own if it is the first, or is in so many batches.
least_visits <- 3

# The `label` and the `visit` of each phase that a detector is to know, in the order in which they
# come.
learn_phases <- function(visits, batch) {
  levels <- learn_levels(visits$label)
  code <- match_levels(visits$label, levels)
  keys <- code + (length(levels) + 1) * visits$visit
  batches <- tabulate(
    match(keys, keys)[!duplicated(cbind(keys * (max(batch) + 1) + batch))], length(keys)
  )
  first <- which(!is.na(keys) & batches >= ifelse(visits$visit == 1, 1, least_visits))
  list(label = levels[code[first]], visit = visits$visit[first])
}

# As the core takes them. Rows before a batch's first label count as being in the first phase.
phase_numbers <- function(visits, phases) {
  if (is.null(phases)) {
    return(rep(1L, length(visits$label)))
  }
  levels <- unique(phases$label)
  code <- match_levels(visits$label, levels)
  key <- function(code, visit) code + (length(levels) + 1) * visit
  known <- key(match(phases$label, levels), phases$visit)
  numbers <- match(key(code, visits$visit), known)
  numbers[is.na(numbers)] <- match(key(code, 1), known, 0L)[is.na(numbers)]
  replace(numbers, is.na(code), 1L)
}

# The `rows` of a `table` after those of the open batches, and all of them `arranged`.
# The table's own are the `new` ones.
read_with_open_batches <- function(detector, table, arg = "newdata") {
  rows <- read_batch_rows(detector, table, live_matrix(detector, table), arg)
  if (!is.null(detector$open)) rows <- joined_rows(detector$open, rows)
  seen <- length(rows$name) - nrow(table)
  list(
    rows = rows, new = seen + seq_len(nrow(table)), arranged = arranged_rows(rows, detector, seen)
  )
}

# The verdicts on the new rows of what was `read`. One that is in no batch has none.
score_batches <- function(detector, read, threads, trace = FALSE) {
  arranged <- read$arranged
  places <- arranged$place[read$new]
  needed <- which(arranged$batch %in% arranged$batch[places])
  rows <- take_rows(arranged$core[c("x", "ages", "phases")], needed)
  rows$starts <- which(!duplicated(arranged$batch[needed]))
  args <- list(
    core = detector$core, rows = rows, limit_factor = scoring_of(detector)$limit_factor,
    trace = trace
  )
  verdicts <- rust("score_batches", args, threads_for(length(needed), threads), "Scoring batches")
  rapply(verdicts, take_cells, how = "list", rows = match(places, needed))
}
