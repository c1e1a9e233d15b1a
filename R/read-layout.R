# A file that was read from the wrong line.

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
