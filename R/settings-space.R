# The inputs that can be set. A point is a row of numbers with one for each input, in which a label
# is its position among the input's labels. Settings are the same values as the user knows them, in
# a data frame. `axes` say what each number may be (see core/src/settings).

most_free_inputs <- 200
# If a smaller share of the runs is without a gap, the filled runs have to serve too.
least_complete_share <- 0.3

# `given` is a list of the user's named lists of values, such as `limits`. A space has, for each
# input:
#
# * `levels`: its labels, or NULL for a number; and its reader, among the `readers`.
# * `logical` and `whole`: whether it is always TRUE or FALSE, or always a whole number.
# * `is_kept`: whether the model has its past values, and not only stand-ins for them.
# * `choices`: the values of a number that stands for levels, or NULL.
# * `exact`: NULL, unless the points hold its logarithm (see with_logarithms()).
#
# It also has the past `runs` as points without gaps, and which cells of them were gaps, in
# `is_filled`; the value at which each input is `held` that cannot be set; the summaries of the
# `unused` inputs; and the names of all `offered` ones. An unused input of which no value is known
# is only among those last two.
new_space <- function(model, given = list()) {
  models <- models_of(model)
  from_runs <- function(part) do.call(c, unname(lapply(models, function(x) x$runs[[part]])))
  readers <- from_runs("readers")
  kept <- stacked_runs(models)
  unused <- as.list(from_runs("unused"))
  unused <- unused[!duplicated(names(unused))]
  for (name in intersect(names(unused), unlist(lapply(given, names)))) {
    values <- Filter(length, lapply(given, function(x) if (name %in% names(x)) x[[name]]))
    unused[[name]] <- with_given_values(unused[[name]], values, name, readers[[name]])
  }
  count <- length(from_runs("y"))
  settable <- Filter(function(summary) !is.na(summary$middle), unused)
  columns <- c(kept, lapply(settable, stand_ins, kept, count))
  offered <- intersect(offered_inputs(models), c(names(kept), names(unused)))
  columns <- by_name(columns, intersect(offered, names(columns)))

  levels <- lapply(columns, column_levels)
  points <- as_points(list2DF(columns, count), list(levels = levels))
  runs <- unique(points)
  levelled <- columns_given_to(model, level_functions)
  choices <- Map(columns, names(columns), f = function(x, name) {
    if (name %in% levelled && is.vector(x, "numeric")) sort(unique(x))
  })
  held <- c(
    held_values(model, as.list(models[[1]]$runs$table)),
    lapply(Filter(function(summary) isTRUE(summary$is_held), settable), `[[`, "middle")
  )
  list(
    choices = choices, exact = lapply(columns, function(x) NULL), held = held,
    levels = levels, readers = readers[names(columns)], logical = vapply(columns, is.logical, TRUE),
    whole = lengths(levels) == 0 & apply(points, 2, is_counted),
    is_kept = names(columns) %in% names(kept), runs = filled_points(runs, runs),
    is_filled = is.na(runs), unused = unused, offered = offered
  )
}

# The space of only the inputs with these `names`.
subspace <- function(space, names) {
  chosen <- names(space$levels) %in% names
  by_input <- c("levels", "readers", "whole", "logical", "is_kept", "choices", "exact")
  space[by_input] <- lapply(space[by_input], `[`, chosen)
  space$runs <- space$runs[, chosen, drop = FALSE]
  space$is_filled <- space$is_filled[, chosen, drop = FALSE]
  space
}

# The space of the inputs whose past values the model has.
kept_space <- function(space) {
  subspace(space, names(space$levels)[space$is_kept])
}

# For each input, whether its stand-ins follow another input of the space.
is_follower <- function(space) {
  followers <- Filter(function(summary) follows_partner(summary, space$levels), space$unused)
  names(space$levels) %in% names(followers)
}

# The runs without a gap, unless those are few.
measured_runs <- function(space) {
  is_complete <- rowSums(space$is_filled) == 0
  if (mean(is_complete) < least_complete_share) {
    return(space$runs)
  }
  space$runs[is_complete, , drop = FALSE]
}

# For each input, whether it is a number that differs between the `runs`.
is_varying_number <- function(runs, space) {
  lengths(space$levels) == 0 & colSums(sweep(runs, 2, runs[1, ])^2) > 0
}

# A time cannot be set, so its only level is the latest.
column_levels <- function(x) {
  if (is.factor(x)) levels(droplevels(x)) else if (is.object(x)) max(x, na.rm = TRUE)
}

