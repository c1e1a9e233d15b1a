# Copies, replicates and batches, which a fold must keep together. core/src/folds finds them.

# For each column that may tell batches apart, what core/src/folds/batches.rs needs on the `rows`.
# `inputs` names the columns that the model learns from.
batch_candidates <- function(table, rows, y, inputs) {
  named <- has_word(batch_words, names(table))
  named[named] <- unlist(Map(is_named_batch, table[named], names(table)[named]))
  labelled <- vapply(table, function(x) is_text(x) && is_single_column(x), TRUE)
  numbered <- vapply(table, is_serial_number, TRUE, rows, y)
  stamps <- time_order(table, rows)
  columns <- utils::head(union(which(named), which(labelled | numbered)), 100)
  candidates <- lapply(columns, function(j) {
    name <- names(table)[j]
    if (named[j] || numbered[j] || column_kind(table[[j]]) == "category") {
      codes <- label_codes(table[[j]][rows])
      # Labels that never come back: in time, or in the table's order if their name says "id".
      order <- stamps %||% if (has_word("id", name)) seq_along(rows)
      count <- length(unique(codes))
      passing <- !numbered[j] && count >= 8 && length(rle(codes[order])$lengths) == count
      list(name = name, codes = codes, declared = named[j] || passing, is_input = name %in% inputs)
    }
  })
  Filter(length, candidates)
}

# Whether a column `x` numbers groups of the `rows` one after another. Unlike those of a setting,
# neighbouring numbers say nothing of each other's target `y`.
is_serial_number <- function(x, rows, y) {
  first <- if (is.vector(x, "numeric")) x[utils::head(rows, 50)] else NA
  if (!isTRUE(all(first == round(first)))) {
    return(FALSE)
  }
  x <- x[rows]
  count <- length(unique(x))
  if (anyNA(x) || count < 12 || count > length(x) / 2 || diff(range(x)) > 2 * count) {
    return(FALSE)
  }
  means <- rowsum(y, x) / rowsum(0 * y + 1, x)
  isTRUE(sum(diff(means)^2) > sum((means - mean(means))^2))
}

# Returns each row's `unit`, whether it is the `original` among its copies, the `finding` in words
# or NULL, the `column` of ids if one told the batches, and any input that is a `doubtful` sign of
# them.
find_units <- function(table, rows, x, y, inputs, threads) {
  labels <- batch_candidates(table, rows, y, inputs)
  found <- rust(
    "batches", list(x = x, y = y, labels = unname(lapply(labels, `[`, -1))), threads,
    "Looking for batches"
  )
  count <- max(found$groups)
  column <- if (found$evidence == "labels") labels[[found$column]]$name
  batches <- switch(found$evidence,
    labels = paste(format_count(count), "batches, by", quote_names(column)),
    input = paste(
      format_count(count), "batches, each with its own", quote_names(colnames(x)[found$column])
    ),
    target = paste(format_count(count), "batches, each with one value of the target"),
    clumps = paste(
      format_count(count), "batches or sets of replicates, whose rows are nearly equal"
    )
  )
  copies <- length(y) - length(found$originals)
  # A few copies are kept together too, but are not worth a word.
  many <- copies > 0.03 * length(y)
  finding <- c(batches, if (many) count_of(copies, "repeated row"))
  list(
    unit = found$groups, original = seq_along(y) %in% found$originals, column = column,
    finding = if (length(finding) > 0) enumerate(finding), evidence = found$evidence,
    doubtful = colnames(x)[found$doubtful]
  )
}
