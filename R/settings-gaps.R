# Gaps between clusters of runs. A model is free to be wrong there, however near both sides are.

# Clusters may overlap in every single input, and so as many principal components are searched too.
gap_components <- 3

# For each gap in the runs of a `space`: the `direction` across it, with a number for each input,
# and its two `ends` along that.
find_gaps <- function(space) {
  runs <- measured_runs(space)
  numbers <- which(space$is_kept & is_varying_number(runs, space) & lengths(space$choices) == 0)
  directions <- diag(ncol(runs))[, numbers, drop = FALSE]
  # Inputs with a few levels leave gaps in any direction that mixes them.
  scattered <- Filter(function(j) length(unique(runs[, j])) > nrow(runs) / 2, numbers)
  if (length(scattered) > 1 && length(scattered) <= most_free_inputs) {
    z <- scale(runs[, scattered])
    loadings <- svd(z[thin(nrow(z), 500), ], 0, min(gap_components, dim(z)))$v
    components <- matrix(0, ncol(runs), ncol(loadings))
    components[scattered, ] <- loadings / attr(z, "scaled:scale")
    directions <- cbind(directions, components)
  }
  along <- runs %*% directions
  unlist(recursive = FALSE, lapply(seq_len(ncol(along)), function(k) {
    lapply(
      asplit(gaps_in(along[, k]), 1), function(ends) list(direction = directions[, k], ends = ends)
    )
  }))
}

# A gap spans at least this share of its input's range, and has so many values on either side.
least_gap_share <- 0.1
least_cluster_values <- 3
# It is so many times as wide as the steps between the five values on either side. Among random
# values, one step in 10,000 is that wide. Levels that were run several times each are not random.
gap_step_ratio <- c(scattered = 15, repeated = 4)
gap_neighbours <- 5
# Three or more clusters are the set points of a design, between which a model is meant to
# interpolate, if each is narrower than this share of the narrowest gap.
set_point_width <- 0.2

# A row with the two ends of each gap between clusters of the values `x`.
gaps_in <- function(x) {
  values <- sort(unique(x))
  steps <- diff(values)
  places <- seq_along(steps)
  wide <- which(
    steps >= least_gap_share * sum(steps) & places >= least_cluster_values &
      rev(places) >= least_cluster_values
  )
  ratio <- gap_step_ratio[[if (length(x) >= 3 * length(values)) "repeated" else "scattered"]]
  is_gap <- function(k) {
    near <- steps[abs(places - k) <= gap_neighbours & places != k]
    # The next gap, beyond a small cluster, is no step within one.
    steps[k] >= ratio * mean(near[near < steps[k] / 2]) && mean(near < steps[k] / 2) > 0.7
  }
  gaps <- Filter(function(k) isTRUE(is_gap(k)), wide)
  widths <- values[c(gaps, length(values))] - values[c(1, gaps + 1)]
  if (length(gaps) > 1 && max(widths) < set_point_width * min(steps[gaps])) gaps <- integer()
  cbind(values[gaps], values[gaps + 1])
}

# A value may lie this share of a gap's width within it. Further in, it is at least so far from the
# runs, which is beyond even the leeway of experiments.
gap_margin <- 0.03
gap_distance <- 1.35

# As distance_from_runs(), for some `gaps`. It is 0 outside them.
distance_in_gaps <- function(points, gaps) {
  distances <- numeric(nrow(points))
  for (gap in gaps) {
    along <- c(points %*% gap$direction)
    depths <- pmin(along - gap$ends[1], gap$ends[2] - along) / (gap$ends[2] - gap$ends[1])
    distances <- pmax(distances, (depths > gap_margin) * (gap_distance + depths))
  }
  distances
}
