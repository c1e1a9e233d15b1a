# Which learners selfx() tries, by the table's size and the effort.

tree_counts <- c(quick = 20, normal = 60, best = 150)

# `effort` is the least that runs it. It runs on tables with a number of rows within `rows`, and of
# columns from `narrowest`; past `widest` columns it gets a narrower set. `warp` takes logs
# of skewed inputs, `detrend` fits what a ridge regression leaves, and `native` keeps labels as they
# are. `if_quiet` waits for the others, and runs only on few inputs that leave hardly any noise.
portfolio_item <- function(learner, effort, options = list(), rows = c(0, Inf), narrowest = 1,
                           widest = 300, warp = FALSE, detrend = FALSE, native = NULL,
                           if_quiet = FALSE) {
  as.list(environment())
}

# The items for so many `rows` and `columns`.
portfolio <- function(rows, columns, search, outcome) {
  effort <- search$effort
  list_items <- if (has_classes(outcome)) class_items else number_items
  items <- if (rows > long_rows) long_items(rows, effort, outcome) else list_items(rows, effort)
  items <- Filter(x = items, function(item) {
    item$effort <= match(effort, efforts) && rows >= item$rows[1] && rows <= item$rows[2] &&
      columns >= item$narrowest && item$if_quiet == isTRUE(search$is_quiet)
  })
  if (is.null(search$learners)) items else only_learners(items, search$learners)
}

# The `items` of these `learners`, and for any that has none, its defaults.
only_learners <- function(items, learners) {
  items <- Filter(function(item) item$learner %in% learners && !item$detrend, items)
  others <- setdiff(learners, pluck(items, "learner", ""))
  c(items, lapply(others, portfolio_item, effort = 1, widest = Inf))
}

long_items <- function(rows, effort, outcome) {
  by_effort <- function(...) c(...)[match(effort, efforts)]
  item <- portfolio_item
  boosting <- list(
    depth = 14, leaves = if (rows > 1e5) 127 else 47, least_rows = 20, subsample = 0.8,
    rate = by_effort(0.2, 0.08, 0.04)
  )
  epochs <- max(4, min(40, round(by_effort(1.5e6, 4e6, 1.5e7) / rows)))
  dense <- list(networks = by_effort(1, 1, 2), width = by_effort(64, 96, 128), layers = 3)
  c(
    list(
      item("gbm_deep", 1, boosting, widest = Inf),
      item("gbm", 3, list(rate = 0.1), widest = 1000),
      item("dense", 1, c(dense, epochs = epochs), widest = 1000, warp = TRUE)
    ),
    if (has_classes(outcome)) {
      list(
        item("logistic", 1, widest = Inf), item("extra_trees", 2, list(trees = 60), widest = Inf)
      )
    } else {
      list(
        item("ridge", 1, widest = 600), item("pls", 1, narrowest = 30, widest = Inf),
        item("linear_trees", 1, list(trees = 20)),
        item("nets", 2, list(networks = by_effort(1, 1, 4), iterations = 500), warp = TRUE)
      )
    }
  )
}

# Trees that grow their best leaf first, and split labels as they are.
leafwise_item <- function(effort, pace, least_rows) {
  options <- list(rate = 0.06 * pace, leaves = 40, depth = 12, least_rows = 8, rounds = 2000)
  portfolio_item("gbm_deep", effort, options, c(least_rows, Inf), native = TRUE)
}

class_items <- function(rows, effort) {
  by_effort <- function(...) c(...)[match(effort, efforts)]
  item <- portfolio_item
  pace <- by_effort(2, 1, 0.5)
  gp <- list(tuning_rows = by_effort(200, 300, 500), starts = 1)
  dense <- list(networks = by_effort(1, 3, 6), epochs = if (rows > 4000) 25 else 60)
  trees <- list(trees = 3 * tree_counts[[effort]])
  list(
    item("logistic", 1, widest = Inf),
    item("discriminant", 1, widest = 100),
    item("neighbours", 1, widest = Inf),
    item("gp", 2, gp, c(0, by_effort(0, 4000, Inf)), widest = 100),
    item("gp_smooth", 1, c(gp, tied = 1), c(0, by_effort(1000, 1500, 4000)), widest = Inf),
    item("extra_trees", 1, trees, widest = Inf),
    item("rf_classes", 3, trees, widest = Inf),
    item("gbm", 1, list(rate = 0.08 * pace), c(40, Inf), widest = 1000),
    item("gbm", 2, list(rate = 0.08 * pace, depth = 6, penalty = 0.5), c(100, Inf), native = TRUE),
    leafwise_item(2, pace, by_effort(0, 4000, 1000)),
    item("gbm_random", 3, list(rate = 0.1), c(40, Inf)),
    item("dense", 1, c(dense, rate = 0.03, decay = 0.3), widest = 1000, warp = TRUE),
    item("dense", 2, c(dense, whiten = 1), widest = 100)
  )
}

