# Reads a training table and finds its faults. Every entry point comes through here.
#
# audit_columns() gives a reading of the table: its `columns`, with their text converted but nothing
# repaired; their `readers` (see read-column.R); and the `audit`, a row for each finding.
# carry_out() in audit-repair.R then acts on that audit.

# What the columns are for. Calls of a formula read those that are `computed`, and the `optional`
# ones came in through its dot. The rules judge only the `rows` given here, in their `sequence`.
# A `lenient` reading makes a finding of a column that it cannot read, in place of an error.
new_roles <- function(targets = NULL, optional = NULL, computed = NULL, sequence = NULL,
                      rows = NULL, lenient = FALSE) {
  mget(names(formals(new_roles)))
}

# The checked arguments `repairs` and `na`: the `mode`, and the `audit` if that is "given".
new_repairs <- function(repairs = "auto", na = NULL, table = NULL, names = base::names(table)) {
  check_na(na, names)
  if (is.data.frame(repairs)) {
    list(mode = "given", audit = check_audit(repairs, table), na = na)
  } else {
    if (!rlang::is_string(repairs) || !repairs %in% c("auto", "none")) abort_repairs(repairs)
    list(mode = repairs, na = na)
  }
}

# The rules of core/src/audit/rules that the readings of signals get, and those of a whole table.
signal_rules <- "sentinel"
table_rules <- c(
  "identifier", "total", "sentinel", "rounding", "thousands", "counter", "copy", "filled", "idle",
  "slip", "far"
)

# `columns` is a named list. `kind_of(x, name)` says what one holds, as column_kind() names it.
audit_columns <- function(columns, repairs, rules, threads, roles = new_roles(),
                          kind_of = named_kind) {
  read <- learn_columns(columns, repairs, roles, kind_of)
  # Labels that never repeat are no input, whether or not anything else is repaired.
  if (repairs$mode != "auto") rules <- intersect(rules, "identifier")
  found <- bind_findings(Map(find_unusable, by_name(read$columns, roles$optional), roles$optional))
  unreadable <- read$audit$column[read$audit$kind == "unreadable"]
  judged <- which(!names(columns) %in% c(found$column, unreadable))
  audit <- rbind(read$audit, found, run_rules(read, judged, rules, roles, threads))
  # The user's findings take the place of the same ones here.
  given <- repairs$audit[repairs$audit$column %in% c(names(columns), NA), ]
  key <- function(audit) paste(audit$kind, audit$column)
  replace(read, "audit", list(rbind(audit[!key(audit) %in% key(given), ], given)))
}

# A column that came in through a formula's dot, and that no learner can take.
find_unusable <- function(values, name) {
  if (!is_single_column(values)) {
    new_finding("unusable", name, action = "drop")
  } else if (holds_timestamps(values, name)) {
    new_finding("timestamps", name, action = "drop")
  }
}

# Times; text that starts with a date, unless it may be a few grades such as "10-10-10"; or a
# spreadsheet's days or Unix's seconds from about 1980 to 2060, under a name that says so.
holds_timestamps <- function(values, name) {
  if (is_text(values)) {
    date <- "^(\\d{4}[-/]\\d\\d?[-/]\\d\\d?|\\d\\d?[-/.]\\w{1,3}[-/.]\\d\\d(\\d\\d)?)($|[T ,])"
    labels <- stats::na.omit(as_labels(values[thin(length(values), 1000)]))
    is_plain <- length(unique(labels)) > few_values | matches("\\d{4}", labels)
    return(isTRUE(mean(matches(date, labels) & is_plain) > 0.9))
  }
  ends <- suppressWarnings(range(as.double(values), na.rm = TRUE))
  is_between <- function(lo, hi) all(ends > lo & ends < hi)
  words <- if (is.unsorted(values, na.rm = TRUE)) "^time$" else "time"
  inherits(values, c("Date", "POSIXt")) ||
    ((is_between(29000, 59000) || is_between(3e8, 3e9)) &&
       has_word(paste0("date|datetime|timestamp|", words), name))
}

# The findings of the `rules` in the columns at the positions `judged`.
run_rules <- function(read, judged, rules, roles, threads) {
  kinds <- pluck(read$readers, "kind", "")
  judged <- judged[kinds[judged] != "time" & vapply(read$columns[judged], is_single_column, TRUE)]
  if (length(rules) == 0 || length(judged) == 0) {
    return(NULL)
  }
  names <- names(read$columns)[judged]
  hidden <- if (!is.null(roles$rows)) -roles$rows
  columns <- Map(
    read$columns[judged], kinds[judged] == "category", names %in% roles$targets,
    names %in% roles$optional, named_as_id(names),
    f = function(values, is_label, is_target, is_optional, named_as_id) {
      if (is_label) values <- match_levels(values, distinct_labels(as_labels(values)))
      values <- without_rows(values, hidden)
      as.list(environment())
    }
  )
  args <- list(columns = unname(columns), sequence = roles$sequence, rules = rules)
  found <- rust("audit", args, threads, "Checking the table")$findings
  bind_findings(lapply(found, function(own) {
    column <- c(NA, names)[own$column + 1]
    # Idle rows are whole rows, although one column marks them.
    where <- if (own$name == "idle") NA else column
    new_finding(own$name, where, own$rows, own$action, values = own$numbers, name = column)
  }))
}
