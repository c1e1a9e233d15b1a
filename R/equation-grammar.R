#' A grammar for equations
#'
#' [equation.discovery()] draws expressions from a probabilistic grammar. This function learns the
#' probabilities from formulas of your own field, by counting the rules that they use, as in
#' Chaushevska, Todorovski, Brence and Dzeroski, "Learning the Probabilities in Probabilistic
#' Context-Free Grammars for Arithmetical Expressions from Equation Corpora". The formulas are only
#' read, never evaluated.
#'
#' S is a sum, F a product and T one of its factors: a constant C, a variable V or a call R.
#' Numbers, `pi` and `e` are constants. `ln`, `log2` and `log10` count as `log`, and a leading sign
#' is ignored.
#'
#' @param formulas Text such as `"k * exp(-E / (R * T))"`, R formulas, calls or an [expression()].
#'   Of `y ~ ...` and `y = ...` the right side counts. `"feynman"`, `"wikipedia"` or `"hand"` alone
#'   gives that published grammar.
#' @param smoothing The number of imagined uses of each symbol, spread over its rules as in the mean
#'   of the published grammars. With 0, a rule that your formulas lack is never drawn.
#' @return A list whose `rules` is a data frame with each `rule`, its `count` and its `probability`.
#' @export
#' @examples
#' equation.grammar(c("k0 * exp(-E / (R * T))", "mu * S / (K + S)", "Cd * A * sqrt(2 * dp / rho)"))
equation.grammar <- function(formulas, smoothing = 2) {
  check_given("formulas")
  smoothing <- check_number(smoothing, "smoothing", 0)
  published <- rust("grammars")
  rule <- published$rule
  symbol <- substr(rule, 1, 1)
  shares <- function(weights) weights / stats::ave(weights, symbol, FUN = sum)
  if (rlang::is_string(formulas, published_grammars)) {
    count <- NA_integer_
    probability <- shares(published[[formulas]])
  } else {
    count <- tabulate(match(unlist(lapply(read_corpus(formulas), sum_rules)), rule), length(rule))
    prior <- shares(Reduce(`+`, published[published_grammars]))
    probability <- shares(count + smoothing * prior)
    probability[is.nan(probability)] <- 0
  }
  sealed(structure(list(rules = data.frame(rule, count, probability)), class = "selfx_grammar"))
}

published_grammars <- c("feynman", "wikipedia", "hand")

read_corpus <- function(formulas) {
  if (is.call(formulas) || is.name(formulas)) formulas <- list(formulas)
  if (length(formulas) == 0 || !(is.vector(formulas) || is.factor(formulas))) {
    abort_argument("formulas", "some formulas, as text or calls", formulas)
  }
  lapply(as.list(formulas), function(formula) {
    if (is.factor(formula) || is.character(formula)) {
      text <- as.character(formula)
      formula <- tryCatch(str2lang(text), error = function(cause) {
        abort_selfx("formula", "The formula ", quote_text(text[1]), " is not valid R.")
      })
    }
    if (is.expression(formula) && length(formula) == 1) formula <- formula[[1]]
    if (rlang::is_call(formula, c("~", "=", "==", "<-"))) formula[[length(formula)]] else formula
  })
}

# The rules that derive `call` from a `symbol` of the grammar, as a chain of `part`s that the
# `operators` join: a sum S of terms F, or a term F of factors T.
chain_rules <- function(call, symbol, operators, part, part_rules) {
  rules <- paste(symbol, "->", part)
  while (rlang::is_call(call, operators, n = 2)) {
    rules <- c(
      rules, paste(symbol, "->", symbol, as.character(call[[1]]), part), part_rules(call[[3]])
    )
    call <- call[[2]]
  }
  c(rules, part_rules(call))
}

sum_rules <- function(call) {
  chain_rules(call, "S", c("+", "-"), "F", function(term) {
    chain_rules(term, "F", c("*", "/"), "T", factor_rules)
  })
}

factor_rules <- function(call) {
  if (rlang::is_call(call, c("+", "-"), n = 1)) {
    return(factor_rules(call[[2]]))
  }
  if (is.numeric(call) || rlang::is_symbol(call, c("pi", "e"))) {
    "T -> C"
  } else if (is.name(call)) {
    "T -> V"
  } else {
    c("T -> R", call_rules(call))
  }
}

call_rules <- function(call) {
  aliases <- c(ln = "log", log2 = "log", log10 = "log", arcsin = "asin", I = "", `(` = "")
  functions <- c(
    "", "sin", "asin", "log", "tanh", "cos", "exp", "abs", "sinh", "cosh", "factorial", "tan",
    "sqrt"
  )
  name <- if (is.call(call)) deparse1(call[[1]]) else NA
  if (name %in% names(aliases)) name <- aliases[[name]]
  unbracket <- function(call) if (rlang::is_call(call, "(")) call[[2]] else call
  if (rlang::is_call(call, "^", n = 2)) {
    c("R -> (S)^(S)", sum_rules(unbracket(call[[2]])), sum_rules(unbracket(call[[3]])))
  } else if (rlang::is_call(call, c("+", "-", "*", "/"), n = 2)) {
    c("R -> (S)", sum_rules(call))
  } else if (name %in% functions && length(call) == 2) {
    c(paste0("R -> ", name, "(S)"), sum_rules(call[[2]]))
  } else {
    abort_selfx(
      "formula", "The grammar has no rule for ", quote_names(deparse1(call)), ". It knows ",
      "+ - * / ^ and, with one argument, ", enumerate(functions[-1], most = Inf), "."
    )
  }
}

#' @export
print.selfx_grammar <- function(x, ...) {
  x <- open_saved(x)
  say("A grammar for equations")
  rules <- x$rules[x$rules$probability > 0, ]
  print_table(rules[colSums(!is.na(rules)) > 0], most = Inf)
  invisible(x)
}
