# The readings of an export's tags, through the audit (see audit.R). Where a reading failed or is a
# code, its value is infinite, which ends the hold of the reading before it.

# For the named `columns`, the `audit` and the `tags`: each with its `values`, which are numbers or
# the numbers of its `labels`.
read_tags <- function(columns, repairs, threads) {
  columns <- Map(columns, names(columns), f = function(x, name) {
    if (!is_single_column(x)) abort_several_values(name)
    if (is_text(x) || inherits(x, c("Date", "POSIXt"))) as.character(x) else column_numbers(x, name)
  })
  read <- audit_columns(columns, repairs, signal_rules, threads, kind_of = reading_kind)
  audit <- with_action(read$audit, "flag", "keep")
  read <- carry_out(replace(read, "audit", list(audit)))
  kept <- setdiff(names(columns), read$dropped$columns)
  tags <- Map(read$columns[kept], kept, f = function(values, name) {
    if (is.character(values)) {
      labels <- sort(distinct_labels(as_labels(values)), method = "radix")
      return(list(values = match_levels(values, labels), labels = labels))
    }
    failed <- unlist(audit$rows[audit$column %in% name & audit$action == "missing"])
    list(values = if (length(failed) > 0) replace(values, failed, Inf) else values)
  })
  list(tags = tags, audit = audit)
}

# The `source` and the `audit` of a long table. Each tag is audited as a column of its own.
read_long <- function(table, names, repairs, threads) {
  source <- long_tags(take_column(table, names$tag))
  rows <- rows_by_tag(source)
  na <- lapply(stats::setNames(nm = source$tags), function(tag) {
    unique(c(na_values(repairs$na, tag), na_values(repairs$na, names$value)))
  })
  by_tag <- list(mode = if (repairs$mode == "auto") "auto" else "none", na = na)
  column <- take_column(table, names$value)
  readings <- split_readings(column, rows)
  read <- read_tags(readings, by_tag, threads)
  values <- if (is_text(column)) rep(NA_real_, nrow(table)) else column_numbers(column, "value")
  for (k in seq_along(rows)) {
    own <- read$tags[[k]]$values
    if (is_text(column) || !identical(own, readings[[k]])) values[rows[[k]]] <- own
  }

  audit <- read$audit[read$audit$kind != "numbers", ]
  audit$rows <- unname(Map(`[`, rows[audit$column], audit$rows))
  audit$reason <- paste0(
    "For the tag ", quote_text(audit$column), ": ", audit$reason, recycle0 = TRUE
  )
  audit$column[] <- names$value
  if (repairs$mode == "given") {
    audit <- rbind(audit[!audit$kind %in% repairs$audit$kind, ], repairs$audit)
    of_values <- audit$column %in% c(names$value, NA)
    values[unlist(audit$rows[of_values & audit$action == "missing"])] <- Inf
    source$places[unlist(audit$rows[audit$action == "drop"])] <- NA
  }
  labels <- unname(lapply(read$tags, `[[`, "labels"))
  list(source = c(source, list(values = values, labels = labels, sparse = FALSE)), audit = audit)
}

# The different `tags`, and each row's place among them.
long_tags <- function(tags) {
  distinct <- unique(tags)
  names <- as_labels(distinct)
  levels <- unique(names[!is.na(names)])
  places <- match(tags, distinct)
  list(
    tags = levels, places = if (identical(levels, names)) places else match(names, levels)[places]
  )
}

# The rows of each tag. Sorting the places is several times faster than split().
rows_by_tag <- function(source) {
  sorted <- order(source$places, method = "radix")
  counts <- stats::setNames(tabulate(source$places, length(source$tags)), source$tags)
  Map(function(count, end) sorted[seq.int(to = end, length.out = count)], counts, cumsum(counts))
}

# The `values` in each tag's `rows`. A tag whose text is all plain numbers is converted at once.
split_readings <- function(values, rows) {
  if (!is_text(values)) {
    values <- column_numbers(values, "value")
    return(lapply(rows, function(own) values[own]))
  }
  text <- as.character(values)
  numbers <- suppressWarnings(as.double(text))
  unread <- is.na(numbers) & !is.na(text)
  # Beside a tag with decimal commas, another's 1.001 is a thousand and one.
  commas <- utils::head(text[unread][grepl(",", text[unread], fixed = TRUE, useBytes = TRUE)], 500)
  pointed <- if (length(commas) > 0) {
    which(!unread & grepl(".", text, fixed = TRUE, useBytes = TRUE))
  }
  mark <- shared_mark(list(commas, text[pointed[thin(length(pointed), 1000)]]))
  if (!is.null(mark)) unread[pointed] <- TRUE
  lapply(rows, function(own) if (any(unread[own])) text[own] else numbers[own])
}

# The `repairs` for the table called `label`, of an audit that may cover several.
repairs_of_table <- function(repairs, label, table, is_first) {
  audit <- repairs$audit
  if (!is.null(audit)) {
    audit <- audit[if (is.null(audit$table)) rep(is_first, nrow(audit)) else audit$table == label, ]
    repairs$audit <- check_audit(audit[names(audit) != "table"], table)
  }
  repairs
}

# One audit of the `exports`, which are named by their tables. With several, it says which.
audit_of_exports <- function(exports) {
  audits <- lapply(exports, `[[`, "audit")
  audit <- do.call(rbind, unname(audits))
  if (length(exports) > 1) audit$table <- rep(names(exports), vapply(audits, nrow, 0L))
  audit
}
