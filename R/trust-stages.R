# The stages of a model of an end quality (see core/src/serve/batch/stages.rs). A stage is a
# predictor (see trust.R) with its `age`, its `support`, its held-out `metrics`, and the batches
# that it has `kept` as they were at that age.

# A stage begins at each of so many equal parts of a usual batch.
stage_count <- 8
# A stage learns from at most so many batches, and keeps the second number for model.maintain().
most_stage_batches <- 250
kept_stage_batches <- 100

# The `model` with its `stages` and its `ending`. `prepared` and `problem` are what it learned from.
with_stages <- function(model, prepared, problem, search) {
  design <- model$design
  batches <- prepared$batches[match(problem$cases$rows, last_of_each(prepared$batches))]
  taken <- thin(length(batches), most_stage_batches)
  ages <- unique(floor((seq_len(stage_count) - 1) / stage_count * design$batch$usual_age))
  snapshots <- stage_snapshots(
    design, prepared$inputs, prepared$timeline, batches[taken], ages, problem$threads
  )
  stages <- Map(ages, snapshots, f = function(age, snapshot) {
    if (age == 0 || length(snapshot$batches) >= fewest_ended_batches) {
      c(fit_stage(snapshot$x, taken[snapshot$batches], problem, design, search), age = age)
    }
  })
  model$stages <- Filter(length, stages)
  with_ending(with_narrowing_intervals(model), prepared, batches[taken], problem)
}

# For each of the `ages`: which of the `batches` reached it, and their features `x` there.
stage_snapshots <- function(design, inputs, timeline, batches, ages, threads) {
  entries <- vapply(
    batches, function(rows) rows[findInterval(ages - 0.5, timeline$ages[rows]) + 1], ages
  )
  entries <- matrix(entries, length(ages))
  derived <- features_at(design, inputs, timeline, entries, threads)
  lapply(seq_along(ages), function(k) {
    places <- match(entries[k, ], derived$rows)
    list(x = derived$x[stats::na.omit(places), , drop = FALSE], batches = which(!is.na(places)))
  })
}

# The stage for the features `x` of those `cases` of the `problem`, in the same folds.
fit_stage <- function(x, cases, problem, design, search) {
  fold <- problem$folds$fold[cases]
  folds <- new_folds(match(fold, unique(fold)), "given", rows_depend = problem$folds$rows_depend)
  if (max(folds$fold) < 3) folds <- new_folds(blocked_folds(length(cases)), "blocked")
  all <- problem$cases
  problem$cases <- new_cases(
    x, all$y[cases], all$inputs[cases, , drop = FALSE], weights = all$weights[cases]
  )
  problem$folds <- folds
  choice <- search_batches(problem, design, c(search, is_stage = TRUE))$choice
  trained <- fit_predictor(choice, problem, design)
  c(trained$predictor, list(
    support = fit_support(x, design, FALSE, problem$threads), metrics = choice$assessment$pooled,
    usual_scale = if (!is.null(trained$scales)) stats::median(trained$scales),
    kept = latest_batches(kept_cases(take_rows(problem$cases, order(all$rows[cases]))))
  ))
}

latest_batches <- function(cases) {
  take_rows(cases, utils::tail(seq_along(cases$y), kept_stage_batches))
}

# The usual half-width of a `predictor`'s 90% intervals.
usual_half_width <- function(predictor) {
  scale <- predictor$usual_scale %||% stats::median(predictor$scales)
  scale * stats::quantile(abs(predictor$errors), 0.9, names = FALSE)
}

# More of a batch cannot tell less about its end. So where a later stage seems to need the wider
# interval, that is the luck of a few batches, and the two share one width.
with_narrowing_intervals <- function(model) {
  if (has_classes(model$outcome)) {
    return(model)
  }
  widths <- vapply(c(model$stages, list(model)), usual_half_width, 0)
  factors <- replace(-stats::isoreg(-widths)$yf / widths, widths == 0, 1)
  widen <- function(predictor, factor) replace(predictor, "errors", list(factor * predictor$errors))
  model$stages <- Map(widen, model$stages, utils::head(factors, -1))
  widen(model, factors[length(factors)])
}

# As core/src/serve/batch/stages.rs takes them.
core_stages <- function(model) {
  if (!is.null(model$stages)) {
    stage <- function(stage) {
      list(age = stage$age, predictor = core_predictor(stage), support = stage$support)
    }
    list(list = lapply(model$stages, stage), ending = model$ending)
  }
}

# The held-out error of a model of batches as they go on. An end quality has a row for each stage.
# Another target has one for each quarter of a batch, whose `progress` is that at its middle.
errors_by_progress <- function(model) {
  shown <- setdiff(headline_metrics(model$outcome), "R2")
  if (is_end_quality(model$design)) {
    ages <- c(pluck(model$stages, "age", 0), model$design$batch$usual_age)
    metrics <- do.call(rbind, lapply(c(model$stages, list(model)), `[[`, "metrics"))
    return(data.frame(progress = ages / max(ages), metrics[, shown, drop = FALSE]))
  }
  scored <- which(!is.na(model$folds))
  held_out <- if (has_classes(model$outcome)) {
    model$cv_fitted[, model$outcome$levels]
  } else {
    cbind(model$cv_fitted)
  }
  quarter <- quarters_of_batches(model$groups, model$elapsed)[scored]
  metrics <- lapply(split(scored, quarter), function(rows) {
    cases <- new_cases(
      matrix(0, length(rows), 1), model$observed[rows], weights = model$weights[rows]
    )
    problem <- new_problem(
      cases, model$outcome, new_folds(rep_len(1:2, length(rows)), "given"), 1L, 1
    )
    assess(held_out[rows, , drop = FALSE], problem, 0.5)$pooled[shown]
  })
  data.frame(
    progress = (sort(unique(quarter)) - 0.5) / 4, do.call(rbind, metrics), row.names = NULL
  )
}

# For rows of batches, the quarter of its batch that each lies in. Without `ages`, the rows of a
# batch are in order and evenly spaced.
quarters_of_batches <- function(groups, ages = NULL) {
  ages <- ages %||% stats::ave(seq_along(groups), groups, FUN = seq_along)
  pmax(ceiling(4 * ages / pmax(stats::ave(ages, groups, FUN = max), 1)), 1)
}
