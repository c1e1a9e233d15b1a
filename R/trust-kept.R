# The rows that a model keeps. `kept` has their `x` and `y`, and perhaps `weights`, `times` and
# `groups`; their `folds`; how many are `unseen` by the members; and for each group the time
# `before` which all rows were seen.

kept_cases <- function(kept) {
  Filter(Negate(is.null), kept[intersect(c("x", "y", "weights", "times", "groups"), names(kept))])
}

rows_to_keep <- function(problem, lines) {
  cases <- kept_cases(problem$cases)
  cases$x <- unname(cases$x)
  in_time <- problem$folds$scheme %in% c("blocked", "forward")
  n <- problem_rows(problem)
  rows <- if (!in_time) {
    thin(n, kept_rows)
  } else if (length(lines) > 0) {
    latest <- latest_of_each(cases$groups, kept_rows)
    latest[order(cases$times[latest] %||% stats::ave(latest, cases$groups[latest], FUN = order))]
  } else {
    utils::tail(seq_len(n), kept_rows)
  }
  c(take_rows(cases, rows), list(
    folds = if (in_time) blocked_folds(length(rows)) else problem$folds$fold[rows],
    rows_depend = problem$folds$rows_depend, unseen = 0L, before = seen_before(NULL, cases, rows)
  ))
}

# The positions of at most `most` rows: the last ones of each of the `groups`, in equal shares.
latest_of_each <- function(groups, most) {
  from_end <- stats::ave(seq_along(groups), groups, FUN = function(rows) rev(seq_along(rows)))
  sort(utils::head(order(from_end), most))
}

# `before`, once only these `rows` of the `cases` are kept. A clock that repeats tells nothing.
seen_before <- function(before, cases, rows) {
  gone <- setdiff(which(!is.na(cases$times)), rows)
  groups <- cases$groups %||% character(length(cases$y))
  timed <- !is.na(cases$times)
  if (length(gone) == 0 || anyDuplicated(row_keys(cases)[timed]) > 0) {
    return(before)
  }
  times <- c(before$times, cases$times[gone])
  groups <- c(before$groups, groups[gone])
  latest <- tapply(times, factor(groups, unique(groups)), max)
  lapply(list(groups = unique(groups), times = as.vector(latest)), utils::tail, 1e4)
}

# Equal for rows with the same time in the same group.
row_keys <- function(cases, groups = unique(cases$groups)) {
  complex(real = cases$times, imaginary = match(cases$groups %||% "", groups, 0))
}

# Adds the `new` rows. The oldest go, but the kept rows that are `apart` from the new ones stay, as
# long as they leave a third of the room.
keep_rows <- function(kept, new, apart) {
  old <- kept_cases(kept)
  all <- lapply(stats::setNames(nm = names(old)), function(part) {
    added <- new[[part]] %||% rep(if (part == "weights") 1 else NA, length(new$y))
    if (part == "x") rbind(old$x, added) else c(old[[part]], added)
  })
  others <- setdiff(seq_along(all$y), apart)
  room <- max(kept_rows - length(others), 2 * kept_rows %/% 3)
  apart <- apart[latest_of_each(old$groups[apart] %||% character(length(apart)), room)]
  rows <- sort(c(apart, utils::tail(others, kept_rows - length(apart))))
  c(take_rows(all, rows), list(
    folds = blocked_folds(length(rows)), rows_depend = kept$rows_depend,
    unseen = min(kept$unseen + length(new$y), length(rows) - length(apart)),
    before = seen_before(kept$before, all, rows)
  ))
}

# Whether the model has not seen each of the `rows`. Only a real `clock` never restarts.
is_new <- function(rows, kept, clock) {
  key <- function(rows) asplit(cbind(rows$x, rows$y), 1)
  new <- !rows$y %in% kept$y
  new[!new] <- !key(take_rows(rows, !new)) %in% key(take_rows(kept_cases(kept), kept$y %in% rows$y))
  if (is.null(rows$times)) {
    return(new)
  }
  if (clock && !is.null(kept$times)) {
    groups <- unique(kept$groups)
    new <- new & !row_keys(rows, groups) %in% row_keys(kept, groups)
  }
  before <- kept$before$times[match(rows$groups %||% "", kept$before$groups)]
  new & !(rows$times <= c(before, if (length(before) == 0) NA)) %in% TRUE
}
