#' Choose a normalisation for each column by OWA
#'
#' For each numeric column, three criteria vote among `"none"`, `"min-max"`, `"z-score"`,
#' `"median/IQR"` and `"Yeo-Johnson"`. Each criterion is 0 within a tolerance, and a tie goes to the
#' method listed first. So a column gets the simplest treatment that is good enough.
#'
#' * `centre`: how far the median lies outside -1 to 1.
#' * `spread`: how far, in logs, the interquartile range lies outside 0.4 to 2.5. If the quartiles
#'   are equal, the range stands in for it.
#' * `asymmetry`: how far the octile skewness is beyond both 0.15 and 2/sqrt(n).
#'
#' In practice a bell-shaped column gets z-scores, an evenly spread one min-max, one with wild
#' values median/IQR, and a skewed one Yeo-Johnson. Yeo-Johnson's power is fitted by maximum
#' likelihood between -1 and 3, and its result is z-scored. Missing values stay missing.
#'
#' `plot()` shows where the middle 50% and 98% of each column end up.
#'
#' @inheritParams initial.cleandata
#' @inheritParams modeling.owa
#' @return A list whose `table` gives each `variable`, its `method`, the criteria and `owa` score of
#'   that method, and Yeo-Johnson's power `lambda`. `candidates` gives those of every method.
#'   `predict()` returns `newdata` with those columns transformed, and the others as they were.
#' @export
#' @examples
#' result <- normalization.owa(airquality)
#' result
#' scaled <- predict(result, airquality)
#' head(predict(result, scaled, inverse = TRUE))
normalization.owa <- function(data, orness = 0.4, threads = NULL) {
  check_given("data")
  table <- as_table(data)
  orness <- check_orness(orness)
  variables <- names(table)[numeric_columns(table)]
  threads <- resolve_threads(threads)
  read <- unrepaired_matrix(table, variables, threads)
  x <- read$x
  args <- list(x = x, probabilities = c(0.01, 0.25, 0.5, 0.75, 0.99))
  columns <- rust("normalisations", args, threads, "Normalising")$columns
  stack <- function(part) do.call(rbind, lapply(columns, `[[`, part))

  count <- length(normalization_methods)
  scores <- vapply(columns, function(column) vote(column$losses, orness), numeric(count))
  transforms <- stack("transforms")
  candidates <- data.frame(
    variable = rep(variables, each = count), method = normalization_methods,
    stats::setNames(as.data.frame(stack("losses")), c("centre", "spread", "asymmetry")),
    owa = c(scores),
    lambda = ifelse(normalization_methods == "Yeo-Johnson", 1, NA) * transforms[, 3]
  )
  available <- !is.na(transforms[, 1])
  winners <- max.col(t(scores * available), ties.method = "first")
  best <- count * (seq_along(variables) - 1) + winners
  sealed(structure(class = "selfx_normalization", list(
    table = data.frame(candidates[best, ], row.names = NULL),
    candidates = data.frame(candidates[available, ], row.names = NULL),
    variables = variables, transforms = transforms[best, , drop = FALSE],
    quantiles = stack("quantiles")[best, , drop = FALSE],
    readers = read$readers
  )))
}

normalization_methods <- c("none", "min-max", "z-score", "median/IQR", "Yeo-Johnson")

#' @rdname normalization.owa
#' @param x,object The result.
#' @param newdata A table with the same columns, matched by name.
#' @param inverse `TRUE` turns normalised values back into the original units.
#' @param ... Not used.
#' @export
predict.selfx_normalization <- function(object, newdata, inverse = FALSE, ..., threads = NULL) {
  check_no_dots(...)
  check_given("newdata")
  object <- open_saved(object)
  table <- as_table(newdata, "newdata")
  args <- list(
    x = numeric_matrix(table, object$variables, "newdata", object$readers),
    transforms = object$transforms,
    inverse = check_flag(inverse, "inverse")
  )
  values <- lapply(rust("normalise", args, resolve_threads(threads))$columns, `[[`, "values")
  lost <- vapply(
    seq_along(values), function(j) sum(is_usable(args$x[, j]) & !is.finite(values[[j]])), 0
  )
  if (any(lost > 0)) {
    warn_selfx(
      "undefined", "Some values lie beyond what the normalization can ",
      if (inverse) "invert" else "take",
      ", and have no finite result: ", counts_by_name(stats::setNames(lost, object$variables)), "."
    )
  }
  subset_table(replace_columns(newdata, match_columns(object$variables, table), values))
}

#' @export
print.selfx_normalization <- function(x, ...) {
  x <- open_saved(x)
  counts <- table(factor(x$table$method, normalization_methods))
  say("Normalizations chosen: ", enumerate(paste(counts, names(counts))[counts > 0]), ".")
  print_table(x$table[c("variable", "method", "lambda")], most = 60)
  invisible(x)
}

#' @rdname normalization.owa
#' @param variables The columns to show. The default is the first 60.
#' @export
plot.selfx_normalization <- function(x, ...) {
  draw(x, ...)
}

#' @rdname normalization.owa
#' @export
autoplot.selfx_normalization <- function(object, variables = NULL, ...) {
  object <- open_saved(object)
  shown <- variables_to_plot(variables, object$variables, 60)
  rows <- match(shown, object$variables)
  boxes <- data.frame(
    object$quantiles[rows, , drop = FALSE],
    label = top_down(short_labels(shown)),
    method = factor(object$table$method[rows], normalization_methods)
  )
  ggplot2::ggplot(boxes, ggplot2::aes(y = .data$label, colour = .data$method)) +
    ggplot2::geom_linerange(ggplot2::aes(xmin = .data$X1, xmax = .data$X5)) +
    ggplot2::geom_linerange(ggplot2::aes(xmin = .data$X2, xmax = .data$X4), linewidth = 1.8) +
    ggplot2::geom_point(ggplot2::aes(x = .data$X3), colour = "black", size = 0.8) +
    ggplot2::scale_colour_manual(
      NULL, values = stats::setNames(group_colours(5), normalization_methods)
    ) +
    ggplot2::labs(
      title = "Columns after normalization", caption = shown_of(shown, object$variables),
      x = "Median, middle 50% and middle 98%", y = NULL
    ) +
    plot_theme(labels = length(shown))
}
