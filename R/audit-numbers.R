# The numeric columns of a table, for the functions that take nothing else.

# The reading (see audit.R) of the `columns` of a `table`, which must hold numbers.
audit_numbers <- function(table, columns, repairs, rules, threads, roles = new_roles()) {
  roles$computed <- names(columns)
  read <- audit_columns(columns, repairs, rules, threads, roles, reading_kind)
  others <- which(pluck(read$readers, "kind", "") != "number")
  if (length(others) > 0) abort_not_numbers(columns[[others[1]]], names(columns)[others[1]])
  # A file that was read from the wrong line has its header among the numbers.
  if ("text" %in% read$audit$kind) check_layout(table)
  replace(read, "audit", list(with_action(read$audit, "flag", "keep")))
}

# The rules for the paper's functions, which repair nothing.
paper_rules <- c("total", "sentinel", "rounding", "thousands", "slip")

# The matrix `x` of the columns called `names`, their `readers` and their `audit`. Text is
# converted, and one warning names the faults. A column that varies only by rounding is constant.
unrepaired_matrix <- function(table, names, threads, target = NULL, rules = NULL) {
  roles <- new_roles(target, sequence = if (!is.null(target)) row_sequence(table))
  columns <- take_columns(table, names)
  read <- audit_numbers(table, columns, new_repairs(), c(paper_rules, rules), threads, roles)
  audit <- read$audit
  totals <- unlist(audit$rows[audit$kind == "total"])
  if (!is.null(target) && length(totals) > 0) abort_totals(totals)
  x <- values_matrix(read$columns, nrow(table))
  check_magnitudes(x)
  for (j in match(audit$column[audit$kind == "rounding"], names)) {
    sound <- setdiff(which(!is.na(x[, j])), unlist(audit$rows[audit$column %in% c(names[j], NA)]))
    x[sound, j] <- x[sound[1], j]
  }
  audit <- with_action(audit[audit$kind != "rounding", ], c("missing", "drop"), "warn", text_kinds)
  warn_if_long(table, read$columns)
  tell_findings(audit)
  list(x = x, readers = read$readers, audit = audit)
}

# The inputs as `x` and the target as `y`, on the `rows` that are not empty, with the `readers` and
# the `audit` of the table.
inputs_and_target <- function(table, inputs, target, threads, rules = NULL) {
  read <- unrepaired_matrix(table, c(inputs, target), threads, target, rules)
  clean <- complete_rows(read$x)
  last <- ncol(clean$x)
  cases <- list(x = clean$x[, -last, drop = FALSE], y = as.vector(clean$x[, last]))
  c(cases, clean["rows"], read[c("readers", "audit")])
}
