# A member of a blend is the average of several fits: one on all rows, and those of the folds,
# which cost nothing more.

# Beside each member's own, a model has about so many further fits. They are shared out by weight,
# since a member's noise counts in the blend by the square of that.
further_fits <- c(quick = 6, normal = 16, best = 80)

# A member's further fits hold at most so many numbers. Large forests and kernels would make the
# model slow to save and to predict with, for little gain.
most_further_numbers <- 5e5

# The fit on all rows counts as much as so many of the folds' fits, which have seen fewer.
refit_worth <- 4

# Where the folds' fits cannot be used, a learner that draws at random is fitted at most so often.
most_refits <- c(quick = 1, normal = 2, best = 4)

# A pool of classifiers is calibrated on single fits of a part of the rows. Its final members know
# more, and their averages are flatter, so the log odds are right at this multiple.
sharpening <- 1.05

# Whether the fit of each fold could serve as the model. One that lacks a stretch of time cannot.
has_lasting_fits <- function(problem) {
  problem$folds$scheme %in% c("random", "grouped", "given")
}

# For each of the `members`: which of its `fold_fits` it keeps as `fits`, and how many `refits` on
# all rows join those.
planned_fits <- function(members, fold_fits, effort) {
  counts <- round(further_fits[[effort]] * proportions(abs(pluck(members, "weight", 0))))
  Map(members, fold_fits, counts, f = function(member, fits, count) {
    learner <- catalogue()$learners[[member$method$learner]]
    is_repeated <- learner$is_averaged && !learner$holds_rows && length(fits) == 0
    refits <- if (is_repeated) min(count + 1, most_refits[[effort]]) else 1
    fits <- utils::head(fits, count)
    numbers <- vapply(fits, function(fit) sum(rapply(fit, length, how = "unlist")), 0)
    list(fits = fits[cumsum(numbers) <= most_further_numbers], refits = refits)
  })
}

# The `members` of a pool, with their log odds over the classes' shares times `sharpening`.
sharpened <- function(members) {
  lapply(members, function(member) {
    member$weight <- sharpening * member$weight - if (is_learner(member)) 0 else sharpening - 1
    member
  })
}

# The members of a `choice`, fitted as its `plans` say, or else once.
fit_as_planned <- function(choice, problem) {
  plans <- choice$plans %||% rep(list(list(refits = 1)), length(choice$members))
  rows <- training_rows(problem)[[choice$split + 1]]
  members <- fit_members(choice$members, problem, rows, choice$split)
  refits <- pluck(plans, "refits", 0)
  others <- lapply(plans, `[[`, "fits")
  # A further fit on all rows takes the random draws of a split.
  for (split in seq_len(max(refits) - 1)) {
    due <- which(refits > split)
    again <- lapply(fit_members(choice$members[due], problem, rows, split), `[`, "pipeline")
    others[due] <- Map(c, others[due], lapply(again, unname))
  }
  Map(members, others, refits, f = function(member, others, refits) {
    if (length(others) > 0) {
      own <- if (refits > 1) 1 else refit_worth
      member$pipeline[c("others", "other_share")] <- list(others, 1 / (own + length(others)))
    }
    member
  })
}
