#' Scores, loadings, T2 and SPE
#'
#' Principal components (PCA) of the standardised columns or, with an output, partial least squares
#' (PLS). A few components sum up many tags, and two numbers say how unusual a row is. Hotelling's
#' T2 is how far it lies from the centre along the components. The squared prediction error (SPE, or
#' Q) is how far it lies off them, as when one sensor stops agreeing with the others.
#'
#' @section How it is fitted:
#' Sentinels and rows of totals are repaired as in [selfX-tables], and constant columns are left
#' out. Outliers stay, so that you can see them. A gap gets the value that the rest of its row makes
#' likeliest. It adds nothing to the row's SPE, which is scaled up for that. PLS learns from the
#' rows that have the output.
#'
#' Five folds, each of two stretches of rows, choose the fewest components whose squared error is
#' within 5% of the least, and at most 30. PLS is judged by its output. PCA is judged by predicting
#' each cell from the rest of its row, so it leaves out what only one column has.
#'
#' Without gaps, the results are those of [prcomp()] with `scale. = TRUE` but for their signs, and
#' of `pls::plsr()` with `scale = TRUE`. Either the rows or the columns must number at most 3,000.
#'
#' @section The limits:
#' They are for new rows from a normal distribution: that of T2 is from the F distribution, and that
#' of SPE from Box's scaled chi-squared. Rows of a plant follow each other closely, so they pass a
#' limit in runs. To raise alarms, use [anomaly.detector()], which allows for that.
#'
#' @param data A data frame, tibble, data.table, or matrix with column names.
#' @param varsINPUT The names of the columns. The default is all that are numeric.
#' @param varsOUTPUT The name of one numeric output, for PLS.
#' @param components How many components to take. The default is to choose by validation.
#' @param level The share of normal rows that should be within each limit.
#' @inheritParams data.audit
#' @inheritParams modeling.owa
#' @param repairs As in [selfx()].
#' @return A list with `print()`, `predict()`, `tidy()` and `plot()`, which [saveRDS()] keeps. It
#'   holds the table's numbers.
#' * `scores`, `t2` and `spe`: for each row of `data`, or `NA` if it has no value.
#' * `loadings`: a row for each column, and a column for each component.
#' * `explained`: each component's share of the columns' variance.
#' * `limits`: those of `t2` and `spe`.
#' * `validated`: for 1, 2, ... components, the share of the variance that they predicted in
#'   held-out rows (Q2), unless `components` was given.
#' * For PLS: `vip`, each column's importance in the projection, whose squares average 1;
#'   `explained_output`, each component's share of the output's variance; and `fitted`.
#' * `audit`: the findings in the table.
#'
#' `tidy()` has a row for each column, with its loadings and any VIP.
#' @seealso [plot.selfx_latent()], and `vignette("explaining")`.
#' @export
#' @examples
#' components <- latent.variables(mtcars)
#' components
#' plot(components)
#'
#' mileage <- latent.variables(mtcars, varsOUTPUT = "mpg")
#' predict(mileage, mtcars[1:3, ])
#' plot(mileage, type = "vip")
latent.variables <- function(data, varsINPUT = NULL, varsOUTPUT = NULL, components = NULL,
                             level = 0.95, repairs = "auto", na = NULL, threads = NULL) {
  check_given("data")
  table <- as_table(data)
  output <- column_name(table, varsOUTPUT, "varsOUTPUT")
  if (!is.null(components)) components <- check_number(components, "components", 1, whole = TRUE)
  level <- check_number(level, "level", 0.5, 0.999999)
  threads <- resolve_threads(threads)
  read <- read_latent(table, varsINPUT, output, new_repairs(repairs, na, table), threads)
  x <- read$x
  is_learned <- if (is.null(output)) read$has_value else read$has_value & !is.na(read$y)
  check_enough_rows(sum(is_learned), least_latent_rows, "latent variables")
  if (nrow(x) > widest_latent) check_column_limit(ncol(x), widest_latent, "so many rows")
  if (!is.null(components)) {
    check_number(components, "components", 1, min(ncol(x), sum(is_learned) - 1))
  }
  y <- if (!is.null(output)) scale(replace(read$y, !is_learned, NA))
  if (!is.null(y)) check_target_varies(read$y[is_learned], output)
  args <- list(
    x = if (all(read$has_value)) x else x[read$has_value, , drop = FALSE], y = y[read$has_value],
    components = components
  )
  fit <- rust("fit_latent", args, threads, "Finding components")
  check_components_found(ncol(fit$loadings), components, output)
  latent <- new_latent(fit, read, is_learned, level, threads)
  if (!is.null(output)) latent <- with_output(latent, fit, read$y, is_learned, output)
  sealed(latent)
}

