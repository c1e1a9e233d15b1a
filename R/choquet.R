#' Weigh criteria that interact
#'
#' `choquet()` combines scores by the Choquet integral, which covers the weighted mean, [owa()] and
#' all between: two criteria can be worth more together than apart, or less.
#' `choquet.priorities()` says which criteria are best improved first, after Sow, Imoussaten,
#' Couturier and Montmain, "A Possibilistic Framework for Identifying the Most Promising
#' Performances for Improving Complex Systems".
#'
#' @section The capacity:
#' It gives each subset of up to 16 criteria the score of a candidate that is perfect on those and
#' worthless on the others. It must not fall when a criterion is added, and is 1 for all together.
#' Every single criterion needs a value. A pair that is left out is the sum of its two, and a larger
#' subset follows from the singles and pairs. Of only two criteria, the pair is 1.
#'
#' @section The worth:
#' It is the mean gain of the integral as the subset's scores rise together to 1. With `possible`,
#' it is the upper mean gain under the expert's trapezoids instead.
#'
#' @param x Named scores, where higher is better, or for `choquet()` a table with a row for each
#'   candidate. For priorities they lie from 0 to 1.
#' @param capacity Numbers that are named by subsets, as in
#'   `c(cost = 0.3, quality = 0.5, "cost+quality" = 1)`.
#' @param possible A named list of four rising scores for each criterion: the middle two span what
#'   has been observed, and the outer two what is thought possible. One that is left out cannot
#'   improve.
#' @param size How many criteria are improved together.
#' @return `choquet()` gives one number for a vector, and otherwise one for each row. It is `NA`
#'   where a score is. `choquet.priorities()` gives a data frame of `criteria` and `worth`, best
#'   first.
#' @export
#' @examples
#' capacity <- c(cost = 0.3, quality = 0.5, "cost+quality" = 1)
#' choquet(c(cost = 0.4, quality = 0.7), capacity)
#' choquet.priorities(c(cost = 0.4, quality = 0.7), capacity)
choquet <- function(x, capacity) {
  check_given(c("x", "capacity"))
  scores <- named_scores(x)
  args <- list(scores = scores, capacity = full_capacity(capacity, colnames(scores)))
  stats::setNames(rust("choquet", args)$value, rownames(scores))
}

# A table's columns of labels only name its rows.
named_scores <- function(x) {
  if (is.data.frame(x)) x <- as.data.frame(x)[vapply(x, column_kind, "") != "category"]
  scores <- score_matrix(x, "x")
  if (is.null(colnames(scores)) || anyDuplicated(colnames(scores)) > 0) {
    abort_selfx("argument", "Each score in `x` needs a name of its own, which `capacity` can use.")
  }
  scores
}

#' @rdname choquet
#' @export
choquet.priorities <- function(x, capacity, possible = NULL, size = 1) {
  check_given(c("x", "capacity"))
  scores <- check_no_gaps(named_scores(x), "x")
  if (nrow(scores) != 1 || any(scores < 0 | scores > 1)) {
    abort_selfx("argument", "`x` must hold the scores of one candidate, each from 0 to 1.")
  }
  criteria <- colnames(scores)
  capacity <- full_capacity(capacity, criteria)
  ends <- improved_scores(scores[1, ], possible, criteria)
  sets <- utils::combn(length(criteria), check_number(size, "size", 1, length(criteria), TRUE))
  chosen <- matrix(apply(sets, 2, tabulate, length(criteria)), length(criteria))
  args <- list(
    scores = c(scores), from = chosen * ends[1, ], to = chosen * ends[2, ], capacity = capacity
  )
  priorities <- data.frame(
    criteria = apply(sets, 2, function(set) paste(criteria[set], collapse = "+")),
    worth = rust("worth", args)$value
  )
  data.frame(priorities[order(-priorities$worth), ], row.names = NULL)
}

# For each criterion, the two ends of the scores that it may improve to.
improved_scores <- function(scores, possible, criteria) {
  if (is.null(possible)) {
    return(rbind(scores, 1))
  }
  if (!is.list(possible) || !rlang::is_named(possible) || !all(names(possible) %in% criteria)) {
    abort_argument("possible", paste("a list that is named by", quote_names(criteria)), possible)
  }
  vapply(criteria, FUN.VALUE = numeric(2), function(name) {
    corners <- possible[[name]] %||% numeric(4)
    are_numbers <- is.numeric(corners) && length(corners) == 4 && !anyNA(corners)
    if (!are_numbers || is.unsorted(c(0, corners, 1))) {
      abort_argument(paste0("possible$", name), "four rising scores from 0 to 1", corners)
    }
    as.double(corners[3:4])
  })
}
