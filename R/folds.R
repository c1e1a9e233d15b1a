# Which rows are held out together.

fold_count <- 5L

check_folds <- function(folds) {
  if (rlang::is_string(folds) && !folds %in% c("auto", "random", "blocked")) {
    abort_argument("folds", "\"auto\", \"random\", \"blocked\" or one label for each row", folds)
  }
  folds
}

# Gives `problem` its folds. `table` holds every column of the user's data, and `problem$rows` says
# which of its rows are in use. For automatic folds, `numbers` holds the numeric inputs on those
# rows, and `units` is find_units()'s result.
add_folds <- function(problem, folds, table, numbers, units, count = fold_count) {
  if (!rlang::is_string(folds)) {
    labels <- fold_labels(folds, nrow(table), problem$rows)
    return(with_folds(problem, grouped_folds(labels, count), "given"))
  }
  if (folds == "auto") {
    return(add_automatic_folds(problem, table, numbers, units, count))
  }
  blocks <- blocked_folds(length(problem$y), count)
  with_folds(problem, if (folds == "random") sample(blocks) else blocks, folds)
}

add_automatic_folds <- function(problem, table, numbers, units, count) {
  series <- find_dependence(table, problem$rows, numbers, problem$y, problem$target, units)
  unit <- units$unit
  order <- series$order %||% seq_along(unit)
  # A plant that comes back to a state makes clumps too, and blocks are the harder test of it.
  scattered <- length(rle(unit[order])$lengths) > 2 * max(unit)
  if (!is.null(series) && scattered && units$evidence == "clumps") {
    unit <- seq_along(unit)
    units$finding <- NULL
  }
  if (!is.null(units$finding)) {
    note(
      "Found ", units$finding, ". Rows that belong together stay in one fold, or the model would ",
      "be tested on what it knows."
    )
  }
  if (is.null(series) && length(units$doubtful) > 0) {
    note(
      "Rows with the same ", quote_names(units$doubtful),
      " have part of their error in common. If ",
      "they are batches, and new rows will come from new ones, pass that column as `folds`."
    )
  }
  if (!is.null(series)) {
    note(
      "Neighbouring rows depend on each other (autocorrelation ", format_number(series$strength, 2),
      if (!is.null(series$order)) ", in the order of their timestamps",
      "), so each fold is a block of consecutive rows: random folds would understate the error."
    )
    scheme <- "blocked"
    folds <- blocked_folds(max(unit), count)[match(unit, unique(unit[order]))]
  } else if (units$evidence == "none") {
    scheme <- if (is.null(units$finding)) "random" else "grouped"
    folds <- sample(blocked_folds(max(unit), count))[unit]
  } else {
    scheme <- "grouped"
    folds <- grouped_folds(unit, count)
    # A learner's own validation then holds out whole units too.
    order <- order(sample.int(max(unit))[unit])
  }
  problem$original <- units$original
  ordered <- intersect(c("x", "y", "inputs", "rows", "original"), names(problem))
  if (is.unsorted(order)) problem[ordered] <- take_rows(problem[ordered], order)
  problem <- with_folds(problem, folds[order], scheme)
  problem$rows_depend <- !is.null(series) || units$evidence != "none"
  c(problem, fold_finding = units$finding, autocorrelation = series$strength)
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

describe_folds <- function(scheme, count, finding = NULL) {
  folds <- switch(scheme,
    random = "random folds",
    blocked = "folds of consecutive rows",
    given = "folds that keep equal labels together",
    grouped = "folds",
    forward = "folds that predict later rows from earlier ones"
  )
  paste0(count, " ", folds, if (!is.null(finding)) paste(", which keep together the", finding))
}
