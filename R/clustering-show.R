# Printing and plotting clusters.

describe_clusters <- function(x) {
  if (x$k == 1) "No separate clusters" else paste0(
    x$k, " clusters, found by ", x$algorithm
  )
}

#' @export
print.selfx_clustering <- function(x, ...) {
  x <- open_saved(x)
  say(count_of(sum(!is.na(x$cluster)), "row"), ". ", describe_clusters(x), ".")
  if (x$k > 1) {
    if (!x$leaderboard$separated[1]) say("No clear gaps part them: the cut is somewhat arbitrary.")
    say("Rows in each: ", toString(format_count(tabulate(x$cluster))), ".")
    say("Their centres, with the inputs that differ most first:")
    differing <- order(-apply(z_scores(x, x$centers), 2, function(z) diff(range(z))))
    centres <- data.frame(variable = x$variables, t(unname(x$centers)))[differing, ]
    print_table(stats::setNames(centres, c("variable", seq_len(x$k))), most = 12)
  }
  invisible(x)
}

#' @rdname clustering.owa
#' @export
plot.selfx_clustering <- function(x, ...) {
  draw(x, ...)
}

#' @rdname clustering.owa
#' @export
autoplot.selfx_clustering <- function(object, ...) {
  object <- open_saved(object)
  axes <- paste0("Component ", 1:2, " (", round(100 * object$map$explains), "% of the variance)")
  ggplot2::ggplot(object$map$points, ggplot2::aes(.data$pc1, .data$pc2)) +
    ggplot2::geom_point(ggplot2::aes(colour = factor(.data$cluster)), alpha = 0.7) +
    ggplot2::scale_colour_manual("Cluster", values = group_colours(object$k)) +
    ggplot2::labs(title = describe_clusters(object), x = axes[1], y = axes[2]) +
    plot_theme()
}
