# What past runs say of a target where there was no run: a belief (see settings-belief.R) that also
# has draws of the `true` target. It is surer near the `pending` points, which are still to be run.

# With more runs than this, the model predicts better than a Gaussian process of some of them.
most_surrogate_runs <- 300

# A function from the pending points to the belief of one `model`.
surrogate_of <- function(model, probabilities, task) {
  space <- task$space
  runs <- filled_points(as_points(model$runs$table, space), space$runs)
  ends <- apply(rbind(runs, pluck(task$axes, "lower", 0), pluck(task$axes, "upper", 0)), 2, range)
  in_cube <- function(points) {
    x <- flagged_points(points, space)
    own <- ends[, attr(x, "column"), drop = FALSE]
    own[, attr(x, "level") > 0] <- c(0, 2)
    t((t(x) - own[1, ]) / pmax(own[2, ] - own[1, ], 1e-300))
  }
  kept <- thin(nrow(runs), most_surrogate_runs)
  y <- model$runs$y[kept]
  if (has_classes(model$outcome)) y <- as.double(y == y[1])
  known <- list(points = in_cube(runs[kept, , drop = FALSE]), y = y)
  surrogate <- rust("fit_surrogate", known, task$threads, "Learning from the runs")
  scores <- stats::qnorm(probabilities[, 1])
  ask <- function(queries, pending, true = numeric(), measured = numeric()) {
    runs <- list(points = rbind(known$points, in_cube(pending)), y = y)
    args <- list(surrogate = surrogate, runs = runs, queries = queries)
    rust("believe", c(args, list(true_scores = true, measured_scores = measured)))
  }
  own <- model_belief(model, probabilities, task$threads)
  if (has_classes(model$outcome) || uses_history(model$design) || length(kept) < nrow(runs)) {
    usual <- mean(ask(known$points, runs[0, , drop = FALSE])$doubt)
    share <- if (has_classes(model$outcome)) 1 else model_share(model)
    return(function(pending) {
      function(table, drawn) {
        doubt <- ask(in_cube(as_points(table, space)), pending)$doubt / usual
        c(own(table, drawn), list(true = own(table, TRUE, share * pmin(doubt, 4))$measured))
      }
    })
  }
  named <- function(values) {
    stats::setNames(list(within_bounds(values, model$outcome)), model$target)
  }
  function(pending) {
    function(table, drawn) {
      found <- ask(
        in_cube(as_points(table, space)), pending, scores, if (drawn) scores else numeric()
      )
      c(lapply(found[c("fit", "true", "measured")], named), list(allowance = 0, outside = FALSE))
    }
  }
}
