# A member of a blend is the average of several fits. Those of the folds cost nothing more, and
# together they predict better than one fit on all rows.

# A model has about so many fits in all. They are shared out by weight, since a member's own noise
# counts in the blend by the square of that.
fits_in_model <- c(quick = 12, normal = 30, best = 120)

# Where the folds' fits cannot be used, a learner that draws at random is fitted at most so often.
most_refits <- c(quick = 1, normal = 2, best = 4)

# Whether the fit of each fold could serve as the model. One that lacks a stretch of time cannot.
has_lasting_fits <- function(problem) {
  problem$folds$scheme %in% c("random", "grouped", "given")
}

# For each of the `members`: which of its `fold_fits` it keeps as `fits`, and how many `refits` on
# all rows join those.
planned_fits <- function(members, fold_fits, effort) {
  counts <- ceiling(fits_in_model[[effort]] * proportions(abs(pluck(members, "weight", 0))))
  Map(members, fold_fits, counts, f = function(member, fits, count) {
    learner <- catalogue()$learners[[member$method$learner]]
    fits <- utils::head(fits, count)
    is_repeated <- learner$is_averaged && !learner$holds_rows && length(fits) == 0
    most <- if (is_repeated) most_refits[[effort]] else 1
    list(fits = fits, refits = min(count - length(fits), most))
  })
}

# The members of a `choice`, fitted as its `plans` say, or else once.
fit_as_planned <- function(choice, problem) {
  members <- choice$members
  plans <- choice$plans %||% rep(list(list(refits = 1)), length(members))
  rows <- training_rows(problem)[[choice$split + 1]]
  refits <- pluck(plans, "refits", 0)
  fits <- lapply(plans, `[[`, "fits")
  for (round in seq_len(max(refits))) {
    due <- which(refits >= round)
    # A further fit takes the random draws of a split.
    fitted <- fit_members(members[due], problem, rows, choice$split + round - 1)
    fits[due] <- Map(function(fits, member) c(list(member$pipeline), fits), fits[due], fitted)
  }
  Map(members, fits, f = function(member, fits) {
    pipeline <- c(fits[[1]], if (length(fits) > 1) list(others = fits[-1]))
    replace(member, "pipeline", list(pipeline))
  })
}
