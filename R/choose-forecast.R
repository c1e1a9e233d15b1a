# The policy of a forecast, for one band of leads. A few learners run on the target's past with and
# without the other tags, and their blend has to beat the naive forecasts.

# The naive seasonal forecast of each period, on the leaderboard and in a sentence.
seasonal_naives <- data.frame(
  row.names = c("day", "week", "year", "other"),
  learner = paste0("same_time_", c("yesterday", "last_week", "last_year", "last_cycle")),
  label = paste("the same time", c("yesterday", "last week", "last year", "in the last cycle"))
)

is_naive <- function(learners) {
  learners %in% c("last_value", seasonal_naives$learner)
}

# Gives a new_choice(). Its `tried` candidates have their `fits` in the splits.
choose_forecast <- function(problem, design, search) {
  sets <- forecast_sets(design, problem$outcome)
  naive <- naive_candidates(design, sets)
  candidates <- rbind(
    baseline_candidate(), naive$candidates, forecast_candidates(sets, design, problem, search)
  )
  sets <- c(sets, naive$sets)
  tried <- run_trials(candidates, sets, problem, "pooled", "winner", "all")
  tried$number <- seq_len(nrow(tried))
  weighed <- unless_naive_is_as_good(weighed_candidates(tried, problem, search), problem)
  replace(blend_as_choice(weighed, sets, problem, search), "tried", list(tried))
}

# A set of the features at `columns`. The lead comes last.
forecast_set <- function(name, columns, design, changes = NULL) {
  columns <- c(setdiff(columns, lead_column(design)), lead_column(design))
  cleaning <- list(fenced = integer(), coded = which(design$features$kind == "code"))
  feature_set <- list(columns = columns, cleaning = cleaning)
  if (!is.null(changes)) feature_set$changes <- changes(design$features[columns, ])
  new_set(name, list(feature_set))
}

# The features that learners get, which lack a season that only a naive forecast uses.
forecast_columns <- function(design) {
  features <- design$features
  is_spare <- feature_is(features, "cycles") > 0 & !features$size %in% design$forecast$periods
  setdiff(learned_features(design), which(is_spare))
}

# So few features can be learned from a short series: the target's last three values and its
# seasons.
recent_columns <- function(features) {
  which(features$kind == "known" & features$size <= 3 | feature_is(features, "cycles") > 0)
}

forecast_sets <- function(design, outcome) {
  features <- design$features
  columns <- forecast_columns(design)
  is_tag <- feature_is(features, "measured") & !is_known_ahead(design)[features$input]
  recent <- intersect(columns, recent_columns(features))
  changes <- function(chosen) changes_from_origin(chosen, anchored = !has_classes(outcome))
  sets <- list(
    forecast_set("all", columns, design), forecast_set("changes", columns, design, changes),
    if (any(is_tag)) forecast_set("own past", setdiff(columns, which(is_tag)), design, changes),
    forecast_set("recent", recent, design), forecast_set("recent changes", recent, design, changes)
  )
  sets <- Filter(Negate(is.null), sets)
  stats::setNames(sets, pluck(sets, "name", ""))
}

# The `features` as changes (see core/src/model/steps/changes.rs). A lag or a known value is taken
# from the next newer one, a season at the row from that at the origin, and any other level from its
# input's latest value. If `anchored`, predictions start from the latest known target.
changes_from_origin <- function(features, anchored) {
  key <- function(kind, size) paste(features$input, kind, size)
  place <- function(kind, size) match(key(kind, size), key(features$kind, features$size))
  is_own <- feature_is(features, "own_past")
  latest <- ifelse(is_own, place("known", 1), place("value", 0))
  newer <- ifelse(
    features$kind %in% c("lag", "known"), place(features$kind, features$size - 1),
    place(paste(features$kind, "at origin"), features$size)
  )
  newer <- ifelse(is.na(newer), latest, newer)
  older <- which(feature_is(features, "steady") & newer != seq_along(newer))
  list(older = older, newer = newer[older], anchor = unique(latest[is_own & anchored]))
}

# The `candidates` that repeat an earlier value, and their `sets`, which are to follow the `others`.
naive_candidates <- function(design, others) {
  features <- design$features
  seasonal <- which(features$kind == "last cycle")
  periods <- design$forecast$naive
  names <- names(periods)[match(features$size[seasonal], periods)]
  names <- replace(names, is.na(names), "other")
  seasonal <- seasonal[!duplicated(names)]
  columns <- c(which(features$kind == "known")[1], seasonal)
  sets <- lapply(columns, function(column) {
    cleaning <- list(fenced = integer(), coded = integer())
    new_set("last known", list(list(columns = column, cleaning = cleaning)), "baseline")
  })
  candidates <- do.call(
    rbind, lapply(length(others) + seq_along(sets), baseline_candidate, learner = "last_value")
  )
  candidates[-1, c("learner", "label")] <- seasonal_naives[unique(names), ]
  list(candidates = candidates, sets = sets)
}

