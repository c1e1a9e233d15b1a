# From a formula to terms. A term has a `name`, and the `call` that gives its values. `.` is
# expanded here and not by terms(), whose work grows with the square of the columns.

# Returns the `target`, the `inputs`, and the `scope` that their calls need besides the table.
# `reserved` columns do not come in through `.`.
read_formula <- function(formula, table, reserved) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    abort_argument("formula", "a formula with a target, such as y ~ . or y ~ a + b", formula)
  }
  named <- right_hand_calls(formula)
  is_dot <- vapply(named, identical, TRUE, quote(.))
  scope <- formula_scope(c(formula[[2]], named[!is_dot]), table, environment(formula))
  in_target <- intersect(all.vars(formula[[2]]), names(table))
  if (length(in_target) == 0) find_columns(table, term_name(formula[[2]]))
  for (call in named[!is_dot]) {
    if (all(in_target %in% all.vars(call))) {
      check_target_is_no_input(all.vars(call), in_target[1])
    }
  }
  inputs <- lapply(named[!is_dot], new_term, from_dot = FALSE)
  removed <- subtracted_names(formula[[3]])
  if (!all(removed %in% names(table))) find_columns(table, removed)
  if (any(is_dot)) {
    offered <- names(table)[column_kinds(table) != "empty" | !duplicated(names(table))]
    rest <- setdiff(offered, c(in_target, removed, reserved, pluck(inputs, "name", ""), "", NA))
    inputs <- c(lapply(lapply(rest, as.name), new_term, from_dot = TRUE), inputs)
  }
  list(target = new_term(formula[[2]], FALSE), inputs = inputs, scope = scope)
}

new_term <- function(call, from_dot) {
  list(name = term_name(call), call = call, from_dot = from_dot)
}

term_name <- function(call) {
  if (is.name(call)) as.character(call) else deparse1(call)
}

# A call for each term. An interaction with `.` is left to the learners.
right_hand_calls <- function(formula) {
  parsed <- tryCatch(
    stats::terms(formula[-2], allowDotAsName = TRUE),
    error = function(cause) {
      abort_selfx("formula", "`formula` cannot be read: ", conditionMessage(cause), ".")
    }
  )
  if (!is.null(attr(parsed, "offset"))) {
    abort_selfx("formula", "`formula` has an offset. Subtract it from the target: I(y - a) ~ b.")
  }
  variables <- as.list(attr(parsed, "variables"))[-1]
  unique(unlist(lapply(seq_along(attr(parsed, "term.labels")), function(k) {
    parts <- variables[attr(parsed, "factors")[, k] > 0]
    plain <- length(parts) == 1 || "." %in% unlist(lapply(parts, all.vars))
    if (plain) parts else list(Reduce(function(a, b) call(":", a, b), parts))
  }))) %||% list()
}

subtracted_names <- function(call) {
  added_names <- function(call) {
    if (rlang::is_call(call, c("+", "("))) {
      unlist(lapply(as.list(call)[-1], added_names))
    } else if (is.name(call)) {
      as.character(call)
    }
  }
  found <- character()
  while (rlang::is_call(call, c("+", "-", "("))) {
    if (rlang::is_call(call, "-")) found <- c(found, added_names(call[[length(call)]]))
    call <- call[[2]]
  }
  found
}

# The constants and functions that the calls take from the formula's environment. Keeping only
# those makes a saved model whole, without the rest of the user's workspace.
formula_scope <- function(calls, table, env) {
  standard <- asNamespace("stats")
  variables <- unique(unlist(lapply(calls, all.vars)))
  plain <- vapply(Filter(is.name, calls), as.character, "")
  scope <- list()
  for (name in setdiff(variables, names(table))) {
    value <- if (!name %in% plain) get0(name, env)
    if (!is.atomic(value) || length(value) %in% c(0, nrow(table))) find_columns(table, name)
    scope[[name]] <- value
  }
  for (name in setdiff(unlist(lapply(calls, all.names)), variables)) {
    value <- get0(name, env, "function")
    own <- !name %in% c(getNamespaceExports(standard), names(baseenv()))
    if (own || !identical(value, get0(name, standard, "function"))) scope[[name]] <- value
  }
  scope
}

# The term's values, from the named list of `columns`.
evaluate_term <- function(term, columns, scope, rows) {
  if (is.name(term$call)) {
    return(columns[[as.character(term$call)]])
  }
  evaluate <- function(call) {
    if (rlang::is_call(call, ":")) {
      return(interact(evaluate(call[[2]]), evaluate(call[[3]])))
    }
    eval(call, c(columns, scope), asNamespace("stats"))
  }
  values <- tryCatch(suppressWarnings(evaluate(term$call)), error = function(cause) {
    abort_selfx(
      "formula", "The term ", quote_names(term$name), " cannot be computed: ",
      conditionMessage(cause)
    )
  })
  if (NROW(values) != rows) {
    abort_selfx("formula", "The term ", quote_names(term$name), " must give one value a row.")
  }
  values
}

# `a:b` is the product of two numbers, or the pair of two labels.
interact <- function(a, b) {
  labels <- c(column_kind(a), column_kind(b)) == "category"
  if (all(labels)) {
    replace(paste(a, b, sep = ":"), is_blank(a) | is_blank(b), NA)
  } else if (any(labels)) {
    stop("join a number and a category with + instead; the learners find their interaction.")
  } else {
    a * b
  }
}
