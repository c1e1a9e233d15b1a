# Adds to a design what a forecast needs. What each kind of feature is, core/src/serve/forecast.rs
# and past.rs say.
#
# A design's `forecast` has the longest lead as its `horizon`, the columns that are known `ahead`,
# the target's `periods` in steps, and the period of its `naive` seasonal forecasts. The design of
# one model also has the first and the last lead of its `band`, and the `lead` that it is to predict
# at, which may be one for each row of a table.

# A table needs so many rows for each lead, beside those that any validation in time needs.
least_rows_per_lead <- 3

# `prepared` is add_time()'s result. It gains the `dead_times`.
add_forecast <- function(prepared, table, ahead, chooses_lags, threads) {
  design <- prepared$design
  timeline <- prepared$timeline
  horizon <- design$time$horizon
  rows <- longest_series(timeline)
  check_rows_for_horizon(rows, design)
  design$time$horizon <- NULL
  design$needs_input <- FALSE
  if (chooses_lags) design$time$lags <- chosen_lags(horizon, rows)
  # Whether a filled-in row is a sample shows only in the row after it.
  if (any(design$sampling$filling != "held")) design$time$delay <- max(design$time$delay, 1)
  tags <- design$features[feature_is(design$features, "reading"), ]
  calendar <- calendar_in_steps(timeline, design$time)
  found <- rust("rhythms", threads = threads, progress = "Looking for patterns", args = list(
    stamped = core_stamps(timeline, nrow(table), design), y = prepared$y,
    inputs = prepared$inputs[, tags$input, drop = FALSE], longest_lag = design$time$lags,
    calendar = unname(calendar)
  ))
  periods <- found$periods
  names(periods) <- names(calendar)[match(periods, calendar)]
  naive <- c(calendar[names(calendar) == "day" & calendar <= rows / 4], periods)
  design$forecast <- list(
    horizon = horizon, ahead = ahead, periods = periods, naive = naive[!duplicated(naive)]
  )
  tags$dead_time <- found$dead_times
  design$features <- rbind(
    design$features, tag_features(tags, is_known_ahead(design)[tags$input], design$time$lags),
    own_past_features(design, prepared$y[timeline$order], rows)
  )
  prepared$design <- design
  prepared$dead_times <- stats::setNames(as.integer(tags$dead_time), tags$name)
  prepared$steps <- c(prepared$steps, describe_periods(design))
  if (is.null(design$time$column)) {
    return(prepared)
  }
  with_calendar(prepared, take_column(table, design$time$column), harmonics(design, timeline))
}

# The most rows that one line has.
longest_series <- function(timeline) {
  max(tabulate(timeline$series[timeline$order]))
}

check_rows_for_horizon <- function(rows, design) {
  time <- design$time
  needed <- least_rows_per_lead * time$horizon + time$delay + 8
  if (rows < needed) {
    abort_selfx(
      c("history", "rows"), "The history is too short: a `horizon` of ",
      count_of(time$horizon, "step"), " needs at least ", count_of(needed, "row"), " in a series, ",
      "and the table has ", format_count(rows), ". Give more rows, or a shorter `horizon`."
    )
  }
}

# An input may act after any lead, and go on acting for about as long again.
chosen_lag_limits <- c(least = 24, most = 120)

chosen_lags <- function(horizon, rows) {
  wanted <- min(max(2 * horizon, chosen_lag_limits[["least"]]), chosen_lag_limits[["most"]])
  min(wanted, rows %/% 10)
}

calendar_seconds <- c(day = 86400, week = 7 * 86400, year = 365.2425 * 86400)

# The day, the week and the year, where they are close to a whole number of steps.
calendar_in_steps <- function(timeline, time) {
  steps <- if (time$in_seconds) calendar_seconds / timeline$step else numeric()
  round(steps)[which(steps > 1.5 & abs(steps - round(steps)) < pmin(0.03 * steps, 0.25))]
}

# The periods, in the units of the time column, of the sines that give the shape of each cycle.
harmonics <- function(design, timeline) {
  periods <- design$forecast$periods
  seen <- if (design$time$in_seconds) calendar_periods(timeline)
  is_dated <- names(periods) %in% names(calendar_seconds)
  cycles <- c(
    setdiff(seen, calendar_seconds[["year"]]), calendar_seconds[names(periods)[is_dated]],
    timeline$step * periods[!is_dated]
  )
  waves <- unique(c(seen, outer(unique(cycles), 1:3, `/`)))
  waves[waves >= 2.5 * timeline$step]
}

