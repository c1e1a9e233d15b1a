#' Steps for recipes
#'
#' Each learns from the training rows alone, keeps every row, and needs no target in `bake()`.
#'
#' * `step_selfx_clean()` removes empty and constant columns, reads numbers that are stored as text,
#'   and puts the training mean in place of gaps, sentinels and outliers, as
#'   [outliers.missing.treatment()] does.
#' * `step_selfx_normalize()` gives each column the normalisation that [normalization.owa()]
#'   chooses.
#' * `step_selfx_pca_fa()` and `step_selfx_relief()` keep the `k` of the selected columns that
#'   [pca.fa.owa()] or [relief.owa()] rank first.
#'
#' Frequency weights count as that many rows, and importance weights are ignored.
#'
#' [selfx()] does all of this by itself. The steps are for other models.
#'
#' @param recipe A recipe.
#' @param ... The columns, as in `recipes::all_numeric_predictors()`.
#' @param threshold An outlier lies so many interquartile ranges beyond the quartiles.
#' @param orness As in [owa()].
#' @param k How many columns to keep.
#' @param outcome The name of the target, by default the recipe's outcome.
#' @param skip,id As in any step.
#' @return The recipe with the step. `tidy()` of a step gives its `terms`, and once it is trained
#'   what it learned of each.
#' @export
#' @examplesIf rlang::is_installed("recipes")
#' recipes::recipe(Ozone ~ ., na.omit(airquality)) |>
#'   step_selfx_clean(recipes::all_predictors()) |>
#'   step_selfx_relief(recipes::all_predictors(), k = 2) |>
#'   recipes::prep() |>
#'   recipes::bake(airquality[4:6, -1])
step_selfx_clean <- function(recipe, ..., threshold = 3, skip = FALSE,
                             id = recipes::rand_id("selfx_clean")) {
  add_selfx_step(recipe, "clean", rlang::enquos(...), skip, id, threshold = threshold)
}

#' @rdname step_selfx_clean
#' @export
step_selfx_normalize <- function(recipe, ..., orness = 0.4, skip = FALSE,
                                 id = recipes::rand_id("selfx_normalize")) {
  add_selfx_step(recipe, "normalize", rlang::enquos(...), skip, id, orness = orness)
}

#' @rdname step_selfx_clean
#' @export
step_selfx_pca_fa <- function(recipe, ..., k = 3, orness = 0.4, skip = FALSE,
                              id = recipes::rand_id("selfx_pca_fa")) {
  add_selfx_step(recipe, "pca_fa", rlang::enquos(...), skip, id, k = k, orness = orness)
}

#' @rdname step_selfx_clean
#' @export
step_selfx_relief <- function(recipe, ..., k = 3, orness = 0.4, outcome = NULL, skip = FALSE,
                              id = recipes::rand_id("selfx_relief")) {
  add_selfx_step(
    recipe, "relief", rlang::enquos(...), skip, id, k = k, orness = orness, outcome = outcome
  )
}

# A trained step has the `table` that tidy() gives, the `removals`, and what else it has `learned`.
add_selfx_step <- function(recipe, method, terms, skip, id, ...) {
  rlang::check_installed("recipes", "for its steps.")
  recipes::add_step(recipe, recipes::step(
    paste0("selfx_", method),
    terms = terms, role = NA, trained = FALSE, ..., method = method, table = NULL, removals = NULL,
    learned = NULL, skip = skip, id = id
  ))
}

# recipes gives a step just one class, which is its type. So each type is registered for the methods
# of `step_selfx`, which is the class that all steps have in a recipe of format 2.
#' @evalNamespace with(
#'   expand.grid(
#'     type = c("clean", "normalize", "pca_fa", "relief"),
#'     generic = c(
#'       "print", "tidy", "recipes::prep", "recipes::bake", "generics::required_pkgs",
#'       "generics::tunable"
#'     )
#'   ),
#'   sprintf("S3method(%s,step_selfx_%s,%s.step_selfx)", generic, type, sub(".*:", "", generic))
#' )
NULL

# The `table` with each row as often as its frequency weight says, or a like share of a huge sum.
with_frequencies <- function(table, weights) {
  if (!inherits(weights, "hardhat_frequency_weights")) {
    return(table)
  }
  counts <- replace(as.double(unclass(weights)), is.na(weights), 0)
  ends <- cumsum(counts) / max(sum(counts) / max(most_counted_rows, nrow(table)), 1)
  rows <- rep(seq_along(counts), diff(c(0, round(ends))))
  list2DF(take_rows(table, rows), length(rows))
}

