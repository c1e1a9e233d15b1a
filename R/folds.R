# Which rows are held out together.

fold_count <- 5L

# Gives `problem` its folds. `table` holds every column of the user's data, and `problem$rows` says
# which of its rows are in use. `numbers` holds the numeric inputs on those rows.
add_folds <- function(problem, folds, table, numbers = problem$x, count = fold_count) {
  if (!rlang::is_string(folds)) {
    labels <- fold_labels(folds, nrow(table), problem$rows)
    return(with_folds(problem, grouped_folds(labels, count), "given"))
  }
  if (!folds %in% c("auto", "random", "blocked")) {
    abort_argument("folds", "\"auto\", \"random\", \"blocked\" or one label for each row", folds)
  }
  units <- seq_along(problem$y)
  if (folds == "auto") {
    found <- choose_fold_scheme(table, problem$rows, numbers, problem$y, problem$target)
    folds <- found$scheme
    if (!is.null(found$order)) {
      ordered <- intersect(c("x", "y", "inputs", "rows"), names(problem))
      problem[ordered] <- take_rows(problem[ordered], found$order)
    }
    units <- group_copies(problem$inputs %||% problem$x, problem$y)
  }
  blocks <- blocked_folds(max(units), count)
  with_folds(problem, (if (folds == "random") sample(blocks) else blocks)[units], folds)
}

with_folds <- function(problem, folds, scheme, splits = fold_splits(folds)) {
  c(problem, list(
    folds = folds, fold_scheme = scheme, splits = splits,
    rows_depend = scheme %in% c("blocked", "forward")
  ))
}

take_rows <- function(parts, chosen) {
  lapply(parts, function(part) if (is.matrix(part)) part[chosen, , drop = FALSE] else part[chosen])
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
grouped_folds <- function(labels, count = fold_count) {
  distinct <- unique(labels)
  if (length(distinct) <= count) {
    return(match(labels, sort(distinct, method = "radix")))
  }
  group <- match(labels, distinct)
  sizes <- tabulate(group)
  fold_of <- integer(length(sizes))
  filled <- numeric(count)
  for (g in order(-sizes, sample.int(length(sizes)))) {
    fold_of[g] <- which.min(filled)
    filled[fold_of[g]] <- filled[fold_of[g]] + sizes[g]
  }
  fold_of[group]
}

fold_splits <- function(folds) {
  lapply(seq_len(max(folds)), function(k) list(train = which(folds != k), test = which(folds == k)))
}

describe_folds <- function(scheme, count) {
  paste(count, switch(scheme,
    random = "random folds",
    blocked = "folds of consecutive rows",
    given = "folds that keep equal labels together",
    forward = "folds that predict later rows from earlier ones"
  ))
}
