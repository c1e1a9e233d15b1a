#' Pick a predictive model by OWA
#'
#' Cross-validates every learner on every set of inputs under three normalisations, lets six
#' accuracy metrics vote, and refits the winner on all rows. This is Algorithm 8 of the paper. It
#' needs a clean, numeric table; [selfx()] takes any table, and is usually more accurate.
#'
#' @section How the winner is chosen:
#' The metrics are MSE, RSE, RMSE, MAPE, MAE and R2, in the target's units. MSE, RMSE, MAE and MAPE
#' (in percent) are means over the folds on the leaderboard and in the vote; the model's own
#' `metrics` pool them over the rows. RSE = SSE/SST and R2 = 1 - RSE pool all out-of-fold
#' predictions. MAPE is `NA`, and has no vote, if the target changes sign or comes within 1% of its
#' mean size of zero. Each step is a vote by [owa()]:
#'
#' 1. Within each input set, the learner, on its metrics under all three normalisations together.
#'    Raw inputs are expected to defeat a network, so their metrics count as no worse than the
#'    poorer of the other two.
#' 2. That learner's normalisation.
#' 3. The input set.
#' 4. The fold. It is reported as `fcv`, but the error reported is always that of all folds,
#'    because the best fold understates it.
#'
#' A candidate that fails, or that does not beat the training mean on both RMSE and RSE, cannot
#' win. If none is left, the model is the mean, with a warning. A tie goes to the smaller input
#' set, then to the learner listed first in [selfX-learners], then to no normalisation, z-score and
#' min-max in that order, and then to the first fold.
#'
#' @section Folds:
#' In plant data a row often resembles its neighbours. Random folds then test a model on near copies
#' of its training rows, and promise an accuracy that it will not have next week. `"auto"` takes
#' blocks of consecutive rows, and says so, when the lag-1 rank autocorrelation of the target or of
#' its linear residuals is above both 0.3 and 3.5 standard errors (2, if the inputs are
#' autocorrelated too). The effect of a column that the table is sorted by is removed first, so a
#' table that is merely sorted keeps random folds. If the table has timestamps but is not in their
#' order, the test is made in that order too.
#'
#' `"auto"` also keeps together, in any order of the rows:
#' * **Copies** of a row, as from overlapping exports.
#' * **Batches with an id**: a column with a name such as `batch`, `lot` or `heat_no`, labels that
#'   never come back in time, or labels and serial numbers that the inputs give away.
#' * **Replicates and batches without one**: rows that are nearly equal in all inputs, or that are
#'   equal in some and share most of what a linear model leaves unexplained.
#'
#' A message and the printout say what was found. The error is then that on new batches. If new rows
#' will come from the same ones, pass `folds = "random"`.
#'
#' @param data A data frame, tibble, data.table, or matrix with column names. Rows in which the
#'   inputs and the target are all missing are left out. Any other gap is an error.
#' @param varsINPUTlist The sets of inputs to compare: a list of character vectors, or one vector.
#'   A result of [relief.owa()] or [pca.fa.owa()] can stand for a set, and is then made again inside
#'   each fold.
#' @param varsOUTPUT The name of the column to predict.
#' @param runOPC The families of learners to run, as in `list(runSVM = TRUE, runRF = TRUE)`. If any
#'   entry is `TRUE`, just those run. Otherwise the paper's five families run, less those set to
#'   `FALSE`. [selfX-learners] lists them.
#' @param selfX `FALSE` also prints each OWA step.
#' @param folds `"auto"`, `"random"` or `"blocked"`, each with five folds; or one label for each
#'   row, such as `data$batch`. Rows with equal labels stay in one fold. Up to five labels are the
#'   folds themselves, and more are dealt into five folds of similar size. It also takes a set of
#'   resamples of `data` from rsample. Each row is then judged by the first that holds it out, and
#'   more than 20 are joined with their neighbours.
#' @param refit `FALSE` keeps the model of the best fold, as the paper does.
#' @param options Settings that replace a learner's defaults, as in `list(nnet_tuned = list(penalty
#'   = 0.1))`. [selfX-learners] lists them.
#' @param threads The number of threads. The default is `getOption("selfX.threads")`, or else the
#'   available cores, but no more than `getOption("mc.cores")`. It never changes the result.
#' @param quiet `TRUE` leaves out the FINAL SELECTION block. Progress and notes are messages, which
#'   `suppressMessages()` silences.
#' @inheritParams owa
#' @return A [selfx_model].
#' @export
#' @examples
#' set.seed(1)
#' model <- modeling.owa(mtcars, list(c("cyl", "disp", "wt"), c("hp", "wt")), "mpg")
#' model
#' predict(model, data.frame(cyl = 6, disp = 200, hp = 120, wt = 3))
modeling.owa <- function(data, varsINPUTlist, varsOUTPUT, runOPC = NULL, selfX = TRUE,
                         folds = "auto", refit = TRUE, orness = 0.4, options = list(),
                         threads = NULL, quiet = FALSE) {
  check_given(c("data", "varsINPUTlist", "varsOUTPUT"))
  table <- as_table(data)
  target <- check_names(varsOUTPUT, "varsOUTPUT", single = TRUE)
  given <- check_input_sets(varsINPUTlist, target)
  candidates <- paper_candidates(
    chosen_entries(runOPC), check_learner_options(options), pluck(given, "size", 0)
  )
  show_steps <- !check_flag(selfX, "selfX")
  check_flag(refit, "refit")
  check_flag(quiet, "quiet")
  orness <- check_orness(orness)
  inputs <- unique(unlist(lapply(given, `[[`, "names"), use.names = FALSE))
  problem <- clean_problem(table, inputs, target, check_folds(folds), resolve_threads(threads))
  fits <- length(unique(trial_keys(candidates)))
  check_grid_memory(problem_rows(problem), length(inputs), fits, problem$threads)

  announce_modeling(given, problem, show_steps)
  sets <- given_sets(given, problem)
  choice <- choose_by_vote(candidates, sets, problem, orness, refit)
  design <- plain_design(inputs, target, problem$readers)
  readers <- by_name(design$readers, inputs)
  columns <- lapply(Map(read_numbers, take_columns(table, inputs), inputs, readers), `[[`, "values")
  model <- new_selfx_model(
    choice, sets, problem, design, table_rows = nrow(table),
    runs = new_runs(list(columns = columns, readers = readers), problem$cases),
    features = inputs[member_columns(choice$members)], offered = inputs, refit = refit
  )
  model <- without_unused_columns(with_model_audit(model, as_audit(problem$audit, table)))
  arguments <- mget(setdiff(names(formals(modeling.owa)), c("threads", "quiet", "selfX")))
  model <- with_origin(model, "modeling.owa", arguments, as.list(match.call()))
  warn_if_only_mean(model)
  if (show_steps) print_owa_steps(choice, sets, model)
  if (!quiet) print_final_selection(model)
  model
}

