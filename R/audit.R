# Reads a training table and finds its faults. Every entry point comes through here.
# carry_out() in audit-repair.R then acts on the findings.

# What the columns are for. Calls of a formula read those that are `computed`, and the `optional`
# ones came in through its dot. The rules judge only the `rows` given here, in their `sequence`.
# A `lenient` reading makes a finding of a column that it cannot read, in place of an error.
# `time` is the column that the user named as that, in a list under its name.
new_roles <- function(targets = NULL, optional = NULL, computed = NULL, sequence = NULL,
                      rows = NULL, lenient = FALSE, time = NULL) {
  mget(names(formals(new_roles)))
}

# The checked arguments `repairs` and `na`: the `mode`, and the `audit` if that is "given".
new_repairs <- function(repairs = "auto", na = NULL, table = NULL, names = base::names(table)) {
  check_na(na, names)
  if (is.data.frame(repairs)) {
    is_without_target <- attr(repairs, "table", exact = TRUE)$is_without_target
    list(
      mode = "given", audit = check_audit(repairs, table), na = na,
      is_without_target = is_without_target
    )
  } else {
    if (!rlang::is_string(repairs) || !repairs %in% c("auto", "none")) abort_repairs(repairs)
    list(mode = repairs, na = na)
  }
}

# The rules of core/src/audit/rules that the readings of signals get, and those of a whole table.
signal_rules <- "sentinel"
table_rules <- c(
  "identifier", "total", "sentinel", "rounding", "thousands", "counter", "totalizer", "copy",
  "filled", "idle", "slip", "far"
)

# The kinds of finding that need a formula.
target_kinds <- c("identifier", "copy", "held", "backfilled", "interpolated")

# The reading of a table (see new_table_reading()), with nothing repaired yet. `columns` is a named
# list. `kind_of(x, name)` says what one holds, as column_kind() names it.
audit_columns <- function(columns, repairs, rules, threads, roles = new_roles(),
                          kind_of = named_kind) {
  read <- learn_columns(columns, repairs, roles, kind_of)
  # Labels that never repeat are no input, whether or not anything else is repaired.
  looks_at_target <- isTRUE(repairs$is_without_target) && length(roles$targets) > 0
  if (repairs$mode != "auto" && !looks_at_target) rules <- intersect(rules, "identifier")
  optional <- by_name(read$columns, roles$optional)
  unusable <- bind_findings(Map(find_unusable, optional, roles$optional))
  unreadable <- read$audit$column[read$audit$kind == "unreadable"]
  judged <- which(!names(columns) %in% c(unusable$column, unreadable))
  strays <- if (repairs$mode == "auto" && length(roles$time) > 0) find_stray_times(roles$time)
  found <- run_rules(read, judged, rules, roles, threads)
  # An audit that knew no target cannot have overruled what only a target shows.
  if (looks_at_target) found <- found[found$kind %in% target_kinds, ]
  audit <- rbind(read$audit, unusable, strays, found)
  # The user's findings take the place of the same ones here.
  given <- repairs$audit[repairs$audit$column %in% c(names(columns), NA), ]
  key <- function(audit) paste(audit$kind, audit$column)
  read$audit <- rbind(audit[!key(audit) %in% key(given), ], given)
  read
}

# A column that came in through a formula's dot, and that no learner can take.
find_unusable <- function(values, name) {
  if (!is_single_column(values)) {
    new_finding("unusable", name, action = "drop")
  } else if (holds_timestamps(values, name)) {
    new_finding("timestamps", name, action = "drop")
  }
}

