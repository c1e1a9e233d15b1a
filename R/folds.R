# Which rows are held out together.

fold_count <- 5L
# A table with more rows is long.
long_rows <- 20000

# * `fold`: each row's fold, or NA, after the rows are put in `order` if that is given.
# * `scheme`: how the folds were made (see describe_folds()).
# * `splits`: for each fold, the rows to `train` on and those to `test`.
# * `finding`: what the folds keep together, in words.
# * `rows_depend`: whether neighbouring rows depend on each other.
# * `units`: if rows were kept together as copies or batches, each row's number among those.
# * `training`: the rows of the final fit.
# * `original` and `autocorrelation`: what automatic_folds() learned of the rows, for purged().
new_folds <- function(fold, scheme, splits = fold_splits(fold), order = NULL, finding = NULL,
                      rows_depend = scheme %in% c("blocked", "forward"), original = NULL,
                      autocorrelation = NULL, units = NULL) {
  list(
    fold = fold, scheme = scheme, splits = splits, order = order, finding = finding,
    rows_depend = rows_depend, training = seq_along(fold), original = original,
    autocorrelation = autocorrelation, units = units
  )
}

check_folds <- function(folds) {
  if (rlang::is_string(folds) && !folds %in% c("auto", "random", "blocked")) {
    abort_argument(
      "folds", "\"auto\", \"random\", \"blocked\", resamples or a label for each row", folds
    )
  }
  folds
}

# The folds that a user asked for by name or by labels, on the `rows` of a table of `n`.
given_folds <- function(folds, n, rows, count = fold_count, name = "folds", strata = NULL) {
  if (!rlang::is_string(folds)) {
    labels <- fold_labels(folds, n, rows, name)
    return(new_folds(grouped_folds(labels, count, strata), "given", units = match(labels, labels)))
  }
  if (!is.null(strata) && folds == "random") {
    return(new_folds(dealt_folds(strata, count), folds))
  }
  blocks <- blocked_folds(length(rows), count)
  new_folds(if (folds == "random") sample(blocks) else blocks, folds)
}

blocked_folds <- function(n, count = fold_count) {
  as.integer(ceiling(seq_len(n) * as.double(min(count, n)) / n))
}

fold_labels <- function(labels, n, rows, name = "folds") {
  if (inherits(labels, "POSIXlt")) labels <- as.POSIXct(labels)
  if (!is.atomic(labels) || length(labels) != n) {
    abort_argument(name, paste("one label for each of the", count_of(n, "row")), labels)
  }
  labels <- if (inherits(labels, "integer64")) as.character(labels[rows]) else labels[rows]
  if (is_text(labels)) {
    levels <- learn_levels(as_labels(labels))
    spelled <- levels[match_levels(labels, levels)]
    labels <- if (is.factor(labels)) factor(spelled, unique(as_labels(levels(labels)))) else spelled
  }
  if (any(is_blank(labels))) {
    abort_selfx("argument", "`", name, "` has no label for row ", rows[is_blank(labels)][1], ".")
  }
  sizes <- tabulate(match(labels, unique(labels)))
  if (length(labels) - max(sizes) < 2) {
    abort_selfx(
      "argument", "`", name, "` needs at least two different labels, with two or more rows ",
      "outside the commonest one. Otherwise no rows are left to train on."
    )
  }
  labels
}

# A few labels are the folds themselves. More are dealt out, largest first, to the smallest fold.
# With `strata`, each goes to the fold that has the fewest rows of its rarest stratum.
grouped_folds <- function(labels, count = fold_count, strata = NULL) {
  distinct <- unique(labels)
  if (length(distinct) <= count) {
    return(match(labels, sort(distinct, method = "radix")))
  }
  group <- match(labels, distinct)
  sizes <- tabulate(group)
  fold_of <- integer(length(sizes))
  stratum <- rarest_strata(group, strata %||% numeric(length(group)))
  filled <- matrix(0, count, max(stratum))
  totals <- numeric(count)
  for (g in order(-sizes, sample.int(length(sizes)))) {
    # The share is below 1, so the folds' total sizes only break ties.
    fold <- fold_of[g] <- which.min(filled[, stratum[g]] + totals / (length(group) + 1))
    filled[fold, stratum[g]] <- filled[fold, stratum[g]] + sizes[g]
    totals[fold] <- totals[fold] + sizes[g]
  }
  fold_of[group]
}

