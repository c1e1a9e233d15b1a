# Reads the columns of a training table, repairs them, and notes in a reader for each how to read
# it again (see design-read.R).

# Returns the `columns`, their `readers`, the `summaries` among the rows, and for each column the
# `repairs` made. `computed` names the columns that calls and the target read, and
# `target` the one that is the target as it stands.
learn_columns <- function(table, names, computed, threads, target = NULL) {
  raw <- take_columns(table, names)
  check_memory(5 * nrow(table) * length(names))
  kinds <- vapply(raw, column_kind, "")
  if (!is.null(target) && holds_classes(raw[[target]])) kinds[[target]] <- "category"
  mark <- shared_mark(raw[kinds == "numeric text"])
  found <- Map(learn_column, raw, names, kinds, names %in% computed, list(mark))
  of_kind <- function(kind) vapply(found, function(column) column$reader$kind == kind, TRUE)
  numeric <- of_kind("number")
  x <- values_matrix(lapply(found[numeric], `[[`, "values"), nrow(table))
  check_magnitudes(x)
  dotted <- describe_dotted_thousands(x)
  if (!is.null(dotted)) abort_selfx("text", dotted)
  labels <- lapply(utils::head(found[of_kind("category") & kinds != "other"], 50), `[[`, "values")
  faults <- screen_matrix(x, threads, values_matrix(lapply(labels, label_codes), nrow(table)))
  found[numeric] <- Map(without_faults, found[numeric], faults$columns)
  columns <- lapply(found, `[[`, "values")
  if (length(faults$summaries) > 0) {
    columns[kinds != "other"] <- lapply(columns[kinds != "other"], replace, faults$summaries, NA)
  }
  list(
    columns = columns, readers = lapply(found, `[[`, "reader"), summaries = faults$summaries,
    repairs = lapply(found, `[[`, "repairs")
  )
}

# The column's `values`, its `reader`, and the `repairs` that its text needed.
learn_column <- function(x, name, kind, computed, mark) {
  if (kind == "numeric text") {
    read <- repair_numbers(x, name, mark)
    measure <- if (!is.null(read$unit)) list(unit = read$unit)
    reader <- list(kind = "number", mark = read$mark, measure = measure)
    return(list(values = read$values, reader = reader, repairs = c(read[-1], from_text = TRUE)))
  }
  reader <- if (kind == "time" || (computed && is_time_text(x))) {
    time_reader(x)
  } else if (kind == "empty" || (kind == "number" && (computed || !is_coded(x)))) {
    list(kind = "number", measure = measure_of(x))
  } else if (kind == "other") {
    list(kind = "category")
  } else {
    category_reader(x, computed)
  }
  values <- if (reader$kind == "number") {
    column_numbers(x, name, kind)
  } else {
    read_column(x, name, reader)$values
  }
  list(values = values, reader = reader)
}

time_reader <- function(x) {
  spelling <- if (is_text(x)) spelling_of(tidy_text(x[!is_blank(x)][1]))
  dates <- inherits(x, "Date")
  list(kind = "time", dates = dates, zone = if (!dates) zone_of(x), spelling = spelling)
}

# Numbers from haven that all have a label, and so stand for a category.
is_coded <- function(x) {
  values <- if (inherits(x, "haven_labelled")) stats::na.omit(unique(without_value_labels(x)))
  length(values) > 2 && all(values %in% attr(x, "labels"))
}

# A call gets labels in their training spelling, and a factor with its training levels.
category_reader <- function(x, computed) {
  reader <- list(kind = "category", coding = if (is_coded(x)) attr(x, "labels"))
  # A factor's own first level, unless the alphabet has it first too.
  if (is.factor(x) && is.unsorted(levels(x))) reader$first <- as_labels(levels(droplevels(x)))[1]
  if (is.ordered(x)) reader$order <- unique(as_labels(levels(x)))
  levels <- if (computed) learn_levels(as_labels(x))
  if (length(levels) > 0 && length(levels) <= 1000) reader$levels <- levels
  if (computed && is.factor(x)) {
    reader$factor <- list(levels = unique(as_labels(levels(x))), ordered = is.ordered(x))
  }
  reader
}

without_faults <- function(column, faults) {
  column$values <- without_bad_cells(column$values, faults)
  column$reader <- c(column$reader, faults[c("codes", "span")], gaps = anyNA(column$values))
  column$repairs <- c(column$repairs, faults[c("sentinels", "slips", "codes")])
  column
}

describe_repairs <- function(repairs) {
  each <- function(part) lapply(repairs, `[[`, part)
  commas <- vapply(each("mark"), function(mark) isTRUE(mark %in% c(",", "either")), TRUE)
  points <- lengths(each("from_text")) > 0 & !commas
  status <- unique(unlist(each("status")))
  status <- status[matches(status_text, status)]
  limits <- vapply(each("limits"), sum, 0)
  cells <- describe_bad_cells(repairs)
  c(
    if (any(points)) paste0("Read the text in ", quote_names(names(which(points))), " as numbers."),
    if (any(commas)) paste0("Read decimal commas in ", quote_names(names(which(commas))), "."),
    if (any(limits > 0)) {
      paste0("Took detection limits for the values in ", counts_by_name(limits), ".")
    },
    if (any(lengths(each("status")) > 0)) {
      paste0(
        "Took status text",
        if (length(status) > 0) paste0(" (", enumerate(quote_text(status), most = 4), ")"),
        " for missing values in ", counts_by_name(lengths(each("status"))), "."
      )
    },
    paste0("Took the ", cells, " for missing values.", recycle0 = TRUE)
  )
}
