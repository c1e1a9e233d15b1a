# The numeric columns of a table, for the functions that take nothing else.

# The reading (see audit.R) of the columns called `names`, which must hold numbers.
audit_numbers <- function(table, names, repairs, rules, threads, roles = new_roles(), arg = "data") {
  columns <- take_columns(table, names, arg)
  kinds <- vapply(columns, FUN.VALUE = "", function(x) {
    if (is_text(x) && is_single_column(x)) reading_kind(x) else "number"
  })
  read <- audit_columns(columns, repairs, rules, threads, replace(roles, "computed", list(names)), kinds)
  for (j in which(pluck(read$readers, "kind", "") != "number")) abort_not_numbers(columns[[j]], names[j])
  # A file that was read from the wrong line has its header among the numbers.
  if (any(read$audit$kind == "text")) check_layout(table)
  read$audit <- with_action(read$audit, "flag", "keep")
  read
}

# For the paper's functions, which repair nothing: the matrix `x`, its `readers` and the `audit`.
# Text is converted, and one warning names the faults. A column that varies only by rounding is
# made constant.
unrepaired_matrix <- function(table, names, threads, target = NULL, rules = NULL) {
  rules <- c("total", "sentinel", "rounding", "thousands", "slip", rules)
  roles <- new_roles(target, sequence = if (!is.null(target)) row_sequence(table))
  read <- audit_numbers(table, names, new_repairs(), rules, threads, roles)
  audit <- read$audit
  if (!is.null(target) && "total" %in% audit$kind) abort_totals(audit$rows[[match("total", audit$kind)]])
  x <- values_matrix(read$columns, nrow(table))
  check_magnitudes(x)
  for (j in match(audit$column[audit$kind == "rounding"], names)) {
    sound <- setdiff(which(!is.na(x[, j])), unlist(audit$rows[audit$column %in% c(names[j], NA)]))
    x[sound, j] <- x[sound[1], j]
  }
  audit <- with_action(audit, c("missing", "drop"), "warn", setdiff(audit$kind, c(text_kinds, "rounding")))
  warn_if_long(table, read$columns)
  tell_findings(audit[audit$kind != "rounding", ], can_repair = FALSE)
  list(x = x, readers = read$readers, audit = audit)
}

# The inputs as `x` and the target as `y`, on the `rows` that are not empty, with the `readers` and
# the `audit` of the table.
inputs_and_target <- function(table, inputs, target, threads, rules = NULL) {
  read <- unrepaired_matrix(table, c(inputs, target), threads, target, rules)
  clean <- complete_rows(read$x)
  last <- ncol(clean$x)
  cases <- list(x = clean$x[, -last, drop = FALSE], y = as.vector(clean$x[, last]), rows = clean$rows)
  c(cases, read[c("readers", "audit")])
}

# The columns of text that a given audit keeps as labels.
given_labels <- function(repairs) {
  audit <- repairs$audit
  audit$column[audit$kind == "numbers" & audit$action == "keep"]
}

# The `table` without the text that `na` names, which may be all that hides a column's numbers.
without_declared_text <- function(table, repairs) {
  for (j in which(vapply(table, is_text, TRUE))) {
    table[[j]] <- without_declared(table[[j]], declared_values(table[[j]], names(table)[j], repairs))
  }
  table
}
