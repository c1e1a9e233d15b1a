#' Forecast the steps after the last row
#'
#' A soft sensor says what a value is now. With a `horizon`, [selfx()] fits a forecast, which says
#' what it will be. `forecast()` gives the steps after the last row of `newdata`. To test the model
#' on a record, use `predict(model, newdata, horizon = )`, which predicts each row from those at
#' least that far before it.
#'
#' @section What a forecast knows:
#' Its *origin* is the last row that it may read, and its *lead* the number of steps from there to
#' the row that it predicts. Up to the origin it knows the target, unless a `delay` withholds the
#' latest values, and all other inputs. Beyond it, it knows only the calendar, the line, and the
#' inputs that are named in `ahead`. Its learners get:
#' * the target's last values, its means over longer and longer windows, and its level at the same
#'   time in earlier cycles. Daily, weekly and yearly patterns are found, and also others of up to
#'   400 steps;
#' * each input's last values and means, and its values around its dead time. Of more than 20
#'   numeric inputs, those that show no clear effect give only their last value;
#' * the time of day, week and year.
#'
#' With several targets and no `delay`, `.` also gives each the past of the others.
#'
#' @section How it is fitted:
#' The leads are cut into bands that grow threefold, such as 1, 2 to 3, 4 to 8 and 9 to 24. Each
#' band has one blend of ridge regressions, trees and a network, which learns each row at one of its
#' leads and has the lead as an input. So 24 leads cost four fits. A table of more than 100,000
#' measured rows supplies that many to learn from, and all as history.
#'
#' The last value and the same time yesterday are on the leaderboard, or the same time in another
#' cycle that was found. Where the blend does not clearly beat them, the model is the better one,
#' and says so. `summary()` gives the error at each lead beside theirs, on later rows than were
#' learned from.
#'
#' A forecast goes on after a gap of up to 1,000 steps. If the last known target is older than in
#' 99% of the training rows, a linear model that does without it takes over, and the status is
#' `stale`.
#'
#' [model.health()] and [model.maintain()] check and update every band. [model.explain()] and
#' [model.export()] take a `horizon`. [model.importance()], [model.effects()] and
#' [model.interactions()] describe the last band.
#'
#' @param object A [selfx_model] that was fitted with a `horizon`.
#' @param newdata The history, with the model's `columns`. `summary()` of the model says how many
#'   rows it needs. With a `group`, each line is forecast from its own last row.
#' @param future A table with the `ahead` columns for the steps to come. Its rows are matched by
#'   their time if it has that column, and are otherwise taken in order. With a `group`, it needs
#'   that column too, unless all lines share one plan.
#' @param ... Not used.
#' @param horizon How far to forecast, in rows or as a duration. The default is the model's.
#' @param level The share of values that the interval should hold.
#' @param spec The lowest and the highest value allowed, as in `c(35, Inf)`. For several targets, a
#'   named list of those.
#' @inheritParams modeling.owa
#' @return A data frame with a row for each step: its `time`, its lead as `horizon`, the forecast
#'   `.fitted`, the interval `.lower` and `.upper`, and the `.status` as in [predict.selfx_model()].
#'   With a `spec`, `.chance` is the probability of being within it. Classes have their
#'   probabilities in place of the interval. Any `target` or line has a column in front. [plot()]
#'   draws it as a fan after the recent past.
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(purity ~ feed + temperature, plant[1:900, ], time = "time", horizon = "1 hour")
#' summary(model)
#' coming <- forecast(model, plant[1:900, ])
#' coming
#' plot(coming)
forecast.selfx_model <- function(object, newdata, future = NULL, ..., horizon = NULL, level = 0.9,
                                 spec = NULL, threads = NULL) {
  check_no_dots(...)
  model <- open_saved(object)
  horizon <- check_lead(horizon, model)
  check_given("newdata")
  level <- check_number(level, "level", 0, 1)
  models <- named_models(model)
  specs <- check_forecast_spec(spec, model)
  design <- models[[1]]$design
  history <- with_times(as_table(newdata, "newdata"), design$time$clock)
  steps <- coming_steps(design, history, horizon, names(models[[1]]$lines))
  steps$table <- with_plan(steps, future, intersect(design$forecast$ahead, model$columns), design)
  served <- said_once(Map(models, specs, f = function(single, spec) {
    serve_steps(single, history, steps, level, spec, threads)
  }))
  if (has_targets(model)) served <- balanced_results(served, model)
  new_forecast(served, models, history, steps, level)
}

