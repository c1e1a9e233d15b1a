#' Find strongly correlated columns
#'
#' Algorithm 3 of the paper, for every pair of numeric columns, on the rows where both are finite. A
#' pair is significant when its correlation is beyond `cutoff` either way and its p-value is below
#' `alpha`. Kendall's correlation is tau-b, and the p-values are those of [cor.test()].
#'
#' The p-values assume independent rows, and are too small for a slowly moving signal. `plot()`
#' draws a heat map, with alike columns side by side. A table may have 5,000 numeric columns.
#'
#' @inheritParams test.normality
#' @param method `"kendall"`, `"spearman"` or `"pearson"`.
#' @param cutoff How strong a correlation must be to count.
#' @return A list of two data frames with `var1`, `var2`, `estimate`, `p.value` and the rows used
#'   `n`: `significant`, strongest first, and `table`, with every pair. The estimate is `NA` for a
#'   constant column or fewer than three rows.
#' @export
#' @examples
#' result <- test.correlation(mtcars)
#' result
#' plot(result)
test.correlation <- function(data, method = "kendall", cutoff = 0.8, alpha = 0.05, threads = NULL) {
  check_given("data")
  table <- as_table(data)
  check_choice(method, "method", c("kendall", "spearman", "pearson"))
  cutoff <- check_number(cutoff, "cutoff", 0, 1)
  alpha <- check_number(alpha, "alpha", 0, 1)
  variables <- names(table)[numeric_columns(table, needed = 2)]
  check_enough_rows(nrow(table), 3, "a correlation")
  check_column_limit(length(variables), 5000, "test.correlation()")
  threads <- resolve_threads(threads)
  args <- list(x = unrepaired_matrix(table, variables, threads)$x, method = method)
  tests <- rust("correlation", args, threads, "Correlating")

  # Each variable is paired with those after it.
  later <- rev(seq_len(length(variables) - 1))
  pairs <- data.frame(
    var1 = variables[rep(seq_along(later), later)],
    var2 = variables[sequence(later, from = seq_along(later) + 1)],
    tests
  )
  strong <- which(abs(pairs$estimate) > cutoff & pairs$p.value < alpha)
  significant <- pairs[strong[order(-abs(pairs$estimate[strong]))], ]
  rownames(significant) <- NULL
  structure(class = "selfx_correlation", list(
    significant = significant, table = pairs, variables = variables, method = method,
    cutoff = cutoff, alpha = alpha
  ))
}

correlation_names <- c(
  kendall = "Kendall's tau", spearman = "Spearman's rho", pearson = "Pearson's r"
)

#' @export
print.selfx_correlation <- function(x, ...) {
  undefined <- sum(is.na(x$table$estimate))
  say(
    correlation_names[[x$method]], " is stronger than ", x$cutoff, ", with p < ", x$alpha, ", in ",
    format_count(nrow(x$significant)), " of ", count_of(nrow(x$table), "pair"), ".",
    if (undefined > 0) paste0(" ", count_of(undefined, "pair"), " could not be tested.")
  )
  shown <- x$significant
  labels <- short_labels(x$variables, 26)
  shown[1:2] <- lapply(shown[1:2], function(names) labels[match(names, x$variables)])
  if (nrow(shown) > 0) print_table(shown, most = 20)
  invisible(x)
}

#' @rdname test.correlation
#' @param x,object The result.
#' @param variables The columns to show. The default is the first 100.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @export
plot.selfx_correlation <- function(x, ...) {
  draw(x, ...)
}

#' @rdname test.correlation
#' @export
autoplot.selfx_correlation <- function(object, variables = NULL, ...) {
  shown <- variables_to_plot(variables, object$variables, 100)
  pairs <- object$table[object$table$var1 %in% shown & object$table$var2 %in% shown, ]
  at <- cbind(match(pairs$var1, shown), match(pairs$var2, shown))
  r <- diag(length(shown))
  r[at] <- r[at[, 2:1, drop = FALSE]] <- pairs$estimate
  distance <- stats::as.dist(1 - abs(replace(r, is.na(r), 0)))
  sorted <- if (length(shown) > 2) stats::hclust(distance, "average")$order else seq_along(shown)
  labels <- short_labels(shown, 24)
  cells <- data.frame(
    x = factor(labels[row(r)], labels[sorted]), y = factor(labels[col(r)], rev(labels[sorted])),
    r = c(r)
  )
  ggplot2::ggplot(cells, ggplot2::aes(.data$x, .data$y, fill = .data$r)) +
    ggplot2::geom_tile() +
    (if (length(shown) <= 12) ggplot2::geom_text(
      ggplot2::aes(label = sprintf("%.2f", .data$r)), size = 3
    )) +
    ggplot2::scale_fill_gradient2(
      NULL,
      low = plot_colours[["accent"]], high = "#3D8FD1", limits = c(-1, 1), na.value = "grey80"
    ) +
    ggplot2::labs(
      title = correlation_names[[object$method]], caption = shown_of(shown, object$variables),
      x = NULL, y = NULL
    ) +
    plot_theme(labels = length(shown)) +
    ggplot2::theme(
      axis.text.x = ggplot2::element_text(angle = 90, hjust = 1, vjust = 0.5),
      legend.position = "right", panel.grid.major = ggplot2::element_blank()
    )
}
