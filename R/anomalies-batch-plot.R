# Plots and printouts of a detector of batches, and of its verdicts.

# One `batch` of ordered `parts` against the band of the good ones. By default it is the one with
# this `row`, or else with the highest score.
plot_one_batch <- function(parts, batch, variables, row = NULL) {
  names <- parts$read$rows$name[parts$read$new][parts$rows]
  if (length(batch) > 1) abort_argument("batch", "the name of one batch", batch)
  name <- batches_to_plot(batch %||% names[row %||% which.max(parts$score)], unique(names), "batch")
  named <- which(names == name)
  rows <- which(parts$line == parts$line[row %||% named[which.max(parts$score[named])]])
  trace <- take_rows(trace_of(parts), rows)
  blamed <- match(most_blamed(parts$variable[rows], parts$score[rows]), parts$signals)
  worst <- parts$signals[union(blamed[!is.na(blamed)], order(-apply(trace$evidence, 2, max)))]
  shown <- variables_to_plot(variables %||% utils::head(worst, 5), parts$signals, 5)
  panels <- short_labels(c(shown, "score (alarm above 1)"), 60)
  signal <- function(j) {
    values <- replace(parts$x[rows, j], !is_usable(parts$x[rows, j]), NA)
    band <- trace$usual[, j] + outer(trace$half_width[, j], c(-1, 1))
    list(
      within_axis(values, band), band[, 1], band[, 2], trace$expected[, j], trace$evidence[, j] > 1
    )
  }
  curves <- c(
    lapply(match(shown, parts$signals), signal),
    list(list(pmin(parts$score[rows], 5), 0, 1, NA, parts$anomaly[rows]))
  )
  lines <- do.call(rbind, Map(curves, panels, f = function(curve, panel) {
    data.frame(
      stats::setNames(curve, c("value", "low", "high", "expected", "alarm")), age = parts$age[rows],
      panel = factor(panel, panels)
    )
  }))
  first <- rows[parts$anomaly[rows]][1]
  verdict <- if (is.na(first)) {
    "is normal"
  } else {
    paste(
      "is an anomaly in", short_labels(most_blamed(parts$variable[rows], parts$score[rows]), 40)
    )
  }
  band_plot(lines, parts$detector) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$expected), colour = plot_colours[["muted"]], linetype = "dashed",
      na.rm = TRUE
    ) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$value), colour = "grey15", linewidth = 0.4, na.rm = TRUE
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$value), lines[lines$alarm, ], colour = plot_colours[["accent"]],
      size = 0.9, na.rm = TRUE
    ) +
    ggplot2::labs(
      title = paste("Batch", short_labels(name, 30), verdict),
      subtitle = "Band: the good batches. Dashed: those most like this one. Red: alarms.",
      caption = shown_of(shown, parts$signals)
    )
}

# `lines` has the `age`, the `low` and `high` end of the band, and the `panel`.
band_plot <- function(lines, detector) {
  time <- detector$time
  axis <- age_axis(time$column, time$step, !is.null(time$zone), max(lines$age))
  ggplot2::ggplot(lines, ggplot2::aes(.data$age * axis$factor)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$low, ymax = .data$high), fill = plot_colours[["main"]], alpha = 0.2,
      na.rm = TRUE
    ) +
    ggplot2::facet_wrap("panel", ncol = if (nlevels(lines$panel) > 6) 2 else 1, scales = "free_y") +
    ggplot2::scale_y_continuous(n.breaks = 3) +
    ggplot2::labs(x = axis$title, y = NULL) +
    plot_theme() +
    ggplot2::theme(strip.text = ggplot2::element_text(hjust = 0, margin = ggplot2::margin(1, 1, 1)))
}

# The band reaches so many standard deviations from the path, as in core/src/anomaly/batch/mod.rs.
band_deviations <- 3

#' @export
tidy.selfx_batch_detector <- function(x, ...) {
  x <- open_saved(x)
  path <- x$core$path
  positions <- seq_len(ncol(path$means))
  normal <- c(t(path$means))
  half_width <- band_deviations * c(t(path$sds))
  data.frame(
    variable = rep(x$variables, each = length(positions)), position = positions,
    phase = x$batch$phases$label[findInterval(positions, path$starts)] %||% NA_character_,
    normal = normal, lower = normal - half_width, upper = normal + half_width
  )
}

#' @export
autoplot.selfx_batch_detector <- function(object, variables = NULL, ...) {
  check_no_dots(...)
  path <- tidy(object)
  shown <- variables_to_plot(variables, object$variables, 12)
  path <- path[path$variable %in% shown, ]
  lines <- data.frame(
    age = path$position - 1, low = path$lower, high = path$upper, normal = path$normal,
    panel = factor(path$variable, shown, short_labels(shown, 50))
  )
  band_plot(lines, object) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = -Inf, ymax = Inf),
      lines[path$position %in% object$core$path$starts[-1], ],
      colour = plot_colours[["muted"]], linewidth = 0.3
    ) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$normal), colour = plot_colours[["main"]], na.rm = TRUE
    ) +
    ggplot2::labs(
      title = "The normal path of a batch",
      subtitle = "Band: the good batches. Lines: where a phase begins.",
      caption = shown_of(shown, object$variables)
    )
}

#' @export
print.selfx_batch_detector <- function(x, ...) {
  x <- open_saved(x)
  about <- x$batch
  lengths <- unique(format_count(c(about$shortest, about$longest) + 1))
  print_fields(c(
    "A selfX anomaly detector for batches",
    Signals = enumerate(x$variables, most = 12),
    Phases = if (!is.null(about$phases)) enumerate(about$phases$label, most = 12),
    `Aligned by` = enumerate(c(
      if (!is.null(about$phase_column)) quote_names(about$phase_column),
      if (x$core$path$is_warped == 1) "the shape of the signals" else "the time that has passed"
    )),
    `Learned from` = paste(
      count_of(about$count, "batch", "batches"), "of", paste(lengths, collapse = " to "), "steps"
    ),
    `Seen since` = count_of(x$rows_seen, "row")
  ))
  invisible(x)
}

#' @export
summary.selfx_batch_detector <- function(object, ...) {
  path <- tidy(object)
  by_signal <- function(values, f) {
    as.vector(tapply(values, factor(path$variable, unique(path$variable)), f, na.rm = TRUE))
  }
  signals <- suppressWarnings(data.frame(
    variable = unique(path$variable), lowest = by_signal(path$normal, min),
    highest = by_signal(path$normal, max),
    half_width = by_signal(path$upper - path$normal, stats::median)
  ))
  structure(list(detector = object, signals = signals), class = "summary.selfx_batch_detector")
}

#' @export
print.summary.selfx_batch_detector <- function(x, ...) {
  print(x$detector)
  cat("\nThe range of each signal's normal path, and the usual half-width of its band:\n")
  print_table(x$signals, 30)
  invisible(x)
}
