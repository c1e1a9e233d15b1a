#' Select features without a target, by PCA and factor analysis
#'
#' Algorithm 5 of the paper. Four weights say how much of the table's shared variation each numeric
#' column carries, and their ranks vote by [owa()].
#'
#' * `weight1` to `weight3` are the sum of eigenvalue times squared loading over the principal
#'   components of the z-scores: over the first; over those above the mean eigenvalue; and over
#'   those that explain 90% of the variance.
#' * `weight4` is the communality from [factanal()] with varimax rotation. The number of factors
#'   comes from Horn's parallel analysis (100 draws, 95th percentile), and is capped at what the
#'   columns can identify.
#'
#' Factor analysis has no vote if the columns are linearly dependent, fewer than three, more than
#' 200 or more than the rows, if Horn's analysis keeps no factor, or if the fit fails. The result
#' then says so. It also reports a Heywood case, in which the factors seem to explain a column
#' wholly.
#'
#' A constant column comes last. Other ties go to the higher mean weight, then to the earlier
#' column. Either the rows or the numeric columns must number at most 3,000.
#'
#' @param data A data frame, tibble, data.table, or matrix with column names. Empty rows are left
#'   out, and any other gap is an error.
#' @param k How many columns to select.
#' @inheritParams modeling.owa
#' @return A [selfx_selection], which also has the `eigenvalues` and the number of `factors`.
#' @export
#' @examples
#' set.seed(1)
#' result <- pca.fa.owa(mtcars)
#' result
#' plot(result)
pca.fa.owa <- function(data, k = 3, orness = 0.4, threads = NULL) {
  check_given("data")
  table <- as_table(data)
  k <- check_number(k, "k", 1, whole = TRUE)
  orness <- check_orness(orness)
  threads <- resolve_threads(threads)
  variables <- names(table)[numeric_columns(table)]
  x <- complete_rows(unrepaired_matrix(table, variables, threads)$x)$x
  check_enough_rows(nrow(x), 2, "principal components")
  if (nrow(x) > 3000) check_column_limit(ncol(x), 3000, "pca.fa.owa() on so many rows")
  if (length(varying_columns(x)) == 0) {
    abort_selfx("constant", "Every column of `data` is constant.")
  }
  data <- list(x = x, target = list(values = numeric(nrow(x)), classes = 0))
  weighed <- weigh_inputs(data, draw_seed(), threads, most_factored = most_factored)
  criteria <- component_criteria(weighed[[1]], colnames(x))
  result <- new_selection("pca.fa", colnames(x), criteria, paste0("rank", 1:4), k, orness)
  for (text in result$notes) if (result$singular) warn_selfx("singular", text) else note(text)
  result
}

# factanal() takes an eigendecomposition at every step, and needs minutes on more columns.
most_factored <- 200

# From one result of weigh_inputs() on the columns called `names`, what rank_variables() needs.
component_criteria <- function(weighed, names) {
  varying <- weighed$varying
  pca <- weighed$components
  weights <- matrix(0, length(names), 4, dimnames = list(NULL, paste0("weight", 1:4)))
  fa <- if (!is.null(pca)) factor_weights(pca, names[varying], weighed$rows)
  if (!is.null(pca)) {
    weights[varying, 1:3] <- pca$weights
    if (is.null(fa$communality)) weights[, 4] <- NA else weights[varying, 4] <- fa$communality
  }
  # Rounding lets weights that are equal in theory tie.
  rounded <- round(weights, 10)
  list(
    values = weights, voted = rounded,
    tie_break = replace(rep(-1, length(names)), varying, rowMeans(rounded, na.rm = TRUE)[varying]),
    details = list(
      eigenvalues = pca$eigenvalues, factors = fa$factors, notes = as.character(fa$note),
      singular = isTRUE(fa$singular)
    )
  )
}

factor_weights <- function(pca, names, rows) {
  p <- length(names)
  skip <- function(..., singular = FALSE) {
    text <- paste0(..., ", so factor analysis was skipped and the three PCA weights decided.")
    list(note = text, factors = 0L, singular = singular)
  }
  if (p < 3) {
    return(skip("There are fewer than three columns that vary"))
  }
  if (rows <= p || is.null(pca$loadings)) {
    return(skip("There are ", count_of(p, "column"), " for ", count_of(rows, "row")))
  }
  if (length(pca$dependent) > 0) {
    dependent <- quote_names(names[pca$dependent], most = 20)
    return(skip(dependent, " are linear combinations of each other", singular = TRUE))
  }
  identifiable <- sum((p - seq_len(p))^2 >= p + seq_len(p))
  factors <- min(pca$factors, identifiable)
  if (factors == 0) {
    return(skip("Horn's analysis found no common factor"))
  }
  correlation <- tcrossprod(pca$loadings * rep(sqrt(pca$eigenvalues), each = p))
  # Near copies of a column stall the optimiser at factanal()'s own floor for a uniqueness.
  for (floor in c(0.005, 0.02, 0.05)) {
    fit <- tryCatch(
      stats::factanal(
        covmat = correlation, factors = factors, n.obs = rows, rotation = "varimax", lower = floor
      ),
      error = function(condition) NULL
    )
    if (!is.null(fit)) break
  }
  if (is.null(fit)) {
    return(skip("The fit of ", count_of(factors, "factor"), " did not converge", singular = TRUE))
  }
  heywood <- names[fit$uniquenesses < 1.001 * floor]
  note <- if (length(heywood) > 0) {
    paste0(
      "The factors explain all the variance of ", quote_names(heywood), " (a Heywood case), so ",
      "the weights from factor analysis may be too high."
    )
  }
  list(communality = 1 - unname(fit$uniquenesses), factors = factors, note = note)
}