#' @exportS3Method recipes::prep
prep.step_selfx <- function(x, training, info = NULL, ...) { # nolint: object_name.
  names <- unname(recipes::recipes_eval_select(x$terms, training, info))
  table <- with_frequencies(as_table(training), recipes::get_case_weights(info, training))
  trained <- if (length(names) == 0) {
    list(table = data.frame(terms = character()))
  } else if (x$method == "clean") {
    learn_cleaning(table[names], check_number(x$threshold, "threshold", 0))
  } else if (x$method == "normalize") {
    learned <- normalization.owa(table[names], x$orness)
    list(
      learned = learned,
      table = data.frame(terms = learned$variables, tidy(learned)[c("method", "lambda")])
    )
  } else {
    learn_selection(x, table, names, x$outcome %||% info$variable[info$role %in% "outcome"])
  }
  replace(x, c(names(trained), "trained"), c(trained, TRUE))
}

learn_selection <- function(step, table, names, outcome) {
  ranked <- tidy(if (step$method == "relief") {
    relief.owa(table, names, check_names(outcome, "outcome", single = TRUE), step$k, step$orness)
  } else {
    pca.fa.owa(table[names], step$k, step$orness)
  })
  list(
    table = data.frame(terms = ranked$variable, ranked[c("owa", "selected")]),
    removals = ranked$variable[!ranked$selected]
  )
}

learn_cleaning <- function(table, threshold) {
  threads <- resolve_threads(NULL)
  read <- audit_columns(as.list(table), new_repairs(), c("sentinel", "rounding", "slip"), threads)
  tell_findings(with_action(read$audit, c("flag", "warn"), "keep"))
  read <- carry_out(read)
  removed <- unname(vapply(read$columns, is_constant, TRUE))
  removed <- removed | names(table) %in% read$dropped$columns
  numeric <- pluck(read$readers, "kind", "") == "number" & !removed
  x <- values_matrix(read$columns[numeric], nrow(table))
  inspected <- rust("outliers", list(x = x, threshold = threshold), threads)$columns
  learned <- data.frame(
    terms = names(table), removed, lower = NA_real_, upper = NA_real_, mean = NA_real_
  )
  for (part in c("lower", "upper", "mean")) learned[[part]][numeric] <- pluck(inspected, part, 0)
  list(table = learned, removals = names(table)[removed], learned = read$readers[numeric])
}

#' @exportS3Method recipes::bake
bake.step_selfx <- function(object, new_data, ...) { # nolint: object_name.
  if (object$method == "normalize" && !is.null(object$learned)) {
    return(stats::predict(object$learned, new_data))
  }
  for (name in names(object$learned)) {
    rule <- object$table[match(name, object$table$terms), ]
    x <- read_column(take_column(new_data, name, "new_data"), name, object$learned[[name]])$values
    new_data[[name]] <- replace(x, !is_usable(x) | x < rule$lower | x > rule$upper, rule$mean)
  }
  new_data[!names(new_data) %in% object$removals]
}

#' @export
print.step_selfx <- function(x, width = max(20, options()$width - 30), ...) {
  titles <- c(
    clean = "Cleaning of ", normalize = "Normalisation by OWA of ",
    relief = "Selection by RELIEF among ",
    pca_fa = "Selection by PCA and factor analysis among "
  )
  recipes::print_step(x$table$terms, x$terms, x$trained, titles[[x$method]], width)
  invisible(x)
}

#' @export
tidy.step_selfx <- function(x, ...) {
  table <- tibble::as_tibble(x$table %||% list(terms = recipes::sel2char(x$terms)))
  replace(table, "id", list(rep(x$id, nrow(table))))
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_selfx <- function(x, ...) { # nolint: object_name.
  "selfX"
}

#' @exportS3Method generics::tunable
tunable.step_selfx <- function(x, ...) { # nolint: object_name.
  parameters <- list(
    k = list(pkg = "dials", fun = "num_terms", range = c(1L, 10L)),
    orness = list(pkg = "selfX", fun = "selfx_orness"),
    threshold = list(pkg = "dials", fun = "threshold", range = c(1.5, 6))
  )
  tunable <- intersect(names(parameters), names(x))
  tibble::tibble(
    name = tunable, call_info = unname(parameters[tunable]), source = "recipe",
    component = class(x)[1], component_id = x$id
  )
}
