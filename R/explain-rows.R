#' Why this prediction
#'
#' Splits each row's prediction into what each of your columns adds to a baseline. The baseline is
#' the mean prediction for the training rows, or for the `reference` rows. With yesterday as the
#' `reference`, it answers "why is today worse?".
#'
#' The contributions are Shapley values: what a column changes when it goes from a reference row's
#' value to this row's, on average over all orders of the columns. They describe the model, not the
#' plant. Columns that move together share the credit, and a contribution is not a cause.
#'
#' @section What counts as one column:
#' A column's lags, windows, path through a batch, and the terms made from it all change with it.
#' The target's column stands for its earlier values, and the `time` for the calendar. In a batch,
#' the `time`, or else the `batch`, stands for how far it has come, and an end quality is compared
#' with batches at the same stage. With lags or batches, `newdata` and `reference` each need their
#' earlier rows, as in [predict()][predict.selfx_model].
#'
#' Pieces of two spectra make no real one, so a spectrum counts as one column. What it contributes
#' is then shared among up to 20 bands, by how much of that each band would let one expect. So a
#' band gets credit for what it shows, also if other bands show the same. Its columns get equal
#' parts.
#'
#' @section Exact or sampled:
#' Against a given `reference`, the values are exact for up to six columns, and for up to twelve if
#' it is a single row. Otherwise the orders are sampled. A `reference` of more than 1,000 rows is
#' sampled too, and so are the training rows: at least 48 stand for them, which are chosen and
#' weighted to have the means of all. `errors` says how far off that may leave each value. The
#' values always add up exactly, and a row's explanation does not depend on the other rows.
#'
#' @param model A [selfx_model].
#' @param newdata The rows to explain.
#' @param rows The numbers of the only rows to explain. The others then just supply their history.
#' @param reference The rows to compare with.
#' @param class The class whose probability is explained. The default is the second of two, and of
#'   more the one that is predicted for most rows.
#' @inheritParams modeling.owa
#' @inheritParams predict.selfx_model
#' @return A list with `print()`, `tidy()` and `plot()`; for several targets, a named list of those.
#' * `contributions`: a matrix with a row for each row and a column for each column. One that the
#'   model does not use has 0, and a row without a prediction has `NA`.
#' * `baseline`: one number. With a row's contributions, it adds up to that row's `prediction`.
#' * `errors`: the standard errors of the contributions, which are 0 if they are exact.
#' * `class`: the class that is explained.
#'
#' `plot()` takes the `type` `"waterfall"` for one row or the mean of many, `"swarm"` for many rows,
#' or `"spectrum"`.
#' @seealso [model.importance()] for the model as a whole, [model.interactions()], and
#'   `vignette("explaining")`.
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(Ozone ~ Solar.R + Wind + Temp, airquality, effort = "quick")
#' today <- model.explain(model, airquality[117, ], reference = airquality[116, ])
#' today
#' plot(today)
#' plot(model.explain(model, airquality))
model.explain <- function(model, newdata, reference = NULL, class = NULL, threads = NULL,
                          horizon = NULL, rows = NULL) {
  check_given(c("model", "newdata"))
  model <- at_horizon(open_model(model), horizon)
  threads <- resolve_threads(threads)
  tables <- list(newdata = as_table(newdata, "newdata"))
  rows <- check_explained_rows(rows, nrow(tables$newdata))
  if (!is.null(reference)) tables$reference <- as_table(reference, "reference")
  models <- lapply(models_of(model), open_saved)
  class <- check_class(class, models[[1]])
  parts <- said_once(lapply(models, explain_target, tables, rows, class, threads))
  columns <- unique(c(offered_inputs(models), unlist(lapply(parts, function(part) {
    colnames(part$contributions)
  }))))
  parts <- with_sums_kept(lapply(parts, on_columns, columns), core_sums(model))
  explanations <- Map(parts, names(parts), f = function(part, target) {
    structure(c(part, target = target, is_against_training = is.null(reference)),
      class = "selfx_explanation"
    )
  })
  if (!has_targets(model)) {
    return(explanations[[1]])
  }
  structure(explanations, class = c("selfx_explanations", "selfx_by_target"))
}

check_explained_rows <- function(rows, count) {
  if (is.null(rows)) {
    return(seq_len(count))
  }
  if (!is.numeric(rows) || length(rows) == 0 || !all(rows %in% seq_len(count))) {
    abort_argument("rows", paste("row numbers of `newdata`, from 1 to", format_count(count)), rows)
  }
  rows
}

