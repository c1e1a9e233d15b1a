# A forecast as a fan after the recent past, and its error by lead.

#' @rdname forecast.selfx_model
#' @param x The result of `forecast()`.
#' @export
plot.selfx_forecast <- function(x, ...) {
  draw(x, ...)
}

#' @rdname forecast.selfx_model
#' @export
autoplot.selfx_forecast <- function(object, ...) {
  check_no_dots(...)
  fan <- attr(object, "fan")
  if (is.null(fan)) {
    abort_selfx("data", "Plot the whole result of forecast(), with all its columns.")
  }
  panels <- unique(fan$coming[c("target", "line")])
  all_names <- trimws(paste(if (length(unique(panels$target)) > 1) panels$target, panels$line))
  names <- short_labels(utils::head(all_names, most_lines), 40)
  in_panels <- function(rows) {
    rows$panel <- factor(names[match(paste(rows$target, rows$line), do.call(paste, panels))], names)
    rows[!is.na(rows$panel), ]
  }
  past <- in_panels(fan$past[!is.na(fan$past$value), ])
  coming <- in_panels(fan$coming)
  is_number <- is.null(coming$class)
  title <- short_labels(toString(unique(panels$target)), 50)
  (if (is_number) plot_fan(past, coming, fan$level) else plot_class_fan(past, coming)) +
    list(if (length(names) > 1) {
      ggplot2::facet_wrap(
        ggplot2::vars(.data$panel), ncol = 1 + (length(names) > 4), scales = "free_y"
      )
    }) +
    ggplot2::labs(
      title = paste("The forecast of", title), x = short_labels(fan$axis %||% "Row", 40),
      y = if (!is_number) "Probability" else if (length(unique(panels$target)) == 1) title,
      caption = if (length(names) < length(all_names)) {
        paste(length(names), "of", length(all_names), "series")
      }
    ) +
    plot_theme()
}

plot_fan <- function(past, coming, level) {
  colour <- plot_colours[["main"]]
  band <- function(lower, upper, alpha) {
    ends <- ggplot2::aes(ymin = .data[[lower]], ymax = .data[[upper]])
    if (max(coming$lead) == 1) {
      ggplot2::geom_linerange(ends, colour = colour, alpha = alpha, linewidth = 3, na.rm = TRUE)
    } else {
      ggplot2::geom_ribbon(ends, fill = colour, alpha = alpha, na.rm = TRUE)
    }
  }
  series <- function(rows, column, colour) {
    heights <- ggplot2::aes(y = .data[[column]])
    list(
      if (anyDuplicated(rows$panel)) {
        ggplot2::geom_line(heights, rows, colour = colour, na.rm = TRUE)
      },
      ggplot2::geom_point(heights, rows, colour = colour, size = 0.8, na.rm = TRUE)
    )
  }
  percents <- unique(round(100 * c(min(inner_level, level), level)))
  ggplot2::ggplot(coming, ggplot2::aes(.data$time)) +
    band("lwr", "upr", 0.2) + band("inner.1", "inner.2", 0.3) +
    series(past, "value", "grey20") + series(coming, "fit", colour) +
    ggplot2::labs(subtitle = paste0(
      "Grey: measured. Blue: the forecast, with its ", enumerate(paste0(percents, "%")),
      " intervals."
    ))
}

plot_class_fan <- function(past, coming) {
  past <- data.frame(past[c("time", "panel")], class = past$value, probability = rep(1, nrow(past)))
  bars <- function(rows, alpha) ggplot2::geom_col(data = rows, alpha = alpha, na.rm = TRUE)
  labels <- levels(coming$class)
  ggplot2::ggplot(coming, ggplot2::aes(.data$time, .data$probability, fill = .data$class)) +
    bars(past, 0.45) + bars(coming, 1) +
    ggplot2::scale_fill_manual(
      NULL, values = group_colours(length(labels)), limits = labels, labels = short_labels(labels)
    ) +
    ggplot2::labs(
      subtitle = "Pale: the classes that were seen. Solid: the chances of those to come."
    )
}

plot_outlook <- function(model, newdata = NULL, ...) {
  if (!is.null(newdata)) {
    return(ggplot2::autoplot(forecast.selfx_model(model, newdata, ...)))
  }
  check_no_dots(...)
  if (is.null(model$outlook)) {
    abort_selfx("argument", "This plot needs the history as `newdata`, and any plan as `future`.")
  }
  ggplot2::autoplot(model$outlook)
}

plot_leads <- function(model, ...) {
  check_no_dots(...)
  errors <- model$metrics_by_lead
  names <- c("the model", in_words(names(errors)[-(1:2)]))
  points <- data.frame(
    lead = errors$horizon, error = unlist(errors[-1], use.names = FALSE),
    forecast = factor(rep(names, each = nrow(errors)), names)
  )
  time <- model$design$time
  ggplot2::ggplot(points, ggplot2::aes(.data$lead, .data$error, colour = .data$forecast)) +
    list(if (nrow(errors) > 1) ggplot2::geom_line()) +
    ggplot2::geom_point(size = 1) +
    ggplot2::scale_colour_manual(NULL, values = group_colours(length(names))) +
    ggplot2::scale_x_continuous(breaks = function(ends) unique(round(pretty(ends)))) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(
      title = paste("The error of", short_labels(model$target, 40), "by lead"),
      subtitle = "On later rows than were learned from, beside the naive forecasts.",
      x = paste0("Steps", if (time$in_seconds) paste(" of", describe_step(time)), " ahead"),
      y = error_words(model$outcome)
    ) +
    plot_theme()
}
