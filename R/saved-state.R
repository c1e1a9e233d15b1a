# The state of a detector or a fusion, from format 2 to format 3. Both keep it in matrices with a
# column for each signal. Format 3 also saves the names of their rows, by which the core finds each
# field (see core/src/signal/state.rs).

# What each row held in format 2.
format_2_rows <- list(
  charts = c(
    "centre", "spread", "low", "high", "innovation_sd", "spike_limit", "value_limit", "fast_limit",
    "slow_limit", "noise_mean", "noise_fast_limit", "noise_slow_limit", "run_limit", "resting",
    "gap_limit", "calm_limit", "flags_steps", "frozen_limit", rep("lag_weights", 5)
  ),
  states = c(
    "started", "known_lags", "spiked", "bias", "before_step", "rows_since_step", "last_reading",
    "run_length", "fast", "slow", "noise_fast", "noise_slow", "gap_length", "calm_rows",
    "noise_resets", "fault_depth", "recovered_rows", rep("lags", 5)
  ),
  baselines = c(
    "level", "fast", "slow", "wander", "excess_variance", "excess_sd", "alarm_count", "alarm_level",
    "alarm_variance", "deadband", "burst_rows", "burst_peak", "quiet_rows", "accepted_low",
    "accepted_high", "accepted_variance", "accepted_spread"
  ),
  joint_chart = c("limit", "average", "growth", "alarm_count"),
  angles = c("turn", "centre", "goes_round"),
  cycles = c(
    "period", "centre", "phase", "cosine_sum", "sine_sum", "summed_rows", rep("coefficients", 16)
  ),
  position = c(
    "longest_step", "longest_changeover", "time", "mode", "changeover_rows", "episodes",
    "rows_since_alarm"
  )
)

format_2_fusion_rows <- list(
  sensors = c(
    "last_reading", "run_length", "rows", "repeated_rows", "total_share", "move_variance",
    "still_rows"
  ),
  pairs = c("rows", "mean", "variance")
)

# Any other kind of object is returned as it is.
with_named_state <- function(object) {
  if (inherits(object, "selfx_detector")) object$core <- core_from_format_2(object$core)
  if (inherits(object, "selfx_fusion")) object$state <- fusion_state_from_format_2(object$state)
  object
}

core_from_format_2 <- function(core) {
  list(
    row_names = format_2_rows, monitors = lapply(core$watches, monitor_from_format_2),
    angles = core$angles, cycles = core$cycles, centres = core$centres, spreads = core$spreads,
    position = core$course
  )
}

monitor_from_format_2 <- function(old) {
  monitor <- list(
    charts = old$channels, states = old$states, baselines = old$normals,
    explained = old$explained, weights = old$weights, reconstructs = old$reconstructs
  )
  joint <- old$joint
  if (!is.null(joint)) {
    monitor$joint <- list(weights = joint$weights, history = joint$history, chart = joint$gauge)
  }
  monitor
}

# Each column held one sensor, and then its pair with each sensor.
fusion_state_from_format_2 <- function(state) {
  names <- format_2_fusion_rows
  sensors <- state[seq_along(names$sensors), ]
  pairs <- matrix(state[-seq_along(names$sensors), ], nrow = length(names$pairs))
  # Format 2 did not count the first reading of a run.
  has_reading <- sensors[names$sensors == "rows", ] > 0
  run_length <- names$sensors == "run_length"
  sensors[run_length, ] <- sensors[run_length, ] + has_reading
  list(row_names = names, sensors = sensors, pairs = pairs)
}
