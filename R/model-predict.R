#' Predict, and say how far to trust it
#'
#' Each row gets a prediction and a status and, on request, an interval or the chance that it is
#' within specification. A row's results never depend on the rows that come with it, except for the
#' earlier ones that lags need, or those of its batch.
#'
#' @section The status:
#' The first of these that applies:
#' * `none`: there is no prediction. No input is usable, or the row is short of history. A model
#'   from [modeling.owa()] needs every input.
#' * `outside`: an input or a known value of the target lies clearly beyond its training range, the
#'   inputs are in a combination unlike any in training, a label is new, or a term of the formula is
#'   undefined.
#' * `stale`: the last known values of the target are older than any that the model was validated
#'   on. A second model, which does without them, makes the prediction. It adds a share of its last
#'   known error, which fades with age. A value that stands still for far longer than in training
#'   counts as old, and a table without the target's column as having none.
#' * `filled`: an input is missing, unreadable or a sentinel.
#' * `ok`.
#'
#' One warning gives the columns and counts of `outside` and `stale` rows, and of `filled` ones
#' unless training had gaps in that input too.
#'
#' @section Intervals and chances:
#' They are conformal. Each held-out error is divided by a scale for its row, and the quantiles of
#' these ratios apply to new rows. So they assume no distribution, only that the plant behaves as it
#' did, and [model.maintain()] keeps them up to date. With 200 independent rows or more they may be
#' lopsided.
#'
#' The scale follows the size of the errors in similar rows and the disagreement of the blend's
#' members, where validation shows that these tell. It grows by what a missing input is worth to
#' the model, with the distance from the training data, and with the age of the known target. No
#' interval of an `outside` row can be validated: take it as a rough guide. Chances allow for a
#' target that is rounded, and for one that piles up at a bound.
#'
#' @param object A [selfx_model].
#' @param newdata A table with the model's `columns`, which are matched by name. Without it, the
#'   results are those of the training rows, as in [fitted()].
#' @param interval `"prediction"` adds an interval that holds the true value in the share `level` of
#'   new rows.
#' @param level The share of rows that the interval should hold.
#' @param ... Not used.
#' @param type `"response"`, `"status"`, `"prob"` for the probability of each class, or `"chance"`
#'   for the probability that a number lies within `spec`.
#' @param spec The lowest and the highest value allowed, as in `c(35, Inf)`. For several targets, a
#'   named list of those.
#' @param abstain A class is named only if its probability is at least this.
#' @param costs A matrix of what each decision costs, with the true classes in rows and the
#'   predicted ones in columns. Each row then gets the class of least expected cost, and not the
#'   likeliest. Its rows and columns are matched by name, or else follow the order of the classes.
#' @param horizon For a forecast, the lead in rows or as a duration: each row is predicted from the
#'   rows at least that far before it, and from the calendar and the inputs that are known `ahead`.
#'   The default is the longest lead. See [forecast.selfx_model()].
#' @inheritParams modeling.owa
#' @return A value for each row of `newdata`: numbers, or a factor for classes and for `"status"`.
#'   With an `interval`, a matrix with the columns `fit`, `lwr` and `upr`. `"prob"` gives a matrix
#'   with a column for each class. Several targets give a matrix with a column each or, with an
#'   `interval`, a named list of matrices; their status is the worst, and their chance is that all
#'   are within `spec`.
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(Ozone ~ Solar.R + Wind + Temp, airquality, effort = "quick")
#' days <- data.frame(Solar.R = c(200, NA, 200), Wind = 8, Temp = c(85, 85, 140))
#' predict(model, days, type = "status")
#' predict(model, days[1:2, ], interval = "prediction")
#' predict(model, days[1:2, ], type = "chance", spec = c(0, 70))
predict.selfx_model <- function(object, newdata = NULL, interval = "none", level = 0.9, ...,
                                type = "response", spec = NULL, abstain = 0,
                                threads = NULL, costs = NULL, horizon = NULL) {
  check_no_dots(...)
  model <- at_horizon(open_saved(object), horizon, !is.null(newdata))
  level <- check_interval(interval, level, model$outcome)
  check_prediction_type(type, level, spec, model$outcome)
  spec <- check_range(spec, "spec")
  abstain <- check_abstain(abstain, model$outcome)
  costs <- check_costs(costs, type, model$outcome)
  served <- serve(model, newdata, threads, level, type == "chance", quiet = type == "status")
  switch(type,
    response = if (is.null(level)) {
      as_response(served$fit, model$outcome, abstain, costs)
    } else {
      with_interval(served)
    },
    prob = served$fit, status = served$status, chance = chance_of(served, model, spec)
  )
}

