# The chance that a value lies within a specification, for the rows that a model `served`.

chance_of <- function(served, model, spec) {
  below <- chances_below(served, model, spec)
  below[, 2] - below[, 1]
}

# For each row, the chances that its value is below the `spec`, and not above it.
chances_below <- function(served, model, spec) {
  bounds <- model$outcome$bounds
  if (all(bounds == 0:1, model$kept$y %in% 0:1)) {
    shares <- cbind(1 - served$fit, served$fit)
    return(shares %*% cbind(0:1 < spec[1], 0:1 <= spec[2]))
  }
  # A rounded value stands for all that rounds to it.
  step <- rounding_step(model$kept$y)
  half <- step / 2
  ends <- if (step > 0) {
    step * c(ceiling(spec[1] / step - 1e-6), floor(spec[2] / step + 1e-6)) + c(-half, half)
  } else {
    spec
  }
  limits <- c(ends, bounds + c(half, -half))
  scores <- outer(-served$fit, limits, `+`) / served$scales
  below <- chances_of_scores(scores, model)
  for (number in setdiff(served$predictors, c(0, NA))) {
    rows <- which(served$predictors == number)
    below[rows, ] <- chances_of_scores(
      scores[rows, , drop = FALSE], other_predictors(model)[[number]]
    )
  }
  # What would lie beyond a bound lies on it. The rest is spread between the bounds.
  on_lower <- pile_chances(served$fit, model, 1) %||% below[, 3]
  on_upper <- pmin(pile_chances(served$fit, model, 2) %||% (1 - below[, 4]), 1 - on_lower)
  between <- (below[, 1:2, drop = FALSE] - below[, 3]) / pmax(below[, 4] - below[, 3], 1e-300)
  chances <- on_lower + (1 - on_lower - on_upper) * pmin(pmax(between, 0), 1)
  chances[, c(spec[1] <= bounds[1], spec[2] < bounds[1])] <- 0 * on_lower
  chances[, c(spec[1] > bounds[2], spec[2] >= bounds[2])] <- 1 + 0 * on_lower
  chances
}

# For a matrix of `scores`, the chance that the `predictor`'s next error is at most each.
chances_of_scores <- function(scores, predictor) {
  chances <- rust("chances", list(scores = as_scores(predictor), limits = c(scores)))$value
  matrix(chances, ncol = ncol(scores))
}

# For each `fit`, the chance of the lower or upper bound itself, by isotonic regression on the
# held-out rows. It is NULL unless the target piles up on that `side`.
pile_chances <- function(fit, model, side) {
  rows <- which(!is.na(model$cv_fitted))
  rows <- rows[thin(length(rows), kept_rows)]
  on_bound <- model$observed[rows] == model$outcome$bounds[side]
  towards <- c(-1, 1)[side]
  held_out <- towards * model$cv_fitted[rows]
  if (sum(on_bound) >= 20 && length(unique(held_out)) > 1) {
    isotonic <- stats::isoreg(held_out, on_bound)
    # No step is certain: each gets half a row of either kind.
    size <- stats::ave(isotonic$yf, isotonic$yf, FUN = length)
    shares <- (size * isotonic$yf + 0.5) / (size + 1)
    stats::approx(sort(held_out), shares, towards * fit, rule = 2, ties = mean)$y
  }
}

# The step to which the values `y` are rounded, such as 0.5 or 5, or 0 if they are not.
rounding_step <- function(y) {
  resolutions <- sort(outer(c(1, 2, 2.5, 5), 10^(-6:6)), decreasing = TRUE)
  distinct <- unique(y)
  # A few values are multiples of a large step by chance, and then count as whole numbers at most.
  if (length(distinct) < 6) resolutions <- resolutions[resolutions <= 1]
  is_step <- function(step) {
    counts <- distinct / step
    step <= diff(range(distinct)) && all(abs(counts - round(counts)) < 1e-6)
  }
  Find(is_step, resolutions, nomatch = 0)
}
