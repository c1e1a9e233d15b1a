# Where the past runs of a space vouch for settings. A region has their `support`, their `ends`, and
# the `most` reach that is allowed (see core/src/trust/support.rs).

new_region <- function(space, threads) {
  x <- flagged_points(space$runs, space)
  level <- attr(x, "level")
  features <- new_features(
    as.character(seq_along(level)), attr(x, "column"), ifelse(level > 0, "level", "value"), level
  )
  support <- fit_support(x, list(features = features), FALSE, threads)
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

# The linear relations that all runs keep exactly, such as a mixture's sum, as conditions.
exact_relations <- function(space) {
  spreads <- apply(space$runs, 2, stats::sd)
  numbers <- which(lengths(space$levels) == 0 & spreads > 0)
  if (length(numbers) < 2 || length(numbers) > min(nrow(space$runs) - 5, most_settings)) {
    return(list())
  }
  z <- scale(space$runs[, numbers])
  parts <- svd(z, 0)
  lapply(which(parts$d < 1e-7 * parts$d[1]), function(k) {
    own <- abs(parts$v[, k]) > 1e-6
    slopes <- parts$v[own, k] / spreads[numbers][own]
    centres <- attr(z, "scaled:center")[own]
    inputs <- names(space$levels)[numbers[own]]
    slack <- function(values) {
      Reduce(
        `+`, Map(function(x, centre, slope) slope * (x - centre), values[inputs], centres, slopes)
      )
    }
    list(inputs = inputs, slack = slack, scale = 100, is_equality = TRUE)
  })
}
