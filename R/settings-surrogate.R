# What past runs say of a target where there was no run. This is a predictive function (see
# settings-predictive.R) that also gives draws of the `true` target, without the noise of measuring.
# It is surer near the `pending` points, which are still to be run.

# With more runs than this, the model predicts better than a Gaussian process of some of them.
most_surrogate_runs <- 300
# The model's error grows with the Gaussian process's uncertainty, but by no more than this factor.
most_error_factor <- 4

# A function from the pending points to the predictive function of one `model`.
surrogate_of <- function(model, probabilities, task) {
  gp <- fit_runs_gp(model, task)
  is_too_hard <- has_classes(model$outcome) || uses_history(model$design)
  if (is_too_hard || length(model$runs$y) > most_surrogate_runs) {
    return(surrogate_from_model(model, probabilities, gp, task))
  }
  scores <- stats::qnorm(probabilities[, 1])
  named <- function(values) {
    stats::setNames(list(within_bounds(values, model$outcome)), model$target)
  }
  function(pending) {
    function(table, drawn) {
      queries <- gp$in_unit_cube(as_points(table, task$space))
      posterior <- gp_posterior(gp, queries, pending, scores, if (drawn) scores else numeric())
      outputs <- lapply(posterior[c("fit", "true", "measured")], named)
      c(outputs, list(optimism = 0, outside = FALSE))
    }
  }
}

# The `model` predicts, and the Gaussian process only says where it is less sure than usual.
surrogate_from_model <- function(model, probabilities, gp, task) {
  predictive <- model_predictive(model, probabilities, task$threads)
  usual_sd <- mean(gp_posterior(gp, gp$points, task$space$runs[0, , drop = FALSE])$sd)
  share <- if (has_classes(model$outcome)) 1 else model_error_share(model)
  function(pending) {
    function(table, drawn) {
      sd <- gp_posterior(gp, gp$in_unit_cube(as_points(table, task$space)), pending)$sd
      error_factor <- share * pmin(sd / usual_sd, most_error_factor)
      c(predictive(table, drawn), list(true = predictive(table, TRUE, error_factor)$measured))
    }
  }
}

# A Gaussian process of the `model`'s runs: their `points` and `y`, its `parameters`, and the
# function that puts a point `in_unit_cube`. It sees only the inputs whose past values are kept.
fit_runs_gp <- function(model, task) {
  space <- task$space
  runs <- filled_points(as_points(model$runs$table, space), space$runs)
  ends <- apply(rbind(runs, pluck(task$axes, "lower", 0), pluck(task$axes, "upper", 0)), 2, range)
  in_unit_cube <- function(points) {
    if (!any(space$is_kept)) {
      return(matrix(0, nrow(points), 1))
    }
    x <- flagged_points(points, space)
    x_ends <- ends[, attr(x, "column"), drop = FALSE]
    # Two labels differ in two flags, so each flag spans half a side.
    x_ends[, attr(x, "level") > 0] <- c(0, 2)
    scaled <- t((t(x) - x_ends[1, ]) / pmax(x_ends[2, ] - x_ends[1, ], 1e-300))
    scaled[, space$is_kept[attr(x, "column")], drop = FALSE]
  }
  rows <- thin(nrow(runs), most_surrogate_runs)
  y <- model$runs$y[rows]
  if (has_classes(model$outcome)) y <- as.double(y == y[1])
  known <- list(points = in_unit_cube(runs[rows, , drop = FALSE]), y = y)
  parameters <- rust("fit_surrogate", known, task$threads, "Learning from the runs")
  c(known, list(parameters = parameters, in_unit_cube = in_unit_cube))
}

# The `fit` and its `sd` at the `queries`, and draws of the `true` and the `measured` target at the
# standard normal scores that are given for each.
gp_posterior <- function(gp, queries, pending, true = numeric(), measured = numeric()) {
  runs <- list(points = rbind(gp$points, gp$in_unit_cube(pending)), y = gp$y)
  rust("surrogate_posterior", list(
    surrogate = gp$parameters, runs = runs, queries = queries, true_scores = true,
    measured_scores = measured
  ))
}
