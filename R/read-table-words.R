# What users are told when a table cannot serve the job at all.

abort_no_table <- function(data, arg) {
  if (is.matrix(data)) {
    abort_selfx("data", "`", arg, "` is a matrix without column names. Set `colnames()` first.")
  }
  abort_selfx(
    "data", "`", arg, "` must be a data frame, or a matrix with column names. It is ",
    describe_value(data), "."
  )
}

abort_large_table <- function(data, arg, most_rows, most_columns) {
  abort_selfx(
    "limit", "`", arg, "` has ", count_of(nrow(data), "row"), " and ",
    count_of(ncol(data), "column"), ". The limits are ", count_of(most_rows, "row"), " and ",
    count_of(most_columns, "column"), "."
  )
}

abort_absent <- function(absent, table, arg) {
  plain <- function(x) tolower(replace_all("[^A-Za-z0-9]", "", x))
  alike <- names(table)[which(plain(names(table)) == plain(absent[1]))]
  abort_selfx(
    "column", "`", arg, "` has no column ", quote_names(absent, last = "or"), ". ",
    if (length(alike) > 0) {
      paste0("Did you mean ", quote_names(alike[1]), "?")
    } else {
      paste0("Its columns are ", if (ncol(table) > 0) quote_names(names(table)) else "none", ".")
    },
    layout_hint(table, absent[1])
  )
}

abort_repeated_name <- function(name, table, arg) {
  abort_selfx(
    "duplicate", "Column names must differ, but `", arg, "` has ", quote_names(name),
    " at positions ", enumerate(which(names(table) %in% name)), ". Rename or remove one.",
    layout_hint(table)
  )
}

check_column_limit <- function(n, most, what) {
  if (n > most) {
    abort_selfx(
      "limit", "The table has ", count_of(n, "column"), " to use, and the limit for ", what, " is ",
      format_count(most), "."
    )
  }
}

check_enough_rows <- function(n, needed, purpose) {
  if (n < needed) {
    abort_selfx(
      "rows", "At least ", needed, " rows are needed for ", purpose, ". The table has ",
      count_of(n, "usable row"), "."
    )
  }
}

check_target_varies <- function(y, name) {
  if (all(y == y[1])) {
    abort_selfx(
      "constant", "The target ", quote_names(name), " is ", format(y[1]),
      " in every row, so there is nothing to learn."
    )
  }
}

check_target_is_no_input <- function(inputs, target) {
  if (target %in% inputs) {
    abort_selfx(
      "column", "The target ", quote_names(target), " is also among the inputs. Leave it out of ",
      "them: a model that is handed the answer learns nothing."
    )
  }
}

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

check_layout <- function(table) {
  hint <- layout_hint(table)
  if (!is.null(hint)) abort_selfx("text", "Columns of numbers hold text.", hint)
}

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
  full <- rowSums(words) >= 0.8 * min(ncol(table), 50) & any(looks_numeric(cells[nrow(cells), ]))
  which(rowSums(matrix(naming, nrow(cells))) > 0 | (made_up & full))[1]
}