# What modeling.owa() writes while it runs, in the paper's format.

announce_modeling <- function(sets, problem, show_steps) {
  if (show_steps) note("... ", length(problem$folds$splits), " FCV created ...")
  for (set in sets) note("... self-X modelling ... ", set$label)
}

print_owa_steps <- function(choice, sets, model) {
  candidates <- choice$tried
  metric_names <- names(model$metrics)
  step <- function(...) writeLines(c("... running OWA ...", paste0("... Self-X selected ", ...)))
  writeLines("DEBUGGING MODE")
  for (row in choice$per_set) {
    best <- candidates[row, ]
    tried <- candidates[candidates$set == best$set & candidates$learner == best$learner, ]
    writeLines(paste("... input set:", sets[[best$set]]$label))
    step("algorithm (options): ", best$family, " (", best$learner, ")")
    for (i in seq_len(nrow(tried))) {
      writeLines(paste0(
        "... accurate metrics (", toString(metric_names), "), ",
        tried$normalization[i], ": ",
        toString(format_number(unlist(tried[i, metric_names])))
      ))
    }
    step("normalization (options): ", best$normalization)
  }
  step("features (options): input set ", sets[[choice$candidates$set[1]]]$name)
  step("fold cross-validation (options): FCV", model$fcv)
}

print_final_selection <- function(model) {
  writeLines(c(
    "FINAL SELECTION",
    paste("Self-X feature selection:", paste(model$features, collapse = " ")),
    paste("Self-X selected algorithm:", model$algorithm),
    paste("Self-X selected normalization:", model$normalization),
    paste("Self-X selected FCV:", model$fcv),
    "... completed successfully ..."
  ))
}
