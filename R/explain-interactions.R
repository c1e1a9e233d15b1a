#' Inputs that act together
#'
#' Two inputs interact if the effect of one depends on the other, as when more heat helps only at
#' low flow. The `strength` of a pair is the standard deviation of that part of the predictions
#' which needs both, so it is 0 where their effects just add up.
#'
#' It is estimated from the rows that the model keeps, to about a tenth, by giving each the values
#' of another row. Columns count as in [model.explain()], and a whole spectrum as one. Of more than
#' 30, only those are paired that interact most with all others together. A model also shows weak
#' interactions that are only noise, so compare a strength with the model's error.
#'
#' @param model A [selfx_model].
#' @param variables The columns to pair. The default is all that the model uses.
#' @inheritParams modeling.owa
#' @return A data frame with a row for each pair, strongest first: `first`, `second`, and their
#'   `strength` in the target's units. For classes that is a probability, of the `class` for which
#'   it is largest. `plot(x, pair = 1)` draws the mean prediction over both inputs of one of the six
#'   strongest pairs.
#' @export
#' @examples
#' set.seed(1)
#' runs <- data.frame(heat = runif(200), flow = runif(200), dose = runif(200))
#' runs$yield <- with(runs, 10 * heat * (1 - flow) + 3 * dose + rnorm(200, sd = 0.2))
#' pairs <- model.interactions(selfx(yield ~ ., runs, effort = "quick"))
#' pairs
#' plot(pairs)
model.interactions <- function(model, variables = NULL, threads = NULL) {
  check_given("model")
  model <- open_model(model)
  threads <- resolve_threads(threads)
  models <- named_models(model)
  if (!is.null(variables)) {
    variables <- check_names(variables, "variables")
    unknown <- setdiff(variables, c(offered_inputs(models), model$columns))
    if (length(unknown) > 0) {
      abort_selfx("column", "`variables` names ", quote_names(unknown), ", which is no input.")
    }
  }
  tables <- lapply(models, pair_strengths, variables, threads)
  surfaces <- do.call(c, unname(Map(pair_surfaces, tables, models, threads)))
  structure(
    if (has_targets(model)) stack_targets(tables) else tables[[1]],
    surfaces = surfaces, least_notable = vapply(models, least_notable_strength, 0),
    class = c("selfx_interactions", "data.frame")
  )
}

most_paired_players <- 30
# About so many composites are predicted, from at least and at most so many rows.
interaction_composites <- 1e5
interaction_row_limits <- c(300, 3000)

pair_strengths <- function(model, variables, threads) {
  players <- model_players(model)
  chosen <- unique(unname(players$of_column[
    names(players$of_column) %in% (variables %||% names(players$of_column))
  ]))
  if (length(chosen) > most_paired_players) {
    bounds <- interaction_sizes(model, players, chosen, with_the_rest = TRUE, threads)
    chosen <- sort(chosen[order(-apply(bounds, 1, max))[seq_len(most_paired_players)]])
  }
  pairs <- matrix(0L, 2, 0)
  sizes <- matrix(0, 0, 1)
  if (length(chosen) > 1) {
    pairs <- utils::combn(chosen, 2)
    sizes <- interaction_sizes(model, players, chosen, with_the_rest = FALSE, threads)
  }
  # The two probabilities of two classes interact alike.
  largest <- if (ncol(sizes) == 2) rep(2L, nrow(sizes)) else max.col(sizes, "first")
  table <- data.frame(
    first = players$names[pairs[1, ]], second = players$names[pairs[2, ]],
    strength = sizes[cbind(seq_along(largest), largest)]
  )
  table$class <- model$outcome$levels[largest]
  data.frame(table[order(-table$strength), ], row.names = NULL)
}

# A row for each pair of the `chosen` players, or for each one `with_the_rest`, and a column for
# each class (see core/src/explain/interactions.rs).
interaction_sizes <- function(model, players, chosen, with_the_rest, threads) {
  x <- model$kept$x
  composites <- length(chosen) * if (with_the_rest) 2 else (length(chosen) + 1) / 2
  count <- round(interaction_composites / composites)
  count <- min(max(count, interaction_row_limits[1]), interaction_row_limits[2])
  rows <- x[round(seq(1, nrow(x), length.out = count)), , drop = FALSE]
  game <- new_game(model, players, rows, x[scatter(count, nrow(x)), , drop = FALSE])
  # Whether a row is familiar turns on all its inputs together, and would pass for an interaction.
  game$familiar <- NULL
  args <- list(pairs = list(players = chosen, with_the_rest = with_the_rest))
  parts <- play("interactions", game, args, players, model, threads, paired = TRUE)
  sizes <- sqrt(Reduce(`+`, lapply(parts, `[[`, "squares")) / count)
  # Effects that just add up leave only rounding errors.
  replace(sizes, sizes < 1e-12 * max(abs(model$kept$y)), 0)
}

# Fitted noise gives pairs a strength of up to about this share of the model's error, or this
# probability. A share of the target's spread stands in where the model has next to no error.
negligible_strength <- c(of_error = 0.3, of_spread = 0.02, probability = 0.05)

least_notable_strength <- function(model) {
  if (has_classes(model$outcome)) {
    return(negligible_strength[["probability"]])
  }
  max(negligible_strength[1:2] * c(model_error(model), stats::sd(model$kept$y)))
}

most_surfaces <- 6
surface_steps <- 12
surface_rows <- 40

