# The rows that a model keeps. `kept` has their `x` and `y`, and perhaps `weights`, `times` and
# `groups`; their `folds`; how many are `unseen` by the members; and for each group the time
# `before` which all rows were seen. Until the model is maintained, it also has their `fitted`
# values as the core gives them.

kept_cases <- function(kept) {
  Filter(Negate(is.null), kept[intersect(c("x", "y", "weights", "times", "groups"), names(kept))])
}

rows_to_keep <- function(problem, lines, fitted) {
  cases <- c(kept_cases(problem$cases), list(fitted = fitted))
  cases$x <- unname(cases$x)
  in_time <- problem$folds$scheme %in% c("blocked", "forward")
  n <- problem_rows(problem)
  rows <- if (!in_time) {
    # A batch's last row tells model.maintain() how far it has been seen.
    lasts <- if (!is.null(problem$cases$elapsed)) which(!duplicated(cases$groups, fromLast = TRUE))
    lasts <- lasts[thin(length(lasts), kept_rows)]
    sort(union(thin(n, kept_rows - length(lasts)), lasts))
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

# A model remembers the last time of at most so many groups, so that it cannot grow without limit.
most_remembered_groups <- 1e4

# Updates `before` with the times of the `cases` that are dropped when only these `rows` are kept.
# If a time occurs twice in one group, the clock restarts, and cannot tell which rows were seen.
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
  before <- list(groups = unique(groups), times = as.vector(latest))
  lapply(before, utils::tail, most_remembered_groups)
}

# Numbers each pair of a time and a group, so that two rows have the same key if they agree in both.
# A time or a group that the `reference` rows lack counts as 0. A row without a time has the key NA.
row_keys <- function(cases, reference = cases) {
  time <- match(as.double(cases$times), as.double(reference$times), nomatch = 0)
  group <- match(cases$groups %||% "", reference$groups, nomatch = 0)
  replace(group * (length(reference$times) + 1) + time, is.na(cases$times), NA)
}

# The `old` cases, followed by the same parts of the `new` ones.
joined_cases <- function(old, new) {
  lapply(stats::setNames(nm = names(old)), function(part) {
    added <- new[[part]] %||% rep(if (part == "weights") 1 else NA, length(new$y))
    if (part == "x") rbind(old$x, added) else c(old[[part]], added)
  })
}

# Adds the `new` rows. The oldest go, but the kept rows that are `apart` from the new ones stay, as
# long as they leave a third of the room.
keep_rows <- function(kept, new, apart) {
  old <- kept_cases(kept)
  all <- joined_cases(old, new)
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

# Whether each of the `rows` is new to the model. Rows are recognised by their values. With a real
# `clock`, which unlike a counter never restarts, they are also recognised by their times.
is_new <- function(rows, kept, clock) {
  key <- function(rows) asplit(cbind(rows$x, rows$y), 1)
  new <- !rows$y %in% kept$y
  new[!new] <- !key(take_rows(rows, !new)) %in% key(take_rows(kept_cases(kept), kept$y %in% rows$y))
  if (is.null(rows$times)) {
    return(new)
  }
  if (clock && !is.null(kept$times)) {
    new <- new & !row_keys(rows, kept) %in% row_keys(kept)
  }
  before <- kept$before$times[match(rows$groups %||% "", kept$before$groups)]
  if (length(before) == 0) {
    return(new)
  }
  new & !(rows$times <= before) %in% TRUE
}
