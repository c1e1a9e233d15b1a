# From a formula to terms. A term has a `name`, and the `columns` that it reads. One that is
# computed has a `call`, whose symbols are the names of `columns`. `dotted` lists those of its
# columns that came in only through `.`.

# With more interactions than this, `.` only adds its columns, and the learners find the rest.
most_interactions <- 500

# Returns the `target`, the `inputs`, and the `scope` that their calls need besides the table.
# `reserved` columns do not come in through `.`.
read_formula <- function(formula, table, reserved) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    abort_argument("formula", "a formula with a target, such as y ~ . or y ~ a + b", formula)
  }
  target <- variable_term(formula[[2]], table)
  if (length(target$columns) == 0) find_columns(table, target$name)
  written <- expand_terms(formula[[3]])
  if (!written$has_intercept) {
    abort_selfx(
      "formula", "`formula` leaves out the intercept, and every model of selfX has one. Remove ",
      "the `- 1` or `0 +`. For a line through the origin, use lm()."
    )
  }
  is_dot <- vapply(written$variables, identical, TRUE, quote(.))
  named <- lapply(written$variables[!is_dot], variable_term, table)
  added <- (seq_along(is_dot) %in% unlist(written$terms))[!is_dot]
  for (term in named[added]) check_term(term, target)
  offered <- if (any(is_dot)) {
    distinct <- named_columns(table)
    distinct[!as_utf8(distinct) %in% as_utf8(c(target$columns, reserved))]
  }
  inputs <- expand_dot(formula[[3]], written$variables[!is_dot], named, added, offered, table)
  scope <- formula_scope(c(list(target), named[added]), table, environment(formula))
  list(target = target, inputs = inputs, scope = scope)
}

# The `variables` of a formula's right-hand side, for each of its `terms` their numbers, and whether
# it `has_intercept`.
expand_terms <- function(side) {
  parsed <- tryCatch(
    stats::terms(stats::as.formula(call("~", side), emptyenv()), allowDotAsName = TRUE),
    error = function(cause) {
      abort_selfx("formula", "`formula` cannot be read: ", conditionMessage(cause), ".")
    }
  )
  if (!is.null(attr(parsed, "offset"))) {
    abort_selfx("formula", "`formula` has an offset. Subtract it from the target: I(y - a) ~ b.")
  }
  parts <- function(k) unname(which(attr(parsed, "factors")[, k] > 0))
  list(
    variables = as.list(attr(parsed, "variables"))[-1],
    has_intercept = attr(parsed, "intercept") == 1,
    terms = lapply(seq_along(attr(parsed, "term.labels")), parts)
  )
}

# The terms of `side` with the `offered` columns in place of `.`. The work of terms() grows with the
# square of the columns, so one stand-in takes the place of all that the formula does not name.
expand_dot <- function(side, variables, named, added, offered, table) {
  bare <- vapply(variables, is.name, TRUE)
  first_columns <- vapply(named, function(term) c(term$columns, NA)[[1]], "")
  shared <- which(bare & first_columns %in% offered)
  for (k in shared[!added[shared]]) named[[k]]$dotted <- first_columns[k]
  rest <- lapply(setdiff(offered, first_columns[shared]), column_term, dotted = TRUE)
  expand <- function(stand_ins) {
    symbols <- lapply(paste0(".dot", seq_len(stand_ins), recycle0 = TRUE), as.name)
    dot <- call("(", Reduce(function(a, b) call("+", a, b), c(symbols, variables[shared]), 1))
    expanded <- expand_terms(do.call(substitute, list(side, list(. = dot))))
    place <- match(expanded$variables, c(variables, symbols))
    lapply(expanded$terms, function(parts) place[parts])
  }
  stand_ins <- function(parts) sum(parts > length(named))
  trial <- expand(min(length(rest), 4))
  degree <- max(vapply(trial[lengths(trial) > 1], stand_ins, 0), 0)
  # Four stand-ins cannot show a higher degree.
  count <- if (degree == 4) 2^length(rest) else sum(choose(length(rest), seq_len(degree)))
  terms <- if (degree > 0 && count <= most_interactions) {
    lapply(expand(length(rest)), function(parts) interaction_term(c(named, rest)[parts], table))
  } else {
    unlist(recursive = FALSE, lapply(expand(min(length(rest), 1)), function(parts) {
      written <- named[parts[parts <= length(named)]]
      if (stand_ins(parts) == 0) list(interaction_term(written, table)) else c(rest, written)
    }))
  }
  terms <- as.list(terms[!duplicated(pluck(terms, "name", ""))])
  # What `.` brings comes first, in the table's order.
  dotted <- vapply(terms, function(term) is.null(term$call) && length(term$dotted) > 0, TRUE)
  terms[order(ifelse(dotted, match(pluck(terms, "name", ""), offered), Inf))]
}

column_term <- function(name, dotted = FALSE) {
  list(name = name, columns = name, dotted = if (dotted) name)
}

# The term for one of a formula's variables: a column, or a call.
variable_term <- function(variable, table) {
  if (is.name(variable)) {
    name <- as.character(variable)
    position <- symbol_positions(name, table)
    if (!is.na(position)) name <- names(table)[position]
    find_columns(table, name)
    return(column_term(name))
  }
  symbols <- global_names(as.function(list(variable)))$variables
  positions <- symbol_positions(symbols, table)
  symbols <- symbols[!is.na(positions)]
  columns <- portable_symbols(names(table)[positions[!is.na(positions)]], table)
  renamed <- stats::setNames(lapply(names(columns), as.name), symbols)
  list(
    name = deparse1(variable), columns = columns,
    call = do.call(substitute, list(variable, renamed))
  )
}

# In the C locale, R spells a symbol with escapes.
symbol_positions <- function(symbols, table) {
  positions <- match_columns(symbols, table)
  ifelse(is.na(positions), match(symbols, enc2native(as_utf8(names(table)))), positions)
}

# The `columns`, each named by a symbol that reads the same in any locale.
portable_symbols <- function(columns, table) {
  plain <- matches("^[ -~]{1,200}$", columns) & !matches("^[.]+[0-9]*$", columns)
  stats::setNames(columns, ifelse(plain, columns, paste0(".column", match(columns, names(table)))))
}

interaction_term <- function(parts, table) {
  if (length(parts) == 1) {
    return(parts[[1]])
  }
  calls <- lapply(parts, function(part) {
    part$call %||% as.name(names(portable_symbols(part$columns, table)))
  })
  all_of <- function(field) unique(unlist(lapply(parts, `[[`, field), use.names = FALSE))
  list(
    name = paste(all_of("name"), collapse = ":"),
    columns = portable_symbols(all_of("columns"), table),
    call = Reduce(function(a, b) call(":", a, b), calls), dotted = all_of("dotted")
  )
}

check_term <- function(term, target) {
  called <- setdiff(all.names(term$call), all.vars(term$call))
  if (any(c("lag", "lead", "shift", "diff") %in% called)) abort_other_rows(term)
  if (all(target$columns %in% term$columns)) {
    check_target_is_no_input(term$columns, target$columns[1])
  }
}
