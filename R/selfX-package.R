#' @section Tables:
#' Every function takes a data frame, a tibble, a data.table or a matrix with column names, and
#' leaves it unchanged. Any column name works. Integer, logical, integer64 and double columns give
#' the same numbers. A date or time that you name as an input counts in days or seconds.
#'
#' [selfX-tables] says what is done with numbers stored as text, units, sentinels and other faults.
#'
#' @section Limits:
#' A table may have 20 million rows and 10,000 columns, and a number may be as large as 1e100. For
#' [selfx()], a category may have 10,000 labels, and the inputs with their flags, lags and
#' statistics may come to 5,000 columns. More is refused at once. [selfX-scale] covers long tables
#' and clusters.
#'
#' @section Errors, messages and seeds:
#' Errors have the class `selfx_error` and one that says more, such as `selfx_error_missing`.
#' Progress and notes are messages. For a display of your own, handle the condition
#' `selfx_progress`, which has a `label`, the work `done`, and its `total` or 0. Ctrl-C or Esc stops
#' any long work. [set.seed()] fixes every result, whatever the number of threads.
#'
#' @section Origin:
#' selfX is an independent implementation of the method that the s-X-AIPI project published with its
#' R package selfX 1.0.0. That paper shows its calls, but neither their return values nor most
#' formulas. Those in this manual are our reading of it.
#' @keywords internal
#' @importFrom stats anova coef confint fitted formula model.frame nobs predict residuals terms
#' @importFrom stats update vcov
#' @importFrom rlang %||% .data
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' @importFrom generics forecast
#' @export
generics::forecast

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
