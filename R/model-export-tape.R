# A tape collects instructions on numbers, for core/src/export/columns.rs. The columns and the
# results of the instructions are nodes, each known by its position. A value is one of:
#
# * `nodes`, one for each of its columns. A `logical` one is 0, 1 or NaN.
# * `values` of R, one of which each row has; the node `index` says which, from 0.
# * a `constant`.

new_tape <- function(columns) {
  list2env(list(instructions = list(), count = columns))
}

emit <- function(tape, operator, ..., numbers = numeric()) {
  instruction <- list(operator = operator, takes = as.integer(c(...)), numbers = as.double(numbers))
  tape$instructions[[length(tape$instructions) + 1]] <- instruction
  tape$count <- tape$count + 1L
}

emit_number <- function(tape, number) {
  emit(tape, "Number", numbers = number)
}

# `operator` on a node and a number.
emit_with <- function(tape, operator, node, number) {
  emit(tape, operator, node, emit_number(tape, number))
}

# The `node`, or `instead` where any of the `others` is missing.
unless_missing <- function(tape, node, others, instead = NaN) {
  for (other in others) {
    node <- emit(tape, "Where", emit(tape, "IsNaN", other), emit_number(tape, instead), node)
  }
  node
}

# A value's nodes, or NULL if it holds no numbers.
nodes_of <- function(tape, value) {
  contents <- value$values %||% value$constant
  if (is.null(contents)) {
    return(value$nodes)
  }
  if (is.factor(contents) || !is.atomic(contents) || is.character(contents)) {
    return(NULL)
  }
  if (is.null(value$index)) {
    return(if (length(contents) == 1) emit_number(tape, contents))
  }
  apply(as.matrix(contents), 2, function(column) {
    emit(tape, "LookUp", value$index, numbers = column)
  })
}

# One `node` as a choice among the `points`, the stretches around them, and a missing value.
among_points <- function(tape, node, points) {
  points <- sort(unique(points[is.finite(points)]))
  margin <- pi * max(abs(points), 1)
  between <- (c(min(points, 0) - margin, points) + c(points, max(points, 0) + margin)) / 2
  # No label is such a number.
  between <- between + 1e-7 * pi * diff(c(min(points, 0) - margin, points, max(points, 0) + margin))
  values <- c(utils::head(c(rbind(between, c(points, NA))), -1), NA)
  counts <- lapply(c("Above", "NotBelow"), emit, tape = tape, node, numbers = c(points, Inf))
  index <- emit(
    tape, "Min", emit(tape, "Add", unlist(counts)), emit_number(tape, length(values) - 2)
  )
  list(index = unless_missing(tape, index, node, length(values) - 1), values = values)
}

as_choice <- function(tape, value) {
  if (isTRUE(value$logical) && length(value$nodes) == 1) {
    list(index = unless_missing(tape, value$nodes, value$nodes, 2), values = c(FALSE, TRUE, NA))
  } else if (is.null(value$nodes)) {
    value
  }
}

# The function `f` of `args`, which are choices or constants, on every combination of them.
tabulated <- function(tape, f, args) {
  varied <- which(lengths(lapply(args, `[[`, "index")) > 0)
  sizes <- vapply(args[varied], function(choice) NROW(choice$values), 0)
  if (prod(sizes) > 1e6) {
    return(NULL)
  }
  index <- emit_number(tape, 0)
  for (k in rev(seq_along(varied))) {
    index <- emit(tape, "Add", emit_with(tape, "Mul", index, sizes[k]), args[[varied[k]]]$index)
  }
  given <- lapply(args, `[[`, "constant")
  given[varied] <- Map(
    take_cells, lapply(args[varied], `[[`, "values"), expand.grid(lapply(sizes, seq_len))
  )
  list(index = index, values = suppressWarnings(do.call(f, given)))
}

# The polynomial of a `degree` through `f`, between each two of the `knots` and beyond them.
piecewise <- function(tape, node, f, knots, degree) {
  knots <- sort(unique(knots))
  edges <- c(knots[1] - diff(range(knots)), knots, knots[length(knots)] + diff(range(knots)))
  nodes <- (1 + cos((seq(0, degree) + 0.5) * pi / (degree + 1))) / 2
  pieces <- lapply(seq_len(length(edges) - 1), function(k) {
    solve(
      outer(nodes, seq(0, degree), `^`), as.matrix(unclass(f(edges[k] + nodes * diff(edges)[k])))
    )
  })
  piece <- emit(tape, "NotBelow", node, numbers = knots)
  of_piece <- function(numbers) emit(tape, "LookUp", piece, numbers = numbers)
  share <- emit(tape, "Div", emit(tape, "Sub", node, of_piece(edges)), of_piece(diff(edges)))
  vapply(seq_len(ncol(pieces[[1]])), FUN.VALUE = 0L, function(j) {
    terms <- lapply(
      rev(seq(0, degree)), function(power) of_piece(vapply(pieces, `[`, 0, power + 1, j))
    )
    Reduce(function(sum, term) emit(tape, "Add", emit(tape, "Mul", sum, share), term), terms)
  })
}
