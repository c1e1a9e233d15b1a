#' A selection of features
#'
#' What [pca.fa.owa()] and [relief.owa()] return. `$selected` holds the chosen names, best first.
#' `$table` has a row for each variable, best first, with each criterion's value and rank (1 is
#' best) and the `owa` score. `$notes` says what was done out of the ordinary.
#'
#' A selection can stand as an element of `varsINPUTlist` in [modeling.owa()]. It is then made again
#' inside each training fold, from its variables less the target, so that the rows which test a
#' model have no say in its inputs. Passing `$selected` instead would understate the error.
#'
#' @param x,object A `selfx_selection`.
#' @param most How many of the best variables to show.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @return `plot()` draws each criterion's values in the order of the vote, and returns the ggplot.
#' @name selfx_selection
#' @examples
#' set.seed(1)
#' chosen <- relief.owa(mtcars, names(mtcars)[-1], "mpg")
#' modeling.owa(mtcars, list(chosen, c("wt", "hp")), "mpg", list(runLM = TRUE))
NULL

# `values` has a column for each criterion, on which higher is better.
new_selection <- function(method, variables, values, rank_names, k, orness, tie_break,
                          voted = values, extra = list(), ...) {
  ranks <- matrix(apply(-voted, 2, rank, na.last = "keep"), nrow(values))
  colnames(ranks) <- rank_names
  table <- data.frame(
    c(list(variable = variables), extra), values, ranks, owa = vote(-voted, orness)
  )
  table <- data.frame(table[order(-table$owa, -tie_break), ], row.names = NULL)
  structure(class = "selfx_selection", list(
    selected = utils::head(table$variable, k), table = table, method = method,
    criteria = colnames(values), variables = variables, k = k, orness = orness, ...,
    format_version = format_version
  ))
}

# The positions in `x` that `selection`'s method picks there.
select_again <- function(selection, x, y, seed, threads, ...) {
  again <- if (selection$method == "relief") {
    splits <- fold_splits(rep_len(seq_len(fold_count), length(y)))
    rank_by_relief(x, y, splits, selection$k, selection$orness, seed, threads)
  } else {
    rank_by_components(x, selection$k, selection$orness, seed, threads, ...)
  }
  match(again$selected, colnames(x))
}

selection_names <- c(relief = "RELIEF", pca.fa = "PCA and factor analysis")

#' @export
print.selfx_selection <- function(x, ...) {
  say("Selected by ", selection_names[[x$method]], ": ", enumerate(x$selected, most = 20), ".")
  if (x$method == "relief") say("The cut-offs count the folds, of five, that chose an input.")
  shown <- x$table[names(x$table) %in% c("variable", "weight", x$criteria, "owa")]
  names(shown)[names(shown) == "threshold_range"] <- "range"
  print_table(shown[colSums(!is.na(shown)) > 0], most = 20)
  for (text in x$notes) say(text)
  invisible(x)
}

#' @rdname selfx_selection
#' @export
plot.selfx_selection <- function(x, ...) {
  draw(x, ...)
}

#' @rdname selfx_selection
#' @export
autoplot.selfx_selection <- function(object, most = 50, ...) {
  table <- utils::head(object$table, check_number(most, "most", 1, whole = TRUE))
  panels <- intersect(c("owa", "weight", object$criteria), names(table)[colSums(!is.na(table)) > 0])
  titles <- c(
    owa = "OWA", weight1 = "First\ncomponent", weight2 = "Above-mean\ncomponents",
    weight3 = "90% of\nvariance", weight4 = "Factor\nanalysis", percentile = "top\n80%",
    threshold = "thres-\nhold", threshold_range = "range", difference = "differ-\nence",
    k_best = "k best", weight = "weight", slope = "slope"
  )[panels]
  bars <- data.frame(
    label = top_down(short_labels(table$variable)),
    role = ifelse(table$variable %in% object$selected, "accent", "main"),
    panel = factor(rep(titles, each = nrow(table)), titles),
    value = unlist(table[panels], use.names = FALSE)
  )
  ggplot2::ggplot(bars, ggplot2::aes(.data$value, .data$label, fill = .data$role)) +
    ggplot2::geom_col() +
    ggplot2::facet_grid(cols = ggplot2::vars(.data$panel), scales = "free_x") +
    ggplot2::scale_x_continuous(
      breaks = function(limits) c(0, signif(0.7 * limits[2], 1)), labels = format_number
    ) +
    ggplot2::scale_fill_manual(values = plot_colours, guide = "none") +
    ggplot2::labs(
      title = paste("Variables ranked by", selection_names[[object$method]]),
      subtitle = paste0("Red: selected.", if (object$method == "relief") " Cut-offs count folds."),
      caption = shown_of(table$variable, object$variables), x = NULL, y = NULL
    ) +
    plot_theme(labels = nrow(table))
}
