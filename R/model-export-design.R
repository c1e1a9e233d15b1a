# A model of one target as core/src/export takes it.

export_target <- function(model, level) {
  design <- model$design
  names <- columns_of(design$inputs)
  columns <- lapply(names, export_column, design)
  lines <- names(model$line_offsets)
  if (length(lines) > 0) columns <- c(columns, list(label_column(design$group, lines)))
  tape <- new_tape(length(columns))
  values <- stats::setNames(
    Map(column_value, names, seq_along(names), list(design), list(tape)), names
  )
  terms <- lapply(design$inputs, export_term, values, design, tape)
  predictor <- export_predictor(model, level)
  if (length(lines) > 0) {
    line <- unless_missing(tape, length(columns), length(columns), 0)
    predictor$line_offset <- emit(tape, "LookUp", line, numbers = c(0, model$line_offsets))
  }
  looks_back <- uses_history(design)
  c(design[c("features", "fills_gaps", "needs_input")], list(
    columns = columns, steps = tape$steps, terms = terms, measured = measured_inputs(design),
    series = list(
      group = if (looks_back && !is.null(design$time$group)) as_utf8(design$time$group),
      carry = if (looks_back) design$time$lags else 0, delay = min(design$time$delay, max_rows),
      does_without = isTRUE(design$does_without)
    ),
    known = if (!is.null(design$ages)) {
      c(
        lapply(design$ages[c("oldest", "usual")], as.double), term = inputs_with(design, "known"),
        longest_rest = design$time$longest_rest,
        held_within = if (identical(design$sampling$filling, "held")) design$sampling$bridge + 1
      )
    },
    shutdown = if (!is.null(design$shutdown)) c(design$shutdown, scale = min(model$scales)),
    support = model$support, predictor = predictor, bounds = as.double(model$outcome$bounds),
    fallback = if (!is.null(model$fallback)) export_predictor(model$fallback, level)
  ))
}

export_predictor <- function(predictor, level) {
  ends <- if (!is.null(predictor$errors)) {
    rust("interval_ends", list(scores = as_scores(predictor), level = level))$value
  }
  list(
    members = predictor$members, offset = predictor$offset, noise = predictor$noise,
    ends = as.double(ends), carry = predictor$carry
  )
}

# The labels of a column in training, or NULL.
labels_of <- function(name, design) {
  if (design$readers[[name]]$kind == "category") {
    bare <- Find(function(term) !is_computed(term) && term$columns == name, design$inputs)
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
    label_column(name, labels, reader$na)
  }
}

# ONNX compares text exactly, so the file lists the spellings that predict() meets most.
label_column <- function(name, labels, na = NULL) {
  labels <- as_utf8(labels)
  title <- paste0(toupper(substr(labels, 1, 1)), tolower(substring(labels, 2)))
  words <- replace_all("(^| )(.)", "\\1\\U\\2", tolower(labels))
  cased <- c(labels, toupper(labels), tolower(labels), title, words)
  spellings <- unique(
    c(cased, "", " ", stats::na.omit(as_labels(na)), paste0(cased, " "), paste0(" ", cased))
  )
  numbers <- match_levels(without_declared(spellings, na), labels)
  list(
    name = as_utf8(name), spellings = as_utf8(spellings),
    numbers = replace(numbers, is.na(numbers), -1)
  )
}

# As model-export-steps.R has values. `step` is the column's own.
column_value <- function(name, step, design, tape) {
  labels <- labels_of(name, design)
  reader <- design$readers[[name]]
  if (!is.null(labels)) {
    values <- read_labels(c("<a label that is not known>", labels, NA), reader)
    list(
      index = unless_missing(tape, step, step, length(labels) + 1), values = values, column = step
    )
  } else if (reader$kind == "clock") {
    list(steps = wall_steps(step, reader$zone, tape), column = step)
  } else {
    list(steps = step, column = step)
  }
}

# The wall clock of a `zone`, from seconds since 1970. Without a zone, the column holds days.
wall_steps <- function(step, zone, tape) {
  if (is.null(zone)) {
    return(emit_with(tape, "Mul", step, 86400))
  }
  offset_at <- function(seconds) wall_clock(.POSIXct(seconds, zone), "", zone) - seconds
  days <- 86400 * seq(0, 130 * 365)
  changes <- vapply(days[which(diff(offset_at(days)) != 0)], FUN.VALUE = 0, function(day) {
    times <- day + 900 * 0:96
    times[which(diff(offset_at(times)) != 0)[1] + 1]
  })
  period <- emit(tape, "NotBelow", step, numbers = c(-Inf, changes))
  emit(tape, "Add", step, emit(tape, "LookUp", period, numbers = offset_at(c(0, 0, changes))))
}

export_term <- function(term, values, design, tape) {
  own <- values[term$columns]
  value <- if (is_computed(term)) translate_term(term, own, design, tape) else own[[1]]
  step <- if (is.null(value$index)) {
    if (is.null(term$levels)) value$steps[term$part %||% 1]
  } else {
    emit(tape, "LookUp", value$index, numbers = term_numbers(term, value$values))
  }
  if (is.null(step)) {
    abort_selfx(
      "export", "ONNX cannot express the term ", quote_names(term$name),
      ". Make it a column of the ",
      "table, fit the model again, and compute that column where the model runs. ?model.export ",
      "lists the functions that can be exported."
    )
  }
  list(
    step = step, is_label = !is.null(term$levels), extremes = term$extremes,
    reads = if (is_computed(term)) pluck(own, "column", 0L) else integer()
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
