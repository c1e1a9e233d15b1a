#' The learners
#'
#' What [modeling.owa()] and [selfx()] can run. In the first, `runOPC` switches on a family, and
#' `options` changes the settings of a learner, which the last section lists. In the second,
#' `learners` takes their names. Where it tries a learner in several ways, the leaderboard shows in
#' brackets what sets them apart: a setting, or "pilot" for a quick trial on a sample of the rows.
#'
#' @section The paper's Table 3:
#' `runLM`
#' * `lm` and `glm`: least squares. A column that depends on earlier ones is ignored.
#'
#' `runSVM`: support vector regression with a Gaussian kernel, on z-scores.
#' * `svm_default`: its `gamma` is 1/inputs.
#' * `svm_tuned`: a wider kernel and a higher `cost`.
#'
#' `runRF`: one random forest, whose `mtry` is a third of the inputs.
#' * `rf_regression`: all its trees.
#' * `rf_default` and `rf_tuned`: its first 100 or more trees, as many as give the least out-of-bag
#'   error.
#'
#' `runFRBS`: fuzzy rules.
#' * `wm`: Wang and Mendel's method, with five triangular labels.
#' * `denfis`: one linear rule for each cluster of rows.
#' * `anfis`: linear rules over five Gaussian labels, which are also learned. It has at most
#'   4,000/inputs rules.
#'
#' `runNN`: networks with one hidden layer of logistic units.
#' * `neuralnet`: resilient backpropagation.
#' * `mlp`: five units, by gradient descent row by row.
#' * `nnet_default` and the larger `nnet_tuned`: L-BFGS.
#'
#' Normalisation applies to the inputs, and only the networks are affected by it. The other learners
#' are fitted once, and show the same metrics under all three.
#'
#' @section Added families:
#' [selfx()] uses these, but for `runEquation`. In [modeling.owa()] they are off unless `runOPC`
#' names them. All scale their own inputs.
#'
#' `runPLS`: linear models on z-scores, each tuned by an inner cross-validation.
#' * `ridge`, `elastic_net`, and `pls` for partial least squares. With `same_unit`, as for a
#'   spectrum, `pls` only centres its inputs.
#'
#' `runARD`: linear models for far more inputs than rows, whose penalties maximise the marginal
#' likelihood in so many `updates`. [selfx()] uses them for the end quality of a batch.
#' * `ard`: a penalty for each input, or for all features of one tag.
#' * `screened_ridge`: one penalty, after each input is weighed by its correlation with the target.
#'
#' `runGP`: Gaussian processes with one length scale an input, tuned on `tuning_rows` from several
#' `starts`, and then on so many `blocks` of as many neighbouring rows. With `tied`, all inputs
#' share one.
#' * `gp`: a Matern 5/2 kernel or, if it is `rough`, an exponential one.
#' * `gp_smooth`: a squared exponential kernel.
#' * `gp_pca`: `gp` on the first whitened principal `components`, for spectra and other wide,
#'   collinear tables.
#'
#' `runTrees`: each tree tries a `share` of the inputs at a node, and fewer in a wide table.
#' * `extra_trees`: extremely randomised trees.
#' * `linear_trees`: randomised trees with linear leaves.
#'
#' `runGBM`: boosted trees on histograms, stopped early on held-out rows, or after `rounds`. Each
#' grows its best leaf first, up to `leaves` and `depth`.
#' * `gbm`, `gbm_deep`, and `gbm_random` with random cuts.
#'
#' `runNets`
#' * `nets`: the average of several penalised networks.
#' * `dense`: the average of wide networks of several `layers`, trained on small batches of rows for
#'   so many `epochs`, but with at most so many `visits` to a row in all. Each learns a scale for
#'   every input, and how far each activation bends. It may also get so many `waves` of each
#'   measured input, whose first `frequency` is about so many periods in a standard deviation.
#'
#' `runEvolved`: Bukhtoyarov and Semenkin, "A Comprehensive Evolutionary Approach for Neural Network
#' Ensembles Automatic Design". A `population` of structures, each of up to three layers of five
#' neurons, evolves for some `generations`, and a `pool` of the best is kept. `summary()` shows
#' them.
#' * `evolved`: a formula of their outputs, found by genetic programming on a quarter of the rows
#'   that they did not train on. It is the plain average unless the formula beats that by a tenth on
#'   rows that it was not evolved on, and it stays between the pool's least and greatest output.
#' * `evolved_average` and `evolved_best`: that average, and the best single network.
#'
#' `runEquation`
#' * `equation`: the choice of [equation.discovery()] after so many `expressions`. Where it is
#'   undefined, it predicts the training mean.
#'
#' The baselines are `mean`, the training mean, and with a `delay` in [selfx()], `last_value`, the
#' last known value of the target.
#'
#' @section The portfolio of selfx():
#' Which settings [selfx()] tries depends on the kind of target, the number of rows and the
#' `effort`. They were picked greedily, by their gain for each second, from the held-out predictions
#' of about a hundred settings on twice as many tables. The list is the file
#' `system.file("portfolio.csv", package = "selfX")`, and `portfolio-long.csv` has that for more
#' than 20,000 rows.
#'
#' Some of them get *made features* beside the inputs, which are found anew in each fold:
#' * The ratio, product, sum or difference of two of the twelve most telling numbers, if that
#'   explains clearly more than a curve in each number does. It is held within its range in
#'   training.
#' * A number less its mean among the rows with the same label, for a category of more than six.
#'
#' `summary()` names the first few. Importance, effects and the export go by the inputs as ever.
#'
#' @section The Huber loss:
#' A few gross errors in the target, or noise with heavy tails, pull a least-squares fit far. Where
#' the held-out residuals look like that, [selfx()] also tries a linear model, boosted trees and
#' networks with the loss of Huber, "Robust Estimation of a Location Parameter". It counts a
#' residual by its square up to 1.345 robust standard deviations, and beyond that by its size.
#'
#' These candidates have "(Huber loss)" after their name on the leaderboard. They are judged by the
#' RMSE like all others, and the model's `steps` say if it keeps one.
#'
#' With skewed noise, such a fit lies beside the mean. So each gets a correction, a straight line in
#' its prediction, and still predicts the mean. Errors that are all on one side therefore count as
#' real, and should be set to `NA` if they are not. The Huber loss is not tried if `learners` names
#' only linear learners, whose coefficients stay those of least squares.
#'
#' @section For classes:
#' The Gaussian processes, `extra_trees`, the boosted trees and `dense` also predict classes. These
#' predict nothing else:
#' * `logistic`: multinomial logistic regression, with a ridge `penalty` on the slopes of z-scores
#'   and of flags.
#' * `discriminant`: a Student's t distribution for each class, whose covariance is drawn toward the
#'   common one, as in Friedman, "Regularized Discriminant Analysis".
#' * `neighbours`: a vote of the nearest rows.
#' * `rf_classes`: a random forest.
#'
#' @section Where they differ from the paper's libraries:
#' * Every network has a linear output and scales the target itself. A logistic output cannot leave
#'   the range from 0 to 1. One that does not converge keeps its last weights, with a note.
#' * `nnet_default` and `nnet_tuned` have a weight `penalty`, set from the training rows as in
#'   MacKay, "A Practical Bayesian Framework for Backpropagation Networks". They stop when 50
#'   iterations gain less than the share `tolerance`.
#' * A constant input does not switch off the scaling of support vector regression.
#' * `wm` keeps the strongest of conflicting rules, averages all rules that fire, and otherwise
#'   takes the nearest one. `anfis` and `denfis` fit their rules by penalised least squares, on top
#'   of one ridge regression that also answers where no rule fires.
#' * The number of fuzzy rules is capped by `rules`, so that time grows in step with the rows. `wm`
#'   and `anfis` keep the rules that cover the most rows. `denfis` raises its `threshold` by a
#'   quarter until its clusters fit.
#'
#' @eval settings_section()
#' @name selfX-learners
NULL

# The help page's table, from what each learner says about itself.
settings_section <- function() {
  row <- function(learner) {
    defaults <- pluck(learner$hyperparameters, "default", 0)
    values <- ifelse(is.na(defaults), "", paste0(" ", vapply(defaults, format_count, "")))
    names <- pluck(learner$hyperparameters, "name", "")
    listed <- paste0("`", names, "`", values, recycle0 = TRUE)
    limit <- if (is.finite(learner$row_limit)) format_count(learner$row_limit)
    paste0("| `", learner$id, "` | ", toString(listed), " | ", limit, " |")
  }
  is_tunable <- function(learner) length(learner$hyperparameters) > 0
  c(
    "@section Settings and limits:",
    "A setting without a default comes from the data. On a table with more rows than its limit, a",
    "learner trains on a seeded sample, and the leaderboard's `note` says so.",
    "", "| Learner | Settings and their defaults | Row limit |", "|---|---|--:|",
    vapply(Filter(is_tunable, catalogue()$learners), row, "")
  )
}
