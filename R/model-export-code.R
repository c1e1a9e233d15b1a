# Translates the call of a term into nodes (see model-export-tape.R). A translation is NULL where
# ONNX has no way to say it. `context` has the `tape`, the value of each of the `columns`, the
# `scope`, and the `labels` that a number might be made into.

# Calls that say the same of any label that the model has not seen, so a table can stand for them.
label_calls <- c(
  "==", "!=", "%in%", "!", "&", "|", "ifelse", "is.na", "outer", "factor", "as.factor", "ordered",
  "as.character", "relevel", "interaction", ":", "as.numeric", "as.double", "as.integer"
)

translate <- function(code, context) {
  if (!any(all.names(code) %in% names(context$columns))) {
    return(list(constant = evaluate_code(code, list(), context$scope)))
  }
  if (is.name(code)) {
    return(context$columns[[as.character(code)]])
  }
  name <- if (rlang::is_call(code, ns = c("", "base", "stats", "splines"))) rlang::call_name(code)
  if (is.null(name) || !is_standard(context$scope[[name]])) {
    return(NULL)
  }
  args <- lapply(as.list(code)[-1], translate, context)
  if (any(lengths(args) == 0)) {
    return(NULL)
  }
  if (name %in% c("(", "I")) {
    return(args[[1]])
  }
  f <- if (name == ":") interact else evaluate_code(code[[1]], list(), context$scope)
  on_labels(name, f, args, context) %||% on_numbers(name, f, args, context$tape)
}

# Whether the function that a model has under some name, if any, is still R's own.
is_standard <- function(f) {
  !is.function(f) || is.primitive(f) ||
    environmentName(environment(f)) %in% c("base", "stats", "splines")
}

on_labels <- function(name, f, args, context) {
  tape <- context$tape
  first <- args[[1]]
  if (length(first$nodes) == 1 && !isTRUE(first$logical)) {
    if (name %in% c("cut", "findInterval", "%in%") && length(args) > 1) {
      breaks <- (args$breaks %||% args[[2]])$constant
      args[[1]] <- if (is.numeric(breaks)) among_points(tape, first$nodes, breaks) else first
    } else if (name %in% c("factor", "as.factor", "ordered", "as.character")) {
      args[[1]] <- among_points(tape, first$nodes, suppressWarnings(as.double(context$labels)))
    }
  }
  args <- lapply(args, as_choice, tape = tape)
  if (name %in% c(label_calls, "cut", "findInterval") && all(lengths(args) > 0)) {
    tabulated(tape, f, args)
  }
}

on_numbers <- function(name, f, args, tape) {
  constants <- lapply(args[-1], `[[`, "constant")
  if (name %in% c("poly", "ns", "bs", "scale")) {
    x <- nodes_of(tape, args[[1]])
    sound <- length(x) == 1 && all(vapply(args[-1], rlang::has_name, TRUE, "constant"))
    return(
      if (sound) {
        list(nodes = basis_nodes(name, function(x) do.call(f, c(list(x), constants)), x, tape))
      }
    )
  }
  nodes <- lapply(args, nodes_of, tape = tape)
  if (any(lengths(nodes) == 0)) {
    return(NULL)
  }
  if (name == ":") {
    products <- outer(nodes[[1]], nodes[[2]], Vectorize(function(a, b) emit(tape, "Mul", a, b)))
    return(list(nodes = c(products)))
  }
  if (name == "cbind") {
    return(list(nodes = unname(unlist(nodes))))
  }
  if (all(lengths(nodes) == 1)) {
    # R squares by one product, to the last bit.
    is_square <- name == "^" && identical(constants[[1]], 2)
    if (is_square) arithmetic("*", nodes[c(1, 1)], tape) else arithmetic(name, nodes, tape)
  }
}

