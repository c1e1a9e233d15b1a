# A model's folds keep copies and batches together, so its members are chosen for rows of new
# batches. Many rows are more of the same, and can be predicted far better. For those, a model may
# have a second predictor (see trust.R), which is called `familiar`. That also has its held-out
# `metrics` on so many `rows`, the `vicinity` in which it takes over (see
# core/src/trust/vicinity.rs), and the `scales` of the model's rows that lie there.

# It takes so many rows that have others of their kind to choose that predictor and to judge it.
least_familiar_rows <- 20

# Every new row is compared with the centre of each batch or distinct row, so a model keeps at most
# so many centres, of so many cells in all.
most_centres <- 20000
most_centre_cells <- 2e6

# Its held-out error must be at most this share of the model's on the same rows.
worthwhile_familiar <- 0.95

# Where the random trees leave no more than this share, nothing else is tried.
solved_familiar <- 0.05

# Below this share, the search goes on at the effort that the user has asked for.
rich_familiar <- 0.7

# Where a smaller share of the rows is familiar, too, only the random trees are tried.
common_familiar <- 0.2

# So many of the model's own members are tried again.
retried_members <- 2

# The `choice` for familiar rows, with its `problem`, the `vicinity` and whether they are `exact`
# replicates; or NULL if they are too few or gain too little. `main` is the model's own choice.
choose_familiar <- function(main, problem, design, search) {
  units <- problem$folds$units
  if (sum(duplicated(units)) < least_familiar_rows / 2 || !is.null(search$learners)) {
    return(NULL)
  }
  found <- find_vicinity(main$members, problem, design)
  if (sum(found$is_recognised) < least_familiar_rows) {
    return(NULL)
  }
  problem$folds <- folds_within(found$groups, found$is_recognised == 1)
  to_beat <- mean_loss(main$assessment$losses, problem)
  is_below <- function(choice, share) {
    losses <- c(mean_loss(choice$assessment$losses, problem), to_beat)
    errors <- in_error_units(losses, problem$outcome)
    isTRUE(errors[1] < share * errors[2])
  }
  exact <- found$is_exact == 1
  # Exact replicates hold nothing that a long search could find.
  efforts <- unique(c("quick", if (!exact) search$effort))
  if (mean(found$is_recognised) < common_familiar) efforts <- character()
  choice <- search_familiar(main, problem, search, found$columns, efforts, is_below)
  if (is_below(choice, worthwhile_familiar) && choice$candidates$learner[1] != "mean") {
    list(choice = choice, problem = problem, vicinity = found$vicinity, exact = exact)
  }
}

# What core/src/trust/vicinity.rs learns of the problem's units, with the `columns` that it was
# offered. These are the `members`' own, unless all columns recognise clearly more rows.
find_vicinity <- function(members, problem, design) {
  units <- problem$folds$units
  count <- length(unique(units))
  learn <- function(columns) {
    if (count <= most_centres && count * length(columns) <= most_centre_cells) {
      args <- list(x = problem$cases$x, columns = columns, groups = units)
      found <- rust("learn_vicinity", args, problem$threads, "Looking at batches")
      c(found, list(columns = columns))
    }
  }
  own <- sort(unique(member_columns(members)))
  all <- sort(union(own, learned_features(design)))
  from_own <- learn(own)
  from_all <- if (length(all) > length(own)) learn(all)
  is_better <- sum(from_all$is_recognised) > clearly_more * sum(from_own$is_recognised)
  if (is_better) from_all else from_own
}

clearly_more <- 1.05

# Folds that share out the rows of each of the `groups`. Only the rows that are `judged` are ever
# held out, and of a long table only two tenths of those.
folds_within <- function(groups, judged) {
  is_long <- length(groups) > long_rows
  count <- if (is_long) 2 else fold_count
  fold <- rep(NA_integer_, length(groups))
  fold[judged] <- dealt_folds(groups[judged], if (is_long) most_folds else count)
  fold[which(fold > count)] <- NA
  splits <- lapply(seq_len(count), function(k) {
    list(train = which(!fold %in% k), test = which(fold == k))
  })
  new_folds(fold, "random", splits)
}

