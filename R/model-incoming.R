# New rows for a model in service, and the faults that they may hold.

# `inputs`, the target `y` and the `groups` are series by series in the order of time. `labelled`
# has the `x`, `y`, `times`, `groups`, `ages`, `rows` and `place` in that order of the rows that the
# model's members can predict and that have the target. `stale` counts the rows whose known target
# is late, and `unknown` those of a class that the model lacks.
read_incoming <- function(model, newdata, threads, need_target = FALSE, running = NULL) {
  design <- model$design
  table <- with_times(as_table(newdata, "newdata"), design$time$clock)
  target <- design_target(design, table)
  y <- target$y
  if (is.null(y) && need_target) find_columns(table, design$target$columns, "newdata")
  read <- read_new_rows(design, table, names(model$lines))
  for (text in describe_new_repairs(design, design$inputs, read)$text) note(text)
  check_running(running, design$batch)
  if (!is.null(design$batch)) {
    return(
      c(
        read_incoming_batches(model, table, read, y, running, threads),
        unknown = target$unknown %||% 0
      )
    )
  }
  timeline <- incoming_timeline(design, table)
  if (!is.null(design$forecast)) design <- with_mixed_leads(design, timeline)
  derived <- design_matrix(design, read, threads)
  if (!is.null(y)) y <- only_samples(design, replace(y, derived$idle, NA), target$raw, timeline)
  weights <- incoming_weights(design, table, y)
  if (!is.null(weights)) y[which(weights == 0)] <- NA
  if (length(derived$idle) > 0) {
    note("Left out ", count_of(length(derived$idle), "row"), " of a shutdown.")
  }
  groups <- group_labels(design, table, names(model$lines))
  order <- setdiff(timeline$order, derived$idle)
  place <- match(derived$rows, order)
  known <- which(!is.na(y[derived$rows]) & !is.na(place))
  if (!is.null(model$fallback)) known <- known[!derived$stale[known]]
  known <- known[order_of_arrival(derived$rows[known], timeline, length(model$lines) > 0)]
  rows <- derived$rows[known]
  inputs <- read$values[order, , drop = FALSE]
  list(
    inputs = replace(inputs, !is_usable(inputs), NA), y = y[order], groups = groups[order],
    stale = sum(derived$stale), unknown = target$unknown %||% 0, labelled = list(
      x = unname(derived$x[known, , drop = FALSE]), y = as.double(y[rows]),
      times = timeline$times[rows], groups = groups[rows], ages = derived$ages[known, 1],
      place = place[known], weights = weights[rows], rows = rows
    )
  )
}

# A model without lags predicts rows that have no time or group, but uses those that they have.
incoming_timeline <- function(design, table) {
  has_times <- !is.null(design$time$column) && has_columns(table, design$time$column)
  if (!has_times && !uses_history(design)) {
    return(table_order(table))
  }
  if (!uses_history(design) && !has_columns(table, design$time$group)) {
    design$time["group"] <- list(NULL)
  }
  table_timeline(design, table, "newdata")
}

# Lines run side by side. Batches follow each other, even if the clock restarts with each.
order_of_arrival <- function(rows, timeline, side_by_side) {
  position <- timeline$position[rows]
  series <- timeline$series[rows]
  if (side_by_side) order(position) else order(stats::ave(position, series, FUN = min), series)
}

# For rows of these `groups`, the number of their line, or 0.
line_numbers <- function(model, groups, n) {
  if (is.null(groups)) integer(n) else match(groups, names(model$lines), 0L)
}

profiles_of <- function(model, line) {
  if (line > 0) model$lines[[line]] else model$profiles
}

# `sentences` on a `line`, which they then name.
on_line <- function(sentences, model, line) {
  if (line == 0 || length(sentences) == 0) {
    return(sentences)
  }
  paste0(model$design$group, " ", quote_text(names(model$lines)[line]), ": ", sentences)
}

# For each line in the batch its `drift` and the `reasons` to distrust it, and for each row whether
# it is `faulty`.
inspect_incoming <- function(model, incoming) {
  n <- nrow(incoming$inputs)
  rows <- split(seq_len(n), line_numbers(model, incoming$groups, n))
  lines <- Map(as.integer(names(rows)), unname(rows), f = function(line, places) {
    inspect_line(model, line, take_rows(incoming[c("inputs", "y")], places))
  })
  faulty <- unlist(lapply(lines, `[[`, "faulty"))
  list(
    lines = lines, faulty = as.logical(faulty)[order(as.integer(unlist(rows)))],
    reasons = unlist(lapply(lines, `[[`, "reasons"))
  )
}

inspect_line <- function(model, line, incoming) {
  design <- model$design
  profiles <- profiles_of(model, line)
  monitored <- inputs_with(design, "reading")
  needed <- sort(measured_inputs(design))
  gaps <- is.na(incoming$inputs[, needed, drop = FALSE])
  kept <- model$kept$y[line_numbers(model, model$kept$groups, length(model$kept$y)) == line]
  args <- list(
    inputs = incoming$inputs[, monitored, drop = FALSE], profiles = profiles$inputs[monitored],
    target = if (!is.null(incoming$y) && !has_classes(model$outcome)) {
      before <- utils::tail(kept, 2 * profiles$target$run + 5)
      list(values = incoming$y, before = before, profile = profiles$target)
    },
    flags = label_flags(design, incoming$inputs), flag_profiles = profiles$flags,
    gaps = colSums(gaps),
    usual_gaps = vapply(design$inputs[needed], function(term) term$missing %||% 0, 0)
  )
  health <- rust("health", args)
  down <- which(health$down == 1)
  names <- c(input_names(design)[monitored], model$target)
  signals <- cbind(args$inputs, incoming$y)
  faults <- lapply(seq_along(health$signals), function(j) {
    describe_faults(health$signals[[j]], names[j], signals[, j])
  })
  reasons <- c(unlist(faults), paste0(
    "`", input_names(design)[needed[down]], "` is missing in ", count_of(args$gaps[down], "row"),
    ".", recycle0 = TRUE
  ))
  list(
    line = line, drift = health, rows = nrow(gaps), reasons = on_line(reasons, model, line),
    faulty = seq_len(nrow(gaps)) %in% unlist(health$signals) |
      rowSums(gaps[, down, drop = FALSE]) > 0
  )
}

describe_faults <- function(faults, name, values) {
  what <- c(stuck = "is stuck", off_scale = "is far from its usual range, as if in another unit,")
  vapply(names(Filter(length, faults)), USE.NAMES = FALSE, FUN.VALUE = "", function(kind) {
    rows <- faults[[kind]]
    paste0(
      quote_names(name), " ", what[[kind]], " in ", count_of(length(rows), "row"), " (",
      format_number(values[rows[1]], 4), ")."
    )
  })
}
