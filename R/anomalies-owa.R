#' Find anomalies in time-ordered rows
#'
#' Several detectors watch each signal, and [owa()] turns their votes into one score for each row.
#' The rows must be in time order. For live data, see [anomaly.detector()].
#'
#' @section The calibrated method:
#' Each vote is a statistic divided by its limit, for the variable where that is largest. A row is
#' anomalous when its score is above 1.
#'
#' | Vote | Watches |
#' |---|---|
#' | `vote_spike` | The distance from what the last five rows predict, or an infinite value. |
#' | `vote_level` | The value, its average over about 8 rows, and its distance after a step. |
#' | `vote_drift` | Its average over about 30 rows. |
#' | `vote_noise` | The recent size of the prediction errors. |
#' | `vote_stuck` | How often the same value has repeated, against the signal's habits. |
#' | `vote_relation` | The first four, on what related variables leave unexplained. |
#'
#' The limits share a false-alarm chance of 0.001 a row among all variables and statistics. With
#' reference rows they also widen as far as a slow signal leaves its own spread uncertain, so a
#' signal that drifts in the reference may drift on. A longer reference gives tighter limits. Beyond
#' 50,000 rows, 25 evenly spaced stretches are used. A relation has up to eight partners, chosen on
#' how the signals change.
#'
#' A missing value has no vote. A signal that is constant or on/off in the reference is flagged
#' once, when it takes a new value. Without `reference`, stuck stretches and values far from the
#' bulk are set aside before the limits are learned, so most rows must be normal; a slow drift or a
#' lasting change of correlation is found far better with a reference.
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
#' @inheritParams modeling.owa
#' @return A table with a row for each row of `data`: the signals, the votes, the `score`, the
#'   `variable` most to blame and, last, the logical `anomaly`. If a signal has one of those names
#'   it keeps it, and the new column gets a suffix such as `score.1`.
#' @seealso [anomaly.episodes()] to list and plot the events.
#' @export
#' @examples
#' sensors <- c("feed", "steam", "temperature", "pressure", "vibration")
#' result <- unsupervised.anomalies.detection.owa(plant, sensors, reference = 1:800)
#' anomaly.episodes(result)
# nolint start: object_length_linter, object_name_linter. The paper fixes these names.
unsupervised.anomalies.detection.owa <- function(data, varsINPUT = NULL, threshold = 1.5,
                                                 method = "calibrated", reference = NULL,
                                                 orness = NULL, N = 10, nu = NULL, h = NULL,
                                                 MaxChanges = 0, threads = NULL) {
  # nolint end
  check_given("data")
  table <- as_table(data)
  x <- signal_matrix(table, varsINPUT)
  threshold <- check_threshold(threshold)
  paper <- check_choice(method, "method", c("calibrated", "paper")) == "paper"
  orness <- check_orness(orness %||% if (paper) 0.4 else 0.9)
  rows <- reference_rows(reference, nrow(x))
  threads <- resolve_threads(threads)
  if (!is.null(reference)) warn_of_reference(x[rows, , drop = FALSE], threads)
  if (paper) {
    filters <- cbind(
      per_signal(N, "N", colnames(x), 10, 1), per_signal(nu, "nu", colnames(x), NA, 0),
      per_signal(h, "h", colnames(x), NA, 0),
      per_signal(MaxChanges, "MaxChanges", colnames(x), 0, 0)
    )
    args <- list(x = x, reference = rows, filters = filters, threshold = threshold, orness = orness)
    verdicts <- rust("paper_anomalies", args, threads, "Filtering")
    return(anomaly_table(data, table, colnames(x), verdicts, c("outlier", "change"), 0.5))
  }
  if (any(c("N", "nu", "h", "MaxChanges") %in% names(match.call()))) {
    abort_selfx("argument", "`N`, `nu`, `h` and `MaxChanges` need method = \"paper\".")
  }
  detector <- new_detector(x, rows, !is.null(reference), threshold, orness, threads)
  anomaly_table(data, table, colnames(x), advance(detector, x, threads))
}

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