# Of more tags than this, only those that are known ahead or clearly act are looked back at.
most_followed_tags <- 20

# A tag acts from its dead time on, and is read at these further lags. The first allows for an
# estimate that is one step late.
response_lags <- c(-1, 0, 1, 2, 4, 8)

# What is made of the numeric `tags`, beside their values. They are features with their `dead_time`.
tag_features <- function(tags, is_ahead, lags) {
  is_clear <- !is.na(tags$dead_time)
  followed <- which(is_ahead | is_clear | nrow(tags) <= most_followed_tags)
  followed <- sort(utils::head(followed[order(!is_ahead[followed])], 2 * most_followed_tags))
  windows <- unique(ceiling(lags / c(8, 4, 2)))
  do.call(rbind, lapply(followed, function(k) {
    response <- intersect(tags$dead_time[k] + response_lags, seq_len(lags))
    recent <- seq_len(min(2, lags))
    sizes <- list(lag = recent, mean = windows[windows > 2], delayed = response)
    if (is_ahead[k]) {
      sizes[c("lag", "delayed", "since origin")] <- list(union(recent, response), 0, 0)
    }
    sized_features(tags$name[k], tags$input[k], sizes)
  }))
}

# The features of one `input`. `sizes` lists those of each kind.
sized_features <- function(name, input, sizes) {
  kind <- rep(names(sizes), lengths(sizes))
  size <- unlist(sizes, use.names = FALSE)
  new_features(paste(name, kind, size, recycle0 = TRUE), input, kind, size)
}

# Means of the target's past reach back up to so many horizons, but at least so many steps. None
# reaches back further than the last figure's share of the table.
own_past_reach <- c(horizons = 16, steps = 64, share = 1 / 4)

# The features of the target's own past `y`, and last of all the lead.
own_past_features <- function(design, y, rows) {
  input <- inputs_with(design, "known")
  forecast <- design$forecast
  furthest <- own_past_reach[["share"]] * rows
  windows <- 2^(2:14)
  longest <- max(own_past_reach[["horizons"]] * forecast$horizon, own_past_reach[["steps"]])
  kinds <- catalogue()$kinds
  kinds <- kinds[kinds$cycles > 0, ]
  seasons <- lapply(stats::setNames(kinds$cycles, kinds$id), function(cycles) {
    forecast$periods[cycles * forecast$periods <= rows]
  })
  seasons[["last cycle"]] <- forecast$naive
  sized_features(design$inputs[[input]]$name, input, c(
    list(
      `known mean` = windows[windows <= min(longest, furthest)],
      `known class` = seq_along(design$target$levels), `known age` = if (anyNA(y)) 0
    ),
    seasons, lead = 0
  ))
}

describe_periods <- function(design) {
  periods <- design$forecast$periods
  if (length(periods) > 0) {
    spans <- ifelse(is.na(names(periods)), describe_span(periods, design$time), names(periods))
    paste0(
      "Found that ", quote_names(design$target$name), " has a pattern that repeats ",
      enumerate(paste("every", spans)), "."
    )
  }
}

# The last lead of a band is at most about so many times the last of the band before it.
band_growth <- 3

# The first and the last lead of each band. One model serves all leads of a band.
lead_bands <- function(horizon) {
  count <- max(ceiling(log(horizon, band_growth) - 1e-9), 1)
  ends <- unique(round(horizon^(0:count / count)))
  Map(c, c(1, utils::head(ends, -1) + 1), ends)
}

# The `design` of the model for one `band`, at its last lead.
for_band <- function(design, band) {
  design$forecast[c("band", "lead")] <- list(band, band[2])
  features <- design$features
  is_ahead <- is_known_ahead(design)[features$input]
  # These would all be read at the origin, where the tag's own value is.
  repeats <- feature_is(features, "delayed") & !is_ahead & features$size <= band[1]
  replace(design, "features", list(features[!repeats, ]))
}

with_lead <- function(design, lead) {
  design$forecast$lead <- lead
  design
}

# The `design` with a lead of its band for each row of a `timeline`, so that a model learns all
# leads from one case for each row. They are spread evenly over the logarithm of the lead, by steps
# of the golden ratio, which fall in with no period of the plant.
with_mixed_leads <- function(design, timeline) {
  ends <- log(design$forecast$band + c(-0.5, 0.5))
  shares <- (seq_along(timeline$order) * (sqrt(5) - 1) / 2) %% 1
  leads <- rep(design$forecast$band[2], max(length(timeline$position), 1))
  with_lead(design, replace(leads, timeline$order, round(exp(ends[1] + shares * diff(ends)))))
}
