#' See what is wrong with a table, and choose the repairs
#'
#' `data.audit()` changes nothing. It lists what [selfx()] would find in the table, and what it
#' would do about it. Edit an `action` to overrule it, and pass the audit as `repairs`.
#' `data.repair()` returns the table with the actions carried out. [selfX-tables] explains each kind
#' of finding.
#'
#' @section Actions:
#' | Action | What happens |
#' |---|---|
#' | `keep` | Nothing. Only text in a column that is converted to numbers still has no value. |
#' | `convert` | Text becomes a number, or a rare spelling becomes the common label. |
#' | `flag` | The value stays. The learners are offered a flag for it, and validation decides. |
#' | `missing` | The cells become `NA`. |
#' | `drop` | These rows are left out or, if the finding has no rows, this column. |
#'
#' An audit belongs to one table. With other rows, or the same ones in another order, it is refused.
#'
#' @inheritParams initial.cleandata
#' @param formula As in [selfx()]. Then only its columns are read, and the target gets its own
#'   checks: held values, copies and identifiers are found only with a formula. If you pass
#'   an audit without one to [selfx()], it still looks for those.
#' @param time,group,batch The names of the columns that order the rows, as in [selfx()].
#' @param format,tz How to read `time`: see [selfX-times].
#' @param na Values that mean no reading, as numbers or text: a vector for all columns, or a list
#'   that is named by columns, such as `list(pH = 0)`. They hold for new rows too.
#' @param repairs `"auto"` carries out the actions that [data.audit()] proposes. `"none"` only
#'   converts text. Or give an audit of the same table, whose `action` you may have edited.
#' @return `data.audit()` gives a data frame with a row for each finding:
#' * `kind`: a short name, such as `"sentinel"`.
#' * `column`: its name, or `NA` for whole rows.
#' * `rows`: a list of row numbers in `data`. A finding about a whole column has none.
#' * `reason`: the evidence, in one sentence.
#' * `action`: see above.
#'
#' `plot()` shows where in the table the findings lie, and `tidy()` has a row for each cell.
#' `data.repair()` gives the table in its own class, with the audit as its attribute `audit`.
#' @seealso `vignette("auditing")`
#' @order 1
#' @export
#' @examples
#' raw <- transform(trees, Volume = replace(Volume, 5, -9999), Girth = sub("[.]", ",", Girth))
#' audit <- data.audit(raw, Volume ~ .)
#' audit
#' head(data.repair(raw, audit))
#'
#' # To overrule a repair
#' audit$action[audit$kind == "sentinel"] <- "keep"
#' nobs(selfx(Volume ~ ., raw, repairs = audit, learners = "lm"))
data.audit <- function(data, formula = NULL, time = NULL, group = NULL, na = NULL, format = NULL,
                       tz = NULL, batch = NULL) {
  check_given("data")
  table <- as_table(data)
  time <- as_column(time, substitute(time), table, parent.frame())
  group <- as_column(group, substitute(group), table, parent.frame())
  arguments <- list(
    time = column_name(table, time, "time"), group = column_name(table, group, "group"),
    repairs = new_repairs("auto", na, table), threads = resolve_threads(NULL)
  )
  arguments <- with_batch_column(
    arguments, table, as_column(batch, substitute(batch), table, parent.frame())
  )
  check_na_columns(na, arguments$time)
  table <- with_times(table, learn_conversion(table, arguments$time, format, tz))
  read <- if (is.null(formula)) {
    audit_table_itself(table, arguments)
  } else {
    audit_formulas(several_targets(formula) %||% list(formula), table, arguments, lenient = TRUE)
  }
  audit <- as_audit(read$audit, table)
  if (is.null(formula)) attr(audit, "table")$is_without_target <- TRUE
  audit
}

#' @rdname data.audit
#' @export
data.repair <- function(data, repairs = "auto") {
  check_given("data")
  table <- as_table(data)
  arguments <- list(repairs = new_repairs(repairs, NULL, table), threads = resolve_threads(NULL))
  read <- audit_table_itself(table, arguments)
  audit <- with_action(read$audit, "flag", "keep")
  audit$action[audit$kind == "totalizer" & audit$action == "convert"] <- "keep"
  tell_findings(audit, "attr(result, \"audit\")", read$columns)
  # Only converted columns change their type.
  changed <- unique(stats::na.omit(audit$column[audit$action %in% c("convert", "missing")]))
  as_given <- setdiff(changed, audit$column[audit$action == "convert"])
  columns <- replace(read$columns[changed], as_given, take_columns(table, as_given))
  emptied <- audit$column[audit$action == "missing" & lengths(audit$rows) == 0]
  columns[emptied] <- lapply(columns[emptied], without_rows, seq_len(nrow(table)))
  done <- carry_out(new_table_reading(columns, read$readers[changed], audit))
  if (is.matrix(data) && !is.numeric(data)) data <- as.data.frame(data)
  gone <- find_columns(table, setdiff(done$dropped$columns, emptied))
  repaired <- subset_table(
    replace_columns(data, find_columns(table, changed), done$columns),
    if (length(done$dropped$rows) > 0) -done$dropped$rows, if (length(gone) > 0) -gone
  )
  with_audit(repaired, as_audit(read$audit, table))
}

# Without a formula: every column but the time, or else those that a given audit names.
audit_table_itself <- function(table, arguments) {
  given <- arguments$repairs$audit
  names <- setdiff(named_columns(table), c(arguments$time, arguments$batch))
  if (!is.null(given)) names <- intersect(names, given$column)
  sequence <- row_sequence(table, arguments$time, arguments$group)
  roles <- new_roles(
    sequence = sequence, lenient = TRUE, time = take_columns(table, arguments$time)
  )
  columns <- take_columns(table, names)
  read <- audit_columns(
    columns, arguments$repairs, rules_for(arguments$batch), arguments$threads, roles
  )
  if (arguments$repairs$mode == "auto" && is.null(arguments$batch)) {
    read$audit <- rbind(
      read$audit, find_units_by_clock(table, arguments$time, arguments$group, NULL, "keep")
    )
  }
  read
}
