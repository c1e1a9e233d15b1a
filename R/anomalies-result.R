# The table of verdicts. It is judged again to be explained, from the `detector` that it carries.

calibrated_votes <- c("spike", "level", "drift", "noise", "stuck", "relation")

# Only a `detector` gives episodes.
anomaly_table <- function(data, table, signals, verdicts, detector = NULL) {
  votes <- if (is.null(detector)) c("outlier", "change") else calibrated_votes
  signal <- function(numbers) c(NA, signals)[numbers + 1L]
  added <- c(
    lapply(stats::setNames(seq_along(votes), paste0("vote_", votes)), function(k) {
      verdicts$votes[, k]
    }),
    list(score = verdicts$score, variable = signal(verdicts$variable)),
    if (!is.null(detector)) {
      episode <- replace(verdicts$episode, verdicts$episode == 0L, NA)
      list(episode = episode, shifted = signal(verdicts$shifted))
    },
    list(anomaly = verdicts$score > if (is.null(detector)) 0.5 else 1)
  )
  kept <- union(c(detector$time$column, detector$mode$column), signals)
  names <- make.unique(c(kept, names(added)))
  if (!identical(names[length(names)], "anomaly")) {
    note("A signal is called `anomaly`, so the verdict is in `", names[length(names)], "`.")
  }
  row_names <- if (is.matrix(data)) rownames(data) else .row_names_info(data, 0L)
  structure(
    c(.subset(table, match_columns(kept, table)), added),
    names = names,
    row.names =
      if (is.null(row_names) || anyDuplicated(row_names)) attr(table, "row.names") else row_names,
    class = c("selfx_anomalies", if (inherits(data, "tbl_df")) c("tbl_df", "tbl"), "data.frame"),
    detector = if (!is.null(detector)) own_parts(detector)
  )
}

# The result for a table, in its own order.
judge_table <- function(detector, data, table, read, threads) {
  verdicts <- judge_stream(detector, read, threads)
  order <- c(read$seen, read$rows)
  if (!is.null(read$source) && !identical(order, seq_along(read$source))) {
    verdicts <- take_rows(verdicts, match(read$source, order))
  }
  anomaly_table(data, table, detector$variables, verdicts, detector)
}

# Our columns come after the signals, so the last with a name is ours even if a signal shares it.
anomaly_parts <- function(result) {
  find <- function(name) utils::tail(grep(paste0("^", name, "([.][0-9]+)?$"), names(result)), 1)
  at <- lapply(c(score = "score", variable = "variable", anomaly = "anomaly"), find)
  if (!is.data.frame(result) || any(lengths(at) == 0) || at$score < 4) {
    abort_argument("result", "a whole result of anomaly detection", result)
  }
  paper <- startsWith(names(result)[at$score - 1], "vote_change")
  votes <- if (paper) c("outlier", "change") else calibrated_votes
  first_vote <- at$score - length(votes)
  if (at$anomaly == at$score + 4) at <- c(at, episode = at$score + 2, shifted = at$score + 3)
  detector <- attr(result, "detector", exact = TRUE)
  before <- .subset(result, seq_len(first_vote - 1))
  # Taking rows with subset() or dplyr may lose the detector.
  is_signal <- function(x) column_kind(x) %in% c("number", "numeric text", "empty")
  c(lapply(at, function(j) result[[j]]), list(
    votes = stats::setNames(.subset(result, first_vote + seq_along(votes) - 1), votes),
    signals = detector$variables %||% names(Filter(is_signal, before)),
    limit = if (paper) 0.5 else 1, detector = if (!is.null(detector)) open_saved(detector)
  ))
}

# The `parts` of a result in time order, with each reading once. They gain each row's `time`, the
# signals as `x`, the `rows` in the result, and the stream as it was `read`.
ordered_parts <- function(result, time = NULL) {
  parts <- anomaly_parts(result)
  table <- as_table(result, "result")
  detector <- parts$detector %||% list(variables = parts$signals)
  column <- detector$time$column
  if (inherits(time, "POSIXlt")) time <- as.POSIXct(time)
  if (!is.null(time) && (!is.atomic(time) || length(time) != nrow(table))) {
    abort_argument("time", paste("one value for each of the", count_of(nrow(table), "row")), time)
  }
  parts$time <- time %||% if (is.null(column)) seq_len(nrow(table)) else take_column(table, column)
  parts$x <- live_matrix(detector, table)
  parts$read <- read_stream(detector, table, parts$x)
  rows <- parts$rows <- c(parts$read$seen, parts$read$rows)
  by_row <- c("score", "variable", "anomaly", "episode", "shifted", "time", "x")
  by_row <- intersect(by_row, names(parts))
  parts[by_row] <- take_rows(parts[by_row], rows)
  parts$votes <- take_rows(parts$votes, rows)
  parts
}

# For ordered `parts`, the matrices of core/src/anomaly/verdicts.rs. Without a detector, a signal is
# expected at the median of its unflagged rows.
trace_of <- function(parts) {
  if (!is.null(parts$detector)) {
    found <- judge_stream(parts$detector, parts$read, NULL, traced = TRUE)
    return(found$trace)
  }
  calm <- parts$x[if (all(parts$anomaly)) TRUE else !parts$anomaly, , drop = FALSE]
  by_signal <- function(f) array(rep(apply(calm, 2, f, na.rm = TRUE), each = nrow(x)), dim(x))
  x <- parts$x
  blamed <- outer(replace(parts$variable, is.na(parts$variable), ""), parts$signals, `==`)
  usual <- by_signal(stats::median)
  list(
    usual = usual, reach = 2 * by_signal(stats::IQR), expected = usual,
    evidence = blamed * parts$score / parts$limit,
    kind = array(max.col(do.call(cbind, parts$votes), "first"), dim(x))
  )
}