number_items <- function(rows, effort) {
  by_effort <- function(...) c(...)[match(effort, efforts)]
  item <- portfolio_item
  small <- c(0, by_effort(4000, 4000, Inf))
  short <- c(0, by_effort(700, 1500, 4000))
  pace <- by_effort(2.5, 1, 0.5)
  gp <- list(tuning_rows = by_effort(250, 300, 600), starts = by_effort(1, 1, 2))
  thorough <- if (effort == "normal" && rows < 2000) list(tuning_rows = 400, starts = 2) else gp
  nets <- list(
    networks = by_effort(2, if (rows > 2000) 2 else 5, 10),
    iterations = by_effort(600, if (rows > 2000) 600 else 2500, 5000)
  )
  trees <- tree_counts[[effort]]
  longer_evolution <- function(population) {
    options <- list(population = population, generations = 10, pool = 8)
    item("evolved", 3, options, c(40, 500), if_quiet = TRUE)
  }
  list(
    item("ridge", 1, widest = 600),
    item("pls", 1, narrowest = 2, widest = Inf),
    item("elastic_net", 1, narrowest = 2, widest = by_effort(300, 300, 1000)),
    item("linear_trees", 1, list(trees = by_effort(20, 20, 100)), widest = 100),
    item("gp", 1, thorough, c(0, by_effort(4000, 4000, Inf)), widest = 100),
    item("gp", 2, gp, small, widest = 100, warp = TRUE),
    item("gp_smooth", 2, gp, small, widest = 100),
    item("gp_smooth", 3, gp, small, widest = 100, warp = TRUE),
    item("gp_pca", 1, gp, c(0, by_effort(1500, 1500, Inf)), by_effort(16, 6, 3), widest = Inf),
    item("gp_pca", 3, c(gp, components = 30), small, narrowest = 30, widest = Inf),
    item("svm_default", 3, rows = c(0, 4000)),
    item("extra_trees", 1, list(trees = if (rows > 1500) trees else 2 * trees), widest = 20),
    item("extra_trees", 2, list(trees = 60), short, detrend = TRUE),
    item("gbm", 2, list(rate = 0.08 * pace), c(24, Inf), widest = 1000),
    leafwise_item(1, pace, by_effort(1000, 300, 100)),
    item("gbm_deep", 2, list(rate = 0.05 * pace, rounds = 1000), c(by_effort(0, 1000, 100), Inf)),
    item("gbm_random", 1, list(rate = 0.1 * pace, rounds = 1000), c(40, small[2]), widest = 80),
    item("gbm", 3, list(depth = 2, rate = 0.1), c(40, Inf)),
    item("gbm_random", 3, list(rate = 0.05, rounds = 1500), c(40, 4000), detrend = TRUE),
    item("evolved", 2, rows = c(40, 500), if_quiet = TRUE),
    longer_evolution(50), longer_evolution(60), longer_evolution(70),
    item("evolved", 3, rows = c(40, 4000), widest = 60),
    item("nets", 1, nets, widest = if (rows > 1000) 40 else 300, warp = TRUE),
    item("nets", 2, list(networks = 5, hidden = 4), short, narrowest = 20),
    item("nets", 3, nets),
    item("dense", 3, list(epochs = 100, rate = 0.02, decay = 0.1), c(500, Inf), warp = TRUE)
  )
}

widest_for_pilots <- 40

# Two quick learners, one linear and one not, that judge input sets and outliers.
pilots <- function(columns, search, outcome, set = NULL) {
  trees <- list(trees = tree_counts[["quick"]])
  item <- function(learner, ...) portfolio_item(learner, 1, ..., widest = Inf)
  boosting <- item("gbm", list(rate = 0.25, rounds = 80))
  items <- if (has_classes(outcome)) {
    list(item("logistic"), boosting)
  } else if (!is.null(set$views[[1]]$spectrum)) {
    list(item("pls", list(same_unit = 1)), item("pls"))
  } else if (columns > widest_for_pilots) {
    list(item("pls"), boosting)
  } else {
    list(item("ridge"), item("linear_trees", trees))
  }
  if (is.null(search$learners)) items else only_learners(items, search$learners[1])
}

# Where nothing `may_warp`, an item that takes logs is the same method as one that does not.
item_method <- function(item, may_warp, row_limit = NULL) {
  new_method(
    entries_of(item$learner)$engine, item$options, warp = item$warp && may_warp,
    detrend = item$detrend,
    row_limit = row_limit, native = item$native
  )
}
