#' A model's formula, and fitting it again
#'
#' `update()` calls [selfx()] or [modeling.owa()] again, with the arguments that you change. As for
#' [lm()], it looks for the table under the name that it had. To teach a model new rows without a
#' new search, use [model.maintain()].
#'
#' @param x,object,formula A [selfx_model].
#' @param formula. Changes to the formula, as in `. ~ . - id`.
#' @param ... For `update()`, arguments to change, such as `data` or `effort`.
#' @return `formula()` and `terms()` spell out `.` as the columns that could be used. `nobs()`
#'   counts the rows that were trained on. `model.frame()` has the target and the columns that
#'   the model uses, for the rows that it keeps. `update()` gives a new model.
#' @name selfx_origin
#' @examples
#' set.seed(1)
#' model <- selfx(mpg ~ wt + hp + qsec, mtcars, learners = "lm")
#' formula(update(model, . ~ . - qsec))
#' nobs(model)
NULL

# Code of more bytes than this most likely has a table inside it.
most_code_bytes <- 5000

# The `model` with the call that made it. Of the `arguments` that have a value for each row, it
# keeps only the code that was `written`, or NA if that code holds the values themselves.
with_origin <- function(model, name, arguments, written) {
  rows <- models_of(model)[[1]]$table_rows
  for (part in c("data", "folds", "weights", "repairs")) {
    if (is.null(arguments[[part]]) || rlang::is_string(arguments[[part]])) next
    code <- written[[part]]
    is_short <- is.call(code) && utils::object.size(code) < most_code_bytes
    is_reference <- is.name(code) || (is_short && !spells_out_column(code, rows))
    arguments[[part]] <- if (is_reference) rlang::zap_srcref(code) else NA
  }
  model$origin <- as.call(c(as.name(name), Filter(Negate(is.null), arguments)))
  sealed(model)
}

# Whether `code` has a value for each of the `rows`, as in data.frame(a = c(3, 1, 4, ...)).
spells_out_column <- function(code, rows) {
  if (!is.call(code)) {
    return(is.list(code) || length(code) >= rows)
  }
  if (rlang::is_call(code, "[")) {
    return(spells_out_column(code[[2]], rows))
  }
  parts <- if (!rlang::is_call(code, "function")) as.list(code)[-1]
  parts <- parts[!vapply(parts, is.name, TRUE)]
  length(parts) >= rows || any(vapply(parts, spells_out_column, TRUE, rows))
}

sum_of <- function(terms) {
  if (length(terms) == 0) 1 else Reduce(function(a, b) call("+", a, b), terms)
}

# Where a formula finds the model's own copies of functions first, and then what the `caller` sees.
formula_frame <- function(model, caller) {
  list2env(as.list(models_of(model)[[1]]$design$scope), parent = caller)
}

#' @rdname selfx_origin
#' @export
formula.selfx_model <- function(x, ...) {
  model <- open_saved(x)
  dot <- sum_of(lapply(offered_inputs(models_of(model)), as.name))
  written <- model$origin$formula
  if (is.null(written)) {
    code <- function(term) term$call %||% as.name(term$name)
    computed <- Filter(is_computed, model$design$inputs[measured_inputs(model$design)])
    written <- call("~", code(model$design$target), sum_of(c(dot, lapply(computed, code))))
  }
  env <- formula_frame(model, parent.frame())
  if (identical(written[[3]], quote(.))) {
    written[[3]] <- dot
  } else if ("." %in% all.vars(written[[3]])) {
    written[[3]] <- do.call(substitute, list(written[[3]], list(. = call("(", dot))))
    return(stats::formula(stats::terms(stats::as.formula(written, env), simplify = TRUE)))
  }
  stats::as.formula(written, env)
}

#' @rdname selfx_origin
#' @export
terms.selfx_model <- function(x, ...) {
  stats::terms(stats::formula(x), ...)
}

#' @rdname selfx_origin
#' @export
nobs.selfx_model <- function(object, ...) {
  length(unique(unlist(lapply(models_of(open_saved(object)), `[[`, "rows"))))
}

#' @rdname selfx_origin
#' @export
model.frame.selfx_model <- function(formula, ...) {
  model <- models_of(open_saved(formula))[[1]]
  target <- stats::setNames(list(from_target(model$runs$y, model$outcome)), model$target)
  list2DF(c(target, model$runs$table))
}

#' @rdname selfx_origin
#' @export
update.selfx_model <- function(object, formula. = NULL, ...) { # nolint: object_name.
  model <- open_saved(object)
  call <- model$origin
  if (is.null(call)) {
    abort_selfx("argument", "The model does not record how it was made. Call selfx() again.")
  }
  changes <- as.list(match.call(expand.dots = FALSE)$...)
  if (is.data.frame(formula.) || (length(changes) > 0 && !rlang::is_named(changes))) {
    abort_selfx(
      "argument",
      "Name the arguments to change, as in update(model, data = rows). To learn from new ",
      "rows as well as the old ones, use model.maintain()."
    )
  }
  if (!is.null(formula.)) {
    changed <- stats::update(stats::formula(model), formula.)
    changes <- c(changes, if (is.null(call$formula)) {
      list(varsINPUTlist = all.vars(changed[[3]]), varsOUTPUT = all.vars(changed[[2]]))
    } else {
      list(formula = changed)
    })
  }
  arguments <- replace(as.list(call)[-1], names(changes), changes)
  lost <- names(Filter(function(value) identical(value, NA), arguments))
  if (length(lost) > 0) {
    abort_selfx("argument", "Give update() the model's ", quote_names(lost), " again.")
  }
  if (inherits(arguments$formula, "formula")) attributes(arguments$formula) <- NULL
  eval(
    as.call(c(call("::", quote(selfX), call[[1]]), arguments)), formula_frame(model, parent.frame())
  )
}