# The mean of the `losses` on the rows that the `problem` holds out, as far as those have one.
mean_loss <- function(losses, problem) {
  rows <- which(!is.na(problem$folds$fold) & !is.na(losses))
  stats::weighted.mean(losses[rows], problem$cases$weights[rows] %||% rep(1, length(rows)))
}

# Random trees on the `columns` as they are give a known row just what its copies had. The model's
# own members smooth their noise, and the portfolios of the `efforts` may find what happens within
# a batch. `is_below(choice, share)` compares with the model.
search_familiar <- function(main, problem, search, columns, efforts, is_below) {
  as_they_are <- list(columns = columns, cleaning = list(fenced = integer(), coded = integer()))
  members <- utils::head(Filter(is_learner, main$members), retried_members)
  sets <- c(list(as_they_are), lapply(members, `[[`, "feature_set"))
  sets <- lapply(sets, function(feature_set) new_set("all", list(feature_set)))
  methods <- c(
    list(new_method("extra_trees", list(trees = 30, share = 1))), lapply(members, `[[`, "method")
  )
  candidates <- rbind(baseline_candidate(), new_candidates(
    entries_of(pluck(methods, "learner", "")), seq_along(sets), methods, ""
  ))
  tried <- run_trials(candidates[1:2, ], sets, problem, "pooled")
  choice <- blend_of(tried, sets, problem, search)
  for (effort in efforts) {
    is_promising <- effort == "quick" || is_below(choice, rich_familiar)
    if (is_below(choice, solved_familiar) || !is_promising) break
    items <- function(width, set) {
      portfolio(problem_rows(problem), width, list(effort = effort), problem$outcome)
    }
    more <- rbind(candidates, item_candidates(length(sets), sets, items, FALSE, NULL))
    more <- untried(more, tried)
    if (nrow(more) > 0) tried <- rbind(tried, run_trials(more, sets, problem, "pooled", "blend"))
    choice <- blend_of(tried, sets, problem, search)
  }
  choice
}

familiar_columns <- function(chosen) {
  c(chosen$vicinity$columns, member_columns(chosen$choice$members))
}

# The `model` with the predictor that was `chosen` for familiar rows. Its `cases` have only the
# columns that are `used`.
with_familiar <- function(model, chosen, cases, used) {
  problem <- replace(chosen$problem, "cases", list(cases))
  choice <- chosen$choice
  choice$members <- renumber_members(choice$members, used)
  trained <- fit_predictor(choice, problem, model$design)
  metrics <- choice$assessment$pooled
  familiar <- c(trained$predictor, list(
    # Copies are predicted exactly, but for rounding.
    metrics = replace(metrics, which(abs(metrics) < 1e-9 * abs(model$metrics)), 0),
    vicinity = chosen$vicinity, rows = sum(!is.na(problem$folds$fold))
  ))
  familiar$vicinity$columns <- match(familiar$vicinity$columns, used)
  # Rows that were merely written down twice do not show how well a measurement repeats.
  familiar$has_copies_only <- chosen$exact && are_copies(choice, model)
  if (familiar$has_copies_only) {
    familiar[c("noise", "errors", "symmetric")] <- model[c("noise", "errors", "symmetric")]
  }
  model$familiar <- familiar
  # These are the rows that it would take over, by their places in the model and among the cases.
  in_order <- order(cases$rows)
  places <- which(is_familiar(model, cases$x, problem$threads)[in_order])
  fitted <- from_prediction(take_cells(trained$fitted, in_order[places]), model$outcome)
  if (has_classes(model$outcome)) {
    model$fitted[places, ] <- fitted
  } else {
    model$fitted[places] <- fitted
    scales <- if (familiar$has_copies_only) model$scales else trained$scales[in_order]
    model$familiar$scales <- replace(rep(NA_real_, length(scales)), places, scales[places])
  }
  model
}

# Whether most of the familiar rows of a `choice` were predicted without any error.
are_copies <- function(choice, model) {
  if (has_classes(model$outcome)) {
    return(FALSE)
  }
  typical <- sqrt(stats::median(choice$assessment$losses, na.rm = TRUE))
  typical < negligible_error * model$metrics[["RMSE"]]
}

negligible_error <- 0.01

is_familiar <- function(model, x, threads) {
  rust("in_vicinity", list(vicinity = model$familiar$vicinity, x = x), threads)$value == 1
}
