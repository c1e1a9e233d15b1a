#' What a detector takes for normal
#'
#' `tidy()` gives a row for each signal in each mode, `summary()` prints that with the detector, and
#' `plot()` shows how far each signal's normal has moved from the reference's.
#'
#' For a detector of batches, `tidy()` has each `variable` at each `position` of a usual batch, with
#' its `phase`, its `normal` value and the band from `lower` to `upper`. `plot()` draws that.
#'
#' @param x,object An [anomaly.detector()].
#' @param ... Not used.
#' @return `tidy()` gives the `variable` and the `mode`; its mean in the `reference`; its `normal`
#'   now, with the `lower` and `upper` limits of one value; its `shift` over the limit for that, so
#'   that it is `shifted` above 1; and its `habits`. `plot()` and `autoplot()` give a ggplot.
#' @export
#' @examples
#' detector <- anomaly.detector(plant[1:800, ], c("feed", "steam", "temperature", "pressure"))
#' summary(update(detector, plant[801:3000, ]))
summary.selfx_detector <- function(object, ...) {
  structure(list(detector = object, signals = tidy(object)), class = "summary.selfx_detector")
}

describe_detector <- function(detector) {
  rust("describe_detector", list(core = detector$core, signals = length(detector$variables)))
}

#' @rdname summary.selfx_detector
#' @export
tidy.selfx_detector <- function(x, ...) {
  x <- open_saved(x)
  about <- describe_detector(x)
  describe_mode <- function(learned, mode) {
    period <- if (is.null(x$time$zone)) {
      paste(format_number(learned$period), "rows")
    } else {
      describe_duration(learned$period * x$time$step)
    }
    traits <- cbind(
      ifelse(learned$turn > 0, "angle", NA),
      ifelse(learned$period > 0, paste("cycle of", period), NA),
      ifelse(seq_along(x$variables) %in% x$totalizers$signals, "increase of a totalizer", NA),
      ifelse(learned$jumps > 0, "jumps or straight lines", NA),
      ifelse(learned$half_width == 0, "constant or on/off", NA),
      ifelse(seq_along(learned$half_width) %in% learned$related, "tied to others", NA)
    )
    normal <- learned$reference + learned$direction + learned$level_change
    half_width <- learned$half_width * x$threshold / neutral_threshold
    data.frame(
      variable = x$variables, mode = mode, reference = normal - learned$level_change,
      normal = normal, lower = normal - half_width, upper = normal + half_width,
      shift = pmax(learned$shift, 0) * neutral_threshold / x$threshold,
      habits = apply(traits, 1, function(row) toString(row[!is.na(row)]))
    )
  }
  do.call(rbind, unname(Map(describe_mode, about$modes, x$mode$levels %||% seq_along(about$modes))))
}

#' @export
print.selfx_detector <- function(x, ...) {
  x <- open_saved(x)
  about <- describe_detector(x)
  related <- x$variables[sort(unique(unlist(lapply(about$modes, `[[`, "related"))))]
  signals <- tidy(x)
  shifted <- unique(signals$variable[signals$shift > 1])
  print_fields(c(
    "A selfX anomaly detector",
    Signals = enumerate(x$variables, most = 12),
    `Tied to others` = if (length(related) > 0) enumerate(related, most = 12) else "none",
    Modes = if (!is.null(x$mode)) {
      enumerate(x$mode$levels, most = 12)
    } else if (length(about$modes) > 1) {
      paste(length(about$modes), "found in the reference")
    },
    `Learned from` = count_of(x$reference_rows, "row"),
    `Seen since` = paste0(
      count_of(x$rows_seen, "row"),
      if (about$episodes > 0) paste(", with", count_of(about$episodes, "episode"))
    ),
    `Follows the plant` = if (!x$follow) "no",
    Shifted = if (length(shifted) > 0) enumerate(shifted, most = 12)
  ))
  invisible(x)
}

#' @export
print.summary.selfx_detector <- function(x, ...) {
  print(x$detector)
  signals <- x$signals[order(-(x$signals$shift > 1)), names(x$signals) != "reference"]
  if (length(unique(signals$mode)) == 1) signals$mode <- NULL
  signals$shift <- round(signals$shift, 1)
  writeLines("")
  print_table(signals, 30)
  invisible(x)
}

#' @rdname summary.selfx_detector
#' @export
plot.selfx_detector <- function(x, ...) {
  draw(x, ...)
}

#' @rdname summary.selfx_detector
#' @export
autoplot.selfx_detector <- function(object, ...) {
  signals <- tidy(object)
  signals <- signals[is.finite(signals$normal) & is.finite(signals$lower), ]
  all <- unique(signals$variable[order(-signals$shift)])
  shown <- variables_to_plot(NULL, all, 12)
  signals <- signals[signals$variable %in% shown, ]
  signals$panel <- factor(signals$variable, shown, short_labels(shown))
  signals$role <- ifelse(signals$shift > 1, "accent", "main")
  modes <- length(unique(signals$mode)) > 1
  signals$mode <- top_down(if (modes) clip_text(signals$mode, 20) else "")
  ggplot2::ggplot(signals, ggplot2::aes(.data$normal, .data$mode)) +
    ggplot2::geom_pointrange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper, colour = .data$role)
    ) +
    ggplot2::geom_point(ggplot2::aes(.data$reference), shape = 124, size = 6) +
    ggplot2::facet_wrap("panel", scales = "free_x") +
    ggplot2::scale_colour_manual(values = plot_colours, guide = "none") +
    ggplot2::scale_x_continuous(n.breaks = 4) +
    ggplot2::labs(
      title = "What is normal now, red where it has shifted", x = NULL, y = if (modes) "Mode",
      subtitle = "The tick is the reference's mean", caption = shown_of(shown, all)
    ) +
    plot_theme()
}
