#' From a raw table to a model, in one call
#'
#' Takes a table as it comes, cleans it, tries the learners that suit it on several sets of inputs,
#' and blends the best. `summary()` of the result says in plain words what was done, what won and
#' what error to expect.
#'
#' @section Kinds of target:
#' * **Numbers**, also where they are stored as text.
#' * **Classes**, from a factor, text or logical column. Folds get their share of each class, the
#'   blend is chosen by log loss, and its probabilities are calibrated. A factor comes back with its
#'   own levels.
#' * **Several numbers**, as in `cbind(a, b) ~ .`: see [selfx_targets].
#'
#' @section What your rows are:
#' The reported error holds only if the held-out rows are as new to the model as future ones will
#' be. So say how your rows belong together.
#'
#' | Your rows | Give | More |
#' |---|---|---|
#' | Separate runs or samples | nothing | [selfX-modelling] |
#' | Several from each lot or day | `group` | [selfX-modelling] |
#' | Moments in time | `time`, and `lags` if inputs take time to act | [selfX-series] |
#' | The same, for a forecast | `time`, `horizon` | [forecast.selfx_model()] |
#' | The course of batches, or of machines' lives | `batch`, `time` | [selfX-batches] |
#'
#' [selfX-tables] says what is repaired in a table, and [selfX-formulas] what a formula means.
#'
#' @param formula The target and the inputs, as in `y ~ .`, `y ~ . - id` or `log(y) ~ a + b`. Put
#'   unusual names in backticks. A transformed target is predicted on that scale, as by [lm()].
#' @param data A data frame, tibble, data.table, or matrix with column names. It may come first, as
#'   in `data |> selfx(y ~ .)`.
#' @param time The name of the column that orders the rows: dates, times, numbers, or text: see
#'   [selfX-times].
#' @param lags The longest lag of an input to consider, up to 1,000 rows. With a `time` of dates
#'   or times, it may be a duration such as `"2 hours"`.
#' @param delay The number of rows, or the duration, after which a measured target is known. Row t
#'   may then use the target of row t - `delay` and earlier. With `Inf`, the target is never an
#'   input.
#' @param group The name of a column, such as a batch, whose labels each stay in one fold. The error
#'   is then that on new batches. With `time`, labels that run side by side are lines, and `.`
#'   includes them if the target differs between them.
#' @param effort `"quick"`, `"normal"` or `"best"`. It sets how many learners run and for how many
#'   steps, never a time, so a seed repeats the result however busy the machine is.
#' @param folds As in [modeling.owa()]. With `time`, `lags`, `delay`, `group` or `batch`, it must be
#'   `"auto"`.
#' @param weights The name of a column of weights, or one for each row. They count in fitting,
#'   choosing, the reported error and the intervals. Weight 0 leaves a row out. Whole numbers are
#'   counts if most rows have the same inputs as another and the rows are no series: the model is
#'   then that of the rows written out. Of other weights, only the ratios matter. `.` leaves out a
#'   column that equals them. Here and in `time`, `group` and `batch`, a name needs no quotes.
#' @param learners Names from [selfX-learners], to limit the search. With only linear ones, nothing
#'   is transformed beyond the formula, and [coef()] gives the model.
#' @param bounds The lowest and highest values that the target can take, as in `c(0, 100)`.
#'   Predictions and intervals keep within them. By default a target that is never negative, and
#'   that piles up at zero or is skewed away from it, has the lower bound 0; one of zeros and ones
#'   also has the upper bound 1. `c(-Inf, Inf)` sets none. Several targets take a named list.
#' @inheritParams modeling.owa
#' @param format,tz How to read `time`: see [selfX-times]. They hold for new rows too.
#' @inheritParams data.audit
#' @param batch The name of the column that names each row's batch or unit, in place of `group`.
#' @param running The names of the batches that have not ended, or of the units that have not
#'   failed.
#' @param mode `"regression"` or `"classification"`, where the target could be either, as codes such
#'   as 1 to 21 can. By default, a column of numbers, or text that holds many, is taken for numbers.
#' @param horizon For a forecast, its longest lead: up to 1,000 rows, or a duration. The target's
#'   past is then an input, at once unless `delay` is given, and `lags` is chosen unless it is
#'   given. See [forecast.selfx_model()].
#' @param ahead For a forecast, the names of the inputs that are known in advance, such as a plan.
#' @return A [selfx_model].
#' @seealso `vignette("selfX")` to get started, [model.importance()] for what drives the model, and
#'   [model.maintain()] to keep it healthy.
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(Ozone ~ ., airquality, effort = "quick")
#' summary(model)
#' predict(model, data.frame(Solar.R = NA, Wind = 8, Temp = 85, Month = 7, Day = 1))
#'
#' selfx(Species ~ ., iris, effort = "quick")
#'
#' # A soft sensor for a laboratory value that arrives an hour late
#' selfx(
#'   purity ~ feed + temperature, plant[1:900, ],
#'   time = "time", lags = "80 min", delay = "1 hour", effort = "quick"
#' )
#'
#' # The end quality of a batch
#' selfx(viscosity ~ ., reactor, time = "minute", batch = "batch")
selfx <- function(formula, data, time = NULL, group = NULL, lags = 0, delay = Inf,
                  effort = "normal", orness = 0.4, threads = NULL, folds = "auto",
                  weights = NULL, bounds = NULL, learners = NULL, repairs = "auto", na = NULL,
                  format = NULL, tz = NULL, batch = NULL, running = NULL, mode = NULL,
                  horizon = NULL, ahead = NULL) {
  check_given(c("formula", "data"))
  # As in data |> selfx(y ~ .)
  piped <- inherits(data, "formula") && !inherits(formula, "formula")
  table <- as_table(if (piped) formula else data)
  written <- as.list(match.call())[-1]
  if (piped) written$data <- written$formula
  if (piped) formula <- data
  caller <- parent.frame()
  time <- as_column(time, substitute(time), table, caller)
  group <- as_column(group, substitute(group), table, caller)
  batch <- as_column(batch, substitute(batch), table, caller)
  weights <- as_column(weights, substitute(weights), table, caller)
  # A forecast has other defaults for these.
  unset <- if (!is.null(horizon)) c("lags", "delay")[c(missing(lags), missing(delay))]
  arguments <- mget(setdiff(names(formals(selfx)), c("formula", "threads", unset)))
  if ("delay" %in% unset) delay <- 0
  if (is.numeric(weights) && length(weights) == nrow(table)) {
    name <- weights_column(weights, table, formula)
    table[[name]] <- as.double(unclass(weights))
    weights <- name
  }
  config <- list(
    time = column_name(table, time, "time"), group = column_name(table, group, "group"),
    weights = column_name(table, weights, "weights"), repairs = new_repairs(repairs, na, table),
    lags = check_span(lags, "lags", 0, most_lags),
    delay = check_delay(delay, horizon), chooses_lags = "lags" %in% unset,
    effort = check_effort(effort), orness = check_orness(orness), folds = check_folds(folds),
    threads = resolve_threads(threads), learners = check_learners(learners),
    mode = if (!is.null(mode)) check_choice(mode, "mode", c("regression", "classification"))
  )
  config <- with_batch_column(config, table, batch)
  config <- with_horizon(config, table, horizon, ahead)
  config$running <- check_running(running, batch)
  check_na_columns(na, c(config$time, config$weights))
  has_durations <- any(vapply(config[c("lags", "delay", "horizon")], inherits, TRUE, "difftime"))
  needs <- if (has_durations) "durations" else "order"
  config$clock <- learn_conversion(table, config$time, format, tz, needs)
  table <- with_times(table, config$clock)
  check_ordering(config, table)
  check_batch_is_no_input(formula, table, config$batch)
  targets <- several_targets(formula)
  check_range_list(bounds, targets)
  model <- fit_table(formula, targets, table, config, bounds)
  arguments$formula <- rlang::zap_srcref(call("~", formula[[2]], formula[[3]]))
  sealed(without_unused_columns(with_origin(model, "selfx", arguments, written)))
}

