# Plots of a model of batches.

most_batch_panels <- 12

plot_progress <- function(model, ...) {
  check_no_dots(...)
  errors <- model$metrics_by_progress
  errors$error <- errors[[error_name(model$outcome)]]
  curve <- if (is_end_quality(model$design)) ggplot2::geom_step else ggplot2::geom_line
  ggplot2::ggplot(errors, ggplot2::aes(100 * .data$progress, .data$error)) +
    ggplot2::geom_hline(
      yintercept = baseline_error(model), linetype = "dashed", colour = plot_colours[["muted"]]
    ) +
    curve(colour = plot_colours[["main"]]) +
    ggplot2::geom_point(colour = plot_colours[["main"]]) +
    ggplot2::expand_limits(x = c(0, 100), y = 0) +
    ggplot2::labs(
      title = paste("The error of", short_labels(model$target, 40), "as a batch goes on"),
      subtitle = paste0("Dashed: ", baseline_words(model$outcome), "."),
      x = "Share of the batch that has run (%)",
      y = paste("Cross-validated", error_words(model$outcome))
    ) +
    plot_theme()
}

# A row for each row of `newdata`, or else for each held-out training row: its `batch` and `age`,
# the `measured` value, and the `fit` with its `lwr`, `upr` and `status`.
rows_in_batches <- function(model, newdata, level) {
  design <- model$design
  if (is.null(newdata)) {
    served <- serve_training_rows(model, model$cv_fitted, level)
    rows <- list(batch = model$groups, age = model$elapsed, measured = model$observed)
  } else {
    table <- with_times(as_table(newdata, "newdata"), design$time$clock)
    served <- serve(model, table, NULL, level)
    timeline <- table_timeline(design, table, "newdata")
    measured <- design_target(design, table)$y %||% rep(NA_real_, nrow(table))
    if (is_end_quality(design)) measured <- spread_over_batches(measured, rows_of_batches(timeline))
    rows <- list(batch = group_labels(design, table), age = timeline$ages, measured = measured)
  }
  rows <- data.frame(rows, with_interval(served), status = served$status)
  rows <- rows[!is.na(rows$fit), ]
  if (nrow(rows) == 0) abort_selfx("data", "There is nothing to plot: no row has a prediction.")
  rows
}

# As plot_time() and plot_residuals(), with a panel for each of some `batches`. An end quality in
# training has one value for each batch, and those stand side by side.
plot_batches <- function(model, newdata = NULL, level = 0.9, batches = NULL, ...,
                         residuals = FALSE) {
  check_no_dots(...)
  rows <- rows_in_batches(model, newdata, check_number(level, "level", 0, 1))
  if (residuals) {
    rows[c("measured", "lwr", "upr", "fit")] <- rows[c("measured", "lwr", "upr", "fit")] - rows$fit
  }
  rows$role <- ifelse(rows$status == "outside", "accent", "ink")
  is_one_each <- is.null(newdata) && is_end_quality(model$design)
  plot <- if (is_one_each) batches_side_by_side(rows) else batch_panels(rows, batches, model$design)
  plot +
    ggplot2::scale_colour_manual(values = c(plot_colours, ink = "grey20"), guide = "none") +
    ggplot2::labs(
      title = paste(
        if (residuals) "Residuals of" else "Measured (points) and predicted",
        short_labels(model$target, 40)
      ),
      subtitle = paste0(
        "Band: the ", round(100 * level), "% interval.",
        if (any(plot$data$role == "accent")) " Red: outside."
      ),
      y = if (residuals) "Measured less predicted" else short_labels(model$target, 40)
    ) +
    plot_theme()
}

batches_side_by_side <- function(rows) {
  rows$number <- seq_len(nrow(rows))
  ggplot2::ggplot(rows, ggplot2::aes(.data$number)) +
    ggplot2::geom_tile(
      ggplot2::aes(y = (.data$lwr + .data$upr) / 2, height = .data$upr - .data$lwr),
      fill = plot_colours[["main"]], alpha = 0.25, width = 0.8
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$measured, colour = .data$role), size = min(1.5, 20 / sqrt(nrow(rows)))
    ) +
    ggplot2::labs(x = "Batches, in the order of the table")
}

batch_panels <- function(rows, batches, design) {
  all <- unique(rows$batch)
  shown <- batches_to_plot(batches %||% all[thin(length(all), most_batch_panels)], all)
  rows <- rows[rows$batch %in% shown, ]
  rows <- rows[order(rows$age), ]
  rows <- rows[thin(nrow(rows), 20000), ]
  rows$panel <- factor(rows$batch, shown, short_labels(shown))
  axis <- age_axis(design$time$column, design$time$step, design$time$in_seconds, max(rows$age))
  rows$age <- rows$age * axis$factor
  ggplot2::ggplot(rows, ggplot2::aes(.data$age)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lwr, ymax = .data$upr), fill = plot_colours[["main"]], alpha = 0.25
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$measured, colour = .data$role), size = 0.3, na.rm = TRUE
    ) +
    ggplot2::geom_line(ggplot2::aes(y = .data$fit), colour = plot_colours[["main"]]) +
    ggplot2::facet_wrap("panel") +
    ggplot2::scale_x_continuous(n.breaks = 4) +
    ggplot2::labs(
      x = axis$title,
      caption = if (length(shown) < length(all)) {
        paste0(
          length(shown), " of ", count_of(length(all), "batch", "batches"),
          "; `batches` picks others"
        )
      }
    )
}
