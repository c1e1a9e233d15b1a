# From format 1 to format 2. Format 1 has no checksums, so what can be checked is checked here.

from_format_1 <- function(object) {
  kind <- intersect(class(object), names(format_1_parts))[1]
  if (is.na(kind) || !is.null(attr(object, "checksums"))) abort_part("format_version")
  check_parts(object, format_1_parts[[kind]])
  withCallingHandlers(
    switch(kind,
      selfx_model = model_from_format_1(object),
      selfx_detector = detector_from_format_1(object),
      selfx_selection = ,
      selfx_grammar = object,
      replace(object, "measures", list(in_seconds(object$variables %||% object$inputs)))
    ),
    error = function(cause) {
      if (!inherits(cause, "selfx_error")) abort_damaged("its parts do not fit together")
    }
  )
}

# The mode of each part that an object needs.
format_1_parts <- list(
  selfx_model = c(
    features = "character", target = "character", learner = "character", label = "character",
    metrics = "numeric", leaderboard = "list", observed = "numeric", fitted = "numeric",
    cv_fitted = "numeric", folds = "numeric", fold_scheme = "character", rows = "numeric",
    table_rows = "numeric", design = "list", members = "list", kept = "list", offset = "numeric",
    usual = "list", history = "list", errors = "numeric", seed = "numeric"
  ),
  selfx_detector = c(
    variables = "character", threshold = "numeric", orness = "numeric", rows_seen = "numeric",
    reference_rows = "numeric", core = "list"
  ),
  selfx_normalization = c(
    variables = "character", transforms = "numeric", table = "list", quantiles = "numeric"
  ),
  selfx_clustering = c(
    variables = "character", centre = "numeric", spread = "numeric", numbers = "numeric",
    rule = "list", k = "numeric", cluster = "numeric", leaderboard = "list", map = "list"
  ),
  selfx_equation = c(
    inputs = "character", target = "character", trees = "list", front = "list", chosen = "numeric"
  ),
  selfx_selection = c(
    variables = "character", method = "character", k = "numeric", orness = "numeric", table = "list"
  ),
  selfx_grammar = c(rules = "list")
)

check_parts <- function(object, modes) {
  for (name in names(modes)) {
    part <- object[[name]]
    if (mode(part) != modes[[name]] || length(part) == 0) abort_part(name)
  }
  widths <- lengths(object[intersect(c("variables", "centre", "spread"), names(modes))])
  if (length(unique(widths)) > 1) abort_part("variables")
  if ("chosen" %in% names(modes) && !isTRUE(
    object$chosen <= length(object$trees) && length(object$trees) == nrow(object$front)
  )) {
    abort_part("chosen")
  }
}

# Format 1 counted every duration in seconds.
in_seconds <- function(columns) {
  stats::setNames(rep(list(list(durations = 1)), length(columns)), columns)
}

# Format 1 had one mode, no baseline, and only some of the fields that saved-state.R lists. It
# flagged every step but no gap, and forgot no noise.
detector_from_format_1 <- function(detector) {
  old <- detector$core
  check_parts(old, c(channels = "numeric", states = "numeric"))
  signals <- length(detector$variables)
  # A matrix of format 2 for one `part`, with the `given` fields and otherwise 0.
  filled <- function(part, columns, given = numeric()) {
    values <- given[format_2_rows[[part]]]
    matrix(replace(values, is.na(values), 0), length(values), columns)
  }
  with_added <- function(x, part, added) {
    is_old <- !format_2_rows[[part]] %in% names(added)
    stopifnot(nrow(x) == sum(is_old))
    whole <- filled(part, ncol(x), added)
    whole[is_old, ] <- x
    whole
  }
  charts <- with_added(
    old$channels, "charts", c(gap_limit = Inf, calm_limit = Inf, flags_steps = 1, frozen_limit = 0)
  )
  is_discrete <- charts[format_2_rows$charts == "spread", ] == 0
  charts[format_2_rows$charts == "resting", is_discrete] <- Inf
  states <- with_added(
    old$states, "states",
    c(gap_length = 0, calm_rows = 0, noise_resets = 0, fault_depth = 0, recovered_rows = 0)
  )
  monitor <- list(
    channels = charts, states = states, normals = filled("baselines", ncol(states)),
    explained = old$explained, weights = old$weights, reconstructs = FALSE
  )
  detector$core <- list(
    watches = list(monitor), angles = filled("angles", signals), cycles = filled("cycles", signals),
    centres = matrix(0, signals, 1), spreads = matrix(0, signals, 1),
    course = filled("position", 1, c(longest_step = 1.5, time = -1, rows_since_alarm = 6))
  )
  detector[c("follow", "measures")] <- list(FALSE, in_seconds(detector$variables))
  detector
}