# For each `group`, the rarest of the `strata` among its rows. The `strata` are numbered from 0, and
# the groups and the result from 1.
rarest_strata <- function(group, strata) {
  order <- order(tabulate(strata + 1)[strata + 1])
  strata[order][match(seq_len(max(group)), group[order])] + 1
}

# Random folds that share each of the `strata` evenly.
dealt_folds <- function(strata, count) {
  order <- order(strata, sample.int(length(strata)))
  replace(integer(length(strata)), order, rep_len(seq_len(count), length(strata)))
}

# Each stratum's `unit`s, which are numbered in time, in consecutive blocks. So a class that has one
# long run is both learned and tested.
stratified_blocks <- function(unit, strata, count) {
  stratum <- rarest_strata(unit, strata)
  fold <- stats::ave(stratum, stratum, FUN = function(members) {
    # Strata that are too small for all folds start at different ones.
    offset <- if (length(members) < count) members[1] else 0
    blocked_folds(length(members), count) + offset
  })
  fold <- (fold - 1) %% count
  match(fold, sort(unique(fold)))[unit]
}

fold_splits <- function(folds) {
  lapply(seq_len(max(folds)), function(k) list(train = which(folds != k), test = which(folds == k)))
}

describe_folds <- function(scheme, count, finding = NULL) {
  folds <- switch(scheme,
    random = "random folds",
    blocked = "folds of consecutive rows",
    given = "folds that keep each given group together",
    grouped = "folds",
    resamples = "resamples that you gave",
    forward = "folds that predict later rows from earlier ones"
  )
  if (count == 1) folds <- paste("of the", folds)
  paste0(count, " ", folds, if (!is.null(finding)) paste(", which keep together the", finding))
}

most_splits <- 20

check_resamples <- function(folds, table) {
  if (inherits(folds, "rset")) {
    rlang::check_installed("rsample", "to use its resamples.")
    made_from <- as.data.frame(folds$splits[[1]]$data)
    shared <- intersect(names(made_from), names(table))
    is_same <- function(name) identical(made_from[[name]], table[[name]])
    if (nrow(made_from) != nrow(table) || mean(c(vapply(shared, is_same, TRUE), TRUE)) < 0.5) {
      abort_selfx(
        "argument", "`folds` must be resamples of `data` itself, with its rows in the same order."
      )
    }
  }
}

# Each of the `rows` is judged by the first resample that holds it out, so later repeats add
# nothing.
resampled_folds <- function(resamples, rows) {
  among <- function(ids) sort(unique(stats::na.omit(match(ids, rows))))
  splits <- lapply(resamples$splits, function(split) {
    train <- among(as.integer(split, data = "analysis"))
    list(train = train, test = setdiff(among(as.integer(split, data = "assessment")), train))
  })
  tests <- lapply(splits, `[[`, "test")
  fold <- rep(seq_along(tests), lengths(tests))[match(seq_along(rows), unlist(tests))]
  if (sum(!is.na(fold)) < 4) abort_selfx("argument", "`folds` must hold out at least 4 rows.")
  # Neighbouring splits are joined where they are many. A single one is halved, since a choice on
  # one half is judged on the other.
  used <- sort(unique(fold))
  joined <- split(used, blocked_folds(length(used), most_splits))
  splits <- lapply(unname(joined), function(numbers) {
    train <- Reduce(intersect, lapply(splits[numbers], `[[`, "train"))
    list(train = train, test = which(fold %in% numbers))
  })
  if (length(splits) == 1) {
    halves <- split(splits[[1]]$test, blocked_folds(length(splits[[1]]$test), 2))
    splits <- lapply(unname(halves), function(test) list(train = splits[[1]]$train, test = test))
  }
  if (min(lengths(lapply(splits, `[[`, "train"))) < 2) {
    abort_selfx("argument", "Every resample in `folds` must leave at least 2 rows to train on.")
  }
  for (k in seq_along(splits)) fold[splits[[k]]$test] <- k
  in_time <- all(vapply(splits, function(split) max(split$train) < min(split$test), TRUE))
  new_folds(fold, "resamples", splits, rows_depend = in_time)
}

# The folds that a user asked for, on the `rows` of a `table`.
asked_folds <- function(folds, table, rows, ...) {
  check_resamples(folds, table)
  if (inherits(folds, "rset")) {
    resampled_folds(folds, rows)
  } else {
    given_folds(folds, nrow(table), rows, ...)
  }
}
