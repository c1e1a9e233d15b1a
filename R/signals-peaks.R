#' Find and measure peaks
#'
#' Finds the peaks of a trace, such as a chromatogram or a spectrum, on a sloping and noisy
#' baseline. There is nothing to tune.
#'
#' A peak is a place where the trace bends down, at any scale, by more than its noise would anywhere
#' in so many points. A flat or clipped top is one peak, at its centre. Peaks are measured above a
#' baseline that joins their flanks. Up to 12 are also fitted with the `shape`, and the fit's values
#' are used where it leaves only noise.
#'
#' A dip below the baseline is no peak: for dips, pass `-y`. Noise may grow with the level, as that
#' of counts does. Of a trace that was held or interpolated to a finer grid, only the measured
#' points count.
#'
#' `separate = TRUE` always fits, up to 30 neighbouring peaks together with a polynomial baseline.
#' It adds a peak wherever that explains clearly more, so it resolves shoulders and peaks that show
#' as one maximum. The shape is then by default the one that explains the highest peaks best.
#'
#' @param y The trace's values. Missing ones are skipped.
#' @param x Their positions.
#' @param separate Whether to resolve overlapping peaks.
#' @param shape `"auto"`, `"gaussian"`, `"lorentzian"`, `"tailing"` for an exponentially modified
#'   Gaussian, or the evenly spaced values of one measured peak.
#' @param count The number of peaks, if you know it. The most prominent are kept and, with
#'   `separate`, hidden ones are added.
#' @inheritParams modeling.owa
#' @return A data frame with a row for each peak, in the order of `x`: its `position`, its `height`
#'   above the baseline, its `width` at half height, its `area`, and its `prominence` over the
#'   valleys beside it. `separate` adds the standard errors of the first four, such as
#'   `position_se`. `plot()` draws the trace, the baseline and each fitted peak.
#' @export
#' @examples
#' set.seed(1)
#' x <- 1:300
#' y <- 20 - x / 30 + 50 * dnorm(x, 80, 4) + 200 * dnorm(x, 190, 9) + 110 * dnorm(x, 208, 9)
#' y <- y + rnorm(300, sd = 0.1)
#' signals.peaks(y)
#' plot(signals.peaks(y, separate = TRUE))
signals.peaks <- function(y, x = seq_along(y), separate = FALSE, shape = "auto", count = NULL,
                          threads = NULL) {
  check_given("y")
  trace <- read_trace(y, if (!missing(x)) x)
  args <- c(trace[c("x", "y")], check_shape(shape), list(
    separate = check_flag(separate, "separate"),
    count = if (!is.null(count)) check_number(count, "count", 1, 1e6, whole = TRUE)
  ))
  result <- rust("peaks", args, resolve_threads(threads), "Fitting peaks")
  peaks <- list2DF(result$peaks)
  peaks <- peaks[order(peaks$position), separate | !endsWith(names(peaks), "_se")]
  warn_of_peaks(peaks, count)
  if (inherits(x, "POSIXct")) peaks$position <- .POSIXct(peaks$position, attr(x, "tzone"))
  structure(
    peaks,
    row.names = seq_len(nrow(peaks)), class = c("selfx_peaks", "data.frame"),
    trace = trace[c("x", "y")], curves = result$curves
  )
}

# The finite values of `y` at ascending `x`, with their mean where an `x` repeats. `x` stays NULL if
# it would only count the values.
read_trace <- function(y, x) {
  numbers <- function(values, name, rules = NULL) {
    if (!is_single_column(values)) abort_argument(name, "a vector of numbers", values)
    trace <- stats::setNames(list2DF(list(if (is.array(values)) c(values) else values)), name)
    read <- audit_numbers(trace, as.list(trace), new_repairs(), rules, 1)
    tell_findings(read$audit)
    carry_out(read)$columns[[1]]
  }
  y <- numbers(y, "y", signal_rules)
  if (!is.null(x)) x <- numbers(x, "x")
  if (!is.null(x) && length(x) != length(y)) abort_argument("x", "as long as `y`", x)
  if (!is.finite(sum(y, x)) || is.unsorted(x, strictly = TRUE)) {
    x <- x %||% as.double(seq_along(y))
    known <- is_usable(x) & is_usable(y)
    distinct <- sort(unique(x[known]))
    sums <- rowsum(cbind(y, 1)[known, , drop = FALSE], match(x[known], distinct))
    y <- unname(sums[, 1] / sums[, 2])
    x <- distinct
  }
  check_enough_rows(length(y), 7, "finding peaks")
  list(x = x, y = y)
}

check_shape <- function(shape) {
  if (!is.numeric(shape)) {
    shape <- check_choice(shape, "shape", c("auto", "gaussian", "lorentzian", "tailing"))
    return(list(shape = shape, template = numeric()))
  }
  ends <- shape[c(1, length(shape))]
  if (length(shape) < 5 || !all(is_usable(shape)) || any(ends >= mean(range(shape)))) {
    abort_argument("shape", "five or more values that rise to one peak and fall again", shape)
  }
  list(shape = "template", template = as.double(shape))
}

warn_of_peaks <- function(peaks, count) {
  problems <- c(
    if (isTRUE(nrow(peaks) < count)) {
      paste0("Found only ", count_of(nrow(peaks), "peak"), ", although `count` is ", count, ".")
    },
    if (anyNA(peaks$position_se)) {
      paste0(
        "The `shape` could not be fitted to ", count_of(sum(is.na(peaks$position_se)), "peak"),
        ". Such peaks are measured on the trace itself, and have no standard errors."
      )
    }
  )
  if (length(problems) > 0) warn_selfx("peaks", paste(problems, collapse = " "))
}

#' @export
tidy.selfx_peaks <- function(x, ...) {
  list2DF(lapply(x, identity))
}

#' @export
plot.selfx_peaks <- function(x, ...) {
  draw(x, ...)
}

#' @export
autoplot.selfx_peaks <- function(object, ...) {
  check_no_dots(...)
  trace <- attr(object, "trace")
  if (is.null(trace)) abort_argument("x", "a whole result of signals.peaks()", object)
  rows <- extremes(trace$y, 2000)
  curves <- stats::setNames(as.data.frame(attr(object, "curves")), c("peak", "x", "y"))
  baseline <- curves[curves$peak == 0, ]
  tops <- data.frame(x = as.double(object$position), y = object$height)
  if (nrow(tops) > 0) {
    tops$y <- tops$y + stats::approx(baseline[-1], NULL, tops$x, ties = mean, rule = 2)$y
  }
  # One point makes no line.
  if (nrow(baseline) == 1) baseline <- baseline[0, ]
  ggplot2::ggplot(
    data.frame(x = trace$x[rows] %||% rows, y = trace$y[rows]), ggplot2::aes(.data$x, .data$y)
  ) +
    ggplot2::geom_line(colour = plot_colours[["muted"]], linewidth = 0.3) +
    ggplot2::geom_line(data = baseline, linetype = "dashed") +
    ggplot2::geom_line(
      ggplot2::aes(group = .data$peak), curves[curves$peak > 0, ], colour = plot_colours[["main"]]
    ) +
    ggplot2::geom_point(data = tops, colour = plot_colours[["accent"]]) +
    ggplot2::labs(
      title = count_of(nrow(object), "peak"), x = NULL, y = NULL,
      subtitle = paste0(
        "Dashed: the baseline.", if (any(curves$peak > 0)) " Blue: each fitted peak."
      )
    ) +
    plot_theme()
}
