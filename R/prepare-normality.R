#' Test each column for normality
#'
#' Algorithm 2 of the paper: the Shapiro-Wilk test for 3 to 5,000 values, and the Anderson-Darling
#' test for more. Missing and infinite values are left out. A column counts as normal when its
#' p-value is at least `alpha`.
#'
#' With many rows even a harmless departure is significant, so look at `plot()` too. It shows a Q-Q
#' panel for each column, in which normal values follow the line.
#'
#' @inheritParams initial.cleandata
#' @param alpha The significance level.
#' @inheritParams modeling.owa
#' @return A list with the names of the `normal` and `non.normal` columns, and a `table` of every
#'   column's `variable`, `test`, `statistic`, `p.value`, `verdict` and number of values `n`. The
#'   verdict is `"normal"`, `"not normal"` or `"untestable"`, with the `reason` for the last.
#' @export
#' @examples
#' result <- test.normality(mtcars)
#' result
#' plot(result)
test.normality <- function(data, alpha = 0.05, threads = NULL) {
  check_given("data")
  table <- as_table(data)
  alpha <- check_number(alpha, "alpha", 0, 1)
  kinds <- column_kinds(table)
  at <- numeric_columns(table, kinds = kinds, tell = FALSE)
  result <- data.frame(
    variable = names(table), test = NA_character_, statistic = NA_real_, p.value = NA_real_,
    verdict = "untestable", n = NA_integer_,
    reason = ifelse(kinds == "empty", "no values", "not numeric")
  )
  threads <- resolve_threads(threads)
  x <- unrepaired_matrix(table, names(table)[at], threads)$x
  quantiles <- list()
  for (j in at) {
    values <- x[, match(j, at)]
    values <- values[is_usable(values)]
    result$n[j] <- length(values)
    if (length(values) < 3 || all(values == values[1])) {
      result$reason[j] <- if (length(values) < 3) "fewer than 3 values" else "constant"
      next
    }
    z <- sort((values - mean(values)) / stats::sd(values), method = "radix")
    quantiles[[length(quantiles) + 1]] <- normal_quantiles(z, names(table)[j])
    result[j, c("test", "reason")] <- c(
      if (length(z) > most_shapiro_rows) "Anderson-Darling" else "Shapiro-Wilk", ""
    )
    if (length(z) <= most_shapiro_rows) {
      result[j, c("statistic", "p.value")] <- stats::shapiro.test(z)[c("statistic", "p.value")]
    }
  }
  long <- which(result$test == "Anderson-Darling")
  if (length(long) > 0) {
    args <- list(x = x[, match(long, at), drop = FALSE])
    tests <- rust("anderson_darling", args, threads, "Testing")$columns
    for (name in c("statistic", "p.value")) result[[name]][long] <- pluck(tests, name, 0)
  }
  tested <- !is.na(result$p.value)
  result$verdict[tested] <- ifelse(result$p.value[tested] >= alpha, "normal", "not normal")
  structure(class = "selfx_normality", list(
    normal = result$variable[result$verdict == "normal"],
    non.normal = result$variable[result$verdict == "not normal"],
    table = result, alpha = alpha, quantiles = do.call(rbind, quantiles)
  ))
}

# The limit of shapiro.test().
most_shapiro_rows <- 5000

# The points of a Q-Q plot of sorted z-scores, thinned evenly along the normal axis.
normal_quantiles <- function(z, name) {
  n <- length(z)
  edge <- stats::qnorm(0.5 / n)
  spaced <- round(n * stats::pnorm(seq(edge, -edge, length.out = 200)) + 0.5)
  rows <- if (n <= 200) seq_len(n) else unique(spaced)
  data.frame(variable = name, normal = stats::qnorm((rows - 0.5) / n), observed = z[rows])
}

#' @export
print.selfx_normality <- function(x, ...) {
  say(
    "Normality at the ", 100 * x$alpha, "% level: ", length(x$normal), " normal, ",
    length(x$non.normal), " not normal, ", sum(x$table$verdict == "untestable"), " untestable."
  )
  shown <- x$table[c("variable", "test", "statistic", "p.value", "verdict")]
  shown$verdict <- ifelse(is.na(shown$test), paste0("untestable: ", x$table$reason), shown$verdict)
  print_table(shown, most = 60)
  invisible(x)
}

#' @rdname test.normality
#' @param x,object The result.
#' @param variables The columns to show. The default is the first 54.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @export
plot.selfx_normality <- function(x, ...) {
  draw(x, ...)
}

#' @rdname test.normality
#' @export
autoplot.selfx_normality <- function(object, variables = NULL, ...) {
  tested <- unique(object$quantiles$variable)
  shown <- variables_to_plot(variables, tested, 54)
  points <- object$quantiles[object$quantiles$variable %in% shown, ]
  labels <- short_labels(shown, if (length(shown) > 12) 20 else 28)
  points$panel <- factor(labels[match(points$variable, shown)], labels)
  points$verdict <- ifelse(points$variable %in% object$normal, "normal", "not normal")
  colours <- c(normal = plot_colours[["main"]], `not normal` = plot_colours[["accent"]])
  many <- length(shown) > 12
  ggplot2::ggplot(points, ggplot2::aes(.data$normal, .data$observed, colour = .data$verdict)) +
    ggplot2::geom_abline(colour = plot_colours[["muted"]]) +
    ggplot2::geom_point(size = if (many) 0.3 else 1) +
    ggplot2::facet_wrap("panel", scales = "free_y", ncol = min(6, ceiling(sqrt(length(shown))))) +
    ggplot2::scale_colour_manual(NULL, values = colours) +
    ggplot2::labs(
      title = "Normally distributed values follow the line", caption = shown_of(shown, tested),
      x = "Normal quantile", y = "Observed z-score"
    ) +
    plot_theme() +
    if (many) small_panels()
}
