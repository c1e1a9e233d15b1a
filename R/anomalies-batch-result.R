#' A verdict on each batch
#'
#' Sums up what a detector of batches said of their rows. A batch is an anomaly if any of its rows
#' is.
#'
#' @param result A result of `predict()` on an [anomaly.detector()] that has a `batch`. The results
#'   of several calls may be joined with [rbind()] first.
#' @return A data frame with a row for each batch, in the order in which they began:
#'   * `batch`, its name; `anomaly`; and its highest `score`, which is an alarm above 1.
#'   * `first`: the time of its first alarm or, without a `time`, the number of that row within the
#'     batch.
#'   * `phase`: the phase at that alarm.
#'   * `variable`: the signal that is most to blame over all its alarms, or `"(duration)"`.
#'
#'   The last three are `NA` for a batch without an alarm.
#' @seealso [plot.selfx_anomalies()], `vignette("batches")`
#' @export
#' @examples
#' tags <- c("temperature", "jacket", "pressure", "feed", "torque")
#' past <- reactor[reactor$batch <= 50, ]
#' detector <- anomaly.detector(past, tags, batch = "batch", phase = "step")
#' anomaly.batches(predict(detector, reactor[reactor$batch > 50, ]))
anomaly.batches <- function(result) {
  check_given("result")
  if (is.null(anomaly_parts(result)$detector$batch)) {
    abort_argument("result", "a result of a detector that has a `batch`", result)
  }
  parts <- ordered_parts(result)
  table <- as_table(result, "result")
  about <- parts$detector$batch
  batches <- split(seq_along(parts$line), parts$line)
  batches <- unname(batches[order(vapply(batches, function(i) min(parts$rows[i]), 0))])
  first <- vapply(batches, function(i) i[which(parts$anomaly[i])[1]], 0L)
  column_at <- function(name, places) take_column(table, name)[parts$rows[places]]
  data.frame(
    batch = column_at(about$column, vapply(batches, `[`, 0L, 1)), anomaly = !is.na(first),
    score = vapply(batches, function(i) max(parts$score[i]), 0),
    first = if (is.null(parts$detector$time)) parts$age[first] + 1 else parts$time[first],
    phase = if (is.null(about$phase_column)) {
      rep(NA, length(first))
    } else {
      column_at(about$phase_column, first)
    },
    variable = vapply(batches, function(i) most_blamed(parts$variable[i], parts$score[i]), "")
  )
}

most_blamed <- function(variable, score) {
  blame <- tapply(log(score), variable, sum)
  if (length(blame) > 0) names(which.max(blame)) else NA_character_
}
