#' Find anomalies in time-ordered rows
#'
#' Several detectors monitor each signal, and [owa()] turns their votes into one score for each row.
#' Give the rows in time order, or name their `time`. For live data, see [anomaly.detector()].
#'
#' @section The calibrated method:
#' Each vote is a statistic divided by its limit, for the variable where that is largest. A row is
#' anomalous when its score is above 1.
#'
#' | Vote | Statistic |
#' |---|---|
#' | `vote_spike` | The distance from what the last five rows predict, or status text. |
#' | `vote_level` | The value, its average over about 8 rows, and its distance after a step. |
#' | `vote_drift` | Its average over about 30 rows. |
#' | `vote_noise` | The recent size of the prediction errors. |
#' | `vote_stuck` | A value that repeats, has no noise or is missing for unusually long. |
#' | `vote_relation` | The first four on what related signals leave, and Hotelling's T2 of all. |
#'
#' The limits share a false-alarm chance of 0.001 a row among all variables and statistics. With
#' reference rows they also widen as far as a slow signal leaves its own spread uncertain, so a
#' signal that drifts in the reference may drift on. A longer reference gives tighter limits. Beyond
#' 50,000 rows, 25 evenly spaced stretches are used. A relation has up to eight partners, chosen on
#' how the signals change.
#'
#' A signal that is constant or on/off in the reference is flagged once when it takes a new value,
#' and is `shifted` from then on. Without `reference`, stuck stretches and values far from the bulk
#' are set aside before the limits are learned, so most rows must be normal; a slow drift or a
#' lasting change of correlation is found far better with a reference.
#'
#' @section What it learns by itself:
#' * Sentinels and absurd values in the reference are left out of it. The result's attribute `audit`
#'   lists them. Status text such as `Bad Input` is alarmed, but `?` and `N/A` are mere gaps.
#' * The corners of a historian's straight lines, and the jumps of a set point, are no faults.
#' * An angle in degrees or radians that wraps in the reference is monitored as an angle.
#' * A cycle that repeats four times or more, and makes up 80% of a signal, is expected to go on.
#' * Lasting modes, such as grades, each get their own normal: up to eight that have 30 rows and
#'   differ clearly in two signals. Changeovers like those in the reference are not judged.
#'
#' @section Following the plant:
#' While a signal raises no alarm, its normal level and noise follow it over some 500 rows, as with
#' weather and ageing. A step that has been alarmed for 1,000 rows becomes the normal, unless it is
#' over ten times the signal's limit. Limits rise a little for a signal whose mild alarms come
#' and go. None of this is hidden: `shifted` names the signal that is furthest from the
#' reference's normal, until it returns or is accepted with `update(normal = TRUE)`.
#'
#' @section The paper's method:
#' Algorithm 7 has two votes: `vote_outlier`, for a value more than `threshold` interquartile ranges
#' outside the quartiles, and `vote_change`, for an alarm of the CUSUM RLS filter. A row is
#' anomalous when its score is above 0.5, which at the default `orness` takes both.
#'
#' With the error e = y - theta, the filter updates theta by e / N, g1 to max(g1 + e - nu, 0) and g2
#' to max(g2 - e - nu, 0). A change is a sum above h. More than `MaxChanges` changes in a row raise
#' an alarm and reset the filter. By default nu is `threshold` times half the interquartile range. h
#' is `threshold` times the smaller interquartile range of the positive sums without resets, or nu
#' where that is undefined or 0.
#'
#' @inheritParams initial.cleandata
#' @param varsINPUT The names of the signals. The default is every numeric column. The calibrated
#'   method takes up to 3,000.
#' @param threshold Higher gives fewer alarms. The calibrated limits are multiplied by
#'   `threshold / 1.5`.
#' @param method `"calibrated"` or `"paper"`.
#' @param reference The rows that are known to be normal, as row numbers or as a logical vector.
#' @param orness See [owa()]. The default is 0.4 for the paper's method. It is 0.9 for the
#'   calibrated one, whose detectors look for different faults, so that one clear vote is enough.
#' @param N,nu,h,MaxChanges The settings of the paper's filter: one value for all signals, one for
#'   each, or a vector named by signal.
#' @param mode The name of a column of up to 50 grades or operating states, each of which gets its
#'   own normal. Without it, lasting modes are found in the reference.
#' @param time The name of the column that orders the rows: dates, times, numbers, or text: see
#'   [selfX-times].
#' @param follow `FALSE` keeps the reference's normal for ever.
#' @inheritParams modeling.owa
#' @param format,tz How to read `time`: see [selfX-times]. They hold for new rows too.
#' @inheritParams data.audit
#' @return A table with a row for each row of `data`: any `time` and `mode`, the signals, the votes,
#'   the `score`, the `variable` most to blame, the `episode` of a flagged row, the signal that is
#'   `shifted` and, last, the logical `anomaly`. The paper's method has no `episode` or `shifted`.
#'   If a signal has one of those names it keeps it, and the new column gets a suffix such as
#'   `score.1`.
#' @seealso [anomaly.episodes()] to list and plot the events, and [anomaly.explain()] for their
#'   causes.
#' @export
#' @examples
#' sensors <- c("feed", "steam", "temperature", "pressure", "vibration")
#' result <- unsupervised.anomalies.detection.owa(plant, sensors, reference = 1:800)
#' anomaly.episodes(result)
# nolint start: object_length_linter, object_name_linter. The paper fixes these names.
unsupervised.anomalies.detection.owa <- function(data, varsINPUT = NULL, threshold = 1.5,
                                                 method = "calibrated", reference = NULL,
                                                 orness = NULL, N = 10, nu = NULL, h = NULL,
                                                 MaxChanges = 0, threads = NULL, mode = NULL,
                                                 time = NULL, follow = TRUE, repairs = "auto",
                                                 na = NULL, format = NULL, tz = NULL) {
  # nolint end
  check_given("data")
  table <- as_table(data)
  paper <- check_choice(method, "method", c("calibrated", "paper")) == "paper"
  check_method_arguments(names(match.call()), paper)
  orness <- orness %||% if (paper) 0.4 else 0.9
  repairs <- new_repairs(repairs, na, table)
  arguments <- check_detector_arguments(table, threshold, orness, mode, time, follow, repairs)
  arguments$clock <- learn_conversion(table, arguments$time, format, tz, "instants")
  table <- with_times(table, arguments$clock)
  rows <- check_reference(reference, nrow(table))
  threads <- resolve_threads(threads)
  if (!paper) {
    signals <- read_signals(table, varsINPUT, arguments, detector_rules, threads, rows)
    fit <- fit_detector(table, signals, rows, !is.null(reference), arguments, threads)
    result <- score_table(fit$detector, data, table, fit$input, threads)
    return(with_audit(result, fit$detector$audit))
  }
  warn_if_out_of_order(table)
  x <- paper_signals(table, varsINPUT, arguments, if (!is.null(reference)) rows, threads)
  filters <- cbind(
    per_signal(N, "N", colnames(x), 10, 1), per_signal(nu, "nu", colnames(x), NA, 0),
    per_signal(h, "h", colnames(x), NA, 0), per_signal(MaxChanges, "MaxChanges", colnames(x), 0, 0)
  )
  args <- c(list(x = x, reference = rows, filters = filters), arguments[c("threshold", "orness")])
  anomaly_table(data, table, colnames(x), rust("paper_anomalies", args, threads, "Filtering"))
}

