# Which learners selfx() tries, by the table's size and the effort.

tree_counts <- c(quick = 20, normal = 60, best = 150)

# `effort` is the least that runs it. It runs on tables with a number of rows within `rows`, and of
# columns from `narrowest`; past `widest` columns it gets a narrower set. `warp` takes logs
# of skewed inputs, and `detrend` fits what a ridge regression leaves.
portfolio_item <- function(learner, effort, options = list(), rows = c(0, Inf), narrowest = 1,
                           widest = 300, warp = FALSE, detrend = FALSE) {
  as.list(environment())
}

portfolio <- function(rows, columns, effort) {
  level <- match(effort, efforts)
  by_effort <- function(...) c(...)[level]
  item <- portfolio_item
  small <- c(0, by_effort(4000, 4000, 20000))
  # A long table needs fewer, longer steps.
  pace <- by_effort(2.5, 1, 0.6) * if (rows > 4000) 1.4 else 1
  rounds <- by_effort(600, 1500, 3000)
  gp <- list(tuning_rows = by_effort(250, 400, 600), starts = by_effort(1, 2, 2))
  nets <- list(networks = by_effort(2, 5, 10), iterations = by_effort(1000, 2500, 5000))
  items <- list(
    item("ridge", 1, widest = 600),
    item("pls", 1, narrowest = 2, widest = Inf),
    item("elastic_net", 1, narrowest = 2, widest = 1000),
    item("linear_trees", 1, list(trees = tree_counts[[effort]])),
    item("gp", 1, gp, widest = 100),
    item("gp", 2, gp, small, widest = 100, warp = TRUE),
    item("gp_smooth", 2, gp, small, widest = 100),
    item("gp_smooth", 3, gp, small, widest = 100, warp = TRUE),
    item("gp_pca", 1, gp, small, narrowest = by_effort(16, 6, 3), widest = Inf),
    item("gp_pca", 3, c(gp, components = 30), small, narrowest = 30, widest = Inf),
    item("svm_default", 3, rows = small),
    item("extra_trees", 1, list(trees = 2 * tree_counts[[effort]]), widest = Inf),
    item("extra_trees", 2, list(trees = 100), small, detrend = TRUE),
    item("gbm", 2, list(rate = 0.08 * pace), c(40, Inf), widest = 1000),
    item("gbm_deep", 1, list(rate = 0.05 * pace, rounds = 1000), c(by_effort(1000, 300, 100), Inf)),
    item("gbm_random", 1, list(rate = 0.1 * pace, rounds = rounds), c(40, small[2])),
    item("gbm", 3, list(depth = 2, rate = 0.1), c(40, small[2])),
    item("gbm_random", 3, list(rate = 0.05, rounds = 1500), c(40, small[2]), detrend = TRUE),
    item("evolved", 3, rows = c(40, 4000), widest = 60),
    item("nets", 1, nets, warp = TRUE),
    item("nets", 2, nets, c(0, by_effort(0, 1000, 20000)))
  )
  Filter(x = items, function(item) {
    item$effort <= level && rows >= item$rows[1] && rows <= item$rows[2] &&
      columns >= item$narrowest
  })
}

widest_for_pilots <- 100

# Two quick learners, one linear and one not, that judge input sets and outliers.
pilots <- function(columns, effort) {
  trees <- tree_counts[[effort]]
  if (columns > widest_for_pilots) {
    Map(portfolio_item, c("pls", "extra_trees"), 1, list(list(), list(trees = 2 * trees)),
      widest = Inf, USE.NAMES = FALSE
    )
  } else {
    list(portfolio_item("ridge", 1), portfolio_item("linear_trees", 1, list(trees = trees)))
  }
}

# Where nothing `may_warp`, an item that takes logs is the same method as one that does not.
item_method <- function(item, may_warp, row_limit = NULL) {
  new_method(
    item$learner, item$options, warp = item$warp && may_warp, detrend = item$detrend,
    row_limit = row_limit
  )
}
