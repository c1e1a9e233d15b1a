# The input sets of a series: which looks back in time help, and each input's dead time.

time_aids <- c(
  lags = "lags of the inputs", known = "the latest known target", means = "moving means",
  spreads = "moving variances, minima and maxima", calendar = "the calendar"
)

# For each feature, a name in `time_aids`, or "present".
aid_of <- function(features) {
  aids <- c(
    known = "known", mean = "means", variance = "spreads", minimum = "spreads", maximum = "spreads",
    sin = "calendar", cos = "calendar"
  )
  aid <- replace(unname(aids[features$kind]), features$kind == "value" & features$size > 0, "lags")
  replace(aid, is.na(aid), "present")
}

# As plain_sets(), and the `dead_times` too.
time_sets <- function(problem, design, orness) {
  aid <- aid_of(design$features)
  values <- which(design$features$kind == "value")
  lagged <- split(values, design$features$input[values])
  dead_times <- remembering(function(rows) estimate_dead_times(problem, lagged, rows))
  sets_with <- function(aids) {
    columns <- which(aid %in% c("present", aids))
    at_dead_time <- function(rows) {
      lag <- dead_times(rows)
      sort(c(setdiff(columns, values), mapply(`[`, lagged, replace(lag, is.na(lag), 0) + 1)))
    }
    all <- if (length(columns) > 0) list(all = fixed_set(columns))
    narrow <- if ("lags" %in% aids) list(`dead time` = at_dead_time)
    changes <- if (any(c("lags", "known") %in% aids)) list(changes = changes_set(design, columns))
    if ("known" %in% aids) c(changes, narrow, all) else c(all, narrow, changes)
  }
  offered <- intersect(names(time_aids), aid)
  error_with <- function(aids) {
    sets <- sets_with(aids)
    if (is.null(sets)) Inf else min(pilot_errors(problem, sets))
  }
  kept <- choose_aids(offered, error_with)

  planned <- plain_sets(problem, design, orness, which(aid %in% c("present", kept)))
  if (any(c("lags", "known") %in% kept)) planned$sets <- sets_with(kept)
  if ("known" %in% offered) planned$sets$`last known` <- fixed_set(match("known", aid))
  planned$steps <- c(planned$steps, describe_aids(offered, kept))
  if ("lags" %in% offered) {
    planned$dead_times <- dead_times(seq_along(problem$y))
    names(planned$dead_times) <- pluck(design$inputs, "name", "")[as.integer(names(lagged))]
  }
  planned
}

# The `columns`, with each lag replaced by its step to the next newer one.
changes_set <- function(design, columns) {
  features <- design$features[columns, ]
  key <- function(size) paste(features$input, features$kind, size)
  newer <- match(key(features$size - 1), key(features$size))
  older <- which(features$kind %in% c("value", "known") & !is.na(newer))
  anchor <- which(features$kind == "known" & features$size == 1)
  structure(
    fixed_set(columns), changes = list(older = older, newer = newer[older], anchor = anchor)
  )
}

# Lags and the known target often help only together, so all their combinations are tried. The
# other aids then join one by one.
choose_aids <- function(offered, error_with) {
  main <- unique(lapply(list(NULL, "lags", "known", c("lags", "known")), intersect, x = offered))
  errors <- vapply(main, error_with, 0)
  best <- which(worthwhile * errors <= min(errors))[1]
  kept <- main[[best]]
  error <- errors[best]
  for (aid in setdiff(offered, c("lags", "known"))) {
    with_aid <- error_with(c(kept, aid))
    if (with_aid < worthwhile * error) {
      kept <- c(kept, aid)
      error <- with_aid
    }
  }
  kept
}

# `f`, computed once for each value of its argument.
remembering <- function(f) {
  known <- new.env()
  function(x) rlang::env_cache(known, rlang::hash(x), f(x))
}

# For each input's `lagged` columns, the lag at which it acts, or NA.
estimate_dead_times <- function(problem, lagged, rows) {
  columns <- unlist(lagged, use.names = FALSE)
  # A spike says nothing about timing, and would drown the rest.
  problem$fenced <- columns
  known <- filled_sample(problem, utils::tail(rows, pilot_rows), columns)
  groups <- lapply(unname(lagged), function(own) list(columns = match(own, columns)))
  found <- rust("dead_times", c(known, list(groups = groups)))
  replace(found$lag, found$clear == 0, NA)
}

describe_aids <- function(offered, kept) {
  dropped <- setdiff(offered, kept)
  listed <- function(aids) paste(time_aids[aids], collapse = "; ")
  c(
    if (length(kept) > 0) {
      paste0("Added as inputs, since they lowered the error: ", listed(kept), ".")
    },
    if (length(dropped) > 0) paste0("Tried without gain: ", listed(dropped), ".")
  )
}

describe_dead_times <- function(dead_times) {
  clear <- dead_times[!is.na(dead_times)]
  if (length(clear) > 0) {
    enumerate(paste0(names(clear), " (", count_of(clear, "row"), ")"), most = 12)
  }
}
