# A file that was read with the wrong separator, or from the wrong line.

# A sentence, with a space before it, on how the file should have been read; or NULL. `wanted` is a
# column that was not found.
layout_hint <- function(table, wanted = NULL) {
  header <- header_row(table, wanted)
  first <- if (ncol(table) == 1) c(names(table), as.character(utils::head(table[[1]], 1)))
  if (any(matches("[;\t]", first))) {
    " The file seems to have been read with the wrong separator: try read.csv2() or read.delim()."
  } else if (!is.na(header)) {
    lines <- header - all(matches("^(V|X|[.]{3})[0-9]+$", names(table)))
    paste0(
      " Row ", header, " seems to be the header. Read the file again with ",
      if (lines > 0) {
        paste0("skip = ", lines, ", or more if empty lines stand above it")
      } else {
        "header = TRUE"
      },
      "."
    )
  }
}

# The first of the top rows that names the `wanted` column or, under made-up names, all columns.
header_row <- function(table, wanted) {
  top <- lapply(
    Filter(is_text, Filter(is_single_column, utils::head(as.list(table), 50))), utils::head, 20
  )
  if (length(top) == 0 || nrow(table) == 0) {
    return(NA)
  }
  cells <- matrix(tidy_text(unlist(lapply(top, as.character))), ncol = length(top))
  words <- matrix(!is_blank(cells) & !looks_numeric(cells), nrow(cells))
  made_up <- mean(matches("^((V|X|[.]{3})[.]?[0-9]*|Unnamed.*)?$", names(table))) >= 0.5
  plain <- function(x) replace_all("[^A-Za-z0-9,;]", "", x)
  naming <- matches(paste0("(^|[,;])", plain(wanted), "([,;]|$)"), plain(cells)) &
    (!is.null(wanted) && nzchar(plain(wanted)) && (made_up || ncol(table) <= 2))
  full <- rowSums(words) >= 0.8 * min(ncol(table), 50) & !all(words[nrow(cells), ])
  which(rowSums(matrix(naming, nrow(cells))) > 0 | (made_up & full))[1]
}

check_layout <- function(table) {
  hint <- layout_hint(table)
  if (!is.null(hint)) abort_selfx("text", "Columns of numbers hold text.", hint)
}
