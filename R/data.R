#' A simulated plant
#'
#' Three weeks of a heated reactor, with a row every ten minutes. The data are simulated, by
#' `data-raw/plant.R` in the package's source, and come from no real plant. The first 900 rows are
#' free of faults. The plant stops for twelve hours after row 2,100, and fouls from row 2,501 on.
#'
#' @format A data frame with 3,000 rows:
#' * `time`: in UTC.
#' * `feed`, `steam`: flows in t/h.
#' * `temperature`: in degrees Celsius. It follows `steam` after three rows and `feed` after two.
#' * `pressure`: in bar. It moves with `feed`, and has one gap.
#' * `vibration`: of the feed pump, in mm/s.
#' * `ambient`: the outdoor temperature, with scattered gaps.
#' * `purity`: a laboratory value in percent, for every third row. It follows `temperature` after
#'   four rows and `feed` after six. Think of it as known six rows after its sample is drawn.
#' * `fault`: what the simulation planted: `none`, a `spike` in `steam`, a `shift` in `vibration`,
#'   a `stuck` `temperature`, a reversed `correlation` of `pressure`, or the `drift` from fouling.
#' @docType data
#' @keywords datasets
#' @usage plant
#' @name plant
NULL

#' A simulated batch reactor
#'
#' Sixty batches of a polymerisation, of about four hours each, with a row every two minutes. The
#' cooling weakens during the feed of batch 54, and the vessel leaks from the cooking of batch 58
#' on. The others are good.
#'
#' @format A data frame with these columns:
#' * `batch`, and the `minute` since its start.
#' * `step`: the recipe's phase: `"heat"`, `"feed"`, `"cook"` or `"cool"`.
#' * `impurity`: of the batch's monomer, in percent.
#' * `temperature` and `jacket`, in degrees Celsius; `pressure`, in bar; `feed`, in kg a minute; and
#'   the stirrer's `torque`, in percent.
#' * `viscosity`: the end quality, in mPa s. It is on the batch's last row.
#' @source Simulated by `data-raw/reactor.R` in the package's source.
#' @seealso `vignette("batches")`
#' @docType data
#' @keywords datasets
#' @usage reactor
#' @name reactor
NULL