least_latent_rows <- 5
widest_latent <- 3000
latent_rules <- c("total", "sentinel", "rounding")

# The inputs as `x`, any output as `y`, whether each row `has_value`, the `readers`, and the
# `audit`.
read_latent <- function(table, inputs, output, repairs, threads) {
  if (is.null(inputs)) {
    rest <- table[!names(table) %in% output]
    inputs <- names(rest)[numeric_columns(rest)]
  }
  inputs <- check_names(inputs, "varsINPUT")
  check_target_is_no_input(inputs, output %||% NA_character_)
  check_memory(4 * nrow(table) * length(inputs))
  columns <- take_columns(table, c(inputs, output))
  read <- carry_out(
    audit_numbers(table, columns, repairs, latent_rules, threads, new_roles(output))
  )
  tell_findings(read$audit, "result$audit")
  read <- with_ranges(read, repairs, threads)
  inputs <- setdiff(inputs, read$dropped$columns)
  varies <- vapply(by_name(read$readers, inputs), function(reader) {
    isTRUE(reader$range[1] < reader$range[2])
  }, TRUE)
  if (!all(varies)) note("Left out ", quote_names(inputs[!varies]), ", as empty or constant.")
  inputs <- inputs[varies]
  if (length(inputs) < 2) {
    abort_selfx("column", "Latent variables need at least two numeric columns that vary.")
  }
  x <- values_matrix(by_name(read$columns, inputs), nrow(table))
  y <- if (!is.null(output)) without_infinite(as.double(by_name(read$columns, output)[[1]]))
  has_gaps <- pluck(by_name(read$readers, inputs), "gaps", 0) > 0 | length(read$dropped$rows) > 0
  list(
    x = x, y = y, readers = by_name(read$readers, inputs),
    has_value = if (all(has_gaps)) rowSums(is_usable(x), na.rm = TRUE) > 0 else rep(TRUE, nrow(x)),
    audit = discreet_audit(as_audit(read$audit, table), c(inputs, output))
  )
}

check_components_found <- function(count, asked, output) {
  if (count == 0) {
    abort_selfx("data", "No column is correlated with ", quote_names(output), " at all.")
  }
  if (count < asked %||% 0) {
    note("Took only ", count_of(count, "component"), ", since those leave nothing to explain.")
  }
}

# `core` is as core/src/latent takes it. The scores of the rows that were learned from have these
# `centres` and `variances`.
new_latent <- function(fit, read, is_learned, level, threads) {
  core <- fit[c("scaling", "factors", "rotation", "loadings")]
  projected <- rust("project_latent", list(latent = core, x = read$x), threads)
  names <- paste0(if (is.null(fit$slopes)) "PC" else "LV", seq_len(ncol(fit$loadings)))
  scores <- projected$scores[is_learned, , drop = FALSE]
  variances <- apply(scores, 2, stats::var)
  explained <- variances * colSums(fit$loadings^2)
  spe <- without_rounding(projected$spe, ncol(read$x))
  latent <- structure(class = "selfx_latent", list(
    variables = colnames(read$x),
    loadings = `dimnames<-`(fit$loadings, list(colnames(read$x), names)),
    explained = stats::setNames(explained / ncol(read$x), names),
    validated = if (length(fit$validated) > 0) fit$validated, level = level,
    limits = latent_limits(spe[is_learned], length(names), level), audit = read$audit,
    centres = colMeans(scores), variances = variances, readers = read$readers, core = core,
    x = read$x
  ))
  statistics <- row_statistics(latent, projected)
  replace(latent, names(statistics), statistics)
}