# -1, 0 and 1 are the codes of a designed experiment, which stand for any value between.
is_counted <- function(x) {
  x <- x[!is.na(x)]
  all(x == round(x)) && !(min(x) == -1 && max(x) == 1) && length(unique(x)) > 1
}

as_points <- function(table, space) {
  given <- by_name(as.list(table), names(space$levels))
  columns <- Map(space$levels, given, f = function(levels, x) {
    x <- x %||% rep(NA_real_, nrow(table))
    if (is.character(levels)) match(x, levels) else if (is.null(levels)) x else rep(1, length(x))
  })
  is_logged <- lengths(space$exact) > 0
  columns[is_logged] <- lapply(columns[is_logged], function(x) log10(replace(x, x <= 0, NA)))
  values_matrix(lapply(columns, as.double), nrow(table))
}

# A gap gets a middle value that the `runs` have.
filled_points <- function(points, runs) {
  for (j in which(colSums(is.na(points)) > 0)) {
    points[is.na(points[, j]), j] <- stats::quantile(runs[, j], 0.5, TRUE, FALSE, type = 1)
  }
  points
}

as_settings <- function(points, space) {
  columns <- lapply(seq_along(space$levels), function(j) {
    values <- if (space$logical[j]) points[, j] > 0.5 else points[, j]
    names(values) <- NULL
    if (length(space$exact[[j]]) > 0) values <- from_logarithms(values, space$exact[[j]])
    if (is.null(space$levels[[j]])) values else space$levels[[j]][values]
  })
  list2DF(stats::setNames(columns, names(space$levels)), nrow(points))
}

# So many digits of a setting count, where it is searched by its logarithm.
logged_digits <- 4

# The values whose logarithms are `logs`, within the range of the `exact` ones. Those keep all their
# digits.
from_logarithms <- function(logs, exact) {
  values <- if (isTRUE(attr(exact, "whole"))) round(10^logs) else signif(10^logs, logged_digits)
  values <- pmin(pmax(values, min(exact)), max(exact))
  given <- match(logs, log10(exact))
  replace(values, !is.na(given), exact[stats::na.omit(given)])
}

check_settable <- function(names, space, arg) {
  unknown <- setdiff(names, space$offered)
  if (length(unknown) > 0) {
    abort_selfx(
      "column", "`", arg, "` names ", quote_names(unknown), ", and the model's inputs are ",
      quote_names(space$offered, most = 12), "."
    )
  }
  valueless <- setdiff(names, names(space$levels))
  if (length(valueless) > 0) {
    abort_selfx("missing", "`", arg, "` lacks a value of ", quote_names(valueless), ".")
  }
}

# The user's `values` of a column as its numbers.
read_setting <- function(values, name, space, arg) {
  levels <- space$levels[[name]]
  read <- suppressWarnings(read_column(values, name, space$readers[[name]])$values)
  if (is.character(levels)) {
    read <- match_levels(read, levels)
    if (!all(read %in% seq_along(levels))) {
      abort_selfx(
        "argument", "`", arg, "` gives ", quote_names(name), " the label ",
        quote_text(values[!read %in% seq_along(levels)][1]), ", which the model has not seen. Its ",
        "labels are ", enumerate(quote_text(levels)), "."
      )
    }
  }
  read
}

# Stops unless the numbers that were `read` for an input are among any levels that it has.
check_choices <- function(read, name, space, arg) {
  choices <- space$choices[[name]]
  if (length(choices) > 0 && (length(read) == 0 || !all(read %in% c(choices, NA)))) {
    abort_selfx(
      "argument", "`", arg, "` must keep ", quote_names(name), " to its levels, which are ",
      enumerate(format_number(choices, 7), most = 12), "."
    )
  }
  read
}

fixed_columns <- function(fixed) {
  as.list(if (is.matrix(fixed)) as_table(fixed, "fixed") else fixed)
}

# A list with a named list of values for each answer that is asked for.
read_fixed <- function(fixed, space) {
  if (length(fixed) == 0) {
    return(list(list()))
  }
  columns <- fixed_columns(fixed)
  rows <- max(lengths(columns))
  if (!rlang::is_named(columns) || rows == 0 || !all(lengths(columns) %in% c(1, rows))) {
    abort_argument("fixed", "named values such as list(age = 28), or a table of them", fixed)
  }
  check_settable(names(columns), space, "fixed")
  columns <- Map(read_setting, columns, names(columns), list(space), "fixed")
  columns <- Map(check_choices, columns, names(columns), list(space), "fixed")
  gaps <- !vapply(columns, function(x) all(is.finite(x)), TRUE)
  if (any(gaps)) {
    abort_selfx("missing", "`fixed` lacks a value of ", quote_names(names(which(gaps))), ".")
  }
  lapply(seq_len(rows), function(row) lapply(columns, function(x) x[min(row, length(x))]))
}