# The columns of the function `f` of the node `x`, with the numbers that it has from training.
basis_nodes <- function(name, f, x, tape) {
  sample <- suppressWarnings(f(c(1, 2, 4, 7)))
  facts <- attributes(sample)
  if (name == "scale") {
    centred <- emit_with(tape, "Sub", x, facts$`scaled:center` %||% 0)
    emit_with(tape, "Div", centred, facts$`scaled:scale` %||% 1)
  } else if (name != "poly") {
    knots <- c(facts$knots, facts$Boundary.knots)
    piecewise(tape, x, function(x) suppressWarnings(f(x)), knots, facts$degree)
  } else if (is.null(facts$coefs)) {
    Reduce(
      function(power, k) emit(tape, "Mul", power, x), seq_len(ncol(sample) - 1), x,
      accumulate = TRUE
    )
  } else {
    orthogonal_nodes(x, facts$coefs$alpha, facts$coefs$norm2, tape)
  }
}

# The three-term recurrence of orthogonal polynomials.
orthogonal_nodes <- function(x, alpha, norms, tape) {
  columns <- c(emit_number(tape, 0), emit_number(tape, 1))
  for (k in seq_along(alpha)) {
    raised <- emit(tape, "Mul", emit_with(tape, "Sub", x, alpha[k]), columns[k + 1])
    before <- emit_with(tape, "Mul", columns[k], norms[k + 1] / norms[k])
    columns <- c(columns, emit(tape, "Sub", raised, before))
  }
  unlist(Map(emit_with, list(tape), "Div", columns[-(1:2)], sqrt(norms[-(1:2)])))
}

onnx_operators <- list(
  unary = c(
    `-` = "Neg", abs = "Abs", sqrt = "Sqrt", exp = "Exp", log = "Log", sin = "Sin", cos = "Cos",
    tanh = "Tanh", floor = "Floor", ceiling = "Ceil", round = "Round", `+` = "Identity",
    as.numeric = "Identity", as.double = "Identity"
  ),
  binary = c(
    `+` = "Add", `-` = "Sub", `*` = "Mul", `/` = "Div", `^` = "Pow", pmin = "Min", pmax = "Max"
  ),
  test = c(
    `==` = "Equal", `<` = "Less", `>` = "Greater", `<=` = "LessOrEqual", `>=` = "GreaterOrEqual"
  )
)

# Functions of `a` and `b` in terms of those operators.
rewritten <- list(
  log10 = quote(log(a) / log(10)), log2 = quote(log(a) / log(2)), log1p = quote(log(1 + a)),
  expm1 = quote(exp(a) - 1), tan = quote(sin(a) / cos(a)), sinpi = quote(sin(pi * a)),
  cospi = quote(cos(pi * a)), plogis = quote(1 / (1 + exp(-a))), qlogis = quote(log(a / (1 - a))),
  sinh = quote((exp(a) - exp(-a)) / 2), cosh = quote((exp(a) + exp(-a)) / 2),
  sign = quote((a > 0) - (a < 0)), trunc = quote(sign(a) * floor(abs(a))),
  as.integer = quote(trunc(a)),
  log = quote(log(a) / log(b)), `!=` = quote(!(a == b)), `%/%` = quote(floor(a / b)),
  `%%` = quote(a - b * floor(a / b))
)

arithmetic <- function(name, nodes, tape) {
  count <- length(nodes)
  if (count == 1 && name %in% names(onnx_operators$unary)) {
    list(nodes = emit(tape, onnx_operators$unary[[name]], nodes[[1]]))
  } else if (name %in% names(onnx_operators$binary) && !"na.rm" %in% names(nodes)) {
    list(nodes = Reduce(function(a, b) emit(tape, onnx_operators$binary[[name]], a, b), nodes))
  } else if (name %in% names(onnx_operators$test)) {
    tested <- emit(tape, onnx_operators$test[[name]], unlist(nodes))
    list(nodes = unless_missing(tape, tested, nodes), logical = TRUE)
  } else if (name == "is.na") {
    list(nodes = emit(tape, "IsNaN", nodes[[1]]), logical = TRUE)
  } else if (name == "ifelse") {
    nodes <- unlist(as.list(match.call(ifelse, as.call(c(quote(ifelse), nodes))))[-1])
    list(nodes = unless_missing(tape, emit(tape, "Where", nodes), nodes[1]))
  } else if (count == length(intersect(c("a", "b"), all.vars(rewritten[[name]])))) {
    columns <- lapply(
      stats::setNames(nodes, c("a", "b")[seq_len(count)]), function(node) list(nodes = node)
    )
    translate(rewritten[[name]], list(tape = tape, columns = columns, scope = list()))
  }
}
