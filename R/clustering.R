#' Find clusters by OWA
#'
#' Tries k-means, Gaussian mixtures, Ward's method and DBSCAN on the scaled inputs, and
#' picks an algorithm and a number of clusters. In plant data, clusters are often operating modes.
#' Each input is divided by a standard deviation that leaves out the empty stretches between its
#' groups (that of the normal distribution with the same entropy).
#'
#' Any algorithm will cut a single cloud into pieces. So a partition can win only if every pair of
#' its clusters is `separated`: either no row of one has a row of the other among its nearest
#' neighbours, or the rows thin out significantly between their centres. Each cluster needs five
#' rows and 1% of the rows. It also must not be `divisible` into smaller clusters that pass this
#' test too. If no partition passes, the answer is `k = 1`. If you give a single `k`, the best
#' partition of that size is returned all the same.
#'
#' Four indices then vote by [owa()]: the silhouette, Calinski-Harabasz, Davies-Bouldin, and the
#' share of variance explained. A tie goes to fewer clusters, then to the algorithm named first
#' above.
#'
#' The search uses a seeded sample of 2,000 rows, or fewer beyond 100 inputs. Every row then joins
#' the nearest centre (k-means), the likeliest component (mixtures) or the cluster of the nearest
#' sampled row. So rows that DBSCAN calls noise get a cluster too. Mixtures need at most 30 inputs.
#'
#' @inheritParams pca.fa.owa
#' @param varsINPUT The names of the columns to use. The default is every numeric column.
#' @param k The numbers of clusters to consider, up to 50.
#' @return A list with each row's `cluster` (1 is the largest; `NA` for an empty row), their number
#'   `k`, the `algorithm`, the `centers` in the data's units, each input's `spread`, and the
#'   `leaderboard`. `predict()` gives the cluster of each new row, or `NA` where an input is
#'   missing. `plot()` draws the sample on its first two principal components.
#' @export
#' @examples
#' set.seed(1)
#' result <- clustering.owa(faithful)
#' result
#' plot(result)
#' predict(result, data.frame(eruptions = c(2, 4.5), waiting = c(50, 80)))
clustering.owa <- function(data, varsINPUT = NULL, k = 2:10, orness = 0.4, threads = NULL) {
  check_given("data")
  table <- as_table(data)
  inputs <- check_names(varsINPUT %||% names(table)[numeric_columns(table)], "varsINPUT")
  if (!is.numeric(k) || length(k) == 0 || !all(k %in% seq_len(most_clusters))) {
    abort_argument("k", paste("whole numbers from 1 to", most_clusters), k)
  }
  orness <- check_orness(orness)
  threads <- resolve_threads(threads)
  read <- unrepaired_matrix(table, inputs, threads)
  clean <- complete_rows(read$x)
  x <- clean$x
  check_enough_rows(nrow(x), 10, "clustering")

  sampled <- sort(sample.int(nrow(x), cluster_sample_size(x)))
  spread <- rust("cluster_spreads", list(x = x[sampled, , drop = FALSE]))$value
  result <- list(variables = inputs, centre = colMeans(x), spread = replace(spread, spread == 0, 1))
  z <- z_scores(result, x[sampled, , drop = FALSE])
  proposals <- propose_clusters(z, k, threads)
  board <- rank_partitions(proposals, orness, forced = length(unique(k)) == 1)
  winner <- if (isTRUE(!is.na(board$owa[1]))) proposals[[board$proposal[1]]]
  result$rule <- winner$rule %||% list(points = matrix(0, 1, ncol(x)), labels = 1L)

  labels <- assign_clusters(result, x, threads)
  sizes <- tabulate(labels, most_clusters)
  # The largest cluster gets the number 1.
  result$numbers <- order(order(-sizes))
  cluster <- result$numbers[labels]
  centers <- rowsum(x, cluster) / tabulate(cluster)
  sealed(structure(class = "selfx_clustering", c(
    list(
      cluster = replace(rep(NA_integer_, nrow(table)), clean$rows, cluster), k = max(cluster),
      algorithm = winner$algorithm %||% "none", centers = centers,
      leaderboard = board[names(board) != "proposal"],
      map = cluster_map(z, cluster[sampled], threads),
      readers = read$readers
    ),
    result
  )))
}

most_clusters <- 50

# The algorithms need the distances between all pairs of rows, so they get a sample, and a smaller
# one of a wide table.
cluster_sample_size <- function(x) {
  min(nrow(x), 2000, max(300, 2e5 %/% ncol(x)))
}

z_scores <- function(clustering, x) {
  (x - rep(clustering$centre, each = nrow(x))) / rep(clustering$spread, each = nrow(x))
}

assign_clusters <- function(clustering, x, threads) {
  args <- list(rule = clustering$rule, z = z_scores(clustering, x))
  rust("assign_clusters", args, threads, "Assigning rows")$labels
}