# The model of the `formula`, or of its several `targets`.
fit_table <- function(formula, targets, table, config, bounds) {
  formulas <- targets %||% list(formula)
  given <- written_out(formulas, table, read_training(formulas, table, config), config)
  if (is.null(targets)) {
    prepared <- prepare_target(formula, given$table, given$read, given$config)
    model <- fit_target(prepared, given$table, given$config, bounds)
    return(with_least_squares(model, formula, given))
  }
  model <- fit_targets(targets, given$table, given$read, given$config, bounds)
  replace(model, "models", list(Map(with_least_squares, model$models, targets, list(given))))
}

# An argument's `value` or, where the `caller` has none, its `code` among the columns, as in lm().
as_column <- function(value, code, table, caller) {
  evaluated <- tryCatch(list(value), error = function(cause) cause)
  if (!inherits(evaluated, "error") && !is.function(evaluated[[1]])) {
    return(evaluated[[1]])
  }
  if (is.name(code) && !matches("^[.][.][0-9]", as.character(code))) {
    return(as.character(code))
  }
  tryCatch(eval(code, table, caller), error = function(cause) {
    abort_selfx(
      "argument", "An argument cannot be computed: ", conditionMessage(cause),
      ". Give a column's name in quotes."
    )
  })
}

# A soft sensor never knows the target of its own row, but a forecast may know that of its origin.
check_delay <- function(delay, horizon) {
  if (identical(delay, Inf)) delay else check_span(delay, "delay", as.double(is.null(horizon)), Inf)
}

check_ordering <- function(config, table) {
  if (!identical(config$folds, "auto") && (is_in_time(config) || !is.null(config$group))) {
    abort_selfx(
      "argument",
      "`folds` cannot be given with `time`, `lags`, `delay`, `horizon`, `group` or `batch`, ",
      "which decide the folds themselves."
    )
  }
  if (!is.null(config$time)) check_time_column(table, config$time, config$group)
}

check_batch_is_no_input <- function(formula, table, batch) {
  for (target in if (!is.null(batch)) several_targets(formula) %||% list(formula)) {
    parsed <- read_formula(target, table, batch)
    if (batch %in% columns_of(c(list(parsed$target), parsed$inputs))) {
      abort_selfx(
        "column", quote_names(batch), " names the batches, so the formula cannot use it. New ",
        "batches will have other names."
      )
    }
  }
}
