#' Plot a model
#'
#' @param x,object A [selfx_model].
#' @param type `"leaderboard"` shows each learner's cross-validated error under its best
#'   normalisation, with one standard error either way. `"predictions"` shows each row's out-of-fold
#'   prediction against its observed value. `"importance"` and `"effects"` show the results of
#'   [model.importance()] and [model.effects()]. `"history"` shows the errors and decisions of
#'   [model.maintain()], and is the default for a maintained model, as the leaderboard is for
#'   others. `"time"` shows the measured and the held-out predicted values with their interval, and
#'   `"residuals"` their difference, against time or else the row's number. Classes have, in place
#'   of those two and `"predictions"`, the held-out `"confusion"` table, `"calibration"`, `"roc"`,
#'   and `"abstain"` for the accuracy against the share abstained. A model of batches also has
#'   `"progress"`, its error as a batch goes on. A forecast also has `"leads"`, its error by lead,
#'   and `"forecast"`, a fan after the last row. That is its default, unless it needs a plan.
#' @param ... Passed on to those two functions, as in `variables = "wt"`. `"time"` and `"residuals"`
#'   take `newdata` and `level`, as [predict.selfx_model()] does, and the names of the
#'   `batches` to draw, of which the default is 12. For a forecast they take a `horizon`, and
#'   `"forecast"` takes the arguments of [forecast.selfx_model()].
#' @return A ggplot. `plot()` draws it and returns it invisibly.
#' @export
#' @examples
#' set.seed(1)
#' model <- modeling.owa(mtcars, c("hp", "wt"), "mpg", quiet = TRUE)
#' plot(model)
#' plot(model, type = "predictions")
plot.selfx_model <- function(x, ...) {
  draw(x, ...)
}

#' @rdname plot.selfx_model
#' @export
autoplot.selfx_model <- function(object, type = NULL, ...) {
  object <- open_model(object)
  plots <- list(
    leaderboard = plot_leaderboard, importance = plot_importance, effects = plot_effects,
    history = plot_history
  )
  of_numbers <- list(predictions = plot_predictions, time = plot_time, residuals = plot_residuals)
  if (!is.null(object$design$batch)) plots$progress <- plot_progress
  plots <- c(plots, if (has_classes(object$outcome)) class_plots() else of_numbers)
  if (is_forecast(object)) {
    plots <- c(list(forecast = plot_outlook, leads = plot_leads), plots)
    has_fan <- !is.null(object$outlook) || "newdata" %in% ...names()
    type <- type %||% if (has_fan) "forecast" else "leads"
  }
  type <- type %||% if (nrow(object$history) > 0) "history" else "leaderboard"
  plots[[check_choice(type, "type", names(plots))]](object, ...)
}

plot_leaderboard <- function(model, ...) {
  check_no_dots(...)
  board <- model$leaderboard
  baseline <- board_errors(baseline_row(board), model$outcome)
  shown <- utils::head(best_per_learner(board, model$standing), 30)
  hidden <- nrow(unique(board[c("input_set", "learner")])) - nrow(shown)
  shown$error <- board_errors(shown, model$outcome)
  shown$se <- board_errors(shown, model$outcome, "_se")
  several <- length(unique(stats::na.omit(board$input_set))) > 1
  set <- ifelse(several & !is.na(shown$input_set), paste0(" (inputs: ", shown$input_set, ")"), "")
  shown$label <- top_down(short_labels(paste0(shown$learner, set), 40))
  shown$role <- ifelse(shown$learner == "mean", "muted", "main")
  shown$role[1] <- "accent"
  ggplot2::ggplot(shown, ggplot2::aes(.data$error, .data$label, colour = .data$role)) +
    ggplot2::geom_vline(
      xintercept = baseline, linetype = "dashed", colour = plot_colours[["muted"]]
    ) +
    ggplot2::geom_pointrange(
      ggplot2::aes(xmin = .data$error - .data$se, xmax = .data$error + .data$se)
    ) +
    ggplot2::scale_colour_manual(values = plot_colours, guide = "none") +
    ggplot2::expand_limits(x = 0) +
    ggplot2::labs(
      title = paste("Learners for", short_labels(model$target, 50)),
      subtitle = paste0(
        "Best first. Red: the chosen model. Dashed: ", baseline_words(model$outcome), "."
      ),
      caption = if (hidden > 0) {
        paste("Not shown:", count_of(hidden, "learner"), "further down.")
      },
      x = paste("Cross-validated", error_words(model$outcome), "(lower is better)"), y = NULL
    ) +
    plot_theme()
}

plot_predictions <- function(model, ...) {
  check_no_dots(...)
  points <- data.frame(observed = model$observed, predicted = model$cv_fitted)
  points <- points[!is.na(points$predicted), ]
  points <- points[thin(nrow(points), 20000), ]
  limits <- range(points)
  ggplot2::ggplot(points, ggplot2::aes(.data$observed, .data$predicted)) +
    ggplot2::geom_abline(colour = plot_colours[["muted"]]) +
    ggplot2::geom_point(
      colour = plot_colours[["main"]], alpha = min(0.8, 15 / sqrt(nrow(points)))
    ) +
    ggplot2::coord_equal(xlim = limits, ylim = limits) +
    ggplot2::labs(
      title = paste("Out-of-fold predictions of", short_labels(model$target, 40)),
      subtitle = paste0(
        model$learner, ": ", error_name(model$outcome), " ", format_number(model_error(model)),
        ", R2 ", format_number(model$metrics[["R2"]])
      ),
      x = "Observed", y = "Predicted"
    ) +
    plot_theme()
}
