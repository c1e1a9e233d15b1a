# New rows for a model in service, and the faults that they may hold.

# `inputs` and the target `y` are in the order of time, and `watched` lists the numeric inputs.
# `labelled` has the `x`, `y`, `times` and `place` in that order of the rows that can be predicted
# and have the target.
read_batch <- function(model, newdata, threads, need_target = FALSE) {
  table <- as_table(newdata, "newdata")
  if (nrow(table) == 0) abort_selfx("rows", "`newdata` is empty.")
  design <- model$design
  target <- design_target(design, table)
  y <- target$y
  if (is.null(y) && need_target) find_columns(table, design$target$columns, "newdata")
  made <- design_matrix(design, table, threads, most_slips = rare_share)
  for (text in made$repairs$text) note(text)
  timed <- !is.null(design$time$column) && has_columns(table, design$time$column)
  timeline <- if (timed) table_timeline(design, table, "newdata", TRUE) else made$timeline
  if (!is.null(y)) y <- lab_samples_of(design, replace(y, made$idle, NA), target$raw, timeline)
  if (length(made$idle) > 0) {
    note("Left out ", count_of(length(made$idle), "row"), " of a shutdown.")
    timeline$order <- setdiff(timeline$order, made$idle)
  }
  if (length(timeline$order) == 0) {
    abort_selfx("rows", "Every row of `newdata` lacks its time, or belongs to a shutdown.")
  }
  place <- match(made$rows, timeline$order)
  known <- which(!is.na(y[made$rows]) & !is.na(place))
  known <- known[order(timeline$position[made$rows[known]])]
  inputs <- made$inputs[timeline$order, , drop = FALSE]
  list(
    inputs = replace(inputs, !is_usable(inputs), NA), y = y[timeline$order],
    watched = inputs_with(design, "reading"),
    labelled = list(
      x = unname(made$x[known, , drop = FALSE]), y = as.double(y[made$rows[known]]),
      times = timeline$times[made$rows[known]], place = place[known]
    )
  )
}

# The batch's `drift`, the `reasons` to distrust it, and for each row whether it is `faulty`.
inspect_batch <- function(model, batch) {
  design <- model$design
  profile <- model$profiles$target
  needed <- setdiff(inputs_with(design, "learned"), inputs_with(design, "known"))
  gaps <- is.na(batch$inputs[, needed, drop = FALSE])
  args <- list(
    inputs = batch$inputs[, batch$watched, drop = FALSE],
    profiles = model$profiles$inputs[batch$watched], target = if (!is.null(batch$y)) {
      list(
        values = batch$y, before = utils::tail(model$kept$y, 2 * profile$run + 5), profile = profile
      )
    },
    gaps = colSums(gaps),
    usual_gaps = vapply(design$inputs[needed], function(term) term$missing %||% 0, 0)
  )
  found <- rust("health", args)
  down <- which(found$down == 1)
  names <- c(input_names(design)[batch$watched], model$target)
  signals <- cbind(args$inputs, batch$y)
  reasons <- lapply(seq_along(found$signals), function(j) {
    describe_faults(found$signals[[j]], names[j], signals[, j])
  })
  list(
    drift = found,
    faulty = seq_len(nrow(gaps)) %in% unlist(found$signals) |
      rowSums(gaps[, down, drop = FALSE]) > 0,
    reasons = c(unlist(reasons), paste0(
      "`", input_names(design)[needed[down]], "` is missing in ", count_of(args$gaps[down], "row"),
      ".", recycle0 = TRUE
    ))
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
