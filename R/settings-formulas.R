# The user's goals and conditions. Each has its `text`, and the `inputs` and `outputs` that it
# reads. It is a function of `values`: a named list with a vector for each of those.
#
# `known` says what names may stand for. It has `values` of the inputs and outputs in a few rows;
# the names of the `inputs`, and of the `valueless` ones of which the model keeps nothing; the
# `models` of the targets; and the `orders` of ordered labels.

as_formulas <- function(x, arg) {
  formulas <- if (inherits(x, "formula")) list(x) else x
  one_sided <- function(formula) inherits(formula, "formula") && length(formula) == 2
  if (length(formulas) > 0 && !(is.list(formulas) && all(vapply(formulas, one_sided, TRUE)))) {
    example <- if (arg == "subject") "~ strength >= 35" else "~ strength"
    abort_argument(arg, paste0("a one-sided formula such as ", example, ", or a list of them"), x)
  }
  as.list(formulas)
}

code_text <- function(code) {
  if (is.name(code)) as.character(code) else deparse1(code)
}

# Goals have a `name`, a `value`, and the `loss` that the search lowers.
read_goals <- function(maximize, minimize, wanted, known) {
  read <- function(formulas, arg, sign) {
    formulas <- as_formulas(formulas, arg)
    Map(formulas, rlang::names2(formulas), f = function(formula, name) {
      goal <- read_code(formula[[2]], environment(formula), known, arg)
      aim <- if (sign < 0) "highest" else "lowest"
      c(goal, name = if (nzchar(name)) name else goal$text, aim = aim, loss = function(values) {
        sign * goal$value(values)
      })
    })
  }
  goals <- c(read(maximize, "maximize", -1), read(minimize, "minimize", 1))
  goals <- unname(c(goals, read_wanted(wanted, known, length(goals) + length(wanted) > 1)))
  if (length(goals) == 0) {
    abort_selfx("argument", "Give a goal: `maximize`, `minimize` or `wanted`.")
  }
  names <- pluck(goals, "name", "")
  if (anyDuplicated(names) > 0) {
    abort_selfx("argument", quote_names(names[anyDuplicated(names)]), " is the name of two goals.")
  }
  goals
}

# Among `several` goals, a distance from the wanted value counts as none up to this share of the
# target's spread. Otherwise its last digits would outweigh the other goals.
wanted_tolerance <- 0.005

read_wanted <- function(wanted, known, several) {
  if (length(wanted) > 0 && (!rlang::is_named(wanted) || !is.numeric(unlist(wanted)))) {
    rule <- "named numbers, such as c(strength = 40). For a class, use `maximize`"
    abort_argument("wanted", rule, wanted)
  }
  Map(as.list(wanted), names(wanted), f = function(number, name) {
    number <- check_number(number, paste0("wanted$", name))
    goal <- read_code(as.name(name), baseenv(), known, "wanted")
    c(goal, name = name, wanted = number, aim = "nearest", loss = function(values) {
      pmax(abs(goal$value(values) - number) - several * wanted_tolerance * goal$spread, 0)
    })
  })
}

# Conditions have a `slack`, which is not negative where they hold, and its usual `scale`.
read_conditions <- function(subject, known) {
  parts <- lapply(as_formulas(subject, "subject"), function(formula) {
    lapply(conjuncts(formula[[2]]), read_condition, environment(formula), known)
  })
  as.list(unlist(unname(parts), recursive = FALSE))
}

conjuncts <- function(code) {
  if (rlang::is_call(code, c("(", "&", "&&"))) {
    unlist(lapply(as.list(code)[-1], conjuncts))
  } else {
    list(code)
  }
}

read_condition <- function(code, env, known) {
  read <- function(part, ...) read_code(part, env, known, "subject", ...)
  whole <- read(code, is.logical, "TRUE or FALSE")
  compares <- rlang::is_call(code, c(">=", ">", "<=", "<", "=="))
  sides <- if (compares) lapply(as.list(code)[-1], read, function(x) TRUE)
  if (!compares || !all(vapply(sides, function(side) is.numeric(side$value(known$values)), TRUE))) {
    slack <- function(values) ifelse(whole$value(values), 1, -1)
    return(c(whole, slack = slack, scale = 1, is_equality = FALSE))
  }
  is_equality <- rlang::is_call(code, "==")
  if (is_equality && length(whole$outputs) > 0) {
    abort_selfx(
      "argument", quote_code(whole$text), " in `subject` asks for an exact value of a target, ",
      "which no settings can promise. Give a range, or use `wanted`."
    )
  }
  sign <- if (rlang::is_call(code, c("<=", "<"))) -1 else 1
  # A strict comparison fails by the least amount where its sides are equal.
  least <- if (rlang::is_call(code, c("<", ">"))) .Machine$double.xmin else 0
  slack <- function(values) sign * (sides[[1]]$value(values) - sides[[2]]$value(values)) - least
  sizes <- unlist(lapply(sides, function(side) abs(side$value(known$values))))
  spread <- stats::sd(slack(known$values), na.rm = TRUE)
  scale <- max(spread, 0.01 * stats::median(sizes, na.rm = TRUE), 1e-100, na.rm = TRUE)
  c(whole, slack = slack, scale = scale, is_equality = is_equality, left = sides[[1]]$value)
}