check_class <- function(class, model) {
  if (is.null(class)) {
    return(NULL)
  }
  if (!has_classes(model$outcome)) {
    abort_selfx("argument", "`class` is for classes, and the model predicts numbers.")
  }
  check_choice(if (is.atomic(class)) as.character(class) else class, "class", model$outcome$levels)
}

# Some `rows` of a `table` as the `model` predicts them. For each, this gives its `fit`, the number
# of its predictor, what its line adds in `offsets`, its `inputs`, and in `places` its row among the
# features `x`. The rows of a batch that keep one prediction have the same place.
rows_as_served <- function(model, table, arg, threads, rows = seq_len(nrow(table))) {
  design <- model$design
  find_columns(table, setdiff(model$columns, new_reading_plan(design)$optional), arg)
  served <- serve(model, table, threads, quiet = arg == "reference")
  fit <- as.matrix(served$fit)
  if (has_classes(model$outcome)) fit <- fit[, model$outcome$levels, drop = FALSE]
  read <- read_new_rows(design, table, names(model$lines))
  sources <- replace(served$sources %||% seq_len(nrow(table)), is.na(fit[, 1]), NA)[rows]
  derived <- design_matrix(design, read, threads, seq_len(nrow(table)) %in% sources)
  lines <- offset_lines(model, table)
  by_row <- list(
    fit = fit, inputs = read$values,
    predictors = if (is.null(model$familiar)) served$predictors else integer(nrow(table)),
    offsets = if (length(lines) > 0) unname(c(0, model$line_offsets))[lines + 1] else 0 * fit[, 1]
  )
  c(take_rows(by_row, rows), list(x = derived$x, places = match(sources, derived$rows)))
}

# The parts of an explanation, for the model of one target.
explain_target <- function(model, tables, wanted, class, threads) {
  rows <- rows_as_served(model, tables$newdata, "newdata", threads, wanted)
  levels <- model$outcome$levels
  class <- class %||% default_class(rows$fit, levels)
  output <- if (is.null(class)) 1L else match(class, levels)
  players <- model_players(model)
  comparison <- if (is.null(tables$reference)) {
    training_comparison(model, players, output, threads)
  } else {
    given_comparison(model, tables$reference, output, threads)
  }
  contributions <- errors <- matrix(NA_real_, nrow(rows$fit), length(players$names))
  usual <- rows$x
  for (number in unique(rows$predictors[!is.na(rows$places)])) {
    own <- which(rows$predictors == number & !is.na(rows$places))
    places <- unique(rows$places[own])
    reference <- comparison$reference(number)
    x <- rows$x[places, , drop = FALSE]
    values <- shapley_values(x, reference, model, players, number, output, threads)
    usual[places, ] <- rep(reference$core$means, each = length(places))
    contributions[own, ] <- values$contributions[match(rows$places[own], places), ]
    errors[own, ] <- values$errors[match(rows$places[own], places), ]
  }
  prediction <- unname(rows$fit[, output])
  contributions <- with_bands(
    in_equal_parts(contributions, players$of_column), (rows$x - usual)[rows$places, , drop = FALSE],
    model, output, threads
  )
  contributions <- with_the_rest(
    contributions, prediction - comparison$baseline, rows$offsets - comparison$offset, model
  )
  list(
    contributions = contributions, baseline = comparison$baseline, prediction = prediction,
    errors = in_equal_parts(errors, players$of_column), class = class,
    spectrum = model_spectrum(model),
    columns = described_columns(model, rows, usual)
  )
}

default_class <- function(probabilities, levels) {
  if (length(levels) > 2) {
    levels[which.max(tabulate(max.col(probabilities, "first"), length(levels)))]
  } else {
    levels[2]
  }
}

# A comparison has the `baseline`, the mean `offset` of its lines, and a function that gives the
# condensed() `reference` for the predictor with some number.
training_comparison <- function(model, players, output, threads) {
  reference <- function(number) training_reference(model, number, output, threads)
  own <- reference(0)
  no_rows <- own$x[0, , drop = FALSE]
  args <- list(
    game = new_game(model, players, no_rows, own$x), wants_composites = FALSE,
    reference = own$core, output = output, seed = model$seed
  )
  lines <- match(model$kept$groups, names(model$line_offsets), 0L)
  offset <- if (length(lines) > 0) mean(c(0, model$line_offsets)[lines + 1]) else 0
  list(
    baseline = rust("shapley", args, threads)$baseline + offset, offset = offset,
    reference = reference
  )
}

