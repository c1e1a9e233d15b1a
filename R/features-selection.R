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

# What core/src/search/selection.rs finds in each of the `samples` of `data`, or in all of it.
weigh_inputs <- function(data, seed, threads, samples = list(), rows_depend = FALSE, ...) {
  args <- list(data = data, samples = samples, rows_depend = rows_depend, seed = seed, ...)
  rust("weigh_inputs", args, threads, "Weighing inputs")$samples
}

# Lets each of the `criteria` vote, and adds the `owa` scores and the `order` of the variables. Each
# has the `values` to show and those to be `voted` on, with a column for each criterion on which
# higher is better, and a `tie_break`.
rank_variables <- function(criteria, orness) {
  scores <- votes(lapply(criteria, function(ballot) -ballot$voted), orness)
  Map(criteria, scores, f = function(ballot, owa) {
    c(ballot, list(owa = owa, order = order(-owa, -ballot$tie_break)))
  })
}

new_selection <- function(method, variables, criteria, rank_names, k, orness) {
  ranked <- rank_variables(list(criteria), orness)[[1]]
  ranks <- matrix(apply(-ranked$voted, 2, rank, na.last = "keep"), length(variables))
  colnames(ranks) <- rank_names
  table <- data.frame(
    c(list(variable = variables), ranked$columns), ranked$values, ranks, owa = ranked$owa
  )
  table <- data.frame(table[ranked$order, ], row.names = NULL)
  selection <- list(
    selected = utils::head(table$variable, k), table = table, method = method,
    criteria = colnames(ranked$values), variables = variables, k = k, orness = orness
  )
  sealed(structure(c(selection, ranked$details), class = "selfx_selection"))
}

selection_names <- c(relief = "RELIEF", pca.fa = "PCA and factor analysis")

#' @export
print.selfx_selection <- function(x, ...) {
  x <- open_saved(x)
  say("Selected by ", selection_names[[x$method]], ": ", enumerate(x$selected, most = 20), ".")
  if (x$method == "relief") {
    say("Each cut-off's column says in how many of five folds that rule chose the input.")
  }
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
  object <- open_saved(object)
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
      subtitle = paste0(
        "Red: selected.",
        if (object$method == "relief") " A cut-off's bar counts the folds that chose the input."
      ),
      caption = shown_of(table$variable, object$variables), x = NULL, y = NULL
    ) +
    plot_theme(labels = nrow(table))
}