# The learners of a forecast are listed in inst/portfolio-forecast.csv, each with its `set`.
forecast_candidates <- function(sets, design, problem, search) {
  listed <- utils::read.csv(system.file("portfolio-forecast.csv", package = "selfX"))
  is_wanted <- listed$target == outcome_kind(problem$outcome)$name & listed$effort == search$effort
  listed <- listed[is_wanted & listed$set %in% names(sets), ]
  listed <- listed[listed$widest >= vapply(sets[listed$set], set_width, 0L), ]
  items <- Map(c, as_items(listed), set = listed$set)
  if (!is.null(search$learners)) items <- only_learners(items, search$learners)
  item_candidates_by_lead(items, sets, design)
}

# A linear learner gets slopes that change with the lead, if its band has several.
item_candidates_by_lead <- function(items, sets, design) {
  has_several_leads <- diff(design$forecast$band) > 0
  methods <- lapply(items, function(item) {
    c(item_method(item, FALSE), by_lead = if (has_several_leads && are_linear(item$learner)) TRUE)
  })
  set <- match(vapply(items, function(item) item$set %||% "changes", ""), names(sets))
  new_candidates(
    entries_of(pluck(items, "learner", "")), set, methods, normalisation_labels[["none"]]
  )
}

# A blend has to be ahead of the best naive forecast by so many standard errors, over so many
# stretches of time. Chance does that once in twenty times. A short series cannot show even a large
# gain so clearly, so it is also enough to lower the loss by this share.
naive_test <- c(standard_errors = 1.73, stretches = 20, share = 0.1)

# What weighed_candidates() gave, with all weight on the best naive forecast unless that is beaten.
unless_naive_is_as_good <- function(weighed, problem) {
  candidates <- weighed$candidates
  errors <- board_errors(candidates, problem$outcome)
  naive <- which(is_naive(candidates$learner))
  best <- naive[which.min(errors[naive])]
  if (!isTRUE(errors[best] < errors[1])) {
    return(weighed)
  }
  rows <- which(!is.na(problem$folds$fold))
  losses_of <- function(held_out) {
    cases <- list(y = problem$cases$y[rows], weights = problem$cases$weights[rows])
    weighted_losses(cases, held_out[rows, , drop = FALSE])
  }
  naive_losses <- losses_of(candidates$predictions[[best]])
  gains <- naive_losses - losses_of(weighed$held_out)
  in_time <- order(problem$cases$times[rows] %||% rows)
  gains <- tapply(gains[in_time], blocked_folds(length(rows), naive_test[["stretches"]]), mean)
  by_chance <- naive_test[["standard_errors"]] * stats::sd(gains) / sqrt(length(gains))
  if (mean(gains) > min(by_chance, naive_test[["share"]] * mean(naive_losses))) {
    return(weighed)
  }
  candidates$weight <- as.double(seq_along(errors) == best)
  held_out <- candidates$predictions[[best]]
  held_out[-rows, ] <- NA
  list(candidates = candidates, held_out = held_out)
}

# The squared error or the log loss of each of the `cases`, times its weight.
weighted_losses <- function(cases, predicted) {
  losses <- if (ncol(predicted) == 1) {
    (cases$y - predicted[, 1])^2
  } else {
    -log(pmax(predicted[cbind(seq_along(cases$y), cases$y + 1)], 1e-15))
  }
  losses * (cases$weights %||% 1) / mean(cases$weights %||% 1)
}

# The choice for rows whose known target is late: a linear model that does without its past.
choose_forecast_fallback <- function(problem, design, search) {
  own_past <- which(feature_is(design$features, "own_past"))
  sets <- list(all = forecast_set("all", setdiff(forecast_columns(design), own_past), design))
  learner <- if (has_classes(problem$outcome)) "logistic" else "ridge"
  candidates <- new_candidates(
    entries_of(learner), 1L, list(new_method(learner)), normalisation_labels[["none"]]
  )
  tried <- run_trials(rbind(baseline_candidate(), candidates), sets, problem, "pooled")
  blend_of(tried, sets, problem, search["orness"])
}
