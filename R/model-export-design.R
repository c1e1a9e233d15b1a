# A model of one target as core/src/export takes it.

export_target <- function(model) {
  design <- model$design
  plan <- new_reading_plan(design)
  names <- columns_of(design$inputs)
  columns <- lapply(names, export_column, design)
  # The time and the group are read once more for their own purposes, whether they are inputs or
  # not.
  add_column <- function(column) {
    columns[[length(columns) + 1]] <<- column
    length(columns)
  }
  time <- if (plan$looks_back) design$time
  lines <- union(names(model$lines), names(model$line_offsets))
  time_column <- if (!is.null(time$column)) add_column(list(name = as_utf8(time$column)))
  group_column <- if (!is.null(time$group) || length(model$line_offsets) > 0) {
    is_number <- design$group %in% names && is.null(labels_of(design$group, design))
    labels <- if (!is_number) as_utf8(as.character(lines))
    add_column(list(name = as_utf8(design$group), labels = labels))
  }
  tape <- new_tape(length(columns))
  values <- stats::setNames(
    Map(column_value, names, seq_along(names), list(design), list(tape)), names
  )
  target <- list(
    model = core_model(model), columns = columns,
    terms = export_terms(values, design, tape),
    times = if (isTRUE(time$wall)) wall_seconds(time_column, time$zone, tape) else time_column,
    series = if (!is.null(time$group)) group_column,
    lines = if (length(model$line_offsets) > 0) {
      export_lines(group_column, columns[[group_column]], names(model$line_offsets), tape)
    },
    raw_target = if (!is.null(plan$raw)) match(plan$raw, names),
    increases = core_increases(design), constants = constant_inputs(design)
  )
  c(target, list(instructions = tape$instructions))
}

# Each row's position among the lines that have `offsets`, or 0. `value` is that of the `column`.
export_lines <- function(value, column, offsets, tape) {
  if (is.null(column$labels)) {
    choice <- among_points(tape, value, suppressWarnings(as.double(offsets)))
    positions <- match(choice$values, suppressWarnings(as.double(offsets)), 0, incomparables = NA)
    return(emit(tape, "LookUp", choice$index, numbers = positions))
  }
  positions <- c(0, match(column$labels, as_utf8(offsets), 0))
  emit(tape, "LookUp", unless_missing(tape, value, value, 0), numbers = positions)
}

# The labels of a column in training, or NULL.
labels_of <- function(name, design) {
  if (design$readers[[name]]$kind == "category") {
    bare <- Find(
      function(term) !is_computed(term) && identical(unname(term$columns), name), design$inputs
    )
    as.character(design$readers[[name]]$levels %||% bare$levels)
  }
}

export_column <- function(name, design) {
  labels <- labels_of(name, design)
  reader <- design$readers[[name]]
  if (is.null(labels)) {
    list(
      name = as_utf8(name), codes = c(reader$codes, declared_numbers(reader$na)),
      plausible = reader$plausible
    )
  } else {
    missing <- as.character(stats::na.omit(as_labels(reader$na)))
    list(name = as_utf8(name), labels = as_utf8(labels), missing = as_utf8(missing))
  }
}

# As model-export-tape.R has values. `node` is the column's own.
column_value <- function(name, node, design, tape) {
  labels <- labels_of(name, design)
  reader <- design$readers[[name]]
  if (!is.null(labels)) {
    values <- read_labels(c("<a label that is not known>", labels, NA), reader)
    list(
      index = unless_missing(tape, node, node, length(labels) + 1), values = values, column = node
    )
  } else if (reader$kind == "clock") {
    list(nodes = wall_seconds(node, reader$zone, tape), column = node)
  } else {
    list(nodes = node, column = node)
  }
}

# The wall clock of a `zone`, from seconds since 1970. Without a zone, the column holds days.
wall_seconds <- function(node, zone, tape) {
  if (is.null(zone)) {
    return(emit_with(tape, "Mul", node, 86400))
  }
  changes <- zone_changes(zone, day_seconds * c(0, zone_days[2]))
  period <- emit(tape, "NotBelow", node, numbers = c(-Inf, changes$at))
  emit(
    tape, "Add", node,
    emit(tape, "LookUp", period, numbers = c(changes$offsets[1], changes$offsets))
  )
}

export_terms <- function(values, design, tape) {
  terms <- lapply(design$inputs, export_term, values, design, tape)
  # As in read_for_forecast(), such a term is never undefined in a row of its own.
  unknown <- if (!is.null(design$forecast)) !is_known_ahead(design)
  replace(terms, unknown, lapply(terms[unknown], replace, "reads", list(integer())))
}

export_term <- function(term, values, design, tape) {
  if (is_age(term)) {
    return(list(value = emit_number(tape, 0), reads = integer()))
  }
  columns <- values[term$columns]
  value <- if (is_computed(term)) translate_term(term, columns, design, tape) else columns[[1]]
  node <- if (is.null(value$index)) {
    if (is.null(term$levels)) value$nodes[term$part %||% 1]
  } else {
    emit(tape, "LookUp", value$index, numbers = term_numbers(term, value$values))
  }
  if (is.null(node)) {
    abort_selfx(
      "export", "ONNX cannot express the term ", quote_names(term$name),
      ". Make it a column of the table, fit the model again, and compute that column where the ",
      "model runs. ?model.export lists the functions that can be exported."
    )
  }
  list(
    value = node, extremes = term$extremes,
    reads = if (is_computed(term)) pluck(columns, "column", 0L) else integer()
  )
}

translate_term <- function(term, columns, design, tape) {
  readers <- design$readers[term$columns]
  is_plain <- function(reader) {
    reader$kind == "number" || !is.null(reader$levels) ||
      rlang::is_call(term$call, c("as.numeric", "as.double")) && is.name(term$call[[2]])
  }
  texts <- function(code) {
    if (is.call(code)) unlist(lapply(as.list(code), texts)) else if (is.atomic(code)) code
  }
  context <- list(
    tape = tape, columns = stats::setNames(columns, names(term$columns)), scope = design$scope,
    labels = c(unlist(strsplit(as.character(term$levels), ":", fixed = TRUE)), texts(term$call))
  )
  if (all(vapply(readers, is_plain, TRUE))) attempt(translate(term$call, context))
}
