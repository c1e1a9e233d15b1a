# The inputs that can be set. A space has the past `runs` as a matrix without gaps, in which a label
# is its number; each column's `levels`, or NULL; whether it is `whole` or `logical`; and its
# `readers`. Points are matrices like the runs, and `axes` say what each column may be (see
# core/src/settings).

most_settings <- 200

new_space <- function(model) {
  runs <- lapply(models_of(model), `[[`, "runs")
  readers <- do.call(c, unname(lapply(runs, `[[`, "readers")))
  names <- unique(unlist(lapply(runs, function(own) names(own$table)), use.names = FALSE))
  columns <- lapply(stats::setNames(nm = names), function(name) {
    do.call(c, unname(lapply(runs, function(own) {
      own$table[[name]] %||% rep(NA, length(own$y))
    })))
  })
  columns <- Filter(function(x) !all(is.na(x)), columns)
  levels <- lapply(columns, column_levels)
  space <- list(levels = levels, readers = readers[names(columns)])
  space$logical <- vapply(columns, is.logical, TRUE)
  space$runs <- as_points(list2DF(columns), space)
  space$whole <- lengths(levels) == 0 & apply(space$runs, 2, is_counted)
  space$runs <- unique(space$runs)
  space$is_filled <- is.na(space$runs)
  space$runs <- filled_points(space$runs, space$runs)
  space
}

# The runs without a gap, unless those are few.
measured_runs <- function(space) {
  whole <- rowSums(space$is_filled) == 0
  space$runs[whole | mean(whole) < 0.3, , drop = FALSE]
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
  columns <- Map(space$levels, names(space$levels), f = function(levels, name) {
    x <- table[[name]] %||% rep(NA_real_, nrow(table))
    if (is.character(levels)) match(x, levels) else if (is.null(levels)) x else rep(1, length(x))
  })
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
    if (is.null(space$levels[[j]])) values else space$levels[[j]][values]
  })
  list2DF(stats::setNames(columns, names(space$levels)), nrow(points))
}

subspace <- function(space, names) {
  kept <- names(space$levels) %in% names
  c(lapply(space[c("levels", "readers", "whole", "logical")], `[`, kept), list(
    runs = space$runs[, kept, drop = FALSE], is_filled = space$is_filled[, kept, drop = FALSE]
  ))
}

check_settable <- function(names, space, arg) {
  unknown <- setdiff(names, names(space$levels))
  if (length(unknown) > 0) {
    abort_selfx(
      "column", "`", arg, "` names ", quote_names(unknown), ", and the model's inputs are ",
      quote_names(names(space$levels), most = 12), "."
    )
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

# A list with a named list of values for each answer that is asked for.
read_fixed <- function(fixed, space) {
  if (length(fixed) == 0) {
    return(list(list()))
  }
  columns <- as.list(if (is.matrix(fixed)) as_table(fixed, "fixed") else fixed)
  rows <- max(lengths(columns))
  if (!rlang::is_named(columns) || rows == 0 || !all(lengths(columns) %in% c(1, rows))) {
    abort_argument("fixed", "named values such as list(age = 28), or a table of them", fixed)
  }
  check_settable(names(columns), space, "fixed")
  columns <- Map(read_setting, columns, names(columns), list(space), "fixed")
  gaps <- !vapply(columns, function(x) all(is.finite(x)), TRUE)
  if (any(gaps)) {
    abort_selfx("missing", "`fixed` lacks a value of ", quote_names(names(which(gaps))), ".")
  }
  lapply(seq_len(rows), function(row) lapply(columns, function(x) x[min(row, length(x))]))
}

# Ranges, with an open end at that of the data; `listed` numbers; and numbers of labels.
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
      return(structure(unique(read), listed = TRUE))
    }
    ends <- check_range(unname(read), paste0("limits$", name))
    seen <- range(space$runs[, match(name, names(space$levels))], ends[is.finite(ends)])
    ifelse(is.finite(ends), ends, seen)
  })
}

# The `smooth` columns take any number. Others get about four digits, as a person would set them.
new_axes <- function(space, limits, fixed, smooth) {
  lapply(seq_along(space$levels), function(j) {
    name <- names(space$levels)[j]
    given <- fixed[[name]] %||% limits[[name]]
    if (isTRUE(attr(given, "listed"))) {
      return(list(lower = min(given), upper = max(given), choices = c(given)))
    }
    if (!is.null(space$levels[[j]])) {
      choices <- as.double(
        (if (is.character(space$levels[[j]])) given) %||% unique(space$runs[, j])
      )
      return(list(lower = min(choices), upper = max(choices), choices = choices))
    }
    ends <- range(given %||% space$runs[, j])
    inner <- c(ceiling(ends[1]), floor(ends[2]))
    if (space$whole[j] && inner[1] <= inner[2] && ends[1] < ends[2]) {
      return(list(lower = inner[1], upper = inner[2], decimals = 0))
    }
    rounded <- ends[1] < ends[2] && !name %in% smooth
    list(lower = ends[1], upper = ends[2], decimals = if (rounded) ceiling(3.3 - log10(diff(ends))))
  })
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

# A column for each number, and a flag for each common label.
flagged_points <- function(points, space) {
  counts <- pmin(lengths(space$levels), most_indicators)
  column <- rep(seq_along(counts), pmax(counts, 1))
  level <- sequence(pmax(counts, 1)) * (counts[column] > 0)
  x <- points[, column, drop = FALSE]
  x[, level > 0] <- x[, level > 0] == rep(level[level > 0], each = nrow(x))
  structure(x, column = column, level = level)
}
