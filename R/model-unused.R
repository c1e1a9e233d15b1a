# A model may travel further than its table, so it keeps no cells of the columns that it does not
# use. The search for settings still has to propose values for them, and gets a summary of each.

# Each end of a range is rounded inward, to a power of ten that fits this many times between it and
# the median. The range then loses a few percent, and one far value does not blur its other end.
fewest_range_steps <- 15
# A constant is kept only if it has no more digits than a set point does.
set_point_digits <- 3
# Labels are options, and not names or ids, if they are few and each has several rows.
most_options <- 12
least_option_share <- 0.02
# One column follows another if their correlation is both strong and far beyond chance.
least_partner_correlation <- 0.7
least_partner_z <- 4

# The `model`, whose runs (see trust-runs.R) keep only the columns that some target's model uses.
# They gain:
#
# * `unused`: a summary of each other column, from new_column_summary().
# * `relations`: the exact linear relations of the training rows, if an unused column is in them.
# * `offered`: the names of all inputs, in their order.
without_unused_columns <- function(model) {
  models <- models_of(model)
  unused <- setdiff(offered_inputs(models), model$columns)
  if (length(unused) == 0) {
    return(model)
  }
  columns <- stacked_runs(models)
  summaries <- lapply(columns[names(columns) %in% unused], summarise_column)
  levelled <- intersect(columns_given_to(model, level_functions), names(summaries))
  summaries[levelled] <- Map(with_choices, summaries[levelled], columns[levelled])
  held <- held_values(model, columns[names(summaries)])
  summaries[names(held)] <- Map(as_held, summaries[names(held)], held)
  relations <- list()
  if (any(pluck(summaries, "kind", "") == "number")) {
    space <- new_space(model)
    relations <- exact_relations(space)
    if (!any(names_in(relations, "inputs") %in% unused)) relations <- list()
    summaries <- with_trends(summaries, space, names_in(relations, "inputs"))
  }
  models <- lapply(models, function(single) {
    single$runs <- summarised_runs(single$runs, unused, summaries, relations)
    sealed(single)
  })
  if (has_targets(model)) sealed(replace(model, "models", list(models))) else models[[1]]
}

summarised_runs <- function(runs, unused, summaries, relations) {
  runs$offered <- names(runs$table)
  runs$unused <- summaries[names(summaries) %in% runs$offered]
  runs$relations <- relations
  runs$table <- list2DF(as.list(runs$table)[!runs$offered %in% unused], length(runs$y))
  runs$failed <- runs$failed[!names(runs$failed) %in% unused]
  is_unused <- names(runs$readers) %in% unused
  runs$readers[is_unused] <- Map(
    discreet_reader, runs$readers[is_unused], summaries[names(runs$readers)[is_unused]]
  )
  runs
}

# A reader that can still read a value that the user gives, but knows none from the table.
discreet_reader <- function(reader, summary) {
  discreet <- reader[intersect(c("kind", "mark", "measure", "zone", "dates"), names(reader))]
  if (length(summary$labels) > 0) {
    discreet$order <- reader$order[reader$order %in% summary$labels]
    discreet$coding <- reader$coding[names(reader$coding) %in% summary$labels]
  }
  if (summary$kind == "label" && reader$kind == "time") discreet$kind <- "category"
  discreet
}

# * `kind`: "number", "flag", "label" or "time".
# * `middle`: a usual value, or NA if nothing may be kept of the column.
# * `range` of a number or a flag, and whether it is always `whole`.
# * `labels`: those that are options, and whether the column `has_others`.
# * `trend`: how a number follows a column that the model uses (see with_trends()).
#
# with_choices() and as_held() may add to it.
new_column_summary <- function(kind, middle, range = NULL, whole = FALSE, labels = NULL,
                               has_others = FALSE, trend = NULL) {
  list(
    kind = kind, middle = middle, range = range, whole = whole, labels = labels,
    has_others = has_others, trend = trend
  )
}

# The `summary` of numbers `x` that stand for levels, with those that are options as its `choices`.
with_choices <- function(summary, x) {
  if (summary$kind != "number") {
    return(summary)
  }
  options <- summarise_labels(factor(x))
  if (is.na(options$middle)) {
    return(new_column_summary("number", NA_real_))
  }
  summary$choices <- as.double(options$labels)
  replace(summary, c("middle", "range"), list(as.double(options$middle), range(summary$choices)))
}

