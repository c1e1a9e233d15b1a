#' Where selfX departs from the paper, and why
#'
#' selfX follows the published method, except where that gives wrong or unsafe answers. The paper
#' leaves out most formulas and all return values, so those in this manual are our reading.
#'
#' @section Preparation:
#' * **Correlation.** Algorithm 3 calls a correlation significant when p is 0.05 or more, which
#'   hides every strong one. [test.correlation()] asks for p below 0.05.
#' * **Normality.** Algorithm 2 stops at 5,000 values. [test.normality()] goes on with the
#'   Anderson-Darling test.
#' * **Outliers.** Algorithm 4 takes the rare state of an on/off flag for an outlier, and then
#'   deletes the column. In [outliers.missing.treatment()], a column with two values, or with one
#'   value in most rows, has no outliers.
#'
#' @section Feature selection:
#' * **RELIEF weighs all inputs jointly**, on all rows and with ten neighbours. The library behind
#'   the paper's cut-offs weighs one input at a time on ten rows, which is hardly better than
#'   chance.
#' * **Its weights are divided by the largest.** On raw weights, three of the six cut-offs select
#'   nothing or everything.
#' * **Factor analysis may be skipped.** Where it cannot run, [pca.fa.owa()] still ranks, and says
#'   so.
#'
#' @section Anomalies:
#' * **Algorithm 7 is not the default.** Its false alarms grow with the number of sensors, and it
#'   flags only the first row of a lasting fault. It is `method = "paper"` in
#'   [unsupervised.anomalies.detection.owa()], where on/off signals again have no outliers.
#'
#' @section Model selection:
#' * **Folds follow the data.** Random folds flatter a model when neighbouring rows depend on each
#'   other, so [modeling.owa()] then holds out blocks of rows. It keeps copies and batches together.
#' * **The winner is refitted on all rows**, and its error is that of all folds. The paper keeps the
#'   model of the best fold, whose error understates the truth.
#' * **Raw inputs do not count against a network** in the choice of the learner. They saturate its
#'   units, and would hand the vote to learners with many times its error.
#' * **The baseline is the training mean.** The paper's random values are easier to beat.
#' * **MAPE has no vote near zero**, where it is meaningless.
#' * **Several learners are repaired**, as [selfX-learners] lists.
#' @name selfX-departures
NULL
