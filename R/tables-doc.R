#' How a table is read
#'
#' [selfx()] and its predictions repair what they read, and say so with counts. The paper's
#' functions make the same checks, but change no cell: an error or a warning names the cause and the
#' remedy. Only [outliers.missing.treatment()] replaces sentinels and slips too. Rows under a
#' detector's watch are never repaired.
#'
#' @section Numbers stored as text:
#' | Text | Is read as |
#' |---|---|
#' | `1.234,5`, `1,234.5`, `1 234` | A number, if the table shows the decimal mark |
#' | `$980`, `12.5 deg C` | The number, if all cells have one unit |
#' | `(5.2)`, `5.2-` | -5.2 |
#' | `5.2 +/- 0.1` | 5.2 |
#' | `<0.01`, `>2360` | The limit itself |
#' | `Bad Input`, or any remark | Missing |
#'
#' Mixed units (`1.2k` beside `950`) and doubtful marks (only `1,250` and `980`) are errors. So is
#' 980 beside 1.234 where the point looks like a thousands mark. `B12`, `Line 1` and `316L` are
#' labels.
#'
#' @section Columns with a meaning of their own:
#' A `difftime`, or a column from the units package, counts in the unit that it had in training, and
#' new data is converted to that. lubridate's periods and durations count in seconds. Values that
#' haven declares missing are missing, and an input whose values all have labels is a category.
#'
#' @section Cells that are no readings:
#' * A **sentinel** lies far from all other values: a code such as -9999, 32767 or the largest
#'   float, or one whole or negative number that repeats there. A value that other columns explain
#'   stays.
#' * A **slipped decimal point** is a power of ten away from what the rest of its row implies, and
#'   far beyond the column's other errors. In new rows, it is judged by the training range alone.
#' * A column that varies only by **rounding** is constant.
#'
#' @section Rows that are no measurements:
#' * **Totals, subtotals, means** and other statistics of the rest are not learned from.
#' * A **title** above the header, and a **long export** with a column of tags, are errors.
#' * A **laboratory value** that was held or interpolated while the inputs moved is thinned to its
#'   real samples: for fitting, for lags and for scoring, also in new rows. Counts, coarse rounding
#'   and runs at zero are left alone. A held value's sample is the first row of its run, or the last
#'   if the inputs fit that clearly better.
#' * In a **shutdown**, the target or most inputs drop to zero, or a feed stops and the other
#'   signals settle far from their running values. Such rows are left out of the
#'   training, the error and the health checks, and are predicted to have the target's idle value.
#' * Rows in which the logger **froze** all values are not learned from.
#'
#' @section Labels and times:
#' Padding makes no new label. A rare or new spelling that differs from a common label only in case,
#' spacing or a closing full stop is that label. Two common ones, such as `Co` and `CO`, stay apart.
#'
#' A model remembers the time zone of its training. An instant is the same in any zone, and text
#' without an offset shows the clock of that zone. Text must start with the year. A time of day
#' without a date cannot be `time` for several days.
#' @name selfX-tables
NULL
