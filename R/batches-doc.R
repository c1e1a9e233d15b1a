#' Batches and lifetimes
#'
#' A batch is one run of a recipe, or one unit's life. Name its column in the `batch` of [selfx()]
#' or [anomaly.detector()]. Its rows are in the order of `time`, or else of the table. Batches may
#' differ in length, have gaps, and run side by side. A row without a name is in no batch.
#'
#' Whole batches are held out, and the name is never an input. The time since the start is one. If
#' the clock starts anew with each batch, as a count of cycles does, that time is read from the
#' clock. Otherwise it counts from the batch's first row, so pass each batch from its start. A row
#' whose batch is known to lack its start gets no prediction.
#'
#' A column that is constant in a batch, such as its raw material, is an ordinary input. It may be
#' written in one row only, and then holds from there.
#'
#' @section An end quality:
#' The target is an end quality if no batch has two values of it. It may be on all rows or on one,
#' and may be a class, or several numbers. It needs 8 batches, and does well from about 20.
#'
#' Each tag is summed up by its mean, its total, the means of its halves, quarters and eighths, its
#' first, last, lowest and highest value, its standard deviation and its trend. With over 220 tags,
#' each gets fewer of these. A category gives the time at each label. Gaps are bridged by straight
#' lines, but a tag that has been unread for a quarter of the batch counts as missing. Ridge
#' regressions with a penalty for each tag, random trees and a Gaussian process are blended by their
#' errors. From 200 batches on, the whole portfolio joins.
#'
#' Every row predicts how its batch will end:
#' * The model has a stage at each eighth of a usual batch, which has learned from the batches as
#'   they were at that age. A running batch is predicted anew as it reaches each, with that stage's
#'   interval.
#' * A row that could be the last, by its age and its signals, gets the final prediction. While the
#'   batch may yet go on, the interval allows for that. So where lengths differ much and nothing in
#'   the signals tells of the end, the last row's interval holds more often than it says.
#'
#' `metrics` is the error at the end of a new batch, and `metrics_by_progress` that of each stage.
#' [fitted()] and `rows` have one value for each batch. A model that beats the mean by less than a
#' standard error is kept, with a warning.
#'
#' @section A remaining life, or another target of each row:
#' Each tag is also offered smoothed over three spans, as three slopes, and as its total and its
#' rise since the start. The spans follow the length of a usual batch, and validation says which
#' kinds to keep. `lags` and `delay` work within a batch. It needs 5 batches. A target that counts
#' down is learned from about 8,000 evenly spaced rows, and another from at least as many. Where
#' wear cannot be seen early on, cap it, as in `pmin(life, 125) ~ .`.
#'
#' Name the units that have not failed in `running`. Their target is the least that it can be, such
#' as the cycles until their latest row, or is missing. The rest of each life is estimated, and
#' `residuals()` and plots show those estimates, with a likely error added, as if observed. With few
#' failed units, and those the short-lived ones, the error is larger than it seems.
#'
#' @section In service:
#' [model.health()] and [model.maintain()] take whole batches, and a new one may have an old name.
#' In one table, two batches of one name need a pause between them of ten times the longest batch.
#' For an end quality, rows after a batch's last reading, such as a laboratory's late result, do not
#' extend the batch.
#' Inputs are monitored by their level in each batch. A decision waits for 20 new batches, or 8 if
#' the target belongs to its row, and is a bias correction or a refit. [model.optimize()] and
#' [model.suggest()] do not take such a model.
#'
#' @section Watching batches:
#' A detector needs 8 good batches, and does well from about 20. It learns each signal's normal
#' path. Rows are aligned by the time within their `phase`, and also by dynamic time warping if the
#' batches run at different paces. A batch is compared with the five good ones that have been most
#' like it so far. Its highest vote is its score, so `orness` and `follow` do not apply.
#'
#' | Vote | A signal, or the batch |
#' |---|---|
#' | `spike` | is far off in one row |
#' | `level` | is off for four rows or more |
#' | `drift` | has been off since the start, or moves away within a phase |
#' | `noise` | is rougher or smoother than usual |
#' | `stuck` | has had no new value for over twice as long as in any good batch |
#' | `duration` | runs too long, is far behind or ahead, or is in a phase that no good batch had |
#'
#' The limits are set so that about one good batch in a hundred has any alarm. With a small
#' reference it can be four. [anomaly.batches()] gives the verdict on each batch. A batch of the
#' reference that is clearly unlike the others is left out, as a finding in `$audit`. Its signals
#' have to leave the band of the others for that.
#'
#' Live, `update()` keeps the rows of the 200 latest batches, so that they can go on. A name stands
#' for a new batch when its clock starts anew or has paused for twice the longest good batch.
#' Without `time`, it does once the batch is long enough to have ended and another has had ten rows
#' on end. `update(normal = TRUE)` adds finished batches to the reference. **The detector holds
#' data**: those open batches, and up to 100 of its reference.
#'
#' @name selfX-batches
#' @seealso `vignette("batches")`
NULL
