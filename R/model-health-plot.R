# The plots of model.health() and model.maintain().

#' @export
plot.selfx_health <- function(x, ...) {
  draw(x, ...)
}

# Each piece of evidence as a share of its limit.
#' @export
autoplot.selfx_health <- function(object, ...) {
  check_no_dots(...)
  inputs <- object$inputs[!is.na(object$inputs$shift), ]
  inputs <- utils::head(inputs[order(-abs(inputs$shift) / inputs$limit), ], 30)
  error <- object$error
  bars <- data.frame(
    label = top_down(c(
      if (!is.null(error)) "Error",
      paste("Shift of", short_labels(inputs$variable), recycle0 = TRUE)
    )),
    share = c(error$rmse / error$limit, abs(inputs$shift) / inputs$limit)
  )
  bars$role <- ifelse(bars$share > 1, "accent", "main")
  ggplot2::ggplot(bars, ggplot2::aes(.data$share, .data$label, fill = .data$role)) +
    ggplot2::geom_col() +
    ggplot2::geom_vline(xintercept = 1, linetype = "dashed") +
    ggplot2::scale_fill_manual(values = plot_colours, guide = "none") +
    ggplot2::labs(
      title = paste0(
        "The model of ", short_labels(toString(object$target), 40), ": ", object$status
      ),
      subtitle = paste(utils::head(object$faults, 2), collapse = "\n"),
      x = "Size as a share of its limit (dashed)", y = NULL
    ) +
    plot_theme(labels = nrow(bars))
}

plot_history <- function(model, ...) {
  check_no_dots(...)
  history <- model$history
  if (nrow(history) == 0) {
    abort_selfx("data", "The model has no history yet. model.maintain() starts one.")
  }
  history$when <- if (anyNA(history$time)) history$batch else history$time
  history$action <- factor(history$action, maintenance_actions)
  judged <- history[!is.na(history$rmse), ]
  history$rmse[is.na(history$rmse)] <- 0
  line <- function(column, ...) {
    if (nrow(judged) > 1) ggplot2::geom_line(ggplot2::aes(y = .data[[column]]), judged, ...)
  }
  colours <- c(plot_colours[["muted"]], group_colours(3), plot_colours[["accent"]])
  ggplot2::ggplot(history, ggplot2::aes(.data$when, .data$rmse)) +
    line("expected", colour = plot_colours[["muted"]]) +
    line("limit", colour = plot_colours[["accent"]], linetype = "dashed") +
    line("rmse", colour = "grey30", linewidth = 0.3) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$action, shape = .data$action), size = 2.5, show.legend = TRUE
    ) +
    ggplot2::scale_colour_manual(values = colours, drop = FALSE) +
    ggplot2::scale_shape_manual(values = c(1, 16, 17, 15, 4), drop = FALSE) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(
      title = paste("Maintenance of the model of", short_labels(model$target, 40)),
      subtitle = "Grey: the expected error. Dashed: its limit. A point at 0 was not measured.",
      x = if (anyNA(history$time)) "Batch", y = "Error before the decision", colour = NULL,
      shape = NULL
    ) +
    plot_theme()
}