model_from_format_1 <- function(model) {
  check_parts(
    model$design, c(strict = "logical", inputs = "list", target = "list", features = "list")
  )
  check_parts(model$usual, c(inputs = "list", target = "list", squared_error = "list"))
  check_parts(model$kept, c(x = "numeric", y = "numeric", folds = "numeric", unseen = "numeric"))
  if (!isTRUE(all.equal(sum(pluck(model$members, "weight", 0)), 1))) abort_part("members")
  status <- model$leaderboard$status
  standing <- c(ok = "eligible", no = "behind", fa = "failed", le = "left")[substr(status, 1, 2)]
  model$policy <- if (model$design$strict) "vote" else "blend"
  model$standing <- unname(standing)
  model$outcome <- list(loss = "squared_error", classes = 0L, bounds = c(-Inf, Inf))
  model$kept$rows_depend <- isTRUE(model$members[[1]]$task$rows_depend)
  model$profiles <- c(model$usual[c("inputs", "target")], list(loss = model$usual$squared_error))
  model$members <- lapply(model$members, member_from_format_1)
  model$design <- design_from_format_1(model$design)
  model[c("usual", "recipe")] <- NULL
  with_trust_of_format_1(model)
}

# Format 1 kept only features. A label is told by its code, or else by its flag.
runs_of_format_1 <- function(model) {
  design <- model$design
  features <- design$features
  kinds <- list(steady = c("value", "code", "lag", "mean", "minimum", "maximum"), flag = "level")
  column <- function(input) {
    features_of <- function(sort) which(features$input == input & features$kind %in% kinds[[sort]])
    levels <- design$inputs[[input]]$levels
    values <- if (length(features_of("steady")) > 0) {
      model$kept$x[, features_of("steady")[1]]
    } else if (length(features_of("flag")) > 0) {
      sizes <- features$size[features_of("flag")]
      flagged <- drop(model$kept$x[, features_of("flag"), drop = FALSE] %*% sizes)
      replace(flagged, flagged == 0, setdiff(seq_along(levels), sizes)[1])
    }
    if (is.null(levels) || is.null(values)) values else factor(values, seq_along(levels), levels)
  }
  bare <- which(lengths(lapply(design$inputs, `[[`, "call")) == 0)
  columns <- stats::setNames(lapply(bare, column), pluck(design$inputs[bare], "name", ""))
  columns <- Filter(length, columns)
  list(
    table = list2DF(columns, length(model$kept$y)), readers = design$readers[names(columns)],
    y = model$kept$y
  )
}

# Format 1 had one interval for all rows. Its status comes from the rows that it kept.
with_trust_of_format_1 <- function(model) {
  design <- model$design
  features <- design$features
  x <- model$kept$x
  n <- length(model$observed)
  profiles <- model$profiles$inputs[features$input]
  ranges <- vapply(profiles, FUN.VALUE = numeric(4), function(profile) {
    ends <- profile$quantiles[c(1, 4)]
    c(ends, ends + c(-0.1, 0.1) * diff(ends))
  })
  model$support <- rust("fit_support", list(
    x = x, features = features, rows_depend = model$kept$rows_depend,
    earlier = if (n > nrow(x)) ranges, rows_per_prototype = 1
  ))
  names <- pluck(design$inputs, "name", "")
  flags <- features$kind == "level" & !names[features$input] %in% design$group
  model$profiles$flags <- rust("profiles", list(x = x[, flags, drop = FALSE]))$columns
  known <- features$kind == "known"
  if (any(known)) {
    spacing <- diff(sort(model$rows))
    ages <- function(apart) design$time$delay - 1 + apart * seq_len(max(features$size[known]))
    model$design$ages <- list(oldest = ages(max(spacing)), usual = ages(stats::median(spacing)))
  }
  measured <- design$inputs[unique(features$input[!features$kind %in% c("known", "sin", "cos")])]
  model$columns <- model$features
  model$features <- intersect(model$features, unlist(lapply(measured, `[[`, "columns")))
  # One last time for all groups would lose the rows of a clock that restarts.
  if (!is.null(model$kept$until) && is.null(design$group)) {
    model$kept$before <- list(groups = "", times = model$kept$until)
  }
  model$kept$until <- NULL
  model$runs <- runs_of_format_1(model)
  model[c("symmetric", "scales", "filled", "lines")] <- list(TRUE, rep(1, n), rep(NA, n), list())
  model
}