check_method_arguments <- function(given, paper) {
  others <- if (paper) c("mode", "time", "follow", "repairs") else c("N", "nu", "h", "MaxChanges")
  if (any(others %in% given)) {
    abort_selfx(
      "argument", "The arguments ", quote_names(others), " are only for method = ",
      quote_text(if (paper) "calibrated" else "paper"), "."
    )
  }
}

# The paper's method repairs nothing, and a sentinel in the `rows` that are to be normal widens its
# limits.
paper_signals <- function(table, names, arguments, rows, threads) {
  rules <- if (!is.null(rows)) reference_rules
  read <- read_signals(table, names, arguments, rules, threads, rows)
  tell_findings(with_action(read$audit, c("missing", "drop"), "warn", text_kinds))
  readers <- without_codes(read$readers)
  x <- numeric_matrix(table, names(readers), readers = readers)
  if (!is.null(rows)) check_magnitudes(x[rows, , drop = FALSE])
  x
}

# The argument called `name` as one number for each of the `signals`.
per_signal <- function(value, name, signals, default, min) {
  values <- rep(as.double(default), length(signals))
  if (is.null(value)) {
    return(values)
  }
  at <- if (is.null(names(value))) seq_along(signals) else match(names(value), signals)
  if (anyNA(at) || !length(value) %in% c(1, length(at))) {
    abort_argument(name, "one value, one for each signal, or named by signal", value)
  }
  replace(values, at, vapply(value, check_number, 0, name = name, min = min))
}
