# Findings as data. Until a call has told of them, those that call for a warning have the action
# "warn"; users see it as "keep".

audit_actions <- c("keep", "convert", "flag", "missing", "drop")

# A row of an audit, with the fields that ?data.audit lists. `evidence` is the kind, and perhaps
# after a colon one of its several reasons. `...` goes to that reason's sentence in audit-words.R.
new_finding <- function(evidence, column, rows = integer(), action, ...) {
  list(
    kind = sub(":.*", "", evidence), column = as.character(column), rows = as.integer(rows),
    reason = finding_reasons[[evidence]](...), action = action
  )
}

bind_findings <- function(findings = list()) {
  findings <- unname(Filter(length, findings))
  text <- function(part) pluck(findings, part, "")
  list2DF(list(
    kind = text("kind"), column = text("column"), rows = lapply(findings, `[[`, "rows"),
    reason = text("reason"), action = text("action")
  ))
}

# The audit as users get it. It remembers the `table` by its size and by checksums of the columns
# with findings, so that its row numbers are never applied to another.
as_audit <- function(audit, table = NULL) {
  audit$action[audit$action == "warn"] <- "keep"
  # Findings about whole rows name no column, so the last numeric one stands for the table.
  some_numbers <- if (anyNA(audit$column)) utils::tail(names(Filter(is.numeric, table)), 1)
  named <- intersect(c(audit$column, some_numbers), names(table))
  structure(
    audit,
    row.names = seq_len(nrow(audit)), class = c("selfx_audit", "data.frame"),
    table = if (!is.null(table)) {
      list(rows = nrow(table), checksums = column_checksums(table, named))
    }
  )
}

column_checksums <- function(table, names) {
  values <- lapply(take_columns(table, names), function(x) {
    if (is.factor(x)) as.character(x) else if (is.numeric(x)) as.double(unclass(x)) else unclass(x)
  })
  stats::setNames(checksums(lapply(values, as.vector)), names)
}

# An audit that a user passes, as plain findings.
check_audit <- function(audit, table) {
  parts <- names(bind_findings())
  if (!all(parts %in% names(audit))) abort_repairs(audit)
  audited <- attr(audit, "table", exact = TRUE)
  audit <- as_table(audit, "repairs")[intersect(c(parts, "table"), names(audit))]
  audit[names(audit) != "rows"] <- lapply(audit[names(audit) != "rows"], as.character)
  audit$rows <- lapply(audit$rows, as.integer)
  for (action in setdiff(audit$action, audit_actions)) {
    check_choice(action, "repairs$action", audit_actions)
  }
  if (!is.null(table)) {
    find_columns(table, stats::na.omit(unique(audit$column)))
    sums <- audited$checksums[names(audited$checksums) %in% names(table)]
    changed <- names(sums)[column_checksums(table, as.character(names(sums))) != sums]
    if (any(audited$rows != nrow(table)) || length(changed) > 0) abort_other_table(changed)
    if (!all(unlist(audit$rows) %in% seq_len(nrow(table)))) abort_other_table()
  }
  audit
}

# `names` are the columns that `na` may name, or NULL if those are not known yet.
check_na <- function(na, names) {
  values <- if (is.list(na)) na else list(na)
  is_plain <- vapply(values, function(x) is.null(x) || is.numeric(x) || is.character(x), TRUE)
  if (!all(is_plain | is.na(values)) || (is.list(na) && length(na) > 0 && !rlang::is_named(na))) {
    abort_argument("na", "numbers or text, or a list of those that is named by columns", na)
  }
  if (is.null(names)) {
    return(invisible())
  }
  absent <- setdiff(as_utf8(as.character(names(na))), as_utf8(as.character(names)))
  if (length(absent) > 0) abort_na_names(absent)
}

# The values of `na` for one column. A named vector counts as a named list.
na_values <- function(na, name) {
  unname(unlist(if (is.null(names(na))) na else na[as_utf8(names(na)) == as_utf8(name)]))
}

# The findings of one `kind` and `column` in the audit that a user gave.
given_findings <- function(repairs, kind, column) {
  audit <- repairs$audit
  audit[audit$kind == kind & audit$column %in% column, ]
}