# A range or NULL for each target.
check_forecast_spec <- function(spec, model) {
  if (has_targets(model)) {
    return(by_name(check_specs(spec, model$target), model$target))
  }
  if (!is.null(spec) && has_classes(model$outcome)) {
    abort_selfx("argument", "`spec` is for numbers. The result has the probability of each class.")
  }
  list(check_range(spec, "spec"))
}

# The share of values within the inner band of a fan.
inner_level <- 0.5

# What serve() gives for the coming `steps`, with their `inner` interval and any `chance`.
serve_steps <- function(model, history, steps, level, spec, threads) {
  bands <- Filter(function(band) band_of(band)[1] <= max(steps$leads), bands_of(model))
  parts <- lapply(bands, serve_band, history, steps, level, spec, threads)
  places <- order(unlist(lapply(parts, `[[`, "places")))
  served <- lapply(stats::setNames(nm = names(parts[[1]]$served)), function(field) {
    values <- lapply(parts, function(part) part$served[[field]])
    take_cells(do.call(if (is.matrix(values[[1]])) rbind else c, values), places)
  })
  lacking <- served$status == "none"
  if (all(tapply(lacking, steps$lasts, any))) abort_short_history(history_of_bands(model), NULL)
  warn_of_steps(served$status, unlist(lapply(parts, `[[`, "blamed")), model)
  served
}

# A stale forecast corrects itself by its error at the last measurement, which is sought among so
# many of the latest.
most_recalled_rows <- 500

# What one `band` has `served` for the steps at its `places`, and the inputs that it `blamed` for
# any that are outside.
serve_band <- function(band, history, steps, level, spec, threads) {
  ends <- band_of(band)
  places <- which(steps$leads >= ends[1] & steps$leads <= ends[2])
  read <- read_with_steps(band, history, steps)
  rows <- nrow(history) + places
  leads <- replace(numeric(nrow(read$table$inputs)), rows, steps$leads[places])
  lines <- offset_lines(band, history)
  if (length(lines) > 0) lines <- c(lines, lines[steps$lasts])
  run <- function(leads, level) {
    band$design <- with_lead(band$design, leads)
    run_request(new_request(read, lines, level, TRUE), core_model(band), band$design, threads)
  }
  is_number <- !has_classes(band$outcome)
  result <- run(leads, if (is_number) level)
  doubts <- result$doubts
  if (is_number && doubts$stale > 0) {
    known <- read$table$inputs[steps$order, inputs_with(band$design, "known")]
    leads[utils::tail(steps$order[!is.na(known)], most_recalled_rows)] <- ends[2]
    result <- run(leads, level)
  }
  served <- take_rows(Filter(length, as_served(result, band)), rows)
  if (is_number) {
    warn_if_unbounded(band, served$predictors, level)
    served$inner <- run(leads, min(inner_level, level))$interval[rows, , drop = FALSE]
    if (!is.null(spec)) served$chance <- chance_of(served, band, spec)
  }
  is_blamed <- doubts$beyond_range + doubts$new_combination + doubts$unseen_label > 0
  list(served = served, places = places, blamed = input_names(band$design)[is_blamed])
}

# What read_new_rows() gives for the `history` and the coming `steps` after it.
read_with_steps <- function(band, history, steps) {
  design <- band$design
  past <- read_new_rows(design, history, names(band$lines))
  coming <- read_new_rows(design, steps$table, names(band$lines))
  both <- function(part) c(past$table[[part]], coming$table[[part]])
  list(
    table = list(
      inputs = rbind(past$table$inputs, coming$table$inputs), times = both("times"),
      series = c(past$table$series, past$table$series[steps$lasts]), raw_target = both("raw_target")
    ),
    undefined = lapply(coming$undefined, `+`, nrow(history))
  )
}

