#' Watch live data for anomalies
#'
#' `anomaly.detector()` learns what is normal from reference rows, by the calibrated method of
#' [unsupervised.anomalies.detection.owa()]. `predict()` judges the rows that follow those seen so
#' far. `update()` returns the detector moved past them; what counts as normal does not change.
#'
#' Judging rows in chunks gives the same result as judging them at once. The detector holds none of
#' the rows, its size never grows, and [saveRDS()] keeps it whole.
#'
#' @param reference A table of normal operation, in time order.
#' @inheritParams unsupervised.anomalies.detection.owa
#' @param orness See [owa()].
#' @return `anomaly.detector()` and `update()` give a `selfx_detector`. `predict()` gives a table
#'   like that of [unsupervised.anomalies.detection.owa()].
#' @export
#' @examples
#' detector <- anomaly.detector(plant[1:800, ], c("feed", "steam", "temperature", "pressure"))
#' for (day in split(plant[801:1100, ], rep(1:3, each = 100))) {
#'   print(sum(predict(detector, day)$anomaly))
#'   detector <- update(detector, day)
#' }
#' detector
anomaly.detector <- function(reference, varsINPUT = NULL, threshold = 1.5, orness = 0.9,
                             threads = NULL) {
  check_given("reference")
  table <- as_table(reference, "reference")
  x <- signal_matrix(table, varsINPUT, "reference")
  threads <- resolve_threads(threads)
  warn_of_reference(x, threads)
  detector <- new_detector(
    x, reference_rows(NULL, nrow(x)), TRUE, check_threshold(threshold), check_orness(orness),
    threads
  )
  detector$core <- advance(detector, x, threads)$core
  detector$measures <- measures_of(take_columns(table, colnames(x)))
  sealed(detector)
}

new_detector <- function(x, rows, trusted, threshold, orness, threads) {
  known <- vapply(seq_len(ncol(x)), function(j) {
    sum(is_usable(x[utils::head(rows, 100), j])) >= 5 || sum(is_usable(x[rows, j])) >= 5
  }, TRUE)
  if (!any(known)) abort_selfx("missing", "No signal has five values to learn from.")
  if (!all(known)) {
    warn_selfx(
      "missing", "Not watched, for lack of values to learn from: ",
      quote_names(colnames(x)[!known]), "."
    )
  }
  check_column_limit(ncol(x), 3000, "the calibrated method")
  args <- list(x = x, reference = rows, trusted = trusted)
  structure(class = "selfx_detector", list(
    variables = colnames(x), threshold = threshold, orness = orness,
    reference_rows = length(rows), rows_seen = 0,
    core = rust("fit_detector", args, threads, "Learning limits")
  ))
}

advance <- function(detector, x, threads) {
  args <- list(
    x = x, core = detector$core, leniency = detector$threshold / 1.5, orness = detector$orness
  )
  rust("advance_detector", args, threads_for(nrow(x), threads), "Scoring rows")
}

# Rows under watch are never repaired, but a sentinel in what is to be normal widens its limits.
warn_of_reference <- function(x, threads) {
  check_magnitudes(x)
  found <- screen_matrix(x, threads)
  found$columns <- lapply(found$columns, `[`, c("sentinels", "codes"))
  warn_of_faults(NULL, x, found)
}

live_matrix <- function(detector, table) {
  numeric_matrix(table, detector$variables, "newdata", detector$measures)
}

#' @rdname anomaly.detector
#' @param object A `selfx_detector`.
#' @param newdata The next rows. Columns are matched by name.
#' @param ... Not used.
#' @export
predict.selfx_detector <- function(object, newdata, ..., threads = NULL) {
  check_no_dots(...)
  check_given("newdata")
  object <- open_saved(object)
  table <- as_table(newdata, "newdata")
  x <- live_matrix(object, table)
  blind <- if (anyNA(x)) which(rowSums(!is.na(x)) == 0)
  if (length(blind) > 0) {
    warn_selfx(
      "missing", "No signal has a value in ", count_of(length(blind), "row"), ", such as row ",
      blind[1], ", so a fault there would go unseen."
    )
  }
  anomaly_table(newdata, table, object$variables, advance(object, x, threads))
}

#' @rdname anomaly.detector
#' @export
update.selfx_detector <- function(object, newdata, ..., threads = NULL) {
  check_no_dots(...)
  check_given("newdata")
  object <- open_saved(object)
  x <- live_matrix(object, as_table(newdata, "newdata"))
  object$core <- advance(object, x, threads)$core
  object$rows_seen <- object$rows_seen + nrow(x)
  sealed(object)
}

#' @export
print.selfx_detector <- function(x, ...) {
  x <- open_saved(x)
  related <- x$variables[x$core$explained]
  print_fields(c(
    "A selfX anomaly detector",
    Signals = enumerate(x$variables, most = 12),
    `Tied to others` = if (length(related) > 0) enumerate(related, most = 12) else "none",
    `Learned from` = count_of(x$reference_rows, "row"),
    `Seen since` = count_of(x$rows_seen, "row")
  ))
  invisible(x)
}
