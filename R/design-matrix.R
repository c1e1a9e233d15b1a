# A design and a table as core/src/serve/design.rs takes them, and the matrix that it makes of them.

core_design <- function(design) {
  list(
    features = design$features, is_label = is_labelled(design$inputs),
    fills_gaps = design$fills_gaps, needs_input = design$needs_input, shutdown = design$shutdown,
    series = if (uses_history(design)) {
      list(
        clock = core_clock(design$time), carry_forward = design$time$lags,
        least_history = as.integer(has_totalizers(design)),
        known = if (uses_known(design)) core_known(design),
        tags = if (!is.null(design$batch)) core_tags(design),
        forecast = if (!is.null(design$forecast)) {
          list(leads = as.double(design$forecast$lead), is_ahead = is_known_ahead(design))
        }
      )
    }
  )
}

core_known <- function(design) {
  list(
    input = inputs_with(design, "known"), delay = min(design$time$delay, max_rows),
    count = history_depth(design$features)$known, sampling = design$sampling,
    longest_rest = design$time$longest_rest, is_optional = isTRUE(design$does_without),
    ages = if (!is.null(design$ages)) lapply(design$ages[c("oldest", "usual")], as.double)
  )
}

# A forecast learns from rows on either side of the longest outage, and would take any shorter one
# for usual. So its known value is stale if it is older than in this share of the rows.
fresh_share <- 0.99

# A design's `ages`, from those of its training `cases`: for the latest known value of the target
# and each before it, the `oldest` that the model was validated on and the `usual` age.
describe_ages <- function(cases, design) {
  ages <- cases$ages[, seq_len(history_depth(design$features)$known), drop = FALSE]
  oldest <- apply(ages, 2, max)
  if (!is.null(design$forecast)) {
    ages <- ages - cases$x[, lead_column(design)]
    oldest[] <- max_rows
    oldest[1] <- stats::quantile(ages[, 1], fresh_share, type = 1, names = FALSE)
  }
  list(oldest = oldest, usual = pmin(oldest, 2 * apply(ages, 2, stats::median)))
}

# The features `x` of those `rows` of a training table that have the target `y` and enough history.
# With a known target, also their `slots` in time and the `ages` of its values.
training_matrix <- function(design, inputs, y, timeline, threads) {
  if (all(is_unchanged(design$features)) && !has_totalizers(design)) {
    # This spares a long table a copy.
    rows <- timeline$order[!is.na(y[timeline$order])]
    return(list(x = inputs[rows, design$features$input, drop = FALSE], rows = rows))
  }
  # The audit has already told the samples of the target from the rest.
  design$sampling <- design$time$longest_rest <- NULL
  design$needs_input <- FALSE
  table <- list(inputs = inputs, times = timeline$times, series = timeline$series)
  args <- list(design = core_design(design), table = table, wanted = !is.na(y))
  derived <- rust("prepare_rows", args, threads, "Preparing inputs")
  if (uses_history(design)) {
    return(derived)
  }
  in_order_of_time <- match(intersect(timeline$order, derived$rows), derived$rows)
  take_rows(derived[c("x", "rows")], in_order_of_time)
}

# As training_matrix() for all `rows` that can be predicted, from what read_new_rows() gave. It also
# says whether each is `stale`, and which rows of the table are `idle`. Flags may pick the `wanted`.
design_matrix <- function(design, new_rows, threads, wanted = NULL) {
  args <- list(design = core_design(design), table = new_rows$table, wanted = wanted)
  naming_times(design, rust("prepare_rows", args, threads, "Preparing inputs"))
}

# The core knows which rows have the same time, but not what their column is called.
naming_times <- function(design, code) {
  withCallingHandlers(code, selfx_error_repeated_time = function(cause) {
    abort_repeated_time(design$time, conditionMessage(cause))
  })
}

# As training_matrix() for the given `rows`.
features_at <- function(design, inputs, timeline, rows, threads) {
  wanted <- replace(rep(NA_real_, nrow(inputs)), stats::na.omit(c(rows)), 0)
  training_matrix(design, inputs, wanted, timeline, threads)
}
