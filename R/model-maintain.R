#' Keep a model healthy
#'
#' Give it each batch of new rows, once their target is known, and use the model that it returns.
#' The model passed in is unchanged, so you can always go back to it.
#'
#' @section What it does:
#' 1. Rows that the model has seen before only supply history.
#' 2. Rows in which the target or an input is stuck, or far from its usual range as if in another
#'    unit, are set aside. So are those in which an input was down, and those that the model misses
#'    for a label that it lacks: only [selfx()] learns new labels. If they are most of the batch,
#'    all of it is `"rejected"`.
#' 3. Challengers learn from the rows that the model keeps and the first half of the batch. They and
#'    the present model are judged on the second half, which none was trained on. From cheap to
#'    dear: a `"bias"` correction, a `"refit"` of the same learners on recent rows and, only if the
#'    error is still too high, a new `"search"` among the model's inputs. A blend with a share of
#'    the training mean is also refitted without it.
#' 4. A challenger wins if it lowers the RMSE by 5% and by two standard errors. After a first
#'    refit, one standard error is enough for the next. The winner then learns from the second half
#'    too. Without one, the action is `"none"`.
#' 5. Rows that the model has learned from, or has predicted well, are no longer `outside`.
#'
#' A batch with fewer than 20 rows is topped up with earlier ones, or waits for more. If the error
#' is too high and no challenger can explain the batch better than a constant, it is rejected too.
#'
#' With lines (see [model.health()]), each has its own bias correction. The rows of a line or a
#' common label that the batch lacks stay in every refit, and a challenger that predicts them
#' clearly worse cannot win.
#'
#' @section What the model keeps:
#' **The model holds data**: the inputs and the target of its latest 3,000 rows, as many errors for
#' its prediction intervals, and its last 10,000 decisions. So its size is bounded. `metrics`,
#' `leaderboard` and [fitted()] stay those of the last search.
#'
#' @param newdata New rows with the model's inputs and target. Include the earlier rows that lags
#'   need.
#' @param trust `TRUE` rejects nothing. Use it once you know that a rejected change is real.
#' @inheritParams model.health
#' @return A [selfx_model]. Its `history` has a row for each call: the `batch` number, its last
#'   `time`, the `rows` used, the `status` and `rmse` before the decision with the `expected` one
#'   and its `limit`, the `action` and its `reason`. `plot()` draws it.
#' @export
#' @examples
#' set.seed(1)
#' model <- selfx(purity ~ feed + temperature, plant[1:1400, ], "time", lags = 6, effort = "quick")
#' for (end in seq(2400, 3000, 200)) model <- model.maintain(model, plant[(end - 205):end, ])
#' model$history[c("batch", "status", "rmse", "action")]
#' plot(model)
model.maintain <- function(model, newdata, trust = FALSE, threads = NULL, running = NULL) {
  check_given(c("model", "newdata"))
  model <- open_model(model)
  check_flag(trust, "trust")
  threads <- resolve_threads(threads)
  if (has_targets(model)) {
    maintained <- lapply(models_measured(model, newdata), function(each) {
      name_target <- function(said) {
        note(quote_names(each$target), ": ", trimws(conditionMessage(said)))
        tryInvokeRestart("muffleMessage")
      }
      withCallingHandlers(
        model.maintain(each, newdata, trust, threads, running), message = name_target
      )
    })
    models <- replace(model$models, names(maintained), maintained)
    kept <- intersect(c("audit", "origin", "sums"), names(model))
    return(sealed(replace(new_selfx_targets(models, model$correlations), kept, model[kept])))
  }
  bands <- bands_of(model)
  incoming <- read_for_bands(bands, newdata, threads, need_target = TRUE, running = running)
  if (is_forecast(model)) {
    return(maintain_forecast(model, incoming, newdata, trust, threads))
  }
  step <- maintenance_step(model, incoming[[1]], newdata, trust, threads)
  announce_step(step)
  with_step_recorded(step$model, step)
}

# The steps, from the smallest to the largest, and their refusal.
maintenance_actions <- c("none", "bias", "refit", "search", "rejected")

# Each band of a forecast takes its own step, and the history tells of the largest. The nearest
# band sees a change best, so it decides whether the rows are believed, and the others follow its
# refit on less evidence.
maintain_forecast <- function(model, incoming, newdata, trust, threads) {
  bands <- bands_of(model)
  nearest <- maintenance_step(bands[[1]], incoming[[1]], newdata, trust, threads)
  steps <- c(list(nearest), Map(bands[-1], incoming[-1], f = function(band, rows) {
    maintenance_step(band, rows, newdata, trust, threads, nearest$action)
  }))
  joint <- steps[[length(steps)]]
  joint$health$status <- health_of_bands(bands, lapply(steps, `[[`, "health"))$status
  actions <- pluck(steps, "action", "")
  reasons <- pluck(steps, "reason", "")
  if (actions[1] == "rejected") {
    joint[c("action", "reason", "rows")] <- steps[[1]][c("action", "reason", "rows")]
  } else {
    bands <- lapply(steps, `[[`, "model")
    largest <- which.max(match(actions, maintenance_actions))
    told <- if (actions[largest] == "none") length(steps) else which(actions != "none")
    labels <- vapply(bands[told], function(band) describe_band(band_of(band)), "")
    joint$action <- actions[largest]
    joint$reason <- paste0("At ", labels, ": ", reasons[told], collapse = " ")
  }
  announce_step(joint)
  model <- joined_bands(lapply(bands, with_step_recorded, joint))
  if (joint$action == "rejected") model else with_outlook(model, newdata, threads)
}

