# Finds the units in a table whose user has named no `batch`: many ids, each with a clock that
# starts anew and ends at a time of its own. Their rows are not independent, and are no lines
# either.

# Fewer ids than this are taken for lines, grades or modes, as in core/src/folds/batches.rs.
fewest_batches <- 8
least_unit_rows <- 5
clock_words <- "time|cycles?|age|hours?|minutes?|days?|steps?|samples?|elapsed|t"

# The finding, or NULL. `time` and `group` are the user's columns, and `others` are none of the two.
find_units_by_clock <- function(table, time, group, others, action) {
  free <- setdiff(named_columns(table), c(time, group, others))
  clocks <- time %||% Filter(
    function(name) is_restarting_clock(take_column(table, name), name), free
  )
  for (clock in clocks) {
    times <- attempt(time_values(take_column(table, clock), list(column = clock)))
    ids <- group %||% Filter(
      function(name) names_the_starts(take_column(table, name), times), setdiff(free, clock)
    )
    for (id in if (!is.null(times)) ids) {
      ends <- ends_of_units(take_column(table, id), times, is_named = !is.null(group))
      if (!is.null(ends)) {
        return(
          bind_findings(
            list(new_finding("units", id, action = action, count = length(ends), clock = clock))
          )
        )
      }
    }
  }
}

# Whether `x` starts many times, and either counts in whole steps from 0 or 1 or is named as a
# clock.
is_restarting_clock <- function(x, name) {
  if (!is.vector(x, "numeric") || all(is.na(x))) {
    return(FALSE)
  }
  start <- min(x, na.rm = TRUE)
  starts <- sum(x == start, na.rm = TRUE)
  starts >= fewest_batches && starts <= length(x) / least_unit_rows &&
    (has_word(clock_words, name) || (start %in% 0:1 && all(x == round(x), na.rm = TRUE)))
}

# Whether `x` has labels or whole numbers, and a different one in each row at the first of the
# `times`.
names_the_starts <- function(x, times) {
  first <- if (is_single_column(x) && any(!is.na(times))) {
    x[which(times == min(times, na.rm = TRUE))]
  }
  is_label <- is_text(x) || (is.vector(first, "numeric") && isTRUE(all(first == round(first))))
  is_label && length(first) >= fewest_batches && !anyDuplicated(first) && mean(x %in% first) > 0.5
}

# Records start together if most start within this share of a usual one's length, and end at
# different times if most end over that share before the last.
together_share <- 0.05

# When the record of each of the `ids` ends, if they are units; otherwise NULL.
ends_of_units <- function(ids, times, is_named) {
  known <- which(!is.na(times) & !is_blank(ids))
  records <- split(times[known], if (is.numeric(ids)) ids[known] else label_codes(ids[known]))
  if (length(records) < fewest_batches || stats::median(lengths(records)) < least_unit_rows) {
    return(NULL)
  }
  starts <- vapply(records, min, 0)
  ends <- vapply(records, max, 0)
  slack <- together_share * stats::median(ends - starts)
  are_units <- mean(starts <= min(starts) + slack) > 0.5 && mean(ends < max(ends) - slack) > 0.5 &&
    mean(vapply(records, anyDuplicated, 0L) == 0) > 0.9
  # In a designed grid with a constraint, the end of one column follows from the other's value.
  is_grid <- !is_named && is.numeric(ids) && sum(diff(ends)^2) < sum((ends - mean(ends))^2) / 2
  if (are_units && !is_grid) ends
}