propose_clusters <- function(z, k, threads) {
  sizes <- sort(unique(as.integer(k[k > 1 & k <= min(nrow(unique(z)), nrow(z) - 1)])))
  if (length(sizes) == 0) {
    return(list())
  }
  ward <- stats::cutree(stats::hclust(stats::dist(z), "ward.D2"), sizes)
  args <- list(z = z, sizes = sizes, ward = as.integer(ward), seed = draw_seed())
  rust("propose_clusters", args, threads, "Clustering")$proposals
}

# Best first. `owa` is NA for a partition that cannot win. One that several algorithms found takes
# a single place in each ranking.
rank_partitions <- function(proposals, orness, forced) {
  indices <- t(pluck(proposals, "indices", numeric(4)))
  colnames(indices) <- c("silhouette", "calinski_harabasz", "davies_bouldin", "explained")
  board <- data.frame(
    algorithm = pluck(proposals, "algorithm", ""), k = pluck(proposals, "k", 0L), indices,
    separated = pluck(proposals, "separated", 0L) == 1,
    divisible = pluck(proposals, "divisible", 0L) == 1, owa = rep(NA_real_, length(proposals)),
    proposal = seq_along(proposals)
  )
  partition <- pluck(proposals, "partition", 0L)
  eligible <- which((board$separated & !board$divisible) | (forced && !any(board$separated)))
  distinct <- eligible[!duplicated(partition[eligible])]
  if (length(distinct) > 0) {
    losses <- indices[distinct, , drop = FALSE] * rep(c(-1, -1, 1, -1), each = length(distinct))
    board$owa[eligible] <- vote(losses, orness)[match(partition[eligible], partition[distinct])]
  }
  ranked <- order(-board$owa, ifelse(is.na(board$owa), -board$silhouette, board$k))
  repeated <- duplicated(data.frame(board$algorithm, partition)[ranked, ])
  data.frame(board[ranked[!repeated], ], row.names = NULL)
}

#' @rdname clustering.owa
#' @param x,object The result.
#' @param newdata A table with the same inputs, matched by name.
#' @param ... Not used.
#' @export
predict.selfx_clustering <- function(object, newdata = NULL, ..., threads = NULL) {
  check_no_dots(...)
  object <- open_saved(object)
  if (is.null(newdata)) {
    return(object$cluster)
  }
  x <- numeric_matrix(as_table(newdata, "newdata"), object$variables, "newdata", object$readers)
  rows <- predictable_rows(x)
  labels <- assign_clusters(object, x[rows, , drop = FALSE], resolve_threads(threads))
  replace(rep(NA_integer_, nrow(x)), rows, object$numbers[labels])
}

# The sample's `points` on its first two principal components, and the variance each one `explains`.
cluster_map <- function(z, cluster, threads) {
  scores <- matrix(0, nrow(z), 2)
  explains <- c(0, 0)
  if (length(varying_columns(z)) > 0) {
    pca <- rust("cluster_map", list(x = z), threads)
    components <- seq_len(ncol(pca$loadings))
    scores[, components] <- scale(z, scale = pmax(apply(z, 2, stats::sd), 1e-300)) %*% pca$loadings
    explains[components] <- pca$eigenvalues[components] / sum(pca$eigenvalues)
  }
  list(points = data.frame(pc1 = scores[, 1], pc2 = scores[, 2], cluster), explains = explains)
}

describe_clusters <- function(x) {
  if (x$k == 1) "No separate clusters" else paste0(x$k, " clusters, found by ", x$algorithm)
}

#' @export
print.selfx_clustering <- function(x, ...) {
  x <- open_saved(x)
  say(describe_clusters(x), if (x$k > 1) ",", " in ", count_of(sum(!is.na(x$cluster)), "row"), ".")
  if (x$k > 1) {
    if (!x$leaderboard$separated[1]) {
      say("No clear gaps separate the clusters, so their borders are somewhat arbitrary.")
    }
    say("They have ", enumerate(format_count(tabulate(x$cluster)), most = Inf), " rows.")
    say("Their centres, with the inputs that differ most first:")
    differing <- order(-apply(z_scores(x, x$centers), 2, function(z) diff(range(z))))
    centres <- data.frame(variable = x$variables, t(unname(x$centers)))[differing, ]
    print_table(stats::setNames(centres, c("variable", seq_len(x$k))), most = 12)
  }
  invisible(x)
}

#' @rdname clustering.owa
#' @export
plot.selfx_clustering <- function(x, ...) {
  draw(x, ...)
}

#' @rdname clustering.owa
#' @export
autoplot.selfx_clustering <- function(object, ...) {
  object <- open_saved(object)
  axes <- paste0("Component ", 1:2, " (", round(100 * object$map$explains), "% of the variance)")
  ggplot2::ggplot(object$map$points, ggplot2::aes(.data$pc1, .data$pc2)) +
    ggplot2::geom_point(ggplot2::aes(colour = factor(.data$cluster)), alpha = 0.7) +
    ggplot2::scale_colour_manual("Cluster", values = group_colours(object$k)) +
    ggplot2::labs(title = describe_clusters(object), x = axes[1], y = axes[2]) +
    plot_theme()
}
