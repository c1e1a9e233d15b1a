# Whether a table can serve the job at all.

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
