# What kind of setting a column of numbers is: one of some levels, one that acts by its logarithm,
# or one that only moves on and cannot be set at all.

# The columns that stand directly in a call to one of the `functions`, anywhere in some `code`.
columns_in_calls <- function(code, functions) {
  if (!is.call(code)) {
    return(character())
  }
  is_direct <- rlang::is_call(code, functions) && length(code) > 1 && is.name(code[[2]])
  parts <- Filter(is.call, as.list(code)[-1])
  c(if (is_direct) as.character(code[[2]]), unlist(lapply(parts, columns_in_calls, functions)))
}

level_functions <- c("factor", "as.factor", "ordered", "as.ordered", "as.character")
log_functions <- c("log", "log10", "log2")

# The columns that the `model`'s formula gives to one of the `functions`.
columns_given_to <- function(model, functions) {
  in_term <- function(term) term$columns[columns_in_calls(term$call, functions)]
  terms <- unlist(lapply(unname(models_of(model)), function(x) x$design$inputs), recursive = FALSE)
  written <- columns_in_calls(model$origin$formula[[3]], functions)
  unique(c(written, unlist(lapply(terms, in_term), use.names = FALSE)))
}

# Names of what counts the runs, and of what else only moves on. "Time" alone is too often how long
# a run takes.
order_words <- "order|run|runs|seq|sequence|trial|experiment|index|no|nr|number|id|batch|lot|sample"
ageing_words <- paste0(
  "age|aged|ageing|aging|hour|hours|hrs|day|days|week|weeks|month|months|year|years|date|clock|",
  "timestamp|runtime|uptime|lifetime|elapsed|since|stream|cycle|cycles|count|counter|campaign|",
  "total|totals|totalizer|totaliser|cum|cumulative|accumulated|odometer|mileage|wear"
)

# A column moves on if this share of its moves go one way, which leaves room for resets. It needs so
# many moves with a telling name, and the second number without one.
one_way_share <- 0.95
least_moves <- c(named = 7, unnamed = 30)
# A numbering of the runs uses at least this share of the numbers in its range.
dense_numbering <- 0.5

is_numbering <- function(x) {
  all(x == round(x)) && !anyDuplicated(x) && length(x) >= dense_numbering * diff(range(x))
}

# The latest value of a column `x` that only moves on, or else NULL. A table may just be sorted by
# a setting. So unless its rows are known to be `in_time`, the column's `name` has to agree.
latest_if_ageing <- function(x, name, in_time) {
  x <- x[!is.na(x)]
  if (!is.vector(x, "numeric") || length(x) <= least_moves[["named"]]) {
    return(NULL)
  }
  is_order <- has_word("order", name) || has_word(paste0("(", order_words, ")[^a-z]*$"), name)
  if (is_order && is_numbering(x)) {
    return(max(x))
  }
  moves <- sign(diff(x))
  moves <- moves[moves != 0]
  is_named <- is_order || has_word(ageing_words, name)
  needed <- if (is_named) least_moves[["named"]] else if (in_time) least_moves[["unnamed"]] else Inf
  if (length(moves) >= needed && max(mean(moves > 0), mean(moves < 0)) >= one_way_share) {
    # A table without a clock may have its newest row first.
    if (in_time || mean(moves) > 0) x[length(x)] else x[1]
  }
}

# The latest value of each of the `columns` of a `model`'s runs that cannot be set.
held_values <- function(model, columns) {
  first <- models_of(model)[[1]]
  in_time <- !is.null(first$design$time$column)
  held <- Map(latest_if_ageing, columns, names(columns), in_time)
  totalizers <- intersect(model$audit$column[model$audit$kind == "totalizer"], names(columns))
  for (name in setdiff(totalizers, names(Filter(length, held)))) {
    held[[name]] <- utils::tail(c(stats::na.omit(columns[[name]])), 1)
  }
  Filter(length, held)
}
