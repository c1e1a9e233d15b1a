# Targets that always add up to one total (see core/src/serve/sums.rs). A sum has the positions of
# its `targets`, the `total`, and whether they `are_shares`, which are never negative.

# Every set of up to so many targets is tried, and of more only all together.
most_searched_targets <- 12
least_sum_rows <- 8
# A sum is constant if it has at most this share of the variance that unrelated targets would give
# it. That leaves room for rounding, and for a trace that was not measured.
constant_sum_share <- 0.01

# The sums among the targets of a `model`. No target is in two.
find_sums <- function(model) {
  observed <- by_table_row(model, function(each) each$observed)
  held_out <- by_table_row(model, function(each) each$cv_fitted)
  rows <- stats::complete.cases(observed, held_out)
  sums <- list()
  left <- seq_along(model$models)
  while (length(left) > 1 && sum(rows) >= least_sum_rows) {
    targets <- left[steadiest_sum(stats::cov(observed[rows, left]))]
    if (length(targets) == 0) break
    left <- setdiff(left, targets)
    totals <- rowSums(observed[rows, targets])
    # Where the models can predict how the sum varies, it is no constant.
    misses <- totals - rowSums(held_out[rows, targets])
    if (stats::sd(totals) <= max(sqrt(mean(misses^2)), 1e-9 * mean(abs(totals)))) {
      are_shares <- all(observed[, targets] >= 0, na.rm = TRUE)
      found <- list(targets = targets, total = round_total(totals), are_shares = are_shares)
      sums <- c(sums, list(found))
    }
  }
  sums
}

# The positions of the targets whose sum is constant and varies least, from their `covariances`.
steadiest_sum <- function(covariances) {
  count <- ncol(covariances)
  sets <- if (count > most_searched_targets) {
    matrix(1, 1, count)
  } else {
    as.matrix(expand.grid(rep(list(0:1), count)))
  }
  sets <- sets[rowSums(sets) > 1, , drop = FALSE]
  variances <- rowSums((sets %*% covariances) * sets)
  if_unrelated <- c(sets %*% diag(covariances))
  constant <- which(variances <= constant_sum_share * if_unrelated)
  # Two exact sums are exact together too, and then the smaller set is taken.
  best <- constant[which.min(variances[constant] + 1e-12 * if_unrelated[constant])]
  unname(which(sets[best, ] == 1))
}

# A round total is what was meant, if it is as near as the `totals` are to each other.
round_total <- function(totals) {
  rounded <- signif(mean(totals), 2)
  is_near <- abs(rounded - mean(totals)) <= 3 * stats::sd(totals) / sqrt(length(totals)) + 1e-9
  if (is_near) rounded else mean(totals)
}

# The sums of a `model` as the core takes them.
core_sums <- function(model) {
  lapply(model$sums, function(kept) {
    members <- unname(model$models[kept$targets])
    bounds <- vapply(members, function(member) as.double(member$outcome$bounds), numeric(2))
    variances <- vapply(members, function(member) member$metrics[["RMSE"]]^2, 0)
    list(
      targets = kept$targets, total = kept$total, variances = variances + 1e-100,
      lower = pmax(bounds[1, ], if (kept$are_shares) 0 else -Inf), upper = bounds[2, ]
    )
  })
}

# The `fits`, which have a column for each target, moved so that they keep the core_sums().
balanced_fits <- function(fits, sums) {
  if (length(sums) > 0) fits[] <- rust("balance", list(sums = sums, fits = fits))$fits
  fits
}

# What was `served` for each target of a `model`, with the predictions and their intervals moved.
balanced_results <- function(served, model) {
  if (length(model$sums) == 0) {
    return(served)
  }
  fits <- balanced_fits(do.call(cbind, lapply(served, `[[`, "fit")), core_sums(model))
  Map(served, model$models, seq_along(served), f = function(result, single, k) {
    if (!is.null(result$interval)) {
      result$interval <- within_bounds(result$interval + (fits[, k] - result$fit), single$outcome)
    }
    replace(result, "fit", list(unname(fits[, k])))
  })
}

describe_sums <- function(model) {
  if (length(model$sums) > 0) {
    paste(collapse = "; ", vapply(model$sums, FUN.VALUE = "", function(kept) {
      paste(enumerate(model$target[kept$targets]), "add up to", format_number(kept$total, 6))
    }))
  }
}
