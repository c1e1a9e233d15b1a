# From the trees of core/src/engines/expression to R calls and text.

# `names` are those of the inputs. They become symbols, and are never parsed.
tree_call <- function(tree, names) {
  terms <- with_plain_signs(tree$terms)
  # A positive term reads best in front, and a lone number at the end.
  is_negative <- pluck(terms, "coefficient", 0) < 0
  is_number <- lengths(lapply(terms, `[[`, "factors")) == 0
  terms <- terms[order(is_negative, is_number)]
  call <- term_call(terms[[1]], terms[[1]]$coefficient, names)
  for (term in terms[-1]) {
    sign <- if (term$coefficient < 0) "-" else "+"
    call <- call(sign, call, term_call(term, abs(term$coefficient), names))
  }
  call
}

# Whether a function changes its sign with its argument's, or ignores that sign.
odd_functions <- c("(", "sin", "asin", "tanh", "sinh", "tan")
even_functions <- c("cos", "cosh", "abs")

# The `terms` of a sum with as few leading minus signs as the symmetries of their functions allow:
# `a * sin(b)` for `-a * sin(-b)`, and `a * (c - b)` for `-a * (b - c)`.
with_plain_signs <- function(terms) {
  terms <- lapply(terms, function(term) {
    for (k in seq_along(term$factors)) {
      signs <- inner_signs(term$factors[[k]])
      if (length(signs) > 0 && all(signs < 0)) term <- with_factor_negated(term, k)
    }
    term
  })
  if (all(pluck(terms, "coefficient", 0) < 0)) {
    for (j in seq_along(terms)) {
      k <- Position(f = function(factor) {
        any(inner_signs(factor) < 0) && factor$call %in% odd_functions && factor$power %% 2 == 1
      }, terms[[j]]$factors)
      if (!is.na(k)) {
        return(replace(terms, j, list(with_factor_negated(terms[[j]], k))))
      }
    }
  }
  terms
}

# The signs of the terms within a `factor`, or NULL if they cannot be turned.
inner_signs <- function(factor) {
  is_odd <- isTRUE(factor$call %in% odd_functions) && factor$power == round(factor$power)
  if (is_odd || isTRUE(factor$call %in% even_functions)) {
    sign(pluck(with_plain_signs(factor$of$terms), "coefficient", 0))
  }
}

# The same `term`, written with the opposite argument in its factor number `k`.
with_factor_negated <- function(term, k) {
  factor <- term$factors[[k]]
  term$factors[[k]]$of$terms <- lapply(factor$of$terms, function(inner) {
    replace(inner, "coefficient", -inner$coefficient)
  })
  if (factor$call %in% odd_functions) term$coefficient <- term$coefficient * (-1)^factor$power
  term
}

term_call <- function(term, coefficient, names) {
  above <- pluck(term$factors, "power", 0) > 0
  factors <- lapply(term$factors, factor_call, names)
  times <- function(a, b) call("*", a, b)
  top <- c(if (abs(coefficient) != 1 || !any(above)) coefficient, factors[above])
  if (coefficient == -1 && any(above)) top[[1]] <- call("-", top[[1]])
  call <- Reduce(times, top)
  if (any(!above)) {
    below <- Reduce(times, factors[!above])
    call <- call("/", call, if (sum(!above) > 1) call("(", below) else below)
  }
  call
}

# With its power made positive.
factor_call <- function(factor, names) {
  power <- abs(factor$power)
  inner <- if (is.null(factor$input)) tree_call(factor$of, names) else as.name(names[factor$input])
  if (power == 0.5 && !isTRUE(factor$call != "(")) {
    return(call("sqrt", inner))
  }
  base <- if (is.null(factor$input)) call(factor$call, inner) else inner
  # Thirds and sixths have no short decimal form.
  sixths <- round(6 * power)
  exponent <- if (abs(6 * power - sixths) < 1e-12 && sixths %% 3 != 0) {
    common <- 2 - sixths %% 2
    call("(", call("/", sixths / common, 6 / common))
  } else {
    power
  }
  if (power == 1) base else if (power == 0.5) call("sqrt", base) else call("^", base, exponent)
}

call_text <- function(call) {
  paste(trimws(deparse(call, width.cutoff = 500, backtick = TRUE)), collapse = " ")
}

# With its numbers cut to four digits.
short_call <- function(call) {
  if (is.call(call)) {
    as.call(lapply(call, short_call))
  } else if (is.double(call)) {
    signif(call, 4)
  } else {
    call
  }
}
