#' The learners
#'
#' What [modeling.owa()] can run. `runOPC` switches on a family, and `options` changes the settings
#' of a learner. Where a setting has no default below, it comes from the data.
#'
#' @section The paper's Table 3:
#' `runLM`
#' * `lm` and `glm`: least squares. A column that depends on earlier ones is ignored.
#'
#' `runSVM`: support vector regression with a Gaussian kernel, on z-scores.
#' * `svm_default`: `cost` 1, `gamma` 1/inputs, `epsilon` 0.1.
#' * `svm_tuned`: `cost` 10, `gamma` 0.01, `epsilon` 0.1.
#'
#' `runRF`: one random forest, with `trees` 500, `mtry` inputs/3 and `node_size` 5.
#' * `rf_regression`: all its trees.
#' * `rf_default` and `rf_tuned`: its first 100 or more trees, as many as give the least out-of-bag
#'   error.
#'
#' `runFRBS`: fuzzy rules.
#' * `wm`: Wang and Mendel's method, with five triangular labels. `rules` 1000.
#' * `denfis`: one linear rule for each cluster of rows. `rules` 200, `threshold` 0.1.
#' * `anfis`: linear rules over five Gaussian labels, which are also learned. `rules` 100, `rounds`
#'   10, `step` 0.01. It has at most 4,000/inputs rules.
#'
#' `runNN`: networks with one hidden layer of logistic units.
#' * `neuralnet`: resilient backpropagation. `hidden` 1, `iterations` 100000.
#' * `mlp`: five units, by gradient descent row by row. `epochs` 350, `rate` 0.1.
#' * `nnet_default`: L-BFGS. `hidden` 10, `iterations` 100, `penalty`, `tolerance` 0.002.
#' * `nnet_tuned`: the same, with `hidden` 30 and `iterations` 5000.
#'
#' Normalisation applies to the inputs, and only the networks are affected by it. The other learners
#' are fitted once, and show the same metrics under all three.
#'
#' @section Added families:
#' [selfx()] uses these, but for `runEquation`. In [modeling.owa()] they are off unless `runOPC`
#' names them. All scale their own inputs.
#'
#' `runPLS`: linear models on z-scores, each tuned by an inner cross-validation.
#' * `ridge`: `penalty`.
#' * `pls`: partial least squares. `components`.
#' * `elastic_net`: `alpha` 0.8, `penalty`.
#'
#' `runGP`: Gaussian processes with one length scale an input, tuned on `tuning_rows` 400 from
#' `starts` 2.
#' * `gp`: a Matern 5/2 kernel.
#' * `gp_smooth`: a squared exponential kernel (`smooth` 1).
#' * `gp_pca`: `gp` on the first `components` 15 whitened principal components, for spectra and
#'   other wide, collinear tables.
#'
#' `runTrees`: each tree tries the `share` 0.7 of the inputs at a node, and fewer in a wide table.
#' * `extra_trees`: extremely randomised trees. `trees` 200.
#' * `linear_trees`: randomised trees with linear leaves. `trees` 60, `penalty` 2.
#'
#' `runGBM`: boosted trees, stopped early on a sixth of the rows. `rounds` 3000 at most, `share`
#' 0.6.
#' * `gbm`: `depth` 4, `rate` 0.08.
#' * `gbm_deep`: `depth` 8, `rate` 0.05.
#' * `gbm_random`: random cuts (`random` 1), `depth` 6, `rate` 0.1.
#'
#' `runNets`
#' * `nets`: the average of `networks` 6 penalised networks. `hidden`, `iterations` 2500.
#'
#' `runEvolved`: Bukhtoyarov and Semenkin, "A Comprehensive Evolutionary Approach for Neural Network
#' Ensembles Automatic Design". `population` 30 structures of up to three layers of five neurons
#' evolve for `generations` 6, and the best `pool` 20 are kept. `summary()` shows them.
#' * `evolved`: a formula of their outputs, found by genetic programming on a quarter of the rows
#'   that they did not train on. It is the plain average unless the formula beats that by a tenth on
#'   rows that it was not evolved on, and it stays between the pool's least and greatest output.
#' * `evolved_average` and `evolved_best`: that average, and the best single network.
#'
#' `runEquation`
#' * `equation`: the choice of [equation.discovery()] after `expressions` 20000. Where it is
#'   undefined, it predicts the training mean.
#'
#' The baselines are `mean`, the training mean, and with a `delay` in [selfx()], `last_value`, the
#' last known value of the target.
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
#' @section Long tables:
#' A learner trains on a seeded sample when a table is longer than its limit, and the leaderboard's
#' `note` says so. The limit is 2,000 rows for evolved ensembles, 2,500 for Gaussian processes,
#' 10,000 for support vector regression, 20,000 for `anfis` and `denfis`, 50,000 for forests and
#' networks, and 100,000 for boosting.
#' @name selfX-learners
NULL
