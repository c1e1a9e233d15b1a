# What users are told when a column cannot be read.

abort_other_type <- function(name, was, is) {
  abort_selfx(
    "type", quote_names(name), " held ", was, " in training, and now holds ", is,
    ". Convert it back."
  )
}

abort_other_unit <- function(name, was, is) {
  abort_other_type(name, paste("values in", was), paste("values in", is))
}

abort_other_size <- function(name, range, unit) {
  was <- paste("numbers from", paste(format_number(range), collapse = " to "))
  abort_other_type(name, was, paste("others, in", unit))
}

abort_several_values <- function(name) {
  abort_selfx("type", quote_names(name), " must hold one value a row, and is a list or a matrix.")
}

abort_not_numbers <- function(x, name) {
  is_labels <- is.atomic(x) && is.null(dim(x)) && (is.character(x) || is.factor(x))
  abort_selfx(
    "type", "Numbers are needed, but ", quote_names(name), " holds ",
    if (is.character(x)) "text" else paste("a", setdiff(c(class(x), typeof(x)), "AsIs")[1]),
    if (is_labels) paste(", such as", quote_text(x[!is_blank(x)][1])),
    ". Leave it out, or use selfx(), which handles categories."
  )
}

abort_ambiguous <- function(name, text) {
  abort_selfx(
    "text", quote_names(name), " holds numbers such as ", quote_text(text), ", whose mark could ",
    "be a decimal or a thousands mark. Read the file with read.csv2() if commas are decimal, or ",
    "remove the thousands marks."
  )
}

abort_several_units <- function(name, examples) {
  abort_selfx(
    "text", quote_names(name), " holds numbers in several units, such as ",
    enumerate(quote_text(examples), most = 4), ". Convert them to one unit."
  )
}

abort_half_read <- function(name, count, example) {
  abort_selfx(
    "text", quote_names(name), " holds ", count_of(count, "cell"), " such as ", quote_text(example),
    ", which cannot be read as numbers like its others. Spell them all alike, or set these to NA."
  )
}

# A spreadsheet shows 12% and holds 0.12, and readers differ in which they give.
warn_of_fractions <- function(x, name, reader) {
  are_small <- is.vector(x, "numeric") && max(abs(x), 0, na.rm = TRUE) <= 1
  if (are_small && any(x != 0, na.rm = TRUE) && isTRUE(reader$range[2] > 2)) {
    warn_selfx(
      "unit", quote_names(name), " was in percent in training, and no value is now above 1. If ",
      "these are fractions, multiply them by 100."
    )
  }
}

describe_long_table <- function(tag, value) {
  paste0(
    "The table seems to be a long export: ", quote_names(value), " mixes the signals that ",
    quote_names(tag), " names. Give each tag a column of its own, as with reshape() or ",
    "tidyr::pivot_wider()."
  )
}

# "`a` (3 rows) and `b` (1 row)", for the counts above 0.
counts_by_name <- function(counts, most = 8) {
  counts <- counts[counts > 0]
  enumerate(paste0("`", names(counts), "` (", count_of(counts, "row"), ")"), most)
}

# For the `gaps` that read_terms() gives, a sentence on each cause.
describe_new_gaps <- function(gaps) {
  counts <- function(part) lengths(lapply(gaps, `[[`, part))
  codes <- format_number(unique(unlist(lapply(gaps, `[[`, "codes"))), 10)
  causes <- c(
    if (any(counts("unread") > 0)) {
      paste("text that is no number in", counts_by_name(counts("unread")))
    },
    if (length(codes) > 0) {
      paste0("sentinels (", enumerate(codes, most = 4), ") in ", counts_by_name(counts("coded")))
    }
  )
  paste0("Took the ", causes, " for missing values.", recycle0 = TRUE)
}

# Where the matrix `x` first holds a `bad` value, or NULL. `rows` are its rows in the table.
describe_unusable <- function(x, rows = seq_len(nrow(x)), bad = Negate(is_usable)) {
  if (all_usable(x)) {
    return(NULL)
  }
  for (j in seq_len(ncol(x))) {
    bad_rows <- which(bad(x[, j]))
    if (length(bad_rows) > 0) {
      value <- x[bad_rows[1], j]
      what <- if (is.na(value)) {
        "missing"
      } else if (is.infinite(value)) {
        "infinite"
      } else {
        paste0("too large (", format_number(value), "; the limit is ", max_magnitude, ")")
      }
      more <- length(bad_rows) - 1
      return(paste0(
        quote_names(colnames(x)[j]), " is ", what, " in row ", rows[bad_rows[1]],
        if (more > 0) paste(", and unusable in", count_of(more, "more row")), "."
      ))
    }
  }
}

# The largest float is no number but a logger's sentinel, and is dealt with as one.
check_magnitudes <- function(x) {
  problem <- describe_unusable(x, bad = function(v) abs(v) > max_magnitude & abs(v) < 1e308)
  if (!is.null(problem)) {
    abort_selfx(
      c("limit", "missing"), problem, " Rescale the column or, if the value is no reading, set it ",
      "to NA or clean the table with outliers.missing.treatment()."
    )
  }
}
