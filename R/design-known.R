# The target's own past as an input, and how old it is. A design's `ages` has, for the latest known
# value and each before it, the `oldest` that the model was validated on and the `usual` age.

uses_known <- function(design) {
  any(feature_is(design$features, "known"))
}

# For each of the `rows`, the rows since each known value was measured, or NA if there is none.
known_ages <- function(design, inputs, timeline, rows) {
  measured <- which(!is.na(inputs[timeline$slots, inputs_with(design, "known")]))
  place <- match(rows, timeline$slots)
  latest <- findInterval(place - design$time$delay, measured)
  rank <- outer(latest + 1, seq_len(history_depth(design$features)$known), `-`)
  ages <- place - matrix(as.double(c(NA, measured)[pmax(rank, 0) + 1]), length(rows), ncol(rank))
  replace(ages, ages > timeline$depth[place], NA)
}

# The `ages` of a design, from those of its training rows.
describe_ages <- function(ages, design) {
  ages <- ages[, seq_len(history_depth(design$features)$known), drop = FALSE]
  oldest <- apply(ages, 2, max)
  list(oldest = oldest, usual = pmin(oldest, 2 * apply(ages, 2, stats::median)))
}

# Adds to the `made` rows their `ages`, and whether they are `stale`. A row too near the start of
# its series to tell whether the laboratory is late is short of history, and goes.
with_staleness <- function(made, design, inputs, timeline) {
  ages <- known_ages(design, inputs, timeline, made$rows)
  by_rank <- function(limits) rep(limits, each = nrow(ages))
  depth <- timeline$depth[match(made$rows, timeline$slots)]
  made$stale <- rowSums(is.na(ages) | ages > by_rank(design$ages$oldest)) > 0
  made$ages <- ages[, 1]
  take_rows(made, rowSums(is.na(ages) & depth < by_rank(design$ages$usual)) == 0)
}

# For each of the `timeline`'s slots, the rows for which the measured target `y` has stood still.
rests <- function(y, timeline) {
  y <- y[timeline$slots]
  measured <- which(!is.na(y))
  moved <- c(TRUE, diff(y[measured]) != 0 | diff(measured) > timeline$depth[measured[-1]])
  replace(rep(NA_real_, length(y)), measured, measured - measured[moved][cumsum(moved)])
}

# The longest rest that the training target `y` makes believable. After it, a historian is holding
# the last value of a laboratory that has stopped.
longest_rest <- function(y, timeline) {
  rests <- rests(y, timeline)
  spacing <- stats::median(diff(which(!is.na(rests))))
  2 * (max(rests, 0, na.rm = TRUE) + max(spacing, 1, na.rm = TRUE))
}

held_rows <- function(design, y, timeline) {
  longest <- design$time$longest_rest
  if (!is.null(longest)) timeline$slots[which(rests(y, timeline) > longest)]
}

# A model that can do without the target needs no column of it.
with_unknown_target <- function(table, design) {
  if (isTRUE(design$does_without)) {
    others <- columns_of(design$inputs[-inputs_with(design, "known")])
    for (name in setdiff(design$target$columns, others)) {
      if (!has_columns(table, name)) table[[name]] <- rep(NA_real_, nrow(table))
    }
  }
  table
}
