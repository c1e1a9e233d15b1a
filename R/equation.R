#' Find an equation that an engineer can read
#'
#' Searches for formulas that give the target from the inputs, in their own names and units. It
#' returns the best formula of each size, and chooses one.
#'
#' @section Method:
#' Expressions of up to 31 symbols are drawn from the `grammar`. The best few of each size are then
#' changed again and again: a term or factor comes or goes, a power moves, a function is added.
#' Their constants are fitted by least squares, on relative errors if those are clearly the more
#' even. An expression with a pole anywhere within the inputs' ranges is dropped.
#'
#' The search sees at most 400 rows, and never a fifth of them. The constants are then fitted on up
#' to 5,000 rows, cross-validated, and cut to the digits that matter. Three criteria, each of which
#' weighs error against size, choose by [owa()]. On noise they choose a constant.
#'
#' @param data A data frame, tibble, data.table, or matrix with column names. Empty rows are left
#'   out, and any other gap is an error.
#' @param varsINPUT The names of the inputs. The search works best with fewer than ten.
#' @param grammar `"feynman"`, `"wikipedia"`, `"hand"`, or a result of [equation.grammar()].
#' @param effort `"quick"`, `"normal"` or `"best"`: 25,000, 200,000 or a million expressions.
#' @inheritParams modeling.owa
#' @return A list with `print`, `plot` and `predict` methods:
#'   * `equation`: the chosen one, as an [expression()]. `eval(result$equation, data)` gives the
#'     same numbers as `predict()`.
#'   * `front`: a row for each size that lowers the error, with the `size` in symbols of its
#'     shortest form, the cross-validated `RMSE`, the `equation` as R code, the `RMSE_held_out` on
#'     rows that the search never saw, and the `owa` score.
#'   * `chosen`: the row of `front` that won.
#' @export
#' @examples
#' set.seed(1)
#' growth <- data.frame(S = runif(80, 0, 15))
#' growth$rate <- 0.8 * growth$S / (2.5 + growth$S) + rnorm(80, sd = 0.005)
#' found <- equation.discovery(growth, "S", "rate", effort = "quick")
#' found
#' predict(found, data.frame(S = 30))
equation.discovery <- function(data, varsINPUT, varsOUTPUT, grammar = "feynman", effort = "normal",
                               orness = 0.4, threads = NULL) {
  check_given(c("data", "varsINPUT", "varsOUTPUT"))
  inputs <- check_names(varsINPUT, "varsINPUT")
  target <- check_names(varsOUTPUT, "varsOUTPUT", single = TRUE)
  check_target_is_no_input(inputs, target)
  if (!all(nzchar(inputs))) abort_selfx("column", "An input of an equation needs a name.")
  if (!inherits(grammar, "selfx_grammar")) {
    grammar <- equation.grammar(check_choice(grammar, "grammar", published_grammars))
  }
  grammar <- open_saved(grammar)
  fits <- equation_fits[[check_effort(effort)]]
  table <- as_table(data)
  threads <- resolve_threads(threads)
  clean <- inputs_and_target(table, inputs, target, threads)
  check_enough_rows(length(clean$y), 10, "an equation")
  check_target_varies(clean$y, target)
  args <- list(
    x = clean$x, y = clean$y, probabilities = grammar$rules$probability, fits = fits,
    orness = check_orness(orness), seed = draw_seed()
  )
  search <- rust("discover", args, threads, "Searching equations")

  trees <- lapply(search$equations, `[[`, "tree")
  calls <- lapply(trees, tree_call, inputs)
  field <- function(name, type) pluck(search$equations, name, type)
  front <- data.frame(
    size = field("size", 0L), RMSE = field("rmse", 0), equation = vapply(calls, call_text, ""),
    RMSE_held_out = field("held_out_rmse", 0), owa = field("owa", 0)
  )
  sealed(structure(class = "selfx_equation", list(
    equation = as.expression(calls[search$chosen]), front = front, chosen = search$chosen,
    target = target, inputs = inputs, trees = trees,
    readers = by_name(clean$readers, inputs)
  )))
}

#' @rdname equation.discovery
#' @param object A result of `equation.discovery()`.
#' @param newdata A table with the inputs that the equation uses. A row where it is undefined gives
#'   `NA`.
#' @param row The row of `front` to use.
#' @param ... Not used.
#' @export
predict.selfx_equation <- function(object, newdata, row = object$chosen, ...) {
  check_given("newdata")
  check_no_dots(...)
  object <- open_saved(object)
  tree <- object$trees[[check_number(row, "row", 1, length(object$trees), whole = TRUE)]]
  table <- as_table(newdata, "newdata")
  numbers <- unlist(tree)
  used <- which(seq_along(object$inputs) %in% numbers[grepl("input$", names(numbers))])
  given <- numeric_matrix(table, object$inputs[used], "newdata", object$readers)
  rows <- predictable_rows(given)
  x <- matrix(0, length(rows), length(object$inputs))
  x[, used] <- given[rows, ]
  values <- rust("evaluate", list(tree = tree, x = x))$value
  undefined <- !is.finite(values)
  if (any(undefined)) {
    warn_selfx(
      "undefined", "The equation is undefined in ", count_of(sum(undefined), "row"),
      ", such as row ", rows[undefined][1], ". Such rows get NA."
    )
  }
  replace(rep(NA_real_, nrow(table)), rows[!undefined], values[!undefined])
}

#' @export
print.selfx_equation <- function(x, ...) {
  x <- open_saved(x)
  front <- x$front
  writeLines(paste(x$target, "=", front$equation[x$chosen]))
  say(
    "Its RMSE on rows that the search never saw is ", format_number(front$RMSE_held_out[x$chosen]),
    ", and that of a constant is ", format_number(front$RMSE_held_out[1]), "."
  )
  shown <- seq_len(min(nrow(front), x$chosen + 2))
  writeLines(c("", paste(
    c(" ", ifelse(shown == x$chosen, "*", " ")),
    format(c("size", front$size[shown]), justify = "right"),
    format(c("RMSE", format_number(front$RMSE[shown])), justify = "right"),
    "", c("equation", front$equation[shown])
  )))
  if (nrow(front) > length(shown)) {
    say("... and ", nrow(front) - length(shown), " more in `$front`, which are larger.")
  }
  invisible(x)
}

#' @export
plot.selfx_equation <- function(x, ...) {
  draw(x, ...)
}

#' @export
autoplot.selfx_equation <- function(object, ...) {
  check_no_dots(...)
  object <- open_saved(object)
  front <- object$front
  front$RMSE <- pmax(front$RMSE, 1e-16 * front$RMSE[1])
  front$role <- replace(rep("main", nrow(front)), object$chosen, "accent")
  ggplot2::ggplot(front, ggplot2::aes(.data$size, .data$RMSE)) +
    (if (nrow(front) > 1) ggplot2::geom_step(colour = plot_colours[["muted"]])) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$role), size = 2.5) +
    ggplot2::scale_colour_manual(values = plot_colours, guide = "none") +
    ggplot2::scale_y_log10(labels = format_number) +
    ggplot2::labs(
      title = paste("Equations for", short_labels(object$target, 50)),
      subtitle = paste(strwrap(paste("Red:", front$equation[object$chosen]), 80), collapse = "\n"),
      x = "Size in symbols", y = "Cross-validated RMSE"
    ) +
    plot_theme()
}

# How many equations a search fits.
equation_fits <- c(quick = 25e3, normal = 2e5, best = 1e6)
