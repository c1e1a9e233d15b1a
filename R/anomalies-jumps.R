# A jump of a detector's clock is an outage, or a stamp that lies in the future. Only later rows
# show which. So the detector's `time` remembers its last `jump`: `from` and `to` what time, the
# `rows` that it has seen since, and while those are few, the detector as it was `before`.

# As in core/src/anomaly/detector.rs, a step of so many usual ones starts a new run.
jump_steps <- 15
# After more rows than this, a jump is no longer undone, and only the detector's clock may go back.
most_stray_rows <- 10
# Until then, it is forgotten only for one that is so many times as long.
longer_jump <- 10

# The jump that a detector is to remember after rows at these ascending `times`.
next_jump <- function(time, times) {
  jump <- time$jump
  all <- c(max(time$last), times)
  lengths <- diff(all)
  # Until the end, `rows` counts from the first of these times, and so may be negative.
  for (at in which(lengths > jump_steps * time$step & is.finite(lengths))) {
    is_settled <- is.null(jump) || jump$rows + at > most_stray_rows
    if (is_settled || lengths[at] > longer_jump * (jump$to - jump$from)) {
      jump <- list(from = all[at], to = all[at + 1], rows = 1 - at)
    }
  }
  if (!is.null(jump)) {
    jump$rows <- jump$rows + length(times)
    if (jump$rows > most_stray_rows) jump$before <- NULL
  }
  jump
}

# The `detector` without its jump, if rows of the `table` go on from where that began.
without_stray_rows <- function(detector, table) {
  jump <- detector$time$jump
  if (is.null(jump)) {
    return(detector)
  }
  times <- row_times(table, detector$time, "newdata")
  if (!any(times > jump$from & times < (jump$from + jump$to) / 2)) {
    return(detector)
  }
  detector$time$last <- pmin(detector$time$last, jump$from)
  detector$time$jump <- NULL
  sealed(replace(detector, names(jump$before), jump$before))
}
