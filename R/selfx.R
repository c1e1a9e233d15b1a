#' From a raw table to a model, in one call
#'
#' Takes a table as it comes, cleans it, tries the learners that suit it on several sets of inputs,
#' and blends the best. `summary()` of the result says in plain words what was done, what won and
#' what error to expect.
#'
#' @section What is done to the data:
#' * Rows without the target are not trained on, nor is a row of totals. The target is never filled
#'   in or changed.
#' * Numbers stored as text are read, with decimal commas or a common unit. Status text among them,
#'   such as `"Bad Input"`, becomes missing. If commas could be thousands marks, that is an error.
#' * Empty and constant columns are left out. So are timestamps, identifiers and copies of the
#'   target, unless the formula names them. An identifier is a label that hardly repeats, a row
#'   number, or distinct whole numbers under a name such as `id` or `sample_no`.
#' * A gap in an input gets the median. An input that is missing in 5% of the rows or more also gets
#'   a flag.
#' * Values more than three interquartile ranges beyond an input's quartiles count as missing, but
#'   only for the inputs where that lowers the cross-validated error.
#' * A category gets a flag for each of its 30 commonest labels. With more than six labels it also
#'   gets the target's mean for each.
#'
#' Medians, limits, means and the choice of inputs are learned inside each fold. [predict()] repeats
#' all steps, so it copes with gaps, status text and unseen labels.
#'
#' @section How the model is chosen:
#' Two quick learners try all inputs, those that [relief.owa()] picks and those that [pca.fa.owa()]
#' picks. The full portfolio of [selfX-learners] then runs on all inputs and on the set that won
#' their vote. Its out-of-fold predictions are blended greedily, as in Caruana, Niculescu-Mizil,
#' Crew and Ksikes, "Ensemble Selection from Libraries of Models". The blend is used if it beats the
#' best single learner, which six metrics choose by [owa()], unless that learner is clearly ahead on
#' folds that the blend did not see. If the choice does not beat the training mean by a
#' standard error, the model is that mean, with a warning.
#'
#' The winner of many candidates is partly lucky. So the error reported is not its own score: each
#' fold is predicted by the blend or learner that the other folds would have chosen. That is why the
#' leaderboard's first row may show a higher error than its second.
#'
#' There are five folds, or ten for up to 500 rows. They are blocks of rows if neighbouring rows
#' depend on each other, as in [modeling.owa()].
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
#' Lags count rows, so they need even steps. A step more than half longer or shorter than the usual
#' one starts a new series, and so does a new label of `group`. Repeated times are an error. A
#' missing input takes its last reading, if that is at most `lags` rows old. The target may be
#' sparse, as laboratory values are: the other rows still supply history.
#'
#' [predict()] takes the history from `newdata` itself, so pass the earlier rows too. Rows that are
#' short of history get `NA`.
#'
#' @param formula The target and the inputs, as in `y ~ .`, `y ~ . - id` or `log(y) ~ a + b`. Put
#'   unusual names in backticks. A transformed target is predicted on that scale, as by [lm()].
#' @param data A data frame, tibble, data.table, or matrix with column names.
#' @param time The name of the column that orders the rows: dates, times, numbers, or text that
#'   starts with the year.
#' @param lags The longest lag of an input to consider, in rows, up to 1,000.
#' @param delay The number of rows after which a measured target is known. Row t may then use the
#'   target of row t - `delay` and earlier. With `Inf`, the target is never an input.
#' @param group The name of a column, such as a batch, whose labels each stay in one fold. The error
#'   is then that on new batches.
#' @param effort `"quick"`, `"normal"` or `"best"`. It sets how many learners run and for how many
#'   steps, never a time, so a seed repeats the result however busy the machine is.
#' @inheritParams modeling.owa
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
#' # A soft sensor for a laboratory value that arrives six rows late
#' selfx(purity ~ feed + temperature, plant[1:900, ], "time", lags = 8, delay = 6, effort = "quick")
selfx <- function(formula, data, time = NULL, group = NULL, lags = 0, delay = Inf,
                  effort = "normal", orness = 0.4, threads = NULL) {
  check_given(c("formula", "data"))
  table <- as_table(data)
  if (!is.null(time)) find_columns(table, time <- check_names(time, "time", single = TRUE))
  if (!is.null(group)) find_columns(table, group <- check_names(group, "group", single = TRUE))
  lags <- check_number(lags, "lags", 0, most_lags, whole = TRUE)
  if (!identical(delay, Inf)) delay <- check_number(delay, "delay", 1, whole = TRUE)
  effort <- check_choice(effort, "effort", efforts)
  orness <- check_orness(orness)
  threads <- resolve_threads(threads)

  prepared <- learn_design(formula, table, reserved = c(time, group))
  if (!is.null(time) || lags > 0 || is.finite(delay)) {
    prepared <- add_time(
      prepared, table, list(column = time, group = group, lags = lags, delay = delay)
    )
  }
  check_some_input(prepared)
  design <- prepared$design
  problem <- selfx_problem(prepared, table, group, threads)
  for (step in prepared$steps) note(step)

  plan <- if (is.null(design$time)) plain_sets else time_sets
  planned <- plan(problem, design, orness)
  problem$fenced <- planned$fenced
  found <- search_models(problem, planned$sets, effort, orness)
  if (found$leaderboard$learner[1] == "mean") warn_only_mean(problem$target)
  finish_model(
    problem, design, found, orness,
    steps = c(prepared$steps, planned$steps), dead_times = planned$dead_times, effort = effort
  )
}