# The `value` of some `code`, and its `spread` in the runs. Code such as max(a, b) is run a row at a
# time.
read_code <- function(code, env, known, arg, fits = is.numeric, kind = "a number") {
  text <- code_text(code)
  for (model in known$models) code <- with_target_names(code, model, arg != "subject")
  symbols <- global_names(as.function(list(code)))$variables
  used <- intersect(symbols, names(known$values))
  check_known_names(setdiff(symbols, used), env, known, arg)
  ordered <- intersect(used, names(known$orders))
  at_once <- function(values) {
    values[ordered] <- Map(factor, values[ordered], known$orders[ordered], ordered = TRUE)
    eval(code, values[used], env)
  }
  by_row <- function(values) unlist(.mapply(function(...) at_once(list(...)), values[used], NULL))
  rows <- if (length(used) > 0) length(known$values[[1]]) else 1
  tried <- tryCatch(
    suppressWarnings(if (length(used) > 0) by_row(known$values) else at_once(list())),
    error = function(cause) {
      abort_selfx("formula", quote_code(text), " cannot be computed: ", conditionMessage(cause))
    }
  )
  gives <- fits(tried) && length(tried) == rows && !all(is.na(tried))
  if (!gives || (length(used) == 0 && !missing(kind))) {
    abort_selfx(
      "formula", quote_code(text), " in `", arg, "` must give ", kind, " for each setting."
    )
  }
  same <- all.equal(attempt(suppressWarnings(c(at_once(known$values)))), tried, check.names = FALSE)
  compute <- if (isTRUE(same)) at_once else by_row
  list(
    text = text, inputs = intersect(used, known$inputs), outputs = setdiff(used, known$inputs),
    value = function(values) suppressWarnings(c(compute(values))),
    spread = if (is.numeric(tried)) max(stats::sd(tried[is.finite(tried)]), 0, na.rm = TRUE) else 0
  )
}

check_known_names <- function(names, env, known, arg) {
  is_value <- function(name) !is.null(get0(name, env)) && !is.function(get0(name, env))
  valueless <- intersect(names, known$valueless)
  if (length(valueless) > 0) {
    abort_selfx(
      "column", "`", arg, "` names ", quote_names(valueless), ", which the model does not use and ",
      "has kept no values of. Give its values in `fixed` or `limits`."
    )
  }
  columns <- unlist(lapply(known$models, function(model) {
    c(model$offered, model$design$target$columns)
  }))
  unknown <- names[!vapply(names, is_value, TRUE) | names %in% columns]
  if (length(unknown) > 0) {
    outputs <- setdiff(names(known$values), known$inputs)
    abort_selfx(
      "column", "`", arg, "` names ", quote_names(unknown), ". It can use ",
      if (length(outputs) > 0) paste0(quote_names(outputs), ", and "), "the inputs ",
      quote_names(known$inputs, most = 12), "."
    )
  }
}

inverses <- list(
  log = quote(exp(.y)), log10 = quote(10^.y), log2 = quote(2^.y), log1p = quote(expm1(.y)),
  sqrt = quote(pmax(.y, 0)^2)
)

# `code` in the names of a `model`'s outputs. A target `log(y)` is one name, and `y` its inverse. In
# a goal, `grade == "A"` is the probability of A.
with_target_names <- function(code, model, is_goal) {
  target <- model$design$target
  name <- as.name(model$target)
  is_target <- function(part) identical(code_text(part), target$name) && is.language(part)
  if (rlang::is_call(code, c("==", "!=", "%in%")) && is_target(code[[2]])) {
    check_named_classes(code[[3]], model)
  }
  class <- if (is_goal) class_sought(code, model$outcome, is_target)
  if (!is.null(class)) {
    as.name(c(class_outputs(model)[model$outcome$labels == class], class)[1])
  } else if (is_target(code)) {
    name
  } else if (is.call(code)) {
    as.call(c(code[[1]], lapply(as.list(code)[-1], with_target_names, model, is_goal)))
  } else if (rlang::is_call(target$call, names(inverses), 1) && identical(code, target$call[[2]])) {
    do.call(substitute, list(inverses[[as.character(target$call[[1]])]], list(.y = name)))
  } else {
    code
  }
}

# The class whose probability a goal's `code` stands for, or NULL.
class_sought <- function(code, outcome, is_target) {
  if (has_classes(outcome) && rlang::is_call(code, "==") && is_target(code[[2]])) {
    as.character(code[[3]])
  } else if (is_target(code) && is_yes_or_no(outcome)) {
    "TRUE"
  }
}

check_named_classes <- function(code, model) {
  labels <- model$outcome$labels
  unknown <- if (length(labels) > 0) setdiff(Filter(is.character, as.list(code)), labels)
  if (length(unknown) > 0) {
    abort_selfx(
      "argument", quote_names(model$target), " has no class ", quote_text(unknown[[1]]),
      ". Its classes are ", enumerate(quote_text(labels)), "."
    )
  }
}

# As quote_names(), for code that may have backticks of its own.
quote_code <- function(text) {
  ifelse(grepl("`", text, fixed = TRUE), text, paste0("`", text, "`"))
}

# The outputs that are the probabilities of a model's classes. An input keeps its own name.
class_outputs <- function(model) {
  labels <- model$outcome$labels
  paste0(ifelse(labels %in% offered_inputs(list(model)), ".prob_", ""), labels, recycle0 = TRUE)
}

is_yes_or_no <- function(outcome) {
  setequal(outcome$labels, c("FALSE", "TRUE"))
}

# The `inputs` or the `outputs` of some goals or conditions.
names_in <- function(items, part) {
  unique(unlist(lapply(items, `[[`, part)))
}
