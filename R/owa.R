#' Ordered weighted averaging
#'
#' Combines several scores into one that lies between their minimum and their maximum. Every choice
#' in selfX is made this way: each criterion ranks the candidates, the ranks become scores where
#' higher is better (1 for the first of n, 1/n for the last, ties averaged), and the candidate with
#' the highest OWA wins.
#'
#' The n scores are sorted from high to low, and score i gets the weight \eqn{(i/n)^\alpha -
#' ((i-1)/n)^\alpha}, with \eqn{\alpha = 1/orness - 1}.
#'
#' @param x A numeric vector, or a matrix or data frame with one row for each candidate.
#' @param orness From 0 (only the worst score counts) through 0.5 (the mean) to 1 (only the best
#'   counts). The default leans a little towards candidates that no criterion dislikes.
#' @param weights Your own weights instead, from the largest score down, such as those of
#'   [owa.learn()]. Only their ratios matter.
#' @return One number for a vector, and otherwise one for each row. It is `NA` where a score is.
#' @export
#' @examples
#' owa(c(0.9, 0.2, 0.7))
#' owa(rbind(steady = c(0.6, 0.6, 0.6), uneven = c(1, 0.7, 0.1)))
owa <- function(x, orness = 0.4, weights = NULL) {
  check_given("x")
  orness <- check_orness(orness)
  scores <- score_matrix(x, "x")
  if (!is.null(weights)) {
    are_numbers <- is.numeric(weights) && length(weights) == ncol(scores) && all(is.finite(weights))
    if (!are_numbers || any(weights < 0) || sum(weights) == 0) {
      rule <- paste(count_of(ncol(scores), "number"), "of at least 0, one for each score")
      abort_argument("weights", rule, weights)
    }
    weights <- as.double(weights / sum(weights))
  }
  totals <- rust("owa", list(scores = scores, orness = orness, weights = weights))$value
  stats::setNames(totals, rownames(scores))
}

# A row for each candidate, and a column for each criterion.
score_matrix <- function(x, arg) {
  if (is.data.frame(x)) {
    scores <- numeric_matrix(as_table(x, arg), names(x), arg)
    rownames(scores) <- if (.row_names_info(x) > 0) rownames(x)
  } else if ((is.numeric(x) || is.logical(x)) && length(dim(x)) <= 2) {
    if (!is.matrix(x)) x <- t(x)
    scores <- array(as.double(x), dim(x), dimnames(x))
  } else {
    abort_argument(arg, "a numeric vector, matrix or data frame", x)
  }
  if (ncol(scores) == 0) abort_selfx("argument", "`", arg, "` holds no scores.")
  scores
}

# For each of the `ballots`, the OWA score of each row. A ballot's columns are criteria on which
# lower is better. NA ranks last, and a column of only NA has no vote.
votes <- function(ballots, orness) {
  ballots <- lapply(unname(ballots), `storage.mode<-`, "double")
  lapply(rust("vote", list(ballots = ballots, orness = orness))$votes, `[[`, "scores")
}

vote <- function(losses, orness) {
  votes(list(losses), orness)[[1]]
}