# The `scores`, `t2` and `spe` of the rows that the core has `projected`.
row_statistics <- function(latent, projected) {
  scores <- `colnames<-`(projected$scores, colnames(latent$loadings))
  scores[is.nan(scores)] <- NA
  t2 <- c((scores - rep(latent$centres, each = nrow(scores)))^2 %*% (1 / latent$variances))
  list(scores = scores, t2 = t2, spe = without_rounding(projected$spe, length(latent$variables)))
}

# Components that explain everything leave only rounding errors.
without_rounding <- function(spe, columns) {
  replace(replace(spe, which(spe < 1e-18 * columns), 0), is.nan(spe), NA)
}

# For so many components, from the `spe` of the rows that they were learned from.
latent_limits <- function(spe, count, level) {
  rows <- as.double(length(spe))
  t2 <- count * (rows^2 - 1) / (rows * (rows - count)) * stats::qf(level, count, rows - count)
  # The components have fitted some of these rows' noise, and are off by as much for a new row.
  for_new_rows <- (rows + count + 1) / max(rows - count - 1, 1)
  size <- stats::var(spe) / (2 * mean(spe))
  spe <- if (isTRUE(size > 0)) size * stats::qchisq(level, mean(spe) / size) else mean(spe)
  list(t2 = t2, spe = for_new_rows * spe)
}

# The `latent` variables of PLS, with what they say of the output `y`.
with_output <- function(latent, fit, y, is_learned, output) {
  explained <- stats::setNames(fit$slopes^2 * latent$variances, colnames(latent$loadings))
  slopes <- fit$slopes * stats::sd(y[is_learned])
  latent$output <- list(
    name = output, slopes = slopes, level = mean(y[is_learned]) - sum(slopes * latent$centres)
  )
  vip <- sqrt(nrow(fit$weights) * c(fit$weights^2 %*% proportions(explained)))
  latent$vip <- stats::setNames(vip, latent$variables)
  latent$explained_output <- explained
  latent$fitted <- output_from_scores(latent$scores, latent)
  latent
}

output_from_scores <- function(scores, latent) {
  c(scores %*% latent$output$slopes) + latent$output$level
}

# The columns of `newdata` as a matrix, or else those of training.
latent_rows <- function(latent, newdata) {
  if (is.null(newdata)) {
    return(latent$x)
  }
  numeric_matrix(as_table(newdata, "newdata"), latent$variables, "newdata", latent$readers)
}

statistics_of <- function(latent, newdata, threads = NULL) {
  if (is.null(newdata)) {
    return(latent[c("scores", "t2", "spe")])
  }
  x <- latent_rows(latent, newdata)
  args <- list(latent = latent$core, x = x)
  row_statistics(latent, rust("project_latent", args, threads_for(nrow(x), threads)))
}

# For one row `x`, each column's part of its `t2` and of its `spe`.
row_contributions <- function(latent, x) {
  parts <- rust("latent_parts", list(latent = latent$core, x = x))
  scaled <- (c(parts$scores) - latent$centres) / latent$variances
  rotation <- latent$core$rotation
  # PLS may have learned from rows whose centre is not that of all rows.
  z <- c(parts$z) - c(latent$core$loadings %*% latent$centres)
  data.frame(
    variable = latent$variables, z = replace(c(parts$z), !is_usable(c(x)), NA),
    t2 = z * c(rotation %*% scaled), spe = c(parts$residuals)^2
  )
}

#' @rdname latent.variables
#' @param object A result of `latent.variables()`.
#' @param newdata Other rows with the same columns. The default is those of `data`.
#' @param type What to give for each row: the `"response"` of PLS, which is its default, the
#'   `"scores"`, `"t2"` or `"spe"`.
#' @param ... Not used.
#' @export
predict.selfx_latent <- function(object, newdata = NULL, type = NULL, ..., threads = NULL) {
  check_no_dots(...)
  latent <- open_saved(object)
  types <- c(if (!is.null(latent$output)) "response", "scores", "t2", "spe")
  type <- check_choice(type %||% types[1], "type", types)
  rows <- statistics_of(latent, newdata, threads)
  if (type == "response") output_from_scores(rows$scores, latent) else rows[[type]]
}