# The `summary` of a column that only moves on. It `is_held` at its `latest` value, rounded up.
as_held <- function(summary, latest) {
  step <- 10^(floor(log10(max(abs(latest), 1e-100))) + 1 - set_point_digits)
  latest <- signif(step * ceiling(latest / step - 1e-9), set_point_digits)
  c(new_column_summary("number", latest, c(latest, latest)), is_held = TRUE)
}

summarise_column <- function(x) {
  x <- x[!is.na(x)]
  if (is.factor(x)) {
    summarise_labels(x)
  } else if (is.logical(x)) {
    new_column_summary("flag", mean(x) > 0.5, range(as.double(x)), whole = TRUE)
  } else if (is.object(x)) {
    new_column_summary("time", x[NA_integer_])
  } else {
    summarise_numbers(x)
  }
}

summarise_labels <- function(x) {
  counts <- tabulate(x, nlevels(x))
  is_option <- counts >= max(2, least_option_share * length(x))
  if (sum(counts > 0) > most_options || sum(is_option) < 2) {
    return(new_column_summary("label", NA_character_, has_others = TRUE))
  }
  new_column_summary(
    "label", levels(x)[which.max(counts)],
    labels = levels(x)[is_option], has_others = any(counts[!is_option] > 0)
  )
}

summarise_numbers <- function(x) {
  ends <- range(x)
  if (ends[1] == ends[2]) {
    is_round <- signif(x[1], set_point_digits) == x[1]
    return(new_column_summary("number", if (is_round) x[1] else NA_real_, if (is_round) ends))
  }
  whole <- is_counted(x)
  centre <- stats::median(x)
  widths <- abs(ends - centre)
  widths[widths == 0] <- diff(ends)
  decimals <- -floor(log10(widths / fewest_range_steps))
  if (whole) decimals <- pmin(decimals, 0)
  step <- 10^-decimals
  inner <- round(ends, decimals)
  # An end moves inward if rounding took it outward, or left it at the value of a single row.
  is_single <- c(sum(x == inner[1]), sum(x == inner[2])) == 1
  moves <- c(inner[1] < ends[1], inner[2] > ends[2]) | (is_single & diff(inner) > sum(step))
  inner <- round(inner + moves * c(1, -1) * step, decimals)
  middle <- min(max(round(centre, max(decimals)), inner[1]), inner[2])
  new_column_summary("number", middle, inner, whole)
}

# A column is often left out because it nearly repeats another. Settings in which the two part would
# be unlike any run, so such a summary gets a `trend`: the `partner`, the rounded `slope` of the
# line through a `centre` of both, and the standard deviation `sd` around that line. The columns in
# `related` have an exact relation instead.
with_trends <- function(summaries, space, related) {
  names <- names(space$levels)
  runs <- space$runs
  varies <- is_varying_number(runs, space)
  unused <- names %in% names(summaries)
  is_smooth <- !names %in% names(Filter(function(x) !is.null(c(x$choices, x$is_held)), summaries))
  followers <- which(varies & unused & !space$logical & !names %in% related & is_smooth)
  partners <- which(varies & !unused)
  if (length(followers) == 0 || length(partners) == 0) {
    return(summaries)
  }
  strengths <- abs(stats::cor(runs[, followers, drop = FALSE], runs[, partners, drop = FALSE]))
  least <- max(least_partner_correlation, least_partner_z / sqrt(nrow(runs)))
  for (k in which(rowSums(strengths > least) > 0)) {
    partner <- partners[which.max(strengths[k, ])]
    trend <- rounded_line(runs[, partner], runs[, followers[k]])
    summaries[[names[followers[k]]]]$trend <- c(list(partner = names[partner]), trend)
  }
  summaries
}

rounded_line <- function(x, y) {
  rounded_mean <- function(values) round(mean(values), 2 - floor(log10(stats::sd(values))))
  centre <- c(rounded_mean(x), rounded_mean(y))
  slope <- signif(stats::cov(x, y) / stats::var(x), 2)
  list(centre = centre, slope = slope, sd = signif(stats::sd(y - slope * x), 2))
}
