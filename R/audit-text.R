# Learns how to read each column of a training table, and finds what its text holds.

# What a target's labels say where no class is known.
not_available <- c("N/A", "n/a", "#N/A")

# The reading of a table:
# * `columns`: their values, with text converted;
# * `readers`: for each column, how its new rows are read (see read-column.R);
# * `audit`: a row for each finding.
# carry_out() repairs the columns, and adds `flags` and `dropped`.
new_table_reading <- function(columns, readers, audit) {
  list(columns = columns, readers = readers, audit = audit)
}

# The reading of the `columns`, with the findings in their text.
learn_columns <- function(columns, repairs, roles, kind_of) {
  check_memory(3 * sum(lengths(columns)))
  kinds <- chosen_kinds(columns, repairs, kind_of)
  mark <- shared_mark(columns[kinds == "numeric text"])
  read <- Map(columns, names(columns), kinds, f = function(x, name, kind) {
    na <- declared_values(x, name, repairs)
    if (length(na) == 0) {
      return(learn_column(x, name, kind, mark, repairs, roles))
    }
    plain <- if (is_text(x)) without_declared(x, na) else x
    read <- learn_column(plain, name, kind, mark, repairs, roles)
    rows <- sort(union(declared_rows(x, na), declared_rows(read$values, na)))
    read$values <- without_rows(read$values, rows)
    read$reader$na <- c(na, read$reader$na)
    declared <- if (length(rows) > 0) new_finding("declared", name, rows, "missing", values = na)
    read$findings <- c(read$findings, list(declared))
    read
  })
  part <- function(name) lapply(read, `[[`, name)
  findings <- bind_findings(unlist(part("findings"), recursive = FALSE))
  new_table_reading(part("values"), part("reader"), findings)
}

# The values that mean no reading in one column: those of the argument `na`, and those that were
# declared when the user's audit was made.
declared_values <- function(x, name, repairs) {
  given <- if (!is.null(repairs$audit)) given_findings(repairs, "declared", name)
  earlier <- if (any(given$action == "missing")) as.vector(x[unlist(given$rows)])
  if (!is.null(c(repairs$na, earlier))) unique(c(na_values(repairs$na, name), earlier))
}

# The kind of each column: the user's choice, or else `kind_of(x, name)` without its `na` values.
chosen_kinds <- function(columns, repairs, kind_of = named_kind) {
  unlist(Map(columns, names(columns), f = function(x, name) {
    if (!is_text(x)) {
      return(kind_of(x, name))
    }
    chosen <- toString(given_findings(repairs, "numbers", name)$action[1])
    x <- without_declared(x, declared_values(x, name, repairs))
    switch(chosen, convert = "numeric text", keep = "category", kind_of(x, name))
  }))
}

# Text that is named as an id is a label even if it has only digits, which may begin with a zero.
named_kind <- function(x, name) {
  if (is_text(x) && is_single_column(x) && named_as_id(name) == 2) "category" else column_kind(x)
}

# The column's `values`, its `reader`, and the `findings` in its text.
learn_column <- function(x, name, kind, mark, repairs, roles) {
  if (is.vector(x, "numeric")) {
    return(list(values = as.double(x), reader = list(kind = "number")))
  }
  computed <- name %in% roles$computed
  if (kind == "numeric text") {
    tryCatch(learn_number_text(x, name, mark), selfx_error_text = function(cause) {
      if (!roles$lenient) stop(cause)
      finding <- new_finding("unreadable", name, action = "keep", text = conditionMessage(cause))
      list(values = x, reader = list(kind = "category"), findings = list(finding))
    })
  } else if (kind == "time" || (computed && is_time_text(x, year_first_dates))) {
    dates <- inherits(x, "Date")
    spelling <- if (is_text(x)) written_as(tidy_text(x[!is_blank(x)][1]))
    zone <- if (!dates) zone_of(read_clock(x, name))
    reader <- list(kind = "time", dates = dates, zone = zone, spelling = spelling)
    list(values = read_stamps(x, name, reader), reader = reader)
  } else if (kind == "empty" || (kind == "number" && (computed || !is_coded(x)))) {
    list(values = column_numbers(x, name), reader = list(kind = "number", measure = measure_of(x)))
  } else if (kind == "other") {
    list(values = x, reader = list(kind = "category"))
  } else {
    learn_labels(x, name, computed, name %in% roles$targets, repairs)
  }
}

learn_number_text <- function(x, name, mark) {
  read <- read_number_text(x, name, mark)
  cells <- function(evidence, rows, action) {
    if (length(rows) > 0) {
      new_finding(evidence, name, rows, action, text = unique(tidy_text(x[rows])))
    }
  }
  is_status <- matches(status_text, tidy_text(x[read$unread]))
  measure <- if (!is.null(read$unit)) list(unit = read$unit)
  list(
    values = read$values, reader = list(kind = "number", mark = read$mark, measure = measure),
    findings = list(
      new_finding("numbers", name, action = "convert", mark = read$mark, unit = read$unit),
      cells("limit", read$limits, "convert"), cells("status", read$unread[is_status], "missing"),
      cells("text", read$unread[!is_status], "missing")
    )
  )
}

learn_labels <- function(x, name, computed, is_target, repairs) {
  chosen <- function(kind, default) c(given_findings(repairs, kind, name)$action, default)[1]
  reader <- list(kind = "category", coding = if (is_coded(x)) attr(x, "labels"))
  # A factor's levels were declared, so none is taken for a gap or for another's spelling.
  status <- chosen("status", if (is.factor(x)) "keep" else "missing")
  unknown <- if (is_target) declared_rows(x, not_available)
  if (is_target && status != "keep") reader$na <- not_available
  labels <- as_labels(read_labels(x, reader))
  levels <- learn_levels(labels)
  common <- levels[match_levels(labels, levels)]
  rare <- which(labels != common)
  action <- chosen("spelling", if (is.factor(x)) "keep" else "convert")
  findings <- list(
    if (length(unknown) > 0) new_finding("status", name, unknown, status, text = "N/A"),
    if (length(rare) > 0) {
      new_finding("spelling", name, rare, action, text = c(labels[rare[1]], common[rare[1]]))
    },
    if (is.factor(x) && length(levels) > few_values && all(looks_numeric(levels))) {
      new_finding("numbers:factor", name, action = "keep")
    }
  )
  if (action == "convert" && length(rare) > 0) {
    x[rare] <- x[match(common[rare], labels)]
    labels[rare] <- common[rare]
  }
  reader <- c(reader, label_facts(x, labels, computed))
  list(values = read_labels(x, reader), reader = reader, findings = findings)
}

# What a reader keeps of a column's labels:
# * `first`: a factor's first level, if its levels are not in alphabetical order;
# * `order`: the levels of an ordered factor;
# * `levels` and `factor`: for a column that a formula's call reads, the spelling of its labels and
#   its levels in training, so that the call gets the same from new rows.
label_facts <- function(x, labels, computed) {
  levels <- unique(as_labels(levels(x)))
  Filter(length, list(
    first = if (is.unsorted(levels(x))) as_labels(levels(droplevels(x)))[1],
    order = if (is.ordered(x)) levels,
    levels = if (computed && length(unique(labels)) <= 1000) distinct_labels(labels),
    factor = if (computed && is.factor(x)) list(levels = levels, ordered = is.ordered(x))
  ))
}

# Numbers from haven that all have a label, and so stand for a category.
is_coded <- function(x) {
  values <- if (inherits(x, "haven_labelled")) stats::na.omit(unique(without_value_labels(x)))
  length(values) > 2 && all(values %in% attr(x, "labels"))
}
