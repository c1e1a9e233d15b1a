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
#' @section What is done to the data:
#' The table is audited and repaired as [selfX-tables] says, and the model keeps the findings as
#' `$audit`. Then:
#' * Rows without the target are not trained on. The target is never filled in.
#' * Empty and constant columns are left out, and so is the id of a batch unless the formula names
#'   it.
#' * A gap in an input gets the median. An input that is missing in 5% of the rows or more also gets
#'   a flag.
#' * Values far beyond three interquartile ranges from an input's quartiles count as missing, but
#'   only for the inputs where that lowers the cross-validated error. Those just beyond are used,
#'   and those between fade into the median, so predictions have no cliff. A second operating level
#'   at which the target differs stays, if wilder values lie beyond it.
#' * A category of up to six labels gets a flag for each. A larger one gets the target's mean for
#'   each label, and boosting also splits its labels as they are. An unseen or missing label counts
#'   as the common one whose target is nearest to the overall mean.
#'
#' These are tried too, and kept only where they lower the cross-validated error: flags for the 30
#' commonest labels, or each label's effect beside the other inputs; the logarithm of a skewed
#' target, whose predictions are still means; and for a run of 20 inputs or more that looks like a
#' spectrum, scatter correction (SNV), smoothing and derivatives.
#'
#' Medians, limits, means and the choice of inputs are learned inside each fold. [predict()] repeats
#' all steps, and says what it had to repair.
#'
#' @section Formulas:
#' They are read as in [lm()], but every model has an intercept, so `- 1` is refused. `.` and `-`
#' work inside brackets and products, but where `.` would give more than 500 interactions, those are
#' left to the learners.
#'
#' A row's prediction never depends on the rows that come with it. So `scale()`, `poly()`, the
#' levels of `factor()` and summaries such as `mean(x)` keep their values from training, and any
#' other term that looks at other rows, such as `lag(x)`, `rank(x)` or `cut(x, 3)`, is refused. The
#' model keeps a copy of your own functions and of the values that they use, and nothing else from
#' your workspace. An infinite term, such as `log(0)`, counts as its nearest extreme in training,
#' and an undefined one as missing, with a warning.
#'
#' @section How the model is chosen:
#' Two quick learners try all inputs, those that [relief.owa()] picks and those that [pca.fa.owa()]
#' picks. A portfolio of [selfX-learners] then runs on all inputs and on any set that did better.
#' Some of its learners also get made features, such as the ratio of two inputs. Its out-of-fold
#' predictions are blended greedily, as in Caruana, Niculescu-Mizil, Crew and Ksikes, "Ensemble
#' Selection from Libraries of Models". The blend is used unless the best single learner, which six
#' metrics choose by [owa()], is clearly ahead on folds that the blend did not see. If the choice
#' does not beat the training mean by a standard error, the model is that mean, with a warning.
#'
#' Each chosen learner is then fitted on all rows. Trees, networks and Gaussian processes are
#' averaged with their fits from the folds, except in a series, on a long table, or if you name the
#' `learners`.
#'
#' The winner of many candidates is partly lucky. So the error reported is not its own score: each
#' fold is predicted by the blend or learner that the other folds would have chosen. That is why the
#' leaderboard's first row may show a higher error than its second.
#'
#' There are five folds, or ten for up to 500 rows and with `effort = "best"`. They follow the data
#' as in [modeling.owa()]. In a short series, the rows next to a fold are not trained on either. The
#' error is pooled over all held-out rows. [selfX-scale] says what changes on a long table.
#'
#' @section Copies and batches:
#' Rows that repeat each other, or that come from one batch, stay in one fold. So the reported
#' error is that on rows of new batches. Batches are found by an id, by `group`, or because their
#' rows lie close together. Fewer than eight such clusters are taken for operating modes, which come
#' back, so name those with `group` if they are batches.
#'
#' A new row may be more of the same. If it is close to a batch of the table, or repeats one of its
#' rows, it is *familiar*. It is then predicted by a second model, which was chosen on folds that
#' share out the rows of each batch, and its interval is that model's. `summary()` gives that error
#' too. About 2% of the rows of new batches are close enough to be taken for familiar. There is no
#' second model if it gains less than 5%, if you name the `learners`, or if the table has more than
#' 20,000 batches and distinct rows, or two million cells in those.
#'
#' Rows that were copied whole do not show how well a measurement repeats. Such a row gets its known
#' value, but the interval of a new row. [model.importance()], [model.effects()], [model.health()]
#' and [model.optimize()] treat every row as new.
#'
#' @section Time:
#' With `time`, `lags` or `delay`, the rows are a series, and validation only predicts later rows
#' from earlier ones, with a gap of `delay` rows. Without `time` they are taken in the table's
#' order.
#'
#' Each of these is kept only if it lowers that error: the inputs' lags up to `lags`; their means,
#' and their variances, minima and maxima, over the last `lags` rows; the latest known values of the
#' target; and the time of day, week and year. Lags are tried as they are, at each input's dead
#' time alone, and as changes from one row to the next. The dead time of each input is estimated and
#' shown. With a `delay`, the last known value of the target is a baseline on the leaderboard.
#'
#' Lags follow the clock, in the table's usual step. Jitter does no harm, and up to three missing
#' rows in a run, or a third of `lags`, are bridged. A longer gap starts a new series, and so does a
#' new label of `group`. Repeated times are an error. A missing input takes its last reading, if
#' that is at most `lags` steps old. The target may be sparse, as laboratory values are: the other
#' rows still supply history. [signals.align()] makes such a table from a historian's export.
#'
#' [predict()] takes the history from `newdata` itself, so pass the earlier rows too. Rows that are
#' short of history get `NA`. When the target's known values come later than they did in training,
#' or stop, a second model that does without them takes over.
#'
#' @section Batches:
#' With `batch`, the rows are runs of a recipe or the lives of units. A target with one value for
#' each batch is its end quality, and any other belongs to its row, as a remaining life does. Each
#' row is predicted from its batch so far. See [selfX-batches].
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
#'   past is then an input, at once unless `delay` is given, and `lags` is chosen unless it is given.
#'   See [forecast.selfx_model()].
#' @param ahead For a forecast, the names of the inputs that are known in advance, such as a plan.
#' @return A [selfx_model].
#' @seealso [model.importance()] for what drives the model, and [model.maintain()] to keep it
#'   healthy.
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