check_abstain <- function(abstain, outcome) {
  if (check_number(abstain, "abstain", 0, 1) > 0 && !has_classes(outcome)) {
    abort_selfx("argument", "`abstain` is for classes. For numbers, see `type = \"status\"`.")
  }
  abstain
}

# The `costs` with their rows and columns in the order of the classes, or NULL.
check_costs <- function(costs, type, outcome) {
  if (is.null(costs)) {
    return(NULL)
  }
  if (!has_classes(outcome) || type != "response") {
    abort_selfx("argument", "`costs` chooses among classes, and goes with `type = \"response\"`.")
  }
  labels <- outcome$labels
  if (is.data.frame(costs)) costs <- as.matrix(costs)
  is_square <- identical(dim(costs), rep(length(labels), 2))
  if (!is.numeric(costs) || !is_square || !all(is.finite(costs))) {
    rule <- paste0(
      "a matrix of finite numbers, with a row and a column for each of ",
      enumerate(quote_text(labels))
    )
    abort_argument("costs", rule, costs)
  }
  # Names on one side hold for the other too.
  in_order <- function(names) {
    places <- match(labels, names %||% labels)
    if (anyNA(places)) {
      abort_selfx(
        "argument", "`costs` lacks the class ", enumerate(quote_text(labels[is.na(places)])),
        ". Name its rows and columns by the classes."
      )
    }
    places
  }
  unclass(costs)[
    in_order(rownames(costs) %||% colnames(costs)), in_order(colnames(costs) %||% rownames(costs))
  ]
}

# The `level`, or NULL without an `interval`.
check_interval <- function(interval, level, outcome) {
  if (check_choice(interval, "interval", c("none", "prediction")) == "prediction") {
    if (has_classes(outcome)) {
      abort_selfx("argument", "Classes have no `interval`. Use `type = \"prob\"`.")
    }
    check_number(level, "level", 0, 1)
  }
}

check_prediction_type <- function(type, level, spec, outcome) {
  chance <- if (has_classes(outcome)) "prob" else "chance"
  check_choice(type, "type", c("response", "status", chance))
  if (!is.null(level) && type != "response") {
    abort_selfx("argument", "An `interval` goes only with `type = \"response\"`.")
  }
  if (is.null(spec) == (type == "chance")) {
    abort_selfx(
      "argument", "`type = \"chance\"` and `spec` go together, as in `spec = c(35, Inf)`."
    )
  }
}

#' @rdname selfx_model
#' @export
fitted.selfx_model <- function(object, type = "training", ...) {
  check_no_dots(...)
  object <- open_saved(object)
  held_out <- check_choice(type, "type", c("training", "cv")) == "cv"
  as_response(if (held_out) object$cv_fitted else object$fitted, object$outcome)
}

#' @rdname selfx_model
#' @export
residuals.selfx_model <- function(object, type = "training", ...) {
  object <- open_saved(object)
  if (has_classes(object$outcome)) {
    abort_selfx("type", "Classes have no residuals. Compare fitted() with the target instead.")
  }
  object$observed - stats::fitted(object, type, ...)
}
