#' Learn the weights of an OWA from decisions
#'
#' Finds weights for [owa()] under which the accepted candidates score above the rejected ones. They
#' stay as near to those of `orness` as the decisions allow. The idea is that of Dimassi,
#' Imoussaten, Montmain, Trousset and Ricordeau (2017).
#'
#' An OWA weighs a candidate's best and worst scores, whichever criteria they are on. If the
#' decisions favour one criterion, many pairs stay violated: use [choquet()] then.
#'
#' @param accepted,rejected Tables with a row for each of up to 5,000 candidates, and the same
#'   criteria as columns. Higher scores are better.
#' @param orness Gives the weights to start from, as in [owa()].
#' @return A list of the `weights`, from the largest score down; their `orness`, which is 1 if only
#'   the best score counts and 0 if only the worst; and the pairs still `violated`, as a data frame
#'   of an `accepted` row and a `rejected` one that scores at least as high.
#' @export
#' @examples
#' even <- rbind(c(0.6, 0.6, 0.5), c(0.5, 0.7, 0.6))
#' uneven <- rbind(c(1, 1, 0.3), c(0.2, 0.9, 1))
#' learned <- owa.learn(accepted = even, rejected = uneven)
#' learned
#' owa(c(0.9, 0.4, 0.8), weights = learned$weights)
owa.learn <- function(accepted, rejected, orness = 0.4) {
  check_given(c("accepted", "rejected"))
  sides <- list(accepted = accepted, rejected = rejected)
  sides <- Map(decided_scores, sides, names(sides))
  names <- lapply(sides, colnames)
  if (ncol(sides$accepted) != ncol(sides$rejected) ||
        (all(lengths(names) > 0) && !setequal(names$accepted, names$rejected))) {
    abort_selfx("column", "`accepted` and `rejected` must have the same criteria as columns.")
  }
  weights <- rust("learn_owa", c(sides, orness = check_orness(orness)))$weights
  totals <- lapply(sides, owa, weights = weights)
  above <- lapply(totals$accepted, function(total) which(totals$rejected >= total))
  violated <- data.frame(
    accepted = rep(seq_along(above), lengths(above)), rejected = unlist(above, use.names = FALSE)
  )
  n <- length(weights)
  structure(class = "selfx_owa", list(
    weights = weights, orness = if (n > 1) sum(weights * (n - seq_len(n))) / (n - 1) else 0.5,
    violated = violated, pairs = prod(lengths(totals))
  ))
}

decided_scores <- function(x, arg) {
  scores <- score_matrix(x, arg)
  if (nrow(scores) < 1 || nrow(scores) > 5000) {
    abort_selfx("rows", "`", arg, "` must have from 1 to 5,000 rows. It has ", nrow(scores), ".")
  }
  check_no_gaps(scores, arg)
}

check_no_gaps <- function(scores, arg) {
  if (!all(is.finite(scores))) {
    row <- which(rowSums(!is.finite(scores)) > 0)[1]
    abort_selfx("missing", "`", arg, "` has a missing or infinite score in row ", row, ".")
  }
  scores
}

#' @export
print.selfx_owa <- function(x, ...) {
  print_fields(c(
    "The learned weights of an OWA",
    `From the best score down` = toString(round(x$weights, 3)),
    Orness = format_number(round(x$orness, 3)),
    `In the wrong order` = paste(format_count(nrow(x$violated)), "of", count_of(x$pairs, "pair"))
  ))
  invisible(x)
}

#' @export
tidy.selfx_owa <- function(x, ...) {
  data.frame(rank = seq_along(x$weights), weight = x$weights)
}