# Whether a column holds times, text that starts with a date, or recent times as numbers under a
# name that says so.
holds_timestamps <- function(values, name) {
  if (is_text(values)) {
    date <- "^(\\d{4}[-/]\\d\\d?[-/]\\d\\d?|\\d\\d?[-/.]\\w{1,3}[-/.]\\d\\d(\\d\\d)?)($|[T ,])"
    labels <- stats::na.omit(as_labels(values[thin(length(values), 1000)]))
    # A few labels without a year, such as "10-10-10", may be grades.
    is_no_grade <- length(unique(labels)) > few_values | matches("\\d{4}", labels)
    return(isTRUE(mean(matches(date, labels) & is_no_grade) > 0.9))
  }
  ends <- suppressWarnings(range(as.double(values), na.rm = TRUE))
  is_within <- function(bounds) all(ends > bounds[1] & ends < bounds[2])
  is_recent <- is_within(recent_times$days) || is_within(recent_times$seconds)
  # Unsorted values under a name such as "residence time" are durations.
  time_word <- if (is.unsorted(values, na.rm = TRUE)) "^time$" else "time"
  inherits(values, c("Date", "POSIXt")) ||
    (is_recent && has_word(paste0("date|datetime|timestamp|", time_word), name))
}

# Stamps far from their neighbours. A row is left out only if its time is both beyond all others and
# out of place between the rows on either side.
find_stray_times <- function(time) {
  name <- names(time)
  times <- attempt(time_values(time[[1]], list(column = name)))
  if (is.null(times)) {
    return(NULL)
  }
  period <- rust("period_without_strays", list(times = times))$ends
  far <- which(times < period[1] | times > period[2])
  misplaced <- rust("rows_out_of_place", list(times = times))$rows
  finding <- function(evidence, rows, action) {
    if (length(rows) > 0) {
      new_finding(evidence, NA, rows, action, name = name, example = format(time[[1]][rows[1]]))
    }
  }
  bind_findings(list(
    finding("time:far", intersect(far, misplaced), "drop"),
    finding("time:far", setdiff(far, misplaced), "warn"),
    finding("time:misplaced", setdiff(misplaced, far), "warn")
  ))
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
      list(
        values = without_rows(values, hidden), is_label = is_label, is_target = is_target,
        is_optional = is_optional, named_as_id = named_as_id
      )
    }
  )
  args <- list(columns = unname(columns), sequence = roles$sequence, rules = rules)
  findings <- rust("audit", args, threads, "Checking the table")$findings
  bind_findings(lapply(findings, function(finding) {
    # The core counts columns from 1, and gives 0 for whole rows.
    column <- c(NA, names)[finding$column + 1]
    # Idle rows are whole rows, although one column marks them.
    where <- if (finding$name == "idle") NA else column
    new_finding(
      finding$name, where, finding$rows, finding$action,
      values = finding$numbers, name = column
    )
  }))
}

# The reading of the `columns` of a `table`, for the functions that take only numbers.
audit_numbers <- function(table, columns, repairs, rules, threads, roles = new_roles()) {
  roles$computed <- names(columns)
  read <- audit_columns(columns, repairs, rules, threads, roles, reading_kind)
  others <- which(pluck(read$readers, "kind", "") != "number")
  if (length(others) > 0) abort_not_numbers(columns[[others[1]]], names(columns)[others[1]])
  # A file that was read from the wrong line has its header among the numbers.
  if ("text" %in% read$audit$kind) check_layout(table)
  read$audit <- with_action(read$audit, "flag", "keep")
  read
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

# The rules for a table that has this `batch` column, or none. The phases of a batch are no
# shutdowns, and what it has added up so far is part of its state.
rules_for <- function(batch) {
  setdiff(table_rules, if (!is.null(batch)) c("idle", "totalizer"))
}

# The `audit` of a table of batches, whose rows have these `codes`. A value that most batches rest
# at, such as a closed valve's zero, is part of the recipe and not in doubt. A path has no flag for
# a value that still is.
without_recipe_levels <- function(audit, codes) {
  is_doubtful <- audit$kind == "sentinel" & audit$action == "flag"
  shares <- vapply(audit$rows, function(rows) length(unique(codes[rows])), 0) /
    length(unique(codes))
  audit$action[is_doubtful] <- "warn"
  audit[!(is_doubtful & shares > 0.5), ]
}
