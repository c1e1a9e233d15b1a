# The input sets of a series: which looks back in time help, and each input's dead time.

time_aids <- c(
  lags = "lags of the inputs", known = "the latest known target", means = "moving means",
  spreads = "moving variances, minima and maxima", calendar = "the calendar"
)

# For each feature, a name in `time_aids`, "present", or "none" if no learner gets it.
aid_of <- function(features) {
  aids <- c(
    known = "known", mean = "means", variance = "spreads", minimum = "spreads", maximum = "spreads",
    sin = "calendar", cos = "calendar", source = "none"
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
  # `aids` holds those of all rows and of each split, or one choice for them all.
  sets_with <- function(aids) {
    own <- function(split) aids[[min(split + 1, length(aids))]]
    all <- function(rows, split) which(aid %in% c("present", own(split)))
    at_dead_time <- function(rows, split) {
      lag <- if ("lags" %in% own(split)) dead_times(rows) else NA
      sort(
        c(setdiff(all(rows, split), values), mapply(`[`, lagged, replace(lag, is.na(lag), 0) + 1))
      )
    }
    sets <- list(all = all, `dead time` = at_dead_time, changes = changes_set(design, all))
    sets[c(
      if ("known" %in% own(0)) "changes" else "all", if ("lags" %in% own(0)) "dead time",
      if ("known" %in% own(0)) "all" else if ("lags" %in% own(0)) "changes"
    )]
  }
  offered <- intersect(names(time_aids), aid)
  squares_of <- function(choices) {
    lapply(choices, function(aids) {
      if (any(aid %in% c("present", aids))) {
        do.call(cbind, pilot_squares(problem, sets_with(list(aids))))
      }
    })
  }
  aids <- choose_by_split(problem, function(errors) choose_aids(offered, errors), squares_of)
  kept <- aids[[1]]

  planned <- plain_sets(problem, design, orness, sets_with(aids)$all)
  if (any(c("lags", "known") %in% kept)) planned$sets <- sets_with(aids)
  if ("known" %in% offered) planned$sets$`last known` <- fixed_set(match("known", aid))
  planned$steps <- c(planned$steps, describe_aids(offered, kept))
  if ("lags" %in% offered) {
    planned$dead_times <- dead_times(seq_along(problem$y))
    names(planned$dead_times) <- pluck(design$inputs, "name", "")[as.integer(names(lagged))]
  }
  planned
}

# The `set`, with each lag replaced by its step to the next newer one.
changes_set <- function(design, set) {
  structure(of_changes = TRUE, function(rows, split) {
    columns <- set(rows, split)
    features <- design$features[columns, ]
    key <- function(size) paste(features$input, features$kind, size)
    newer <- match(key(features$size - 1), key(features$size))
    older <- which(features$kind %in% c("value", "known") & !is.na(newer))
    anchor <- which(features$kind == "known" & features$size == 1)
    structure(columns, changes = list(older = older, newer = newer[older], anchor = anchor))
  })
}

# Lags and the known target often help only together, so all their combinations are tried. The
# other aids then join one by one.
choose_aids <- function(offered, errors_with) {
  main <- unique(lapply(list(NULL, "lags", "known", c("lags", "known")), intersect, x = offered))
  errors <- errors_with(main)
  best <- which(worthwhile * errors <= min(errors))[1]
  kept <- main[[best]]
  error <- errors[best]
  for (aid in setdiff(offered, c("lags", "known"))) {
    with_aid <- errors_with(list(c(kept, aid)))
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
  problem$fenced <- list(columns)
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
