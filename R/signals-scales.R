# Redundant sensors that are not in one unit. Their fused value would be in none.

# Two sensors are on different scales if one moves at least so many times as far as the other, and
# that factor leaves at most this share of their difference and of their spread.
least_scale_ratio <- 1.15
scaled_residual_share <- 0.4
# They may be, if their levels differ by so many times their spread and by this share of the higher.
far_level_spreads <- 10
far_level_share <- 0.25

# The `ratio` of the spreads of two sensors if their scales differ, and their `levels` if those do.
compare_scales <- function(a, b) {
  both <- is_usable(a) & is_usable(b)
  a <- a[both]
  b <- b[both]
  spreads <- c(stats::IQR(a), stats::IQR(b))
  if (sum(both) < 20 || any(spreads == 0)) {
    return(list())
  }
  ratio <- spreads[1] / spreads[2]
  is_scaled <- abs(log(ratio)) > log(least_scale_ratio) &&
    stats::IQR(a - ratio * b) < scaled_residual_share * min(stats::IQR(a - b), spreads[1])
  levels <- c(stats::median(a), stats::median(b))
  is_far <- abs(diff(levels)) > max(far_level_spreads * spreads, far_level_share * abs(levels))
  list(ratio = if (is_scaled) ratio, levels = if (is_far) levels)
}

# The findings for those columns of `x` that differ from the sensor with which most agree.
find_other_scales <- function(x) {
  x <- x[thin(nrow(x), 1000), , drop = FALSE]
  names <- colnames(x)
  compared_with <- function(k) lapply(seq_along(names), function(j) compare_scales(x[, j], x[, k]))
  differing <- function(comparisons) sum(lengths(lapply(comparisons, unlist)) > 0)
  # The sensor of middle spread is on the scale of most, if most have one.
  spreads <- apply(x, 2, function(values) stats::IQR(values[is_usable(values)]))
  candidates <- utils::head(order(abs(log(spreads / stats::median(spreads, na.rm = TRUE)))), 3)
  comparisons <- lapply(candidates, compared_with)
  best <- which.min(vapply(comparisons, differing, 0))
  other <- names[candidates[best]]
  findings <- bind_findings(Map(comparisons[[best]], names, f = function(comparison, name) {
    if (!is.null(comparison$ratio)) {
      new_finding("scale:slope", name, action = "drop", ratio = comparison$ratio, other = other)
    } else if (!is.null(comparison$levels)) {
      new_finding("scale:level", name, action = "warn", levels = comparison$levels, other = other)
    }
  }))
  scaled <- findings[findings$action == "drop", ]
  if (2 * nrow(scaled) >= length(names)) {
    abort_selfx(
      "scale", quote_names(scaled$column[1]), " cannot be fused with the other sensors. ",
      scaled$reason[1], " Convert them to one unit."
    )
  }
  if (nrow(scaled) > 0) {
    warn_selfx(
      "scale", "To fuse ", quote_names(scaled$column), " too, convert it to the unit of the others."
    )
  }
  findings
}
