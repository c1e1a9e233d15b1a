# The error of a forecast at each lead. A band's model was validated on a mix of leads, so the fits
# of its folds predict their held-out rows once more at each.

# The error is measured at so many leads of a band at most. At all but the last, so many rows show
# how it compares with the error there.
most_judged_leads <- 32
most_rows_per_lead <- 3000

# The held-out predictions of the `tried` candidates, mixed by these `weights`. `x` has the features
# of the problem's `rows`. Those that no fold holds out get NA.
held_out_at <- function(x, rows, weights, choice, problem) {
  members <- chosen_members(choice$tried, weights, choice$sets)
  fits <- choice$tried$fits[by_weight(weights)]
  predicted <- matrix(NA_real_, length(rows), max(problem$outcome$classes, 1))
  fold <- problem$folds$fold[rows]
  for (number in unique(fold[!is.na(fold)])) {
    # The first of the forward splits is not scored, and is no fold.
    fitted <- Map(
      function(member, fit) c(member, list(pipeline = fit[[number + 1]])), members, fits
    )
    held <- which(fold == number)
    predicted[held, ] <- predict_members(fitted, x[held, , drop = FALSE], problem$threads)
  }
  within_bounds(predicted, problem$outcome)
}

only_candidate <- function(number, choice) {
  as.double(seq_len(nrow(choice$tried)) == number)
}

# The `choice` with its assessment and the metrics of its candidates at one lead, at which the
# problem's rows have the features `x`.
judged_at_lead <- function(choice, x, problem, orness) {
  judge <- function(weights) {
    assess(held_out_at(x, seq_len(nrow(x)), weights, choice, problem), problem, orness)
  }
  choice$assessment <- judge(choice$weights)
  board <- choice$candidates
  for (row in which(lengths(choice$tried$fits[board$number]) > 0)) {
    judged <- if (row == 1) choice$assessment else judge(only_candidate(board$number[row], choice))
    board[row, names(judged$pooled)] <- as.list(judged$pooled)
    board$standard_error[row] <- judged$standard_error
  }
  replace(choice, "candidates", list(board))
}

# For some leads of a band, the `errors` of the `choice` and of each naive forecast, and the
# `spreads` that nine in ten of the choice's errors stay within. `last` is the choice as
# judged_at_lead() gives it, and `prepared` has the band's design.
errors_by_lead <- function(choice, last, prepared, problem) {
  band <- prepared$design$forecast$band
  leads <- band[1] - 1 + thin(diff(band) + 1, most_judged_leads)
  rows <- which(!is.na(problem$folds$fold))
  rows <- rows[thin(length(rows), most_rows_per_lead)]
  cases <- list(y = problem$cases$y[rows], weights = problem$cases$weights[rows])
  naive <- which(is_naive(choice$tried$learner))
  blends <- c(list(choice$weights), lapply(naive, only_candidate, choice))
  measure <- function(lead) {
    design <- with_lead(prepared$design, lead)
    x <- features_at(
      design, prepared$inputs, prepared$timeline, problem$cases$rows[rows], problem$threads
    )$x
    predicted <- lapply(blends, held_out_at, x = x, rows = rows, choice = choice, problem = problem)
    losses <- vapply(predicted, function(values) mean(weighted_losses(cases, values)), 0)
    spread <- stats::quantile(abs(cases$y - predicted[[1]][, 1]), 0.9, names = FALSE)
    c(spread, in_error_units(losses, problem$outcome))
  }
  measured <- do.call(rbind, lapply(leads, measure))
  board <- last$candidates
  names <- choice$tried$learner[naive]
  of_all_rows <- board_errors(board, problem$outcome)[c(1, match(names, board$learner))]
  errors <- measured[, -1, drop = FALSE]
  ratios <- of_all_rows / errors[length(leads), ]
  errors <- errors * rep(replace(ratios, !is.finite(ratios), 1), each = length(leads))
  colnames(errors) <- c(error_name(problem$outcome), names)
  list(errors = data.frame(horizon = as.integer(leads), errors), spreads = measured[, 1])
}

# A lead's errors are taken to be at least this share of those at the band's last lead, so that no
# score is divided by 0.
least_lead_factor <- 0.05

# For each lead of a band, the size of its errors over that at the last lead. `by_lead` is what
# errors_by_lead() gave.
lead_factors <- function(by_lead) {
  leads <- by_lead$errors$horizon
  spreads <- stats::isoreg(by_lead$spreads)$yf
  if (length(leads) == 1 || max(spreads) == 0) {
    return(rep(1, diff(range(leads)) + 1))
  }
  pmax(stats::approx(leads, spreads / max(spreads), seq(leads[1], max(leads)))$y, least_lead_factor)
}

# The models of the `bands`, whose usual intervals no longer narrow from one band to the next.
# Knowing more cannot make a forecast worse, so where they did, that was chance.
with_widening_intervals <- function(bands) {
  widths <- lapply(bands, function(band) {
    band$lead_scales$factors * mean(band$scales) * stats::quantile(abs(band$errors), 0.9)
  })
  even <- split(stats::isoreg(unlist(widths))$yf, rep(seq_along(bands), lengths(widths)))
  Map(bands, widths, even, f = function(band, before, after) {
    change <- ifelse(before > 0, after / before, 1)
    band$lead_scales$factors <- band$lead_scales$factors * change
    replace(band, "scales", list(band$scales * change[length(change)]))
  })
}
