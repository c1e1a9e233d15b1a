#' The coefficients of a linear model
#'
#' For a model of linear learners alone, such as `selfx(y ~ ., data, learners = "ridge")`. The
#' coefficients are in the units of your columns, and reproduce [predict()][predict.selfx_model] for
#' rows without gaps.
#'
#' As in [lm()], a label's coefficient is its difference from the first label. `a (missing)` is what
#' a gap in `a` adds, with `a` itself taken as 0. For classes they give the log odds against the
#' first class, although [predict()][predict.selfx_model] keeps probabilities a little away from 0
#' and 1.
#'
#' @param object A [selfx_model].
#' @param ... Not used.
#' @return A named vector. Several targets, or more than two classes, give a matrix with a column
#'   each.
#' @seealso [selfx_inference] for their standard errors.
#' @export
#' @examples
#' coef(selfx(mpg ~ wt + factor(cyl), mtcars, learners = "lm"))
coef.selfx_model <- function(object, ...) {
  check_no_dots(...)
  model <- open_saved(object)
  by_target <- lapply(models_of(model), linear_coefficients)
  names <- unique(unlist(lapply(by_target, rownames)))
  aligned <- lapply(by_target, function(x) x[match(names, rownames(x)), , drop = FALSE])
  coefficients <- do.call(cbind, aligned)
  dimnames(coefficients) <- list(names, model$outcome$levels[-1] %||% model$target)
  coefficients[is.na(coefficients)] <- 0
  if (ncol(coefficients) == 1) stats::setNames(c(coefficients), names) else coefficients
}

is_linear <- function(member) {
  feature_set <- member$feature_set
  is_nonlinear <- c(
    member$method$warp, feature_set$logged, feature_set$spectrum$scatter,
    length(feature_set$cleaning$fenced) > 0
  )
  (member$method$learner == "mean" || are_linear(member$method$learner)) && !any(is_nonlinear) &&
    is.null(member$method$base_model)
}

# The number, or the log odds of each class but the first.
linear_scores <- function(model, x) {
  parts <- rust("parts", list(members = model$members, x = x))$parts
  classes <- has_classes(model$outcome)
  weighed <- Map(
    function(part, member) member$weight * if (classes) log(part) else part, parts, model$members
  )
  scores <- Reduce(`+`, weighed) + rep(model$offset, each = nrow(x))
  if (classes) scores[, -1, drop = FALSE] - scores[, 1] else scores
}

# A row for each coefficient. They are read off the model, by moving one feature at a time from the
# middle of the data.
linear_coefficients <- function(model) {
  if (is_forecast(model)) {
    abort_selfx("type", "A forecast has no one set of coefficients. See model.explain() instead.")
  }
  if (!all(vapply(model$members, is_linear, TRUE))) {
    abort_selfx(
      "type", "The model (", model$label, ") is not linear in its inputs. For coefficients, ",
      "fit one with `learners = \"ridge\"`; otherwise see model.effects()."
    )
  }
  fit <- model$least_squares
  # The features give every label a slope of its own, where lm() takes differences from the first.
  if (isTRUE(fit$crosses_labels) && fit$left_out == 0 && nrow(model$history) == 0 &&
        model$learner != "mean") {
    return(cbind(replace(fit$coefficients, is.na(fit$coefficients), 0)))
  }
  design <- model$design
  features <- design$features
  labelled <- is_labelled(design$inputs)[features$input] & !feature_is(features, "known")
  labelled <- labelled & !feature_is(features, "gap")
  numbers <- setdiff(learned_features(design), which(labelled | feature_is(features, "gap")))
  middle <- t(replace(colMeans(model$kept$x, na.rm = TRUE), feature_is(features, "gap"), 0))
  inputs <- unique(features$input[labelled])
  labels <- lapply(inputs, labels_in_order, design)
  for (k in seq_along(inputs)) {
    middle <- with_steady_input(middle, features, inputs[k], labels[[k]][1])
  }
  level <- linear_scores(model, middle)
  change <- function(x, names) `rownames<-`(sweep(linear_scores(model, x), 2, level), names)
  copies <- function(count) middle[rep(1, count), , drop = FALSE]

  increments <- pmax(
    apply(model$kept$x[, numbers, drop = FALSE], 2, stats::sd, TRUE), 1e-100, na.rm = TRUE
  )
  x <- copies(length(numbers))
  x[cbind(seq_along(numbers), numbers)] <- middle[numbers] + increments
  slopes <- if (length(numbers) > 0) change(x, features$name[numbers]) / increments
  of_labels <- Map(inputs, labels, f = function(input, codes) {
    term <- design$inputs[[input]]
    x <- with_steady_input(copies(length(codes)), features, input, codes)
    change(x, paste0(term$name, term$levels[codes]))[-1, , drop = FALSE]
  })
  # What a gap adds, against the input at 0.
  of_gaps <- lapply(which(feature_is(features, "gap")), function(j) {
    x <- with_steady_input(copies(2), features, features$input[j], c(NA, 0))
    both <- change(x, rep(features$name[j], 2))
    if (!is_labelled(design$inputs[features$input[j]])) both[1, , drop = FALSE] - both[2, ]
  })
  intercept <- level - if (length(numbers) > 0) middle[numbers] %*% slopes else 0
  input_of_row <- c(features$input[numbers], rep(inputs, lengths(labels) - 1))
  of_inputs <- do.call(rbind, c(list(slopes), of_labels))[order(input_of_row), , drop = FALSE]
  do.call(rbind, c(list(`rownames<-`(intercept, "(Intercept)"), of_inputs), of_gaps))
}

# The numbers of an input's labels, in the order that lm() would have them.
labels_in_order <- function(input, design) {
  term <- design$inputs[[input]]
  numbers <- suppressWarnings(as.double(term$levels))
  first <- if (!is_computed(term)) design$readers[[term$name]]$first
  order(!term$levels %in% first, if (is_computed(term) && !anyNA(numbers)) numbers else term$levels)
}