given_comparison <- function(model, table, output, threads) {
  rows <- rows_as_served(model, table, "reference", threads)
  predicted <- which(!is.na(rows$places))
  if (length(predicted) == 0) {
    abort_selfx(
      "rows", "The model can predict no row of `reference`, so there is nothing to compare with.",
      if (uses_history(model$design)) " Pass the rows that came before them too."
    )
  }
  reference <- function(number) {
    alike <- predicted[rows$predictors[predicted] == number]
    counts <- tabulate(rows$places[if (length(alike) > 0) alike else predicted], nrow(rows$x))
    cases <- take_rows(list(x = rows$x, weights = as.double(counts)), counts > 0)
    condensed(cases, rows$fit[match(which(counts > 0), rows$places), output], most_references)
  }
  list(
    baseline = mean(rows$fit[predicted, output]), offset = mean(rows$offsets[predicted]),
    reference = reference
  )
}

# Some columns act by other ways than features. A line has its own offset, and a batch's age, a late
# target or a shutdown decides which predictor is asked. They get what the `contributions` lack of
# each row's `change` from the baseline.
with_the_rest <- function(contributions, change, offsets, model) {
  design <- model$design
  add <- function(columns, amounts) {
    contributions <- on_names(contributions, union(colnames(contributions), columns))
    places <- match(columns, colnames(contributions))
    contributions[, places] <- contributions[, places] + amounts / length(columns)
    contributions
  }
  line <- if (length(model$line_offsets) > 0) design$group
  if (!is.null(line)) contributions <- add(line, offsets)
  deciding <- c(
    if (!is.null(model$stages)) age_column(design),
    if (!is.null(model$fallback)) columns_of(list(design$target)),
    columns_of(design$inputs[design$shutdown$inputs])
  )
  if (length(deciding) == 0) deciding <- line
  if (length(deciding) == 0) contributions else add(deciding, change - rowSums(contributions))
}

# The matrix `values` with the columns called `names`. A new one is 0 in every row that has values.
on_names <- function(values, names) {
  places <- match(names, colnames(values), ncol(values) + 1)
  `dimnames<-`(cbind(values, 0 * values[, 1])[, places, drop = FALSE], list(NULL, names))
}

on_columns <- function(part, columns) {
  matrices <- c("contributions", "errors")
  replace(part, matrices, lapply(part[matrices], on_names, columns))
}

# The `parts` of several targets, after their predictions are made to keep the model's `sums`.
with_sums_kept <- function(parts, sums) {
  both <- function(part) c(part$baseline, part$prediction)
  balanced <- balanced_fits(do.call(cbind, lapply(parts, both)), sums)
  for (kept in sums) {
    members <- parts[kept$targets]
    is_whole <- stats::complete.cases(balanced[-1, kept$targets, drop = FALSE])
    total_of <- function(values) Reduce(`+`, lapply(members, values))
    excess <- total_of(function(part) part$contributions)
    variance <- total_of(function(part) part$errors^2)
    excess[!is_whole, ] <- variance[!is_whole, ] <- 0
    parts[kept$targets] <- Map(members, kept$targets, proportions(kept$variances),
      f = function(part, target, share) {
        part[c("baseline", "prediction")] <- list(unname(balanced[1, target]), balanced[-1, target])
        part$errors <- sqrt((1 - 2 * share * is_whole) * part$errors^2 + share^2 * variance)
        # Where a bound held a target back, something is left to share out.
        part$contributions <- adding_up_to(
          part$contributions - share * excess, part$prediction - part$baseline
        )
        part$columns <- do.call(c, unname(lapply(c(list(part), members), `[[`, "columns")))
        part
      }
    )
  }
  parts
}

# For each column that is an input itself, what a printout says of it: its `values` in the `rows`
# as the model saw them, the `usual` ones that they were compared with, and a `label` if its name
# would mislead. `usual` has the reference's mean in place of each of the rows' features.
described_columns <- function(model, rows, usual) {
  design <- model$design
  features <- value_features(design)
  known <- inputs_with(design, "known")
  described <- lapply(seq_along(design$inputs), function(input) {
    term <- design$inputs[[input]]
    if (is_age(term)) {
      list(label = "the time since the start")
    } else if (!is.null(term$levels) && !input %in% known) {
      list(values = c(NA, term$levels)[rows$inputs[, input] + 1])
    } else {
      is_number <- !is.na(features[input]) && is.null(term$levels)
      list(
        values = if (is_number) rows$x[rows$places, features[input]],
        usual = if (is_number) usual[rows$places, features[input]],
        label = if (input %in% known) paste("the earlier", quote_names(design$target$name))
      )
    }
  })
  names <- input_names(design)
  names[vapply(design$inputs, is_age, TRUE)] <- age_column(design) %||% character()
  names[known] <- design$target$columns[1]
  stats::setNames(described, names)
}