# For the strongest pairs of a `table` whose inputs can be held at a value: the `target`, the two
# `names`, any `class`, and a `grid` of the mean `prediction` at each `first` and `second` value.
pair_surfaces <- function(table, model, threads) {
  varied <- varied_inputs(model)
  rows <- utils::head(which(table$first %in% varied & table$second %in% varied), most_surfaces)
  all <- if (length(rows) > 0) model_variables(model)
  x <- model$kept$x[thin(nrow(model$kept$x), surface_rows), , drop = FALSE]
  lapply(rows, function(row) {
    pair <- by_name(all, c(table$first[row], table$second[row]))
    axes <- lapply(pair, surface_axis, model$design)
    cells <- expand.grid(first = seq_along(axes[[1]]$at), second = seq_along(axes[[2]]$at))
    values <- Map(function(axis, steps) rep(axis$at[steps], each = nrow(x)), axes, cells)
    held <- held_at(
      x[rep(seq_len(nrow(x)), nrow(cells)), , drop = FALSE], pair, values, model$design
    )
    class <- table$class[row]
    predicted <- as.matrix(model_values(model, held, threads))[, class %||% 1]
    grid <- data.frame(
      first = axes[[1]]$shown[cells$first], second = axes[[2]]$shown[cells$second],
      prediction = colMeans(matrix(predicted, nrow(x)))
    )
    list(target = model$target, names = names(pair), class = class, grid = grid)
  })
}

# The numbers `at` which a `variable` is held, and how they are `shown`. Labels and a few levels are
# shown as a factor.
surface_axis <- function(variable, design) {
  levels <- utils::head(design$inputs[[variable$input]]$levels, surface_steps)
  if (!is.null(levels)) {
    list(
      at = seq_along(levels), shown = factor(seq_along(levels), labels = short_labels(levels, 14))
    )
  } else if (length(variable$grid) <= surface_steps) {
    labels <- make.unique(format_number(variable$grid, 5))
    list(at = variable$grid, shown = factor(labels, labels))
  } else {
    at <- seq(min(variable$grid), max(variable$grid), length.out = surface_steps)
    list(at = at, shown = at)
  }
}

# The rows of the pairs that are stronger than fitted noise would make them.
notable_pairs <- function(x) {
  least <- attr(x, "least_notable")
  which(x$strength > least[x$target %||% 1])
}

describe_interactions <- function(x) {
  notable <- utils::head(notable_pairs(x), 3)
  if (nrow(x) == 0) {
    "The model has no two inputs that could act together."
  } else if (length(notable) == 0) {
    "No two inputs clearly act together: the effect of each hardly depends on the others."
  } else {
    paste0(
      "These act together, so the effect of one depends on the other: ",
      paste(
        unique(paste0("`", x$first[notable], "` and `", x$second[notable], "`")), collapse = "; "
      ),
      "."
    )
  }
}

#' @export
print.selfx_interactions <- function(x, ...) {
  if (!all(c("first", "second", "strength") %in% names(x)) || is.null(attr(x, "surfaces"))) {
    return(NextMethod())
  }
  say(describe_interactions(x))
  if (nrow(x) > 0) print_table(tidy(x), 10)
  invisible(x)
}

#' @export
tidy.selfx_interactions <- function(x, ...) {
  list2DF(lapply(x, identity))
}

#' @export
plot.selfx_interactions <- function(x, ...) {
  draw(x, ...)
}

# For each row of `x`, the number of its surface, or NA.
surface_numbers <- function(x) {
  numbers <- rep(NA_integer_, nrow(x))
  for (k in seq_along(attr(x, "surfaces"))) {
    surface <- attr(x, "surfaces")[[k]]
    is_its_target <- if (is.null(x$target)) TRUE else x$target == surface$target
    numbers[x$first == surface$names[1] & x$second == surface$names[2] & is_its_target] <- k
  }
  numbers
}

#' @export
autoplot.selfx_interactions <- function(object, pair = NULL, ...) {
  check_no_dots(...)
  numbers <- surface_numbers(object)
  if (all(is.na(numbers))) {
    abort_selfx("data", "No two inputs can be held at a value, so there is no surface to plot.")
  }
  pair <- check_number(pair %||% which(!is.na(numbers))[1], "pair", 1, nrow(object), whole = TRUE)
  if (is.na(numbers[pair])) {
    abort_selfx(
      "argument", "That `pair` has no surface. Name its two inputs as `variables` in ",
      "model.interactions(), or choose pair ", enumerate(which(!is.na(numbers)), last = "or"), "."
    )
  }
  plot_surface(attr(object, "surfaces")[[numbers[pair]]])
}

plot_surface <- function(surface) {
  grid <- surface$grid
  labels <- short_labels(surface$names, 30)
  has_contours <- is.numeric(grid$first) && is.numeric(grid$second) &&
    diff(range(grid$prediction)) > 1e-9 * max(abs(grid$prediction))
  ggplot2::ggplot(grid, ggplot2::aes(.data$first, .data$second)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$prediction)) +
    (if (has_contours) {
      ggplot2::geom_contour(ggplot2::aes(z = .data$prediction), colour = "white", bins = 8)
    }) +
    ggplot2::scale_fill_viridis_c(NULL) +
    ggplot2::labs(
      title = paste("How", labels[1], "and", labels[2], "act together"),
      subtitle = paste("The mean predicted", axis_of_prediction(surface)),
      x = labels[1], y = labels[2]
    ) +
    plot_theme()
}