# For each input that `limits` names: the positions of its allowed labels, its allowed numbers (with
# the attribute `listed`), or its range. An open end of a range becomes that of the data.
read_limits <- function(limits, space) {
  if (length(limits) > 0 && (!is.list(limits) || !rlang::is_named(limits))) {
    abort_argument("limits", "a named list such as list(water = c(150, 200))", limits)
  }
  check_settable(names(limits), space, "limits")
  Map(limits, names(limits), f = function(given, name) {
    read <- read_setting(given, name, space, "limits")
    if (is.character(space$levels[[name]]) && length(read) > 0) {
      return(unique(read))
    }
    if ((length(read) > 2 || length(read) == 1) && all(is.finite(read))) {
      return(structure(unique(check_choices(read, name, space, "limits")), listed = TRUE))
    }
    ends <- check_range(unname(read), paste0("limits$", name))
    choices <- space$choices[[name]]
    if (length(choices) > 0) {
      within <- check_choices(
        choices[choices >= ends[1] & choices <= ends[2]], name, space, "limits"
      )
      return(structure(within, listed = TRUE))
    }
    seen <- range(space$runs[, match(name, names(space$levels))], ends[is.finite(ends)])
    ifelse(is.finite(ends), ends, seen)
  })
}

# An axis for each input. The `smooth` inputs take any number, and others get about four digits.
new_axes <- function(space, limits = NULL, fixed = NULL, smooth = NULL) {
  choice_axis <- function(choices) {
    list(lower = min(choices), upper = max(choices), choices = as.double(choices))
  }
  lapply(seq_along(space$levels), function(j) {
    name <- names(space$levels)[j]
    given <- fixed[[name]] %||% limits[[name]]
    if (isTRUE(attr(given, "listed")) || (is.character(space$levels[[j]]) && !is.null(given))) {
      return(choice_axis(given))
    }
    if (!is.null(space$levels[[j]])) {
      return(choice_axis(unique(space$runs[, j])))
    }
    if (is.null(given) && length(space$choices[[j]]) > 0) {
      return(choice_axis(space$choices[[j]]))
    }
    sliding_axis(range(given %||% space$runs[, j]), space$whole[j], name %in% smooth)
  })
}

sliding_axis <- function(ends, is_whole, is_smooth) {
  inner <- c(ceiling(ends[1]), floor(ends[2]))
  if (is_whole && inner[1] <= inner[2] && ends[1] < ends[2]) {
    return(list(lower = inner[1], upper = inner[2], decimals = 0))
  }
  is_rounded <- ends[1] < ends[2] && !is_smooth
  list(lower = ends[1], upper = ends[2], decimals = if (is_rounded) set_decimals(ends))
}

# The free axes whose values have an order, and are not listed.
is_sliding <- function(axes) {
  is_free(axes) & lengths(lapply(axes, `[[`, "choices")) == 0
}

is_free <- function(axes) {
  pluck(axes, "lower", 0) < pluck(axes, "upper", 0)
}

# For each of the `points`, the `rows` of the nearest of the `others`, and the `distances`.
nearest_points <- function(points, others, axes) {
  rust("nearest", list(axes = axes, points = points, others = others))
}

# A column for each number, and a flag for each common label. The attributes give each column's
# input, as `column`, and the label's position or 0, as `level`.
flagged_points <- function(points, space) {
  counts <- pmin(lengths(space$levels), most_indicators)
  column <- rep(seq_along(counts), pmax(counts, 1))
  level <- sequence(pmax(counts, 1)) * (counts[column] > 0)
  x <- points[, column, drop = FALSE]
  x[, level > 0] <- x[, level > 0] == rep(level[level > 0], each = nrow(x))
  structure(x, column = column, level = level)
}

# The allowed values at some `shares` of the way along an `axis`.
values_along <- function(axis, shares) {
  if (!is.null(axis$choices)) {
    return(axis$choices[ceiling(shares * length(axis$choices))])
  }
  if (is.null(axis$decimals)) {
    return(axis$lower + shares * (axis$upper - axis$lower))
  }
  # The ends get as large a part of the way as each value between them.
  step <- 10^-axis$decimals
  values <- axis$lower - step / 2 + shares * (axis$upper - axis$lower + step)
  pmin(pmax(round(values, axis$decimals), axis$lower), axis$upper)
}
