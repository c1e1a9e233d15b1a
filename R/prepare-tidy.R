#' A result as a data frame
#'
#' Every result has `tidy()`. It gives a row for each:
#' * column, from [test.normality()], [normalization.owa()], [pca.fa.owa()] and [relief.owa()];
#' * pair of columns, from [test.correlation()];
#' * cluster, with its size and its centre, from [clustering.owa()];
#' * equation on the front, from [equation.discovery()], and rule, from [equation.grammar()];
#' * numeric input, with its shift, from [model.health()].
#'
#' Models, detectors, signals and settings describe theirs on their own pages.
#'
#' @param x A result.
#' @param ... Not used.
#' @return A data frame.
#' @name selfx_tidy
#' @examples
#' tidy(test.normality(mtcars))
NULL

#' @rdname selfx_tidy
#' @export
tidy.selfx_normality <- function(x, ...) {
  x$table
}

#' @export
tidy.selfx_correlation <- function(x, ...) {
  x$table
}

#' @export
tidy.selfx_normalization <- function(x, ...) {
  open_saved(x)$table
}

#' @export
tidy.selfx_selection <- function(x, ...) {
  x <- open_saved(x)
  cbind(x$table, selected = x$table$variable %in% x$selected)
}

#' @export
tidy.selfx_clustering <- function(x, ...) {
  x <- open_saved(x)
  columns <- c(list(cluster = seq_len(x$k), size = tabulate(x$cluster, x$k)), asplit(x$centers, 2))
  list2DF(stats::setNames(lapply(columns, as.vector), make.unique(names(columns))))
}

#' @export
tidy.selfx_equation <- function(x, ...) {
  x <- open_saved(x)
  cbind(x$front, chosen = seq_len(nrow(x$front)) == x$chosen)
}

#' @export
tidy.selfx_grammar <- function(x, ...) {
  open_saved(x)$rules
}
