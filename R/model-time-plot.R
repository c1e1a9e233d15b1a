# A model's predictions and errors in the order of time.

# The rows of `newdata`, or else the held-out training rows: `when`, the `line`, the `measured`
# value, and the `fit` with its `lwr`, `upr` and `status`.
rows_in_time <- function(model, newdata, level) {
  design <- model$design
  if (is.null(newdata)) {
    served <- serve_training_rows(model, model$cv_fitted, level)
    rows <- list(when = model$times %||% model$rows, line = model$groups, measured = model$observed)
    timed <- !is.null(model$times)
  } else {
    table <- with_times(as_table(newdata, "newdata"), design$time$clock)
    served <- serve(model, table, NULL, level)
    timed <- !is.null(design$time$column) && has_columns(table, design$time$column)
    times <- if (timed) time_values(take_column(table, design$time$column), design$time)
    rows <- list(
      when = times %||% seq_len(nrow(table)), line = group_labels(design, table),
      measured = design_target(design, table)$y %||% NA_real_
    )
  }
  rows$line <- rows$line %||% ""
  rows <- data.frame(rows, with_interval(served), status = served$status)
  if (timed) rows$when <- as_stamps(rows$when, design$time)
  rows <- rows[!is.na(rows$fit) & !is.na(rows$when), ]
  if (nrow(rows) == 0) abort_selfx("data", "There is nothing to plot: no row has a prediction.")
  structure(rows[thin(nrow(rows), 20000), ], axis = if (timed) design$time$column else "Row")
}

# The frame that both plots share: a panel for each line, and no curve across a gap in time.
time_frame <- function(rows, model, title, level) {
  step <- stats::median(diff(sort(unique(as.double(rows$when)))))
  axis <- attr(rows, "axis")
  rows <- rows[order(rows$line, rows$when), ]
  breaks <- diff(as.double(rows$when)) > 10 * step | rows$line[-1] != rows$line[-nrow(rows)]
  rows$stretch <- cumsum(c(TRUE, breaks %in% TRUE))
  rows$role <- ifelse(rows$status %in% c("outside", "stale"), "accent", "ink")
  ggplot2::ggplot(rows, ggplot2::aes(.data$when, group = .data$stretch)) +
    list(if (length(model$lines) > 0 && length(unique(rows$line)) > 1) {
      ggplot2::facet_wrap(ggplot2::vars(.data$line), ncol = 1 + (length(model$lines) > 4))
    }) +
    ggplot2::scale_colour_manual(values = c(plot_colours, ink = "grey20"), guide = "none") +
    ggplot2::labs(
      title = paste(title, short_labels(model$target, 40)), x = short_labels(axis, 40),
      subtitle = paste0(
        "Band: the ", round(100 * level), "% interval.",
        if (any(rows$role == "accent")) " Red: outside or stale."
      )
    ) +
    plot_theme()
}

time_layers <- function(rows, shift) {
  list(
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lwr - shift * .data$fit, ymax = .data$upr - shift * .data$fit),
      fill = plot_colours[["main"]], alpha = 0.25
    ),
    ggplot2::geom_point(
      ggplot2::aes(y = .data$measured - shift * .data$fit, colour = .data$role),
      size = min(1.2, 20 / sqrt(sum(!is.na(rows$measured)))), na.rm = TRUE
    )
  )
}

plot_time <- function(model, newdata = NULL, level = 0.9, ..., horizon = NULL) {
  model <- at_horizon(model, horizon, !is.null(newdata))
  if (!is.null(model$design$batch)) {
    return(plot_batches(model, newdata, level, ...))
  }
  check_no_dots(...)
  rows <- rows_in_time(model, newdata, check_number(level, "level", 0, 1))
  time_frame(rows, model, "Measured (points) and predicted", level) + time_layers(rows, 0) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$fit), colour = plot_colours[["main"]], linewidth = 0.3
    ) +
    ggplot2::labs(y = short_labels(model$target, 40))
}

plot_residuals <- function(model, newdata = NULL, level = 0.9, ..., horizon = NULL) {
  model <- at_horizon(model, horizon, !is.null(newdata))
  if (!is.null(model$design$batch)) {
    return(plot_batches(model, newdata, level, ..., residuals = TRUE))
  }
  check_no_dots(...)
  rows <- rows_in_time(model, newdata, check_number(level, "level", 0, 1))
  time_frame(rows, model, "Residuals of", level) + time_layers(rows, 1) +
    ggplot2::geom_hline(yintercept = 0, colour = plot_colours[["main"]]) +
    ggplot2::labs(y = "Measured less predicted")
}
