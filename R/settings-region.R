# Where the past runs of a space vouch for settings. A region has their `support`, their `ends`, and
# the `most` reach that is allowed (see core/src/trust/support.rs).

new_region <- function(space, threads) {
  x <- flagged_points(measured_runs(space), space)
  level <- attr(x, "level")
  features <- new_features(
    as.character(seq_along(level)), attr(x, "column"), ifelse(level > 0, "level", "value"), level
  )
  support <- fit_support(x, list(features = features), FALSE, threads, prototype_size = 1)
  list(support = tightened(support, x), ends = apply(space$runs, 2, range), most = 1)
}

# Runs that fill their box vouch for its corners too. Others leave holes in which a model is free to
# be wrong, which shows when their columns are shuffled; settings must then stay nearer to them.
tightened <- function(support, x) {
  if (!is.null(support$cloud)) {
    for (own in split(seq_len(ncol(x)), attr(x, "column"))) x[, own] <- x[sample.int(nrow(x)), own]
    strays <- mean(rust("reaches", list(support = support, x = x))$value > 0.75)
    factor <- stats::approx(c(0.05, 0.25), c(1, 0.6), strays, rule = 2)$y
    support$cloud[c("usual", "limit")] <- lapply(support$cloud[c("usual", "limit")], `*`, factor)
  }
  support
}

# A value beyond the data, which only the user's limits allow, counts as the data's last.
reach_of <- function(points, region, space) {
  ends <- region$ends[, col(points), drop = FALSE]
  points[] <- pmin(pmax(points, ends[1, ]), ends[2, ])
  rust("reaches", list(support = region$support, x = flagged_points(points, space)))$value
}

# Whether each cell of the `points` is clearly beyond the range of the runs.
is_beyond <- function(points, region) {
  ends <- region$ends[, col(points), drop = FALSE]
  margin <- 0.05 * (ends[2, ] - ends[1, ]) + 1e-9 * abs(ends[2, ])
  points < ends[1, ] - margin | points > ends[2, ] + margin
}

# The linear relations that the runs keep but for rounding, such as a mixture's sum, as conditions.
exact_relations <- function(space) {
  runs <- measured_runs(space)
  numbers <- which(lengths(space$levels) == 0 & apply(runs, 2, stats::sd) > 0)
  if (length(numbers) < 2 || length(numbers) > min(nrow(runs) - 3, most_settings)) {
    return(list())
  }
  flattest <- function(columns) {
    parts <- svd(scale(runs[, columns]) / sqrt(nrow(runs) - 1), 0)
    flat <- parts$d < if (nrow(runs) < length(columns) + 6) 0.003 else 0.015
    list(directions = parts$v[, flat, drop = FALSE], noise = max(parts$d[flat], 1e-8))
  }
  found <- flattest(numbers)
  by_chance <- 5 * found$noise / sqrt(nrow(runs) - length(numbers))
  involved <- numbers[sqrt(rowSums(found$directions^2)) > by_chance]
  directions <- if (length(involved) > 1) asplit(flattest(involved)$directions, 2)
  lapply(directions, as_relation, runs[, involved], names(space$levels)[involved])
}

# `direction` is in z-scores of the `runs` of some `inputs`.
as_relation <- function(direction, runs, inputs) {
  spreads <- apply(runs, 2, stats::sd)
  slopes <- c(direction) / spreads
  totals <- drop(runs %*% slopes)
  # A plain sum that fits about as well is what was meant, and so is a round total.
  sums <- rowSums(runs)
  unit <- stats::weighted.mean(abs(slopes), spreads)
  if (unit * stats::sd(sums) <= 2.5 * stats::sd(totals) + 1e-12) {
    slopes[] <- unit
    rounded <- signif(mean(sums), 2)
    totals <- unit * if (abs(rounded - mean(sums)) <= stats::sd(sums)) rounded else mean(sums)
  }
  slack <- function(values) Reduce(`+`, Map(`*`, values[inputs], slopes)) - mean(totals)
  list(inputs = inputs, slack = slack, scale = 100, is_equality = TRUE)
}
