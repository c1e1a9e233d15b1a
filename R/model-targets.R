#' A model of several targets
#'
#' `selfx(cbind(a, b) ~ ., data)` gives a [selfx_model] that holds a model of each target in
#' `models`, and their `metrics` as a matrix. Each target is learned and scored on its own measured
#' rows, and none is an input of another. One that is measured at most half as often as another may
#' start from that one's model, if this lowers its held-out error.
#'
#' Targets that add up to a constant in training, such as yields to 100%, do so in the predictions.
#' What their models' predictions lack of the total is shared out by the variances of their errors,
#' within the bounds. Each of the `models` by itself knows nothing of that.
#'
#' All that works on a model works on this one. Tables gain the column `target`. A plot shows the
#' first target, or the one that you name, as in `plot(model, target = "b")`. Health and maintenance
#' take the targets that a batch has. The chance that several are within `spec` allows for the
#' correlation of their held-out errors.
#'
#' @name selfx_targets
#' @examples
#' set.seed(1)
#' model <- selfx(cbind(mpg, qsec) ~ wt + hp, mtcars, effort = "quick")
#' model
#' predict(model, mtcars[1:3, ])
#' predict(model, mtcars[1:3, ], type = "chance", spec = list(mpg = c(20, Inf), qsec = c(0, 18)))
NULL

#' @export
predict.selfx_targets <- function(object, newdata = NULL, interval = "none", level = 0.9, ...,
                                  type = "response", spec = NULL, abstain = 0, threads = NULL,
                                  costs = NULL, horizon = NULL) {
  check_no_dots(...)
  model <- at_horizon(open_saved(object), horizon, !is.null(newdata))
  outcome <- model$models[[1]]$outcome
  level <- check_interval(interval, level, outcome)
  check_prediction_type(type, level, spec, outcome)
  check_abstain(abstain, outcome)
  check_costs(costs, type, outcome)
  spec <- check_specs(spec, model$target)
  served <- serve_targets(model, newdata, threads, level, type == "chance", type == "status")
  if (type == "status") {
    worst_status(served)
  } else if (type == "chance") {
    joint_chance(served, model, spec)
  } else if (is.null(level)) {
    do.call(cbind, lapply(served, `[[`, "fit"))
  } else {
    lapply(served, with_interval)
  }
}

check_specs <- function(spec, targets) {
  if (!is.null(spec) &&
        !(is.list(spec) && rlang::is_named(spec) && all(names(spec) %in% targets))) {
    abort_argument("spec", paste("a list that is named by some of", quote_names(targets)), spec)
  }
  lapply(spec, check_range, "spec")
}

# What serve() gives for each target. Without `newdata`, that is for every row of the training
# table.
serve_targets <- function(model, newdata, ...) {
  served <- said_once(lapply(model$models, function(single) {
    served <- serve(single, newdata, ...)
    if (is.null(newdata)) take_rows(served, table_places(single)) else served
  }))
  balanced_results(served, model)
}

worst_status <- function(served) {
  codes <- lapply(served, function(result) as.integer(result$status))
  as_status(do.call(pmin, c(unname(codes), na.rm = TRUE)))
}

joint_chance <- function(served, model, spec) {
  below <- Map(chances_below, served[names(spec)], model$models[names(spec)], spec)
  side <- function(k) do.call(cbind, lapply(below, function(chances) chances[, k]))
  correlations <- model$correlations[names(spec), names(spec), drop = FALSE]
  rust("joint_chance", list(lower = side(1), upper = side(2), correlations = correlations))$value
}

#' @export
fitted.selfx_targets <- function(object, ...) {
  model <- open_saved(object)
  balanced_fits(by_table_row(model, function(each) stats::fitted(each, ...)), core_sums(model))
}

#' @export
residuals.selfx_targets <- function(object, ...) {
  by_table_row(open_saved(object), function(each) each$observed) - stats::fitted(object, ...)
}

#' @export
print.selfx_targets <- function(x, ...) {
  x <- open_saved(x)
  print_fields(c(
    paste("A selfX model of", quote_names(x$target)), Inputs = enumerate(x$features, most = 12),
    Horizon = if (is_forecast(x)) describe_horizon(x$models[[1]]$design),
    Sums = describe_sums(x)
  ))
  cat("\nThe error on new rows", if (is_forecast(x)) ", at the longest lead", ":\n", sep = "")
  shown <- c("target", "nobs", "learner", headline_metrics(x$models[[1]]$outcome))
  print_table(stats::setNames(glance(x)[shown], replace(shown, 2, "rows")), 30)
  invisible(x)
}

#' @export
summary.selfx_targets <- function(object, ...) {
  structure(lapply(open_saved(object)$models, summary), class = "selfx_by_target")
}

#' @export
print.selfx_by_target <- function(x, ...) {
  for (k in seq_along(x)) {
    if (k > 1) cat("\n")
    print(x[[k]])
  }
  invisible(x)
}

#' @export
tidy.selfx_targets <- function(x, ...) {
  by_target(x, tidy, ...)
}

#' @export
glance.selfx_targets <- function(x, ...) {
  by_target(x, glance, ...)
}

#' @export
augment.selfx_targets <- function(x, data = NULL, newdata = NULL, ..., interval = "none",
                                  level = 0.9, horizon = NULL) {
  check_no_dots(...)
  x <- at_horizon(open_saved(x), horizon, !is.null(newdata %||% data))
  level <- check_interval(interval, level, x$models[[1]]$outcome)
  given <- newdata %||% data
  served <- serve_targets(x, given, NULL, level)
  added <- Map(served, x$models, x$target, f = function(result, model, name) {
    observed <- if (is.null(given)) {
      model$observed[table_places(model)]
    } else {
      design_target(model$design, as_table(given))$y
    }
    columns <- list(.fitted = result$fit, .resid = if (!is.null(observed)) observed - result$fit)
    if (!is.null(level)) {
      columns[c(".lower", ".upper")] <- as.data.frame(result$interval)
    }
    Filter(Negate(is.null), stats::setNames(columns, paste0(names(columns), "_", name)))
  })
  status <- worst_status(served)
  add_columns(
    given %||% list2DF(nrow = length(status)), c(do.call(c, unname(added)), list(.status = status))
  )
}

#' @export
autoplot.selfx_targets <- function(object, ..., target = object$target[1]) {
  ggplot2::autoplot(open_saved(object)$models[[check_choice(target, "target", object$target)]], ...)
}
