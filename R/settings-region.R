# The region in which the past runs support settings, and the exact relations among their inputs.

# * `inputs`: for each input of the `space`, whether its combinations with the others are known.
# * `space`: the space of only those inputs.
# * `support`: where their runs lie (see core/src/trust/support.rs), or NULL without any.
# * `gaps`: the stretches that lie between clusters of runs (see settings-gaps.R).
# * `ends`: the range of each input in the runs.
# * `most_distance`: how far settings may lie from the runs, as distance_from_runs() measures it.
# * `leeway`: a factor on that for experiments, which may go further than settings to rely on.
new_region <- function(space, threads, leeway = 1) {
  inputs <- space$is_kept | is_follower(space)
  known <- subspace(space, names(space$levels)[inputs])
  list(
    inputs = inputs, space = known, support = if (any(inputs)) support_of_runs(known, threads),
    gaps = find_gaps(space),
    ends = apply(space$runs, 2, range), most_distance = 1, leeway = leeway
  )
}

support_of_runs <- function(space, threads) {
  x <- flagged_points(measured_runs(space), space)
  level <- attr(x, "level")
  features <- new_features(
    as.character(seq_along(level)), attr(x, "column"), ifelse(level > 0, "level", "value"), level
  )
  tightened(fit_support(x, list(features = features), FALSE, threads, prototype_size = 1), x)
}

# A shuffled run at more than this distance has fallen into a hole between the real ones.
hole_distance <- 0.75
# As the share of such runs grows, the allowed distance shrinks by this factor.
hole_shrinkage <- list(share = c(0.05, 0.25), factor = c(1, 0.6))

# Runs that fill their box support its corners too. Others leave holes in which a model is free to
# be wrong. Shuffling each input shows such holes, and settings must then stay nearer to the runs.
tightened <- function(support, x) {
  if (is.null(support$cloud)) {
    return(support)
  }
  for (columns in split(seq_len(ncol(x)), attr(x, "column"))) {
    x[, columns] <- x[sample.int(nrow(x)), columns]
  }
  in_holes <- mean(rust("relative_distances", list(support = support, x = x))$value > hole_distance)
  factor <- stats::approx(hole_shrinkage$share, hole_shrinkage$factor, in_holes, rule = 2)$y
  support$cloud[c("usual", "limit")] <- lapply(support$cloud[c("usual", "limit")], `*`, factor)
  support
}

# How far each of the `points` is from the runs, where 1 is the edge of their support. A value
# beyond its input's range, which only the user's limits allow, counts as the end of that range.
distance_from_runs <- function(points, region) {
  if (is.null(region$support)) {
    return(numeric(nrow(points)))
  }
  ends <- region$ends[, col(points), drop = FALSE]
  points[] <- pmin(pmax(points, ends[1, ]), ends[2, ])
  x <- flagged_points(points[, region$inputs, drop = FALSE], region$space)
  distances <- rust("relative_distances", list(support = region$support, x = x))$value
  pmax(distances, distance_in_gaps(points, region$gaps))
}

# A value is clearly beyond a range if it is outside by this share of the range's width.
beyond_range_share <- 0.05

# Whether each cell of the `points` is clearly beyond the range of the runs.
is_beyond <- function(points, region) {
  ends <- region$ends[, col(points), drop = FALSE]
  margin <- beyond_range_share * (ends[2, ] - ends[1, ]) + 1e-9 * abs(ends[2, ])
  points < ends[1, ] - margin | points > ends[2, ] + margin
}

# The standard deviation, in z-scores, up to which a linear combination of inputs is constant but
# for rounding. With few more runs than inputs, some combination is small by chance.
relation_noise <- c(many_runs = 0.015, few_runs = 0.003)
# An input takes part in a relation if its coefficient is so many standard errors from 0.
relation_z <- 5
# A plain sum is taken for the relation unless it varies this many times as much as the best fit.
plain_sum_tolerance <- 2.5

# The linear relations that the runs keep but for rounding, such as a mixture's sum. In each, the
# `inputs` times their `coefficients` add up to the `total`.
exact_relations <- function(space) {
  runs <- measured_runs(space)
  numbers <- which(is_varying_number(runs, space))
  if (length(numbers) < 2 || length(numbers) > min(nrow(runs) - 3, most_free_inputs)) {
    return(list())
  }
  constant <- constant_directions(runs[, numbers])
  by_chance <- relation_z * constant$noise / sqrt(nrow(runs) - length(numbers))
  involved <- numbers[sqrt(rowSums(constant$directions^2)) > by_chance]
  if (length(involved) < 2) {
    return(list())
  }
  directions <- asplit(constant_directions(runs[, involved])$directions, 2)
  lapply(directions, as_relation, runs[, involved], names(space$levels)[involved])
}

# The principal `directions` in which the z-scores of `x` hardly vary, and how much they do.
constant_directions <- function(x) {
  parts <- svd(scale(x) / sqrt(nrow(x) - 1), 0)
  is_constant <- parts$d < relation_noise[[if (nrow(x) < ncol(x) + 6) "few_runs" else "many_runs"]]
  list(directions = parts$v[, is_constant, drop = FALSE], noise = max(parts$d[is_constant], 1e-8))
}

# `direction` is in z-scores of the `runs` of some `inputs`.
as_relation <- function(direction, runs, inputs) {
  spreads <- apply(runs, 2, stats::sd)
  coefficients <- c(direction) / spreads
  totals <- drop(runs %*% coefficients)
  # A plain sum that fits about as well is what was meant, and so is a round total.
  sums <- rowSums(runs)
  unit <- stats::weighted.mean(abs(coefficients), spreads)
  if (unit * stats::sd(sums) <= plain_sum_tolerance * stats::sd(totals) + 1e-12) {
    coefficients[] <- unit
    rounded <- signif(mean(sums), 2)
    totals <- unit * if (abs(rounded - mean(sums)) <= stats::sd(sums)) rounded else mean(sums)
  }
  list(inputs = inputs, coefficients = coefficients, total = mean(totals))
}

# The relations of the `models`' runs, as conditions (see settings-formulas.R). Those in which an
# unused input takes part were stored in training.
relation_conditions <- function(models, space) {
  is_within <- function(relation) all(relation$inputs %in% names(space$levels))
  relations <- Filter(is_within, models[[1]]$runs$relations)
  if (length(relations) == 0) relations <- exact_relations(kept_space(space))
  lapply(relations, function(relation) {
    slack <- function(values) {
      Reduce(`+`, Map(`*`, values[relation$inputs], relation$coefficients)) - relation$total
    }
    list(inputs = relation$inputs, slack = slack, scale = 100, is_equality = TRUE)
  })
}
