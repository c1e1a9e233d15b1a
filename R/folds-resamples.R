# Folds from rsample's sets of resamples.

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
  splits <- lapply(unname(joined), function(own) {
    list(train = Reduce(intersect, lapply(splits[own], `[[`, "train")), test = which(fold %in% own))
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