# A member had what to fit twice: in its `task`, and in its fitted `model`. They must agree.
member_from_format_1 <- function(member) {
  task <- member$task
  model <- member$model
  scaled <- task$normalisation != "none"
  same <- identical(task[c("learner", "columns")], model[c("learner", "columns")]) &&
    identical(task$changes, model$changes) &&
    (scaled || all(model$scaling$centre == 0, model$scaling$spread == 1))
  if (!same) abort_part("members")
  steps <- list(
    clean = if (!is.null(model$cleaning)) {
      c(model$cleaning, list(fades = numeric(2 * length(task$columns))))
    },
    changes = if (!is.null(model$changes)) list(),
    scale = if (scaled) model$scaling, trend = model$trend
  )
  list(
    method = list(
      learner = task$learner, options = task$options, normalisation = task$normalisation,
      warp = isTRUE(task$cleaning$warp), detrend = isTRUE(task$detrend), row_limit = task$row_limit
    ),
    view = list(
      columns = task$columns, cleaning = task$cleaning[c("fenced", "coded")], changes = task$changes
    ),
    output = member$output, weight = member$weight,
    pipeline = list(steps = steps, state = state_from_format_1(model$state, task))
  )
}

# Two optional parts were left out where they are now empty.
state_from_format_1 <- function(state, task) {
  if (startsWith(task$learner, "gp") && is.null(state$front)) {
    if ((task$options$components %||% (task$learner == "gp_pca")) > 0) abort_part("front")
    state$front <- matrix(0, 0, 0)
  }
  if (task$learner == "evolved") state$formula <- state$formula %||% list()
  state
}

design_from_format_1 <- function(old) {
  features <- old$features
  features$default <- FALSE
  features$kind[features$kind == "value" & features$size > 0] <- "lag"
  terms <- lapply(c(list(old$target), old$inputs), term_from_format_1, names(old$readers))
  columns <- unique(unlist(lapply(terms, `[[`, "columns"), use.names = FALSE))
  readers <- if (old$strict) {
    lapply(in_seconds(columns), function(measure) list(kind = "plain", measure = measure))
  } else {
    lapply(old$readers, function(reader) {
      measure <- list(unit = reader$unit, durations = 1)
      c(reader[names(reader) != "unit"], list(measure = measure))
    })
  }
  labelled <- features$input[features$kind %in% c("level", "code")]
  timed <- !all(features$kind %in% c("value", "level", "code", "missing"))
  named <- vapply(
    terms, function(term) rlang::is_string(term$name) && length(term$columns) > 0, TRUE
  )
  readable <- vapply(readers, function(reader) rlang::is_string(reader[["kind"]]), TRUE)
  sound <- all(named, readable) && setequal(features$input, seq_along(old$inputs)) &&
    all(columns %in% names(readers)) &&
    all(lengths(lapply(old$inputs[labelled], `[[`, "levels")) > 0) &&
    (!timed || all(
      c("column", "group", "lags", "delay", "in_seconds", "step") %in% names(old$time)
    ))
  if (!sound) abort_part("design")
  list(
    target = terms[[1]], inputs = terms[-1], readers = readers, scope = old$scope,
    features = features, fills_gaps = !old$strict, needs_input = FALSE, group = old$time$group,
    time = if (!is.null(old$time)) c(old$time, list(measure = list(durations = 1)))
  )
}

# Every term of a formula had a `call`, whose symbols R spells with escapes in the C locale.
term_from_format_1 <- function(old, known) {
  term <- old[setdiff(names(old), c("call", "from_dot"))]
  if (is.null(old$call)) {
    return(c(term, list(columns = old$name)))
  }
  symbols <- if (is.name(old$call)) as.character(old$call) else all.vars(old$call)
  columns <- known[pmin(match(symbols, known), match(symbols, enc2native(known)), na.rm = TRUE)]
  if (is.name(old$call)) {
    return(c(term, list(columns = columns)))
  }
  columns <- stats::setNames(columns, symbols)[!is.na(columns)]
  c(term, list(columns = columns, call = old$call, measure = list(durations = 1)))
}
