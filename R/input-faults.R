# Cells and rows that hold no measurement. core/src/screen finds them; selfx() repairs them, and
# the paper's functions name them.

# `x` holds the numeric columns, and `codes` the labels of other ones as numbers. Returns the rows
# of `summaries` and, for each of the `columns`, its `sentinels` and `slips` as rows, the sentinels'
# `codes`, the `span` of its sound values, and its one value if it is `constant` but for rounding.
screen_matrix <- function(x, threads, codes = NULL) {
  args <- list(x = if (is.null(codes)) x else cbind(x, codes), measured = ncol(x))
  found <- rust("faults", args, threads, "Checking the table")
  names(found$columns) <- colnames(x)
  found
}

# A column's `values` with NA for its sentinels and slips, and without its rounding if it is
# constant.
without_bad_cells <- function(values, faults) {
  if (length(faults$constant) > 0) values[!is.na(values)] <- faults$constant
  bad <- c(faults$sentinels, faults$slips)
  if (length(bad) > 0) values[bad] <- NA
  values
}

# The sentinels and slips among new `values` of a column, from its `codes` and `span` in training.
screen_values <- function(values, codes, span) {
  if (!is.null(span) && any(values < span[1] | values > span[2], na.rm = TRUE)) {
    rust("new_faults", list(values = values, codes = codes, span = span))
  }
}

# Where 1.234 stood for 1234, the values below 1,000 are whole and the others lie just above 1.
has_dotted_thousands <- function(values) {
  ends <- suppressWarnings(c(min(values, na.rm = TRUE), max(values, na.rm = TRUE)))
  if (ends[2] >= 1000 || ends[2] < 600 || ends[1] < 0) {
    return(FALSE)
  }
  values <- unique(values[!is.na(values)])
  dotted <- values[values != round(values)]
  whole <- values[values > max(dotted, 0) + 1]
  length(dotted) >= 3 && length(whole) >= 3 && all(
    dotted > 1, dotted < 300, min(dotted) < 1.5, stats::median(whole) > 300,
    abs(1000 * dotted - round(1000 * dotted)) < 1e-6, mean(round(1000 * dotted) %% 10 != 0) > 0.5
  )
}

describe_dotted_thousands <- function(x) {
  found <- Filter(function(j) has_dotted_thousands(x[, j]), seq_len(ncol(x)))
  if (length(found) > 0) {
    values <- x[, found[1]]
    paste0(
      quote_names(colnames(x)[found[1]]), " holds ", max(values, na.rm = TRUE), " beside ",
      min(values[values != round(values)], na.rm = TRUE), ", whose point seems to be a thousands ",
      "mark. Remove those marks before the column is read as numbers."
    )
  }
}

# "`a` (3 rows) and `b` (1 row)", for the counts above 0.
counts_by_name <- function(counts) {
  counts <- counts[counts > 0]
  enumerate(paste0("`", names(counts), "` (", count_of(counts, "row"), ")"))
}

# "sentinels (-9999) in `a` (3 rows)" and the like, for each kind of fault that the `columns` have.
describe_bad_cells <- function(columns) {
  count <- function(part) lengths(lapply(columns, `[[`, part))
  codes <- unique(unlist(lapply(columns, `[[`, "codes")))
  c(
    if (any(count("sentinels") > 0)) {
      paste0(
        "sentinels (", enumerate(format_number(codes, 10), most = 4), ") in ",
        counts_by_name(count("sentinels"))
      )
    },
    if (any(count("slips") > 0)) {
      paste("slipped decimal points in", counts_by_name(count("slips")))
    }
  )
}

describe_summaries <- function(rows) {
  one <- length(rows) == 1
  paste0(
    if (one) "row " else "rows ", enumerate(rows), ", which ", if (one) "holds" else "hold",
    " totals or other statistics of the rest"
  )
}

# The named columns as numbers for one of the paper's functions, which change no cell. A column that
# varies only by rounding is made constant. One warning names all other faults.
screened_matrix <- function(table, names, threads, arg = "data", refuse_totals = FALSE) {
  x <- numeric_matrix(table, names, arg)
  check_magnitudes(x)
  found <- screen_matrix(x, threads)
  if (refuse_totals && length(found$summaries) > 0) {
    rows <- found$summaries
    abort_selfx(
      "totals",
      if (length(rows) == 1) {
        paste("Row", rows, "holds")
      } else {
        paste("Rows", enumerate(rows), "hold")
      },
      " totals or other statistics of the rest. Remove such rows, or use selfx(), which does."
    )
  }
  warn_of_faults(table, x, found)
  for (j in which(lengths(lapply(found$columns, `[[`, "constant")) > 0)) {
    own <- found$columns[[j]]
    x[setdiff(which(!is.na(x[, j])), c(own$sentinels, found$summaries)), j] <- own$constant
  }
  x
}

warn_of_faults <- function(table, x, found) {
  cells <- describe_bad_cells(found$columns)
  value <- colnames(x)[ncol(x)]
  tag <- if (!is.null(table) && ncol(x) > 0) tag_column(table, value, x[, ncol(x)])
  problems <- c(
    if (length(found$summaries) > 0) {
      paste0("Remove ", describe_summaries(found$summaries), ".")
    },
    if (length(cells) > 0) {
      paste0(
        "The table seems to have ", enumerate(cells), ". Set them to NA, or clean it with ",
        "outliers.missing.treatment()."
      )
    },
    describe_dotted_thousands(x),
    if (!is.null(tag)) describe_long_table(tag, value)
  )
  if (length(problems) > 0) {
    warn_selfx("faults", paste(c("The result may be wrong.", problems), collapse = " "))
  }
}

# The inputs as `x` and the target as `y`, on the `rows` that are not empty.
inputs_and_target <- function(table, inputs, target, threads) {
  clean <- complete_rows(screened_matrix(table, c(inputs, target), threads, refuse_totals = TRUE))
  last <- ncol(clean$x)
  list(x = clean$x[, -last, drop = FALSE], y = as.vector(clean$x[, last]), rows = clean$rows)
}