warn_of_steps <- function(status, blamed, model) {
  counts <- table(status)
  in_steps <- function(kind) count_of(counts[[kind]], "step")
  texts <- c(
    history = if (counts[["none"]] > 0) {
      paste0("There is no forecast for ", in_steps("none"), ". ", history_of_bands(model))
    },
    outside = if (counts[["outside"]] > 0) {
      paste0(
        "The forecast may be far off in ", in_steps("outside"), ", which start outside the ",
        "training data", if (length(blamed) > 0) paste(" in", quote_names(unique(blamed))), "."
      )
    },
    stale = if (counts[["stale"]] > 0) describe_stale(counts[["stale"]], model$design)
  )
  if (length(texts) > 0) warn_selfx(names(texts), paste(texts, collapse = " "))
}

# The plot shows so many horizons of the past, but at least so many rows of each line.
shown_past <- c(horizons = 3, rows = 48)

# The table that users get. Its attribute `fan` has what its plot needs.
new_forecast <- function(served, models, history, steps, level) {
  design <- models[[1]]$design
  group <- design$time$group
  tables <- Map(served, models, f = function(result, model) {
    columns <- list(
      time = steps$times, horizon = steps$leads, .fitted = as_response(result$fit, model$outcome)
    )
    if (has_classes(model$outcome)) {
      columns[paste0(".prob_", model$outcome$labels)] <- as.data.frame(result$fit)
    } else {
      columns[c(".lower", ".upper")] <- as.data.frame(result$interval)
    }
    if (any(lengths(lapply(served, `[[`, "chance")) > 0)) {
      columns$.chance <- result$chance %||% rep(NA_real_, length(steps$leads))
    }
    list2DF(c(take_columns(steps$table, group), columns, list(.status = result$status)))
  })
  table <- if (length(tables) > 1) stack_targets(tables) else tables[[1]]
  fans <- Map(fan_of, served, models, list(history), list(steps))
  fan <- list(
    past = do.call(rbind, unname(lapply(fans, `[[`, "past"))), level = level,
    coming = do.call(rbind, unname(lapply(fans, `[[`, "coming"))), axis = design$time$column
  )
  structure(table, fan = fan, class = c("selfx_forecast", "data.frame"))
}

# The recent `past` of one target and its `coming` steps, as tables to draw.
fan_of <- function(served, model, history, steps) {
  most <- max(shown_past[["horizons"]] * max(steps$leads), shown_past[["rows"]])
  lines <- steps$lines[steps$order]
  from_end <- stats::ave(seq_along(lines), lines, FUN = function(rows) rev(seq_along(rows)))
  recent <- steps$order[from_end <= most]
  measured <- suppressWarnings(suppressMessages(
    design_target(model$design, history[recent, , drop = FALSE])$y
  ))
  past <- data.frame(
    target = model$target, line = steps$lines[recent], time = steps$past_times[recent],
    value = from_target(measured %||% NA_real_, model$outcome)
  )
  coming <- data.frame(
    target = model$target, line = steps$lines[steps$lasts], time = steps$times, lead = steps$leads
  )
  coming <- if (has_classes(model$outcome)) {
    classes <- as_classes(rep(model$outcome$labels, each = nrow(coming)), model$outcome)
    data.frame(coming, class = classes, probability = c(served$fit))
  } else {
    data.frame(coming, with_interval(served), inner = served$inner)
  }
  list(past = past, coming = coming)
}

# The `model` with the `outlook` that its plot shows: the forecast after the end of a `table`. One
# that needs a plan has none.
with_outlook <- function(model, table, threads) {
  model$outlook <- NULL
  model <- sealed(model)
  if (!any(model$design$forecast$ahead %in% model$columns)) {
    model$outlook <- tryCatch(
      suppressWarnings(suppressMessages(forecast.selfx_model(model, table, threads = threads))),
      selfx_error = function(cause) NULL
    )
  }
  sealed(model)
}
