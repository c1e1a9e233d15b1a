# The state of a detector or a fusion, from format 2 to format 3. Format 2 kept each struct as a
# column of a matrix. Format 3 keeps a named vector for each field (see core/src/signal/state.rs).

# The field that each row of those matrices held. A field that is an array took several rows.
format_2_rows <- list(
  chart = c(
    "centre", "spread", "low", "high", "innovation_sd", "spike_limit", "value_limit", "fast_limit",
    "slow_limit", "noise_mean", "noise_fast_limit", "noise_slow_limit", "run_limit", "resting",
    "gap_limit", "calm_limit", "flags_steps", "frozen_limit", rep("lag_weights", 5)
  ),
  chart_state = c(
    "started", "known_lags", "spiked", "bias", "before_step", "rows_since_step", "last_reading",
    "run_length", "fast", "slow", "noise_fast", "noise_slow", "gap_length", "calm_rows",
    "noise_resets", "fault_depth", "recovered_rows", rep("lags", 5)
  ),
  baseline = c(
    "level", "fast", "slow", "wander", "excess_variance", "excess_sd", "alarm_count", "alarm_level",
    "alarm_variance", "deadband", "burst_rows", "burst_peak", "quiet_rows", "accepted_low",
    "accepted_high", "accepted_variance", "accepted_spread"
  ),
  joint_chart = c("limit", "average", "growth", "alarm_count"),
  angle = c("turn", "centre", "goes_round"),
  cycle = c(
    "period", "centre", "phase", "cosine_sum", "sine_sum", "summed_rows", rep("coefficients", 16)
  ),
  position = c(
    "longest_step", "longest_changeover", "time", "mode", "changeover_rows", "episodes",
    "rows_since_alarm"
  ),
  sensor = c(
    "last_reading", "run_length", "rows", "repeated_rows", "total_share", "move_variance",
    "still_rows"
  ),
  pair = c("rows", "mean", "variance")
)

# A matrix of format 2 with a column for each `struct`, as a list of that struct's fields.
fields_by_name <- function(packed, struct) {
  rows <- format_2_rows[[struct]]
  fields <- lapply(split(seq_along(rows), factor(rows, unique(rows))), function(at) {
    if (length(at) == 1) packed[at, ] else packed[at, , drop = FALSE]
  })
  flags <- intersect(c("flags_steps", "started", "spiked", "goes_round"), rows)
  replace(fields, flags, lapply(fields[flags], as.integer))
}

# Any other kind of object is returned as it is.
with_named_state <- function(object) {
  if (inherits(object, "selfx_detector")) object$core <- core_from_format_2(object$core)
  if (inherits(object, "selfx_fusion")) object$state <- fusion_state_from_format_2(object$state)
  object
}

core_from_format_2 <- function(core) {
  list(
    monitors = lapply(core$watches, monitor_from_format_2),
    angles = fields_by_name(core$angles, "angle"), cycles = fields_by_name(core$cycles, "cycle"),
    centres = core$centres, spreads = core$spreads,
    position = fields_by_name(core$course, "position")
  )
}

monitor_from_format_2 <- function(watch) {
  monitor <- list(
    charts = fields_by_name(watch$channels, "chart"),
    states = fields_by_name(watch$states, "chart_state"),
    baselines = fields_by_name(watch$normals, "baseline"),
    explained = watch$explained, weights = watch$weights, reconstructs = watch$reconstructs
  )
  if (!is.null(watch$joint)) {
    monitor$joint <- watch$joint[c("weights", "history")]
    monitor$joint$chart <- fields_by_name(watch$joint$gauge, "joint_chart")
  }
  monitor
}

# Each column held one sensor, and then its pair with each sensor.
fusion_state_from_format_2 <- function(state) {
  sensor_rows <- seq_along(format_2_rows$sensor)
  sensors <- fields_by_name(state[sensor_rows, ], "sensor")
  # Format 2 did not count the first reading of a run.
  sensors$run_length <- sensors$run_length + (sensors$rows > 0)
  pairs <- matrix(state[-sensor_rows, ], nrow = length(format_2_rows$pair))
  list(sensors = sensors, pairs = fields_by_name(pairs, "pair"))
}
