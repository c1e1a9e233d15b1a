# Copies, replicates and batches, which a fold must keep together. core/src/folds finds them.

# For each column that may tell batches apart, what core/src/folds/batches.rs needs on the `rows`.
# `inputs` names the columns that the model learns from.
batch_candidates <- function(table, rows, inputs) {
  named <- has_word(batch_words, names(table))
  named[named] <- unlist(Map(is_named_batch, table[named], names(table)[named]))
  labelled <- vapply(table, function(x) is_text(x) && is_single_column(x), TRUE)
  stamps <- time_order(table, rows)
  candidates <- lapply(utils::head(union(which(named), which(labelled)), 100), function(j) {
    name <- names(table)[j]
    if (named[j] || column_kind(table[[j]]) == "category") {
      codes <- label_codes(table[[j]][rows])
      # Labels that never come back: in time, or in the table's order if their name says "id".
      order <- stamps %||% if (has_word("id", name)) seq_along(rows)
      count <- length(unique(codes))
      passing <- count >= 8 && length(rle(codes[order])$lengths) == count
      list(name = name, codes = codes, declared = named[j] || passing, is_input = name %in% inputs)
    }
  })
  Filter(length, candidates)
}

# Returns each row's `unit`, whether it is the `original` among its copies, the `finding` in words
# or NULL, the `column` of ids if one told the batches, and any input that is a `doubtful` sign of
# them.
find_units <- function(table, rows, x, y, inputs, threads) {
  labels <- batch_candidates(table, rows, inputs)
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