# The `model` after the `incoming` rows, with the `action`, its `reason`, the `health` before it,
# and the number of `rows` learned from and their `times`. `nearest` is the action of a nearer band.
maintenance_step <- function(model, incoming, newdata, trust, threads, nearest = NULL) {
  faults <- inspect_incoming(model, incoming)
  new <- incoming$new
  sound <- trust | !spoiled_by(faults$faulty, model$design)[new$place]
  strange <- if (!trust) rows_of_new_labels(model, incoming, new, threads)
  sound[strange$rows] <- FALSE
  faults$reasons <- c(faults$reasons, strange$reason)
  rejected <- mean(sound) < 0.5 && length(sound) > 0
  health <- assess_health(model, incoming, new, faults, threads)

  step <- if (rejected) {
    rejection(model, faults$reasons)
  } else if (length(new$y) == 0) {
    list(model = model, action = "none", reason = "No new row has the target and enough history.")
  } else {
    learn_from(model, take_rows(new, sound), health$status, trust, threads, nearest)
  }
  if (step$action != "rejected") {
    if (!is.null(model$stages)) {
      step$is_degraded <- health$status == "degraded"
      step$model <- with_stages_maintained(
        step$model, model, incoming, take_rows(new, sound), step, threads
      )
    }
    if (!is.null(step$model$familiar) && any(sound)) {
      is_degraded <- health$status == "degraded"
      step <- with_familiar_judged(step, take_rows(new, sound), is_degraded, threads)
    }
    step$model <- widen_ranges(step$model, incoming, trust | !faults$faulty, step$action)
    added <- as_table(newdata)[new$rows[sound], , drop = FALSE]
    step$model$runs <- with_runs(model$runs, added, new$y[sound])
    if (!all(sound)) {
      step$reason <- paste(
        step$reason, "Set aside", paste0(count_of(sum(!sound), "row"), ":"),
        paste(faults$reasons, collapse = " ")
      )
    }
  }
  rows <- if (step$action == "rejected") 0L else sum(sound)
  c(step, list(health = health, rows = rows, times = new$times))
}

# The fewest rows that a decision is made on.
least_judged <- 20

# Of units that have a target in each row, the fewest.
least_judged_units <- 8

# The latest kept `rows` that a decision is made on: the `added` ones, topped up with others that
# the members have not seen. They have a `count` of rows or batches, and need the `least`.
evidence_to_judge <- function(model, added) {
  kept <- model$kept
  if (is.null(model$design$batch)) {
    rows <- min(max(added, least_judged), kept$unseen)
    return(list(rows = rows, count = rows, least = least_judged, noun = "rows"))
  }
  least <- if (is_end_quality(model$design)) least_judged else least_judged_units
  counts <- cumsum(!duplicated(rev(utils::tail(kept$groups, kept$unseen))))
  rows <- min(max(added, sum(counts <= least)), kept$unseen)
  list(rows = rows, count = max(counts[seq_len(rows)], 0), least = least, noun = "batches")
}

# A faulty row also spoils the later rows that look back at it.
spoiled_by <- function(faulty, design) {
  if (!is.null(design$batch)) {
    return(faulty)
  }
  history_rows <- if (uses_history(design)) design$time$lags else 0
  if (history_depth(design$features)$known > 0) {
    history_rows <- max(history_rows, design$time$delay + 4)
  }
  history_rows <- history_rows + max(design$forecast$band, 0)
  rows <- seq_along(faulty)
  latest <- cummax(rows * faulty)
  latest > 0 & rows - latest <= history_rows
}

# Fewer rows than this say too little about an error to be set aside for it.
least_compared_rows <- 5

# Finds the `new` rows with a label that the model has not seen. If the error is too high on those
# rows only, returns the `rows` and a `reason` to set them aside. The model takes such a label for a
# typical one, whose fit would be spoiled by learning from them.
rows_of_new_labels <- function(model, incoming, new, threads) {
  design <- model$design
  labelled <- is_labelled(design$inputs) & !input_names(design) %in% design$group
  unseen <- incoming$inputs[new$place, labelled, drop = FALSE] == 0
  rows <- which(rowSums(unseen, na.rm = TRUE) > 0)
  if (length(rows) < least_compared_rows) {
    return(NULL)
  }
  predicted <- model_predictions(model, new$x, threads, new$groups)
  has_high_error <- function(rows) {
    is_too_high(error_check(model, take_rows(new, rows), take_cells(predicted, rows)))
  }
  others <- setdiff(seq_along(new$y), rows)
  if (has_high_error(rows) && (length(others) < least_compared_rows || !has_high_error(others))) {
    counts <- stats::setNames(colSums(unseen, na.rm = TRUE), input_names(design)[labelled])
    list(rows = rows, reason = paste0(
      "Labels that are new to the model matter in ", counts_by_name(counts),
      ". To learn them, fit it again with selfx()."
    ))
  }
}