check_some_input <- function(prepared) {
  if (length(prepared$design$inputs) == 0) {
    abort_selfx(
      "column", "No input is left to predict ", quote_names(prepared$design$target$name), " from. ",
      paste(prepared$steps, collapse = " ")
    )
  }
}

most_features <- 5000

selfx_problem <- function(prepared, table, group, threads) {
  design <- prepared$design
  check_column_limit(nrow(design$features), most_features, "selfx(), counting flags and lags")
  check_grid_memory(sum(!is.na(prepared$y)), nrow(design$features), 25, threads)
  timeline <- prepared$timeline %||% table_timeline(design, table)
  made <- derive_features(design, prepared$inputs, timeline, threads, !is.na(prepared$y))
  rows <- made$rows
  if (!is.null(design$time)) check_enough_history(length(rows), design, timeline)
  problem <- list(
    x = made$x, y = prepared$y[rows], inputs = prepared$inputs[rows, , drop = FALSE],
    target = design$target$name, rows = rows, table_rows = nrow(table), fenced = integer(),
    coded = which(design$features$kind == "code"), seed = draw_seed(), threads = threads,
    until = if (!is.null(timeline$times)) max(timeline$times[rows])
  )
  numeric <- lengths(lapply(design$inputs, `[[`, "levels")) == 0
  numbers <- problem$inputs[, numeric, drop = FALSE]
  colnames(numbers) <- pluck(design$inputs, "name", "")[numeric]
  problem$skewed <- has_skewed_column(numbers)
  labels <- if (!is.null(group)) fold_labels(table[[group]], nrow(table), rows, "group")
  count <- if (length(rows) <= 500) 10L else fold_count
  if (!is.null(design$time)) {
    forward <- forward_folds(timeline$position[rows], labels, design$time$delay)
    with_folds(problem, forward$folds, "forward", forward$splits)
  } else if (is.null(group)) {
    add_folds(problem, "auto", table, fill_gaps(numbers), count)
  } else {
    with_folds(problem, grouped_folds(labels, count), "given")
  }
}

fill_gaps <- function(x) {
  for (j in which(colSums(is.na(x)) > 0)) x[is.na(x[, j]), j] <- stats::median(x[, j], na.rm = TRUE)
  x
}

# Fits the members on all rows, and keeps only the columns that they use.
finish_model <- function(problem, design, found, orness, ...) {
  used <- sort(unique(unlist(lapply(found$members, function(member) member$task$columns))))
  renumber <- function(columns) match(intersect(columns, used), used)
  members <- lapply(found$members, function(member) {
    member$task$columns <- renumber(member$task$columns)
    listed <- c("fenced", "coded")
    member$task$cleaning[listed] <- lapply(member$task$cleaning[listed], renumber)
    member
  })
  if (length(used) < ncol(problem$x)) problem$x <- problem$x[, used, drop = FALSE]
  problem$inputs <- problem$inputs[, sort(unique(design$features$input[used])), drop = FALSE]
  new_selfx_model(
    problem, found$leaderboard, prune_design(design, used), fit_members(problem, members),
    found$cv_fitted,
    label = found$label, fcv = best_fold(problem, found$cv_fitted, orness), ...
  )
}
