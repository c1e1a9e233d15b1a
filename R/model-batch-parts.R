# In which part of a batch each input matters.

quarter_names <- c("first_quarter", "second_quarter", "third_quarter", "last_quarter")

# As shuffled_features() for an end quality, if the tags in `group` take their path in one `quarter`
# of the batch from the `others`. The means and totals that span that quarter move with it.
shuffled_quarter <- function(group, x, others, design, quarter) {
  features <- design$features
  columns <- which(features$input %in% pluck(group, "input", 0L) & feature_is(features, "path"))
  own <- features[columns, ]
  values <- x[, columns, drop = FALSE]
  size <- quarter + 3
  is_within <- (own$kind == "part" & own$size %in% c(size, 2 * size + 0:1)) |
    own$kind == c("first", "", "", "last")[quarter]
  values[, is_within] <- others[, columns[is_within]]
  of_quarter <- columns[own$kind == "part" & own$size == size]
  change <- (others - x)[, of_quarter[match(own$input, features$input[of_quarter])], drop = FALSE]
  share <- (own$kind == "part" & own$size == size %/% 2) / 2 + (own$kind == "batch mean") / 4
  duration <- x[, features$kind == "age"] + 1
  shares <- outer(rep(1, nrow(x)), share) + outer(duration / 4, own$kind == "total")
  list(columns = columns, values = values + replace(shares * change, shares == 0, 0))
}

# Where an input matters is only noise, unless it has this share of the greatest importance.
least_share_for_part <- 0.02
most_timed_variables <- 20

# The positions of the `variables` whose `importance` is worth telling by quarter. To an end
# quality, a value of the whole batch has no time.
timed_variables <- function(variables, importance, design) {
  terms <- design$inputs[pluck(variables, "input", 0L)]
  has_time <- !is_end_quality(design) | lengths(lapply(terms, `[[`, "path")) > 0
  matters <- importance > max(least_share_for_part * max(importance), 0)
  utils::head(intersect(order(-importance), which(has_time & matters)), most_timed_variables)
}

# The importance `table` with the `rises` in each quarter, and the `part` in which they are
# greatest.
with_parts <- function(table, rises) {
  rises <- `colnames<-`(do.call(cbind, rises), quarter_names)
  greatest <- max.col(replace(rises, is.na(rises), 0), "first")
  matters <- rises[cbind(seq_along(greatest), greatest)] > 0
  table$part <- sub("_", " ", quarter_names)[replace(greatest, !matters %in% TRUE, NA)]
  cbind(table, rises)
}