rejection <- function(model, reasons) {
  reason <- paste(c(reasons, "If the change is real, pass `trust = TRUE`."), collapse = " ")
  list(model = model, action = "rejected", reason = reason)
}

# Adds the `new` rows to those that the model keeps, and lets challengers compete.
learn_from <- function(model, new, status, trust, threads, nearest) {
  grown <- with_new_lines(model, new)
  grown$outcome$bounds <- bounds_after(model$outcome$bounds, new$y)
  scores <- scores_on(grown, new, threads)[drawn_by_weight(seq_along(new$y), new$weights)]
  if (!is.null(model$design$batch)) new <- as_kept_batches(model, new)
  grown$kept <- keep_rows(model$kept, new, rows_apart(grown, new))
  evidence <- evidence_to_judge(grown, length(new$y))
  judged <- evidence$rows
  if (evidence$count < evidence$least) {
    step <- list(model = grown, action = "none", reason = paste(
      "Waiting for", evidence$least, "new", evidence$noun, "to judge a step on; there",
      if (evidence$count == 1) "is" else "are", paste0(evidence$count, ".")
    ))
  } else {
    step <- challenge(grown, judged, threads, any(nearest %in% c("refit", "search")))
    if (step$unexplained && !trust && is.null(nearest)) {
      return(rejection(model, "The error is too high, and nothing in the inputs explains it."))
    }
    # The errors of a model that has just been replaced say little about its successor.
    if (step$action != "none" && status == "degraded") scores <- step$scores
  }
  if (step$action != "search") step$model$errors <- utils::tail(c(model$errors, scores), kept_rows)
  step
}

# A new label is a new line, unless it shows that the groups are batches after all: there are too
# many, or the clock starts again.
with_new_lines <- function(model, new) {
  added <- if (length(model$lines) > 0) setdiff(new$groups, names(model$lines))
  if (length(added) > 0) {
    goes_on <- isTRUE(min(new$times[new$groups %in% added], Inf) > stats::median(model$kept$times))
    if (length(model$lines) + length(added) > most_lines) {
      if (!is_group_an_input(model$design)) model$lines <- list()
    } else if (goes_on || is_group_an_input(model$design)) {
      model$lines[added] <- list(model$profiles)
    } else {
      model$lines <- list()
    }
  }
  model
}

# A model that has learned from new rows knows their range too.
widen_ranges <- function(model, incoming, sound, action) {
  widen <- function(profile, values) {
    if (any(!is.na(values))) {
      ends <- stats::quantile(values, c(0, 0.01, 0.99, 1), na.rm = TRUE, names = FALSE)
      old <- profile$quantiles
      profile$quantiles <- c(pmin(old, ends)[1:2], pmax(old, ends)[3:4])
    }
    profile
  }
  widen_all <- function(profiles, rows) {
    if (action != "none") profiles$target <- widen(profiles$target, incoming$y[rows])
    if (action %in% c("refit", "search")) {
      for (j in inputs_with(model$design, "reading")) {
        profiles$inputs[[j]] <- widen(profiles$inputs[[j]], incoming$inputs[rows, j])
      }
    }
    profiles
  }
  model$profiles <- widen_all(model$profiles, sound)
  for (line in intersect(names(model$lines), incoming$groups)) {
    model$lines[[line]] <- widen_all(model$lines[[line]], sound & incoming$groups == line)
  }
  model
}

with_step_recorded <- function(model, step) {
  health <- step$health
  time <- if (length(step$times) > 0) max(step$times) else NA_real_
  if (isTRUE(model$design$time$in_seconds)) time <- .POSIXct(time, "UTC")
  error <- health$error %||% list(rmse = NA_real_, expected = NA_real_, limit = NA_real_)
  entry <- data.frame(
    batch = max(model$history$batch, 0L) + 1L, time, rows = step$rows, status = health$status,
    error[c("rmse", "expected", "limit")], step[c("action", "reason")]
  )
  model$history <- data.frame(utils::tail(rbind(model$history, entry), 1e4), row.names = NULL)
  sealed(model)
}

announce_step <- function(step) {
  if (step$action == "rejected") {
    warn_selfx("rejected", "The batch was rejected, and the model is as it was. ", step$reason)
  } else {
    note("Status: ", step$health$status, ". Action: ", step$action, ". ", step$reason)
  }
}
