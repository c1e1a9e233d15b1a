#' How a table is read and repaired
#'
#' Every function reads a table with the same code. Rules then look for faults, and change nothing:
#' each finding is a row of an audit, with an action that you can overrule. See [data.audit()].
#'
#' @section How an action is chosen:
#' By what it costs if the guess is wrong.
#' 1. A cell is blanked, or a row or column dropped, only on evidence that clean data would hardly
#'    ever show.
#' 2. In doubt, selfX does what is right under both readings: it flags a value, or gives the error
#'    for running and idle rows apart.
#' 3. Validation decides whether such a flag, and an input's outliers, are used. It never judges a
#'    change to the target.
#' 4. Otherwise the data stay. A warning names the rows, the values, and the line that would repair
#'    them.
#'
#' @section Findings in text:
#' | Kind | Text | Is read as |
#' |---|---|---|
#' | `numbers` | `1.234,5`, `1,234.5`, `1 234` | A number, if the table shows the decimal mark |
#' | | `$980`, `12.5 deg C` | The number, if all cells have one unit |
#' | | `(5.2)`, `5.2-`, `5.2 +/- 0.1` | -5.2, -5.2 and 5.2 |
#' | `limit` | `<0.01`, `>2360` | The limit itself |
#' | `status` | `Bad Input`, `?`; `N/A` among classes | Missing |
#' | `text` | Any other remark among numbers | Missing |
#' | `declared` | The values of the argument `na` | Missing |
#' | `spelling` | A rare `RUN` beside a common `run` | The common label |
#'
#' Mixed units (`1.2k` beside `950`) and doubtful marks (only `1,250` and `980`) are errors, which
#' an audit lists as `unreadable`. `B12`, `Line 1` and `316L` are labels, and so are bands such as
#' `< 100` and `> 500`, or a few whole numbers beside a word. Padding makes no new label, and two
#' common spellings, such as `Co` and `CO`, stay apart.
#'
#' @section Findings in values:
#' | Kind | Evidence | Action |
#' |---|---|---|
#' | `sentinel` | A well-known code such as -9999, beyond the rest or piled up | `missing` |
#' | | One value that repeats below zero in a positive, continuous column | `missing` |
#' | | The same far value in columns of different scales, or far below zero | `missing` |
#' | | A value that repeats far below zero, in rows that are otherwise usual | `missing` |
#' | | Any other value that repeats apart from the rest | `flag`, or a warning for a target |
#' | `slip` | Isolated cells, each a power of ten from what its row pins down | `missing` |
#' | | A stretch of such cells | A warning |
#' | `far` | Values far beyond the column's tail, in rows that are otherwise usual | `keep` |
#' | `total` | A row of exact sums, means or other statistics of the rest | `drop` |
#' | `idle` | A signal stops at zero, and the target or most signals move with it | `keep` |
#' | `rounding` | A column that varies only by the rounding of arithmetic | `drop` |
#' | `thousands` | 980 beside 1.234, where the point looks like a thousands mark | A warning |
#' | `totalizer` | A column that only rises, or starts anew | `convert`, or a warning |
#' | `time` | A stamp beyond all others, and far from the rows beside it | `drop` |
#' | | A stamp that is only one of the two | A warning |
#' | `units` | Eight ids or more, whose clocks start together and end apart | `drop`; see below |
#'
#' A negative value that the other columns bear out, such as a freezer's set point, is not blanked.
#' A `far` value in the target gets a warning, and so does a negative floor that an input explains.
#' Repeated rows always stay. A title above the header, and a long export with a column of tags,
#' are errors.
#'
#' A model with `time` or lags converts a totalizer to its increase since the step before, so each
#' prediction needs that step too. Its effects and its settings are then those of the increase. The
#' total stays if the target clearly follows it, as with fouling. A count of rows or hours is no
#' totalizer to a model.
#'
#' Where `units` are found, whole ones are held out. Their id stays an input only if the formula
#' names it. A table with a `batch` has no `idle` rows and no totalizers, since those belong to its
#' recipe.
#'
#' @section Findings that need a formula:
#' * `held`, `backfilled`, `interpolated`: the target of a series is filled in between many
#'   laboratory samples, while the inputs move without it. Only the samples are learned from and
#'   scored. A set point, a standard or a ramp that an input follows is left alone, and so are
#'   counts and coarse readings. The sample is the first row of its run, or the last if the inputs
#'   fit that clearly better.
#' * `copy`: an input is the target itself, but for its unit, a logarithm and rounding. A cause that
#'   differs from the target by noise stays. One that also has the target's own values gets a
#'   warning.
#' * `identifier`: labels that hardly repeat, or different whole numbers under a name such as `id`
#'   or `sample_no`. The row numbers of a table that is sorted by its target get a warning.
#' * `timestamps`, `unusable`: times, and columns that are lists or matrices.
#'
#' The last three drop a column only if it came in through `.`, so naming it in the formula keeps
#' it. Timestamps, lists and labels that hardly repeat are left out even with
#' `repairs = "none"`.
#'
#' @section Who acts on the findings:
#' * [selfx()] carries out all of them, but gives no flags to a model of only linear `learners`.
#' * [signals.align()], [signals.fuse()] and [signals.peaks()] leave out sentinels.
#'   [signals.fuse()] also leaves out a sensor on another `scale`.
#' * A detector leaves sentinels, totals, `excursion`s and any odd `batch` out of its reference, and
#'   monitors a totalizer's increase. In new rows, text is converted and the values of `na` are
#'   missing, and nothing else is repaired.
#' * The paper's functions convert text, and warn of the rest. Only [outliers.missing.treatment()]
#'   replaces sentinels and slips.
#'
#' @section New rows:
#' They get the facts that training stored: decimal marks, units, spellings, codes and `na`. Nothing
#' is guessed again, so a large new value is `outside`, and no slip. A well-known code beyond the
#' training range is missing even if training never saw it. Where training found a sampled target,
#' its repeats are recognised from earlier rows alone.
#'
#' @section Declared types:
#' A factor holds labels, and as a target comes back with its own levels. The one exception is a
#' measurement that `stringsAsFactors` made a factor: many levels with decimals that hardly repeat,
#' or among which some have a decimal comma, a unit or a remark.
#'
#' A `difftime`, or a column from the units package, counts in the unit that it had in training, and
#' new data is converted to that. lubridate's periods and durations count in seconds. Values that
#' haven declares missing are missing, and an input whose values all have labels is a category.
#'
#' @seealso [selfX-times]
#' @name selfX-tables
NULL
