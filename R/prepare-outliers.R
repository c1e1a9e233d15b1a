#' Replace outliers and missing values
#'
#' Algorithm 4 of the paper, on every numeric column. An outlier lies more than `threshold`
#' interquartile ranges outside the quartiles (R's type 7), or is infinite. A column with two
#' values, or with one value in most rows, has no finite outliers, so that rare states and doses
#' survive. Sentinels count as missing and slipped decimal points as outliers; see [selfX-tables].
#'
#' 1. A row is removed if all its numeric values are outliers or missing.
#' 2. A numeric column is removed if more than half of it is outliers, or if its remaining values
#'    are all the same, or if none remain.
#' 3. The other outliers and missing values become the mean of the column's remaining values.
#'
#' A message gives the counts for each column. The target of a model is treated like any other
#' column, and a made-up target teaches a model nothing true. So remove the rows without a target
#' first, or use [selfx()], which never fills it in.
#'
#' @inheritParams initial.cleandata
#' @param threshold 3 finds extreme outliers, and 1.5 slight ones too.
#' @inheritParams modeling.owa
#' @inheritParams data.audit
#' @return The table, in its own class and with its row names and other columns. A column in which
#'   values were replaced, or numbers were stored as text, holds doubles. A data frame has the
#'   attribute `audit`.
#' @export
#' @examples
#' summary(outliers.missing.treatment(airquality))
outliers.missing.treatment <- function(data, threshold = 3, threads = NULL, repairs = "auto",
                                       na = NULL) {
  check_given("data")
  table <- as_table(data)
  threshold <- check_number(threshold, "threshold", 0)
  repairs <- new_repairs(repairs, na, table)
  threads <- resolve_threads(threads)
  kinds <- column_kinds(table, chosen_kinds(table, repairs))
  columns <- .subset(table, numeric_columns(table, kinds = kinds, tell = FALSE))
  read <- read_for_treatment(table, columns, repairs, threads)
  at <- find_columns(table, names(read$columns))
  inspected <- find_outliers(read, threshold, threads)

  bad <- lapply(inspected, function(column) c(column$outliers, column$missing))
  varies <- pluck(inspected, "varies", 0L) == 1
  # The rows in which every cell is an outlier or missing.
  all_bad <- Reduce(intersect, bad)
  count <- function(what) vapply(inspected, function(x) sum(!x[[what]] %in% all_bad), 0)
  outliers <- count("outliers")
  mostly_outliers <- varies & outliers > (nrow(table) - length(all_bad)) / 2
  kept <- varies & !mostly_outliers
  if (!any(kept)) {
    abort_selfx("constant", "Every numeric column of `data` is constant or mostly outliers.")
  }

  unexplained <- setdiff(sort(all_bad), read$dropped$rows)
  if (length(unexplained) > 0) {
    note("Removed ", describe_rows(unexplained), " with only outliers and missing values.")
  }
  note_removed(names(table)[kinds == "empty"], "with no values")
  note_removed(names(table)[at[!varies]], "with a single value")
  note_removed(names(table)[at[mostly_outliers]], "of mostly outliers")
  changed <- which(kept & lengths(bad) > length(all_bad))
  note_replaced(names(table)[at[changed]], outliers[changed], count("missing")[changed])

  converted <- names(read$columns) %in% read$audit$column[read$audit$action == "convert"]
  changed <- union(changed, which(kept & converted))
  means <- pluck(inspected, "mean", 0)
  filled <- lapply(changed, function(i) replace(read$columns[[i]], bad[[i]], means[i]))
  gone <- c(which(kinds == "empty"), at[!kept], find_columns(table, read$dropped$columns))
  if (is.matrix(data) && !is.numeric(data)) data <- as.data.frame(data)
  treated <- subset_table(
    replace_columns(data, at[changed], filled),
    if (length(all_bad) > 0) -all_bad, if (length(gone) > 0) -gone
  )
  with_audit(treated, as_audit(read$audit, table))
}

# The repaired reading of the numeric `columns`. The paper's rules alone remove rows, so a row of
# totals only gets a warning, unless the user's own audit drops it.
read_for_treatment <- function(table, columns, repairs, threads) {
  read <- audit_numbers(table, columns, repairs, paper_rules, threads)
  if (repairs$mode == "auto") read$audit <- with_action(read$audit, "drop", "warn", "rounding")
  tell_findings(read$audit, "attr(result, \"audit\")", read$columns)
  warn_if_long(table, read$columns)
  read <- carry_out(read)
  replace(read, "columns", list(read$columns[!names(columns) %in% read$dropped$columns]))
}

# For each column, what core/src/prepare/outliers.rs finds. Sentinels count as missing and slipped
# decimal points as outliers, and neither has a say in the quartiles.
find_outliers <- function(read, threshold, threads) {
  x <- values_matrix(read$columns, max(lengths(read$columns), 0))
  args <- list(x = x, threshold = threshold)
  inspected <- rust("outliers", args, threads, "Finding outliers")$columns
  audit <- read$audit[read$audit$kind == "slip" & read$audit$action == "missing", ]
  Map(inspected, names(read$columns), f = function(column, name) {
    slips <- unlist(audit$rows[audit$column %in% name])
    column$missing <- setdiff(column$missing, slips)
    replace(column, "outliers", list(c(column$outliers, slips)))
  })
}

note_replaced <- function(names, outliers, missing) {
  if (length(names) > 0) {
    counts <- paste0(count_of(outliers, "outlier"), ", ", count_of(missing, "missing value"))
    note("Replaced by the column's mean:", paste0("\n  `", names, "`: ", counts, collapse = ""))
  }
}
