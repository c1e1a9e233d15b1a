#' How selfx() gets from a table to a model
#'
#' The rules behind [selfx()]. `vignette("modelling")` shows them at work.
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
#' @name selfX-modelling
#' @seealso [selfX-formulas], [selfX-series], [selfX-batches], [selfX-learners]
NULL
