# The table of verdicts. To explain it, its rows are scored again by the `detector` that it carries.

# For each method, its votes and the score above which a row is anomalous.
anomaly_methods <- list(
  calibrated = list(votes = c("spike", "level", "drift", "noise", "stuck", "relation"), limit = 1),
  batch = list(votes = c("spike", "level", "drift", "noise", "stuck", "duration"), limit = 1),
  paper = list(votes = c("outlier", "change"), limit = 0.5)
)

# The paper's method has no `detector`. Neither it nor a detector of batches numbers episodes.
anomaly_table <- function(data, table, signals, verdicts, detector = NULL) {
  kind <- if (is.null(detector)) "paper" else if (is.null(detector$batch)) "calibrated" else "batch"
  method <- anomaly_methods[[kind]]
  # The core counts signals from 1, and gives 0 for none.
  signal <- function(numbers) c(NA, signals, "(duration)")[numbers + 1L]
  added <- lapply(seq_along(method$votes), function(k) verdicts$votes[, k])
  names(added) <- paste0("vote_", method$votes)
  added$score <- verdicts$score
  added$variable <- signal(verdicts$variable)
  if (kind == "calibrated") {
    added$episode <- replace(verdicts$episode, verdicts$episode == 0L, NA)
    added$shifted <- signal(verdicts$shifted)
  }
  added$anomaly <- verdicts$score > method$limit
  kept <- unique(
    c(
      detector$batch$column, detector$time$column, detector$batch$phase_column,
      detector$mode$column, signals
    )
  )
  names <- make.unique(c(kept, names(added)))
  if (names[length(names)] != "anomaly") {
    note("A signal is called `anomaly`, so the verdict is in `", names[length(names)], "`.")
  }
  row_names <- if (is.matrix(data)) rownames(data) else .row_names_info(data, 0L)
  if (is.null(row_names) || anyDuplicated(row_names)) row_names <- attr(table, "row.names")
  result <- c(.subset(table, match_columns(kept, table)), added)
  attributes(result) <- list(
    names = names, row.names = row_names,
    class = c("selfx_anomalies", if (inherits(data, "tbl_df")) c("tbl_df", "tbl"), "data.frame"),
    detector = if (!is.null(detector)) own_parts(detector)
  )
  result
}

# The result for a table, in its own order.
score_table <- function(detector, data, table, input, threads) {
  verdicts <- score_input(detector, input, threads)
  if (!is_as_given(input)) {
    verdicts <- take_rows(verdicts, match(input$source, c(input$late_rows, input$rows)))
  }
  anomaly_table(data, table, detector$variables, verdicts, detector)
}

# The parts of a `result`: its columns `score`, `variable` and `anomaly`; any `episode` and
# `shifted`; its `votes`; the names of its `signals`; the score's `limit`; and any `detector`.
anomaly_parts <- function(result) {
  # The verdicts come after the signals, so the last column of a name is the verdict.
  find <- function(name) utils::tail(grep(paste0("^", name, "([.][0-9]+)?$"), names(result)), 1)
  at <- lapply(c(score = "score", variable = "variable", anomaly = "anomaly"), find)
  # At least one signal and two votes come before the score.
  if (!is.data.frame(result) || any(lengths(at) == 0) || at$score < 4) {
    abort_argument("result", "a whole result of anomaly detection", result)
  }
  ends_votes <- function(method) {
    startsWith(names(result)[at$score - 1], paste0("vote_", utils::tail(method$votes, 1)))
  }
  method <- Find(ends_votes, anomaly_methods, nomatch = anomaly_methods$calibrated)
  votes <- method$votes
  first_vote <- at$score - length(votes)
  has_episodes <- at$anomaly == at$score + 4
  if (has_episodes) at <- c(at, episode = at$score + 2, shifted = at$score + 3)
  detector <- attr(result, "detector", exact = TRUE)
  before <- .subset(result, seq_len(first_vote - 1))
  # Taking rows with subset() or dplyr may lose the detector.
  is_signal <- function(x) column_kind(x) %in% c("number", "numeric text", "empty")
  c(lapply(at, function(j) result[[j]]), list(
    votes = stats::setNames(.subset(result, first_vote + seq_along(votes) - 1), votes),
    signals = detector$variables %||% names(Filter(is_signal, before)),
    limit = method$limit, detector = if (!is.null(detector)) open_saved(detector)
  ))
}

# The `parts` of a result in time order, with each reading once. They gain each row's `time`, the
# signals as `x`, the `rows` in the result, and the detector's `input`. Lines side by side
# come one after the other, with each row's `line` and its place `from_input`. So do batches, which
# have each row's `age`, and what was `read` in place of the `input`.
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
  parts <- if (is.null(detector$batch)) {
    in_order_of_time(parts, detector, table)
  } else {
    in_order_of_batches(parts, table)
  }
  rows <- parts$rows
  by_row <- c("score", "variable", "anomaly", "episode", "shifted", "time", "x")
  by_row <- intersect(by_row, names(parts))
  parts[by_row] <- take_rows(parts[by_row], rows)
  if (!is.null(detector$totalizers)) {
    rates <- rbind(parts$input$late_stream$x, parts$input$stream$x)
    parts$x <- take_cells(rates, parts$from_input %||% seq_along(rows))
  }
  parts$votes <- take_rows(parts$votes, rows)
  parts
}

in_order_of_time <- function(parts, detector, table) {
  parts$input <- read_stream(detector, table, parts$x)
  parts$rows <- c(parts$input$late_rows, parts$input$rows)
  if (isTRUE(detector$mode$side_by_side)) {
    lines <- c(parts$input$late_stream$modes, parts$input$stream$modes)
    parts[c("line", "from_input")] <- list(sort(lines), order(lines))
    parts$rows <- parts$rows[parts$from_input]
  }
  parts
}

in_order_of_batches <- function(parts, table) {
  parts$read <- read_with_open_batches(parts$detector, table, "result")
  arranged <- parts$read$arranged
  places <- arranged$place[parts$read$new]
  parts$rows <- order(replace(places, duplicated(places), NA), na.last = NA)
  parts$line <- arranged$batch[places[parts$rows]]
  parts$age <- arranged$core$ages[places[parts$rows]]
  parts
}

# For ordered `parts`, the matrices of core/src/anomaly/verdicts.rs. Without a detector, a signal is
# expected at the median of its unflagged rows.
trace_of <- function(parts) {
  if (!is.null(parts$read)) {
    return(
      take_rows(score_batches(parts$detector, parts$read, NULL, trace = TRUE)$trace, parts$rows)
    )
  }
  if (!is.null(parts$detector)) {
    trace <- score_input(parts$detector, parts$input, NULL, trace = TRUE)$trace
    return(if (is.null(parts$from_input)) trace else take_rows(trace, parts$from_input))
  }
  x <- parts$x
  normal <- if (all(parts$anomaly)) x else x[!parts$anomaly, , drop = FALSE]
  by_signal <- function(f) array(rep(apply(normal, 2, f, na.rm = TRUE), each = nrow(x)), dim(x))
  blamed <- outer(replace(parts$variable, is.na(parts$variable), ""), parts$signals, `==`)
  usual <- by_signal(stats::median)
  list(
    usual = usual, half_width = 2 * by_signal(stats::IQR), expected = usual,
    evidence = blamed * parts$score / parts$limit,
    kind = array(max.col(do.call(cbind, parts$votes), "first"), dim(x))
  )
}
