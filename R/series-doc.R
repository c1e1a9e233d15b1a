#' Rows in time: lags, delays and soft sensors
#'
#' With the `time`, `lags` or `delay` of [selfx()], the rows are a series, and validation only
#' predicts later rows from earlier ones, with a gap of `delay` rows. Without `time` they are taken
#' in the table's order.
#'
#' @section What is made of the past:
#' Each of these is kept only if it lowers that error: the inputs' lags up to `lags`; their means,
#' and their variances, minima and maxima, over the last `lags` rows; the latest known values of the
#' target; and the time of day, week and year. Lags are tried as they are, at each input's dead
#' time alone, and as changes from one row to the next. The dead time of each input is estimated and
#' shown. With a `delay`, the last known value of the target is a baseline on the leaderboard.
#'
#' @section Gaps and the clock:
#' Lags follow the clock, in the table's usual step. Jitter does no harm, and up to three missing
#' rows in a run, or a third of `lags`, are bridged. A longer gap starts a new series, and so does a
#' new label of `group`. Repeated times are an error. A missing input takes its last reading, if
#' that is at most `lags` steps old. The target may be sparse, as laboratory values are: the other
#' rows still supply history. [signals.align()] makes such a table from a historian's export.
#'
#' @section New rows:
#' [predict()] takes the history from `newdata` itself, so pass the earlier rows too. Rows that are
#' short of history get `NA`. When the target's known values come later than they did in training,
#' or stop, a second model that does without them takes over.
#'
#' @name selfX-series
#' @seealso `vignette("soft-sensor")`, [selfX-times], and [forecast.selfx_model()] for a `horizon`.
NULL
