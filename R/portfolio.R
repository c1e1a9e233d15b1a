# Which learners selfx() tries, by the table's size and the effort.
#
# Most limits only ration time. A learner is left out, or gets a narrower set of inputs, where its
# cost would outgrow that of the others at the same effort. bench/suite.R and bench/classes.R show
# what a change to one of them does.

tree_counts <- c(quick = 20, normal = 60, best = 150)

# The most columns that a learner gets, by how its time grows with them.
widest_for <- list(
  # A length scale to tune, a covariance, or a slope in every leaf, for each column.
  dear_columns = 100,
  # For a learner that has no limit of its own.
  most = 300,
  # Its equations take time in the cube of the columns.
  ridge = 600,
  # Its time grows only in step with the columns.
  cheap_columns = 1000
)

# The most rows for a learner whose time grows with their square or cube, such as a Gaussian
# process. Further variants of one, which add less to a blend, stop earlier.
longest_for <- list(kernels = 4000, variants = 1500)

# Boosting holds out a sixth of a short table to find its number of rounds. With fewer rows than
# these, too few are left to grow trees on, and to judge them by.
shortest_for <- list(shallow_trees = 24, trees = 40, deep_trees = 100)

# Evolving networks is dear, so it is kept for short tables.
evolved_rows <- c(40, 500)

# The value for an `effort`, from one for each in order.
effort_picker <- function(effort) {
  function(...) c(...)[match(effort, efforts)]
}

# A learner with its `options`, and where it runs.
#
# * `effort`: the least that runs it, from 1 for "quick" to 3 for "best".
# * `rows`: the least and the most rows of a table that it runs on.
# * `narrowest`, `widest`: it needs so many columns, and past `widest` it gets a narrower set.
# * `warp`: it takes logs of skewed inputs.
# * `detrend`: it fits what a ridge regression leaves.
# * `native`: it keeps labels as they are.
# * `if_quiet`: it waits for the others, and runs only if they leave hardly any noise.
portfolio_item <- function(learner, effort, options = list(), rows = c(0, Inf), narrowest = 1,
                           widest = widest_for$most, warp = FALSE, detrend = FALSE, native = NULL,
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
  by_effort <- effort_picker(effort)
  item <- portfolio_item
  boosting <- list(
    depth = 14, leaves = if (rows > 1e5) 127 else 47, least_rows = 20, subsample = 0.8,
    rate = by_effort(0.2, 0.08, 0.04)
  )
  # A network sees about the same number of rows in all, however long the table is.
  epochs <- max(4, min(40, round(by_effort(1.5e6, 4e6, 1.5e7) / rows)))
  dense <- list(networks = by_effort(1, 1, 2), width = by_effort(64, 96, 128), layers = 3)
  c(
    list(
      item("gbm_deep", 1, boosting, widest = Inf),
      item("gbm", 3, list(rate = 0.1), widest = widest_for$cheap_columns),
      item("dense", 1, c(dense, epochs = epochs), widest = widest_for$cheap_columns, warp = TRUE)
    ),
    if (has_classes(outcome)) {
      list(
        item("logistic", 1, widest = Inf), item("extra_trees", 2, list(trees = 60), widest = Inf)
      )
    } else {
      list(
        item("ridge", 1, widest = widest_for$ridge), item("pls", 1, narrowest = 30, widest = Inf),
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
  by_effort <- effort_picker(effort)
  item <- portfolio_item
  # A higher rate of learning needs fewer rounds of boosting.
  pace <- by_effort(2, 1, 0.5)
  gp <- list(tuning_rows = by_effort(200, 300, 500), starts = 1)
  dense <- list(networks = by_effort(1, 3, 6), epochs = if (rows > 4000) 25 else 60)
  trees <- list(trees = 3 * tree_counts[[effort]])
  dear <- widest_for$dear_columns
  cheap <- widest_for$cheap_columns
  for_trees <- c(shortest_for$trees, Inf)
  for_gp <- c(0, by_effort(0, longest_for$kernels, Inf))
  for_tied_gp <- c(0, by_effort(1000, longest_for$variants, longest_for$kernels))
  deeper <- list(rate = 0.08 * pace, depth = 6, penalty = 0.5)
  list(
    item("logistic", 1, widest = Inf),
    item("discriminant", 1, widest = dear),
    item("neighbours", 1, widest = Inf),
    item("gp", 2, gp, for_gp, widest = dear),
    item("gp_smooth", 1, c(gp, tied = 1), for_tied_gp, widest = Inf),
    item("extra_trees", 1, trees, widest = Inf),
    item("rf_classes", 3, trees, widest = Inf),
    item("gbm", 1, list(rate = 0.08 * pace), for_trees, widest = cheap),
    item("gbm", 2, deeper, c(shortest_for$deep_trees, Inf), native = TRUE),
    leafwise_item(2, pace, by_effort(0, 4000, 1000)),
    item("gbm_random", 3, list(rate = 0.1), for_trees),
    item("dense", 1, c(dense, rate = 0.03, decay = 0.3), widest = cheap, warp = TRUE),
    item("dense", 2, c(dense, whiten = 1), widest = dear)
  )
}

# Their order breaks ties.
number_items <- function(rows, effort) {
  c(
    linear_items(effort), kernel_items(rows, effort), tree_items(rows, effort),
    network_items(rows, effort)
  )
}

# The lengths of table on which a kernel learner runs, and on which a further variant of a learner.
kernel_rows <- function(effort) {
  c(0, if (effort == "best") Inf else longest_for$kernels)
}

variant_rows <- function(effort) {
  c(0, effort_picker(effort)(700, longest_for$variants, longest_for$kernels))
}

linear_items <- function(effort) {
  by_effort <- effort_picker(effort)
  item <- portfolio_item
  widest_net <- if (effort == "best") widest_for$cheap_columns else widest_for$most
  list(
    item("ridge", 1, widest = widest_for$ridge),
    # On one column, these two have nothing to select or to combine.
    item("pls", 1, narrowest = 2, widest = Inf),
    item("elastic_net", 1, narrowest = 2, widest = widest_net),
    item("linear_trees", 1, list(trees = by_effort(20, 20, 100)), widest = widest_for$dear_columns)
  )
}

kernel_items <- function(rows, effort) {
  by_effort <- effort_picker(effort)
  item <- portfolio_item
  dear <- widest_for$dear_columns
  small <- kernel_rows(effort)
  gp <- list(tuning_rows = by_effort(250, 300, 600), starts = by_effort(1, 1, 2))
  # On a short table, the first Gaussian process can afford a longer search for its length scales.
  thorough <- if (effort == "normal" && rows < 2000) list(tuning_rows = 400, starts = 2) else gp
  for_components <- c(0, if (effort == "best") Inf else longest_for$variants)
  list(
    item("gp", 1, thorough, small, widest = dear),
    item("gp", 2, gp, small, widest = dear, warp = TRUE),
    item("gp_smooth", 2, gp, small, widest = dear),
    item("gp_smooth", 3, gp, small, widest = dear, warp = TRUE),
    # The components of a few columns are only those columns, turned.
    item("gp_pca", 1, gp, for_components, narrowest = by_effort(16, 6, 3), widest = Inf),
    item("gp_pca", 3, c(gp, components = 30), small, narrowest = 30, widest = Inf),
    item("svm_default", 3, rows = c(0, longest_for$kernels))
  )
}

tree_items <- function(rows, effort) {
  by_effort <- effort_picker(effort)
  item <- portfolio_item
  # A higher rate of learning needs fewer rounds of boosting.
  pace <- by_effort(2.5, 1, 0.5)
  trees <- tree_counts[[effort]] * if (rows > longest_for$variants) 1 else 2
  least <- shortest_for$trees
  for_deep <- c(by_effort(0, 1000, shortest_for$deep_trees), Inf)
  list(
    # Random cuts are mostly wasted where few of many columns matter, so these get narrow sets.
    item("extra_trees", 1, list(trees = trees), widest = 20),
    item("extra_trees", 2, list(trees = 60), variant_rows(effort), detrend = TRUE),
    item(
      "gbm", 2, list(rate = 0.08 * pace), c(shortest_for$shallow_trees, Inf),
      widest = widest_for$cheap_columns
    ),
    leafwise_item(1, pace, by_effort(1000, 300, shortest_for$deep_trees)),
    item("gbm_deep", 2, list(rate = 0.05 * pace, rounds = 1000), for_deep),
    item(
      "gbm_random", 1, list(rate = 0.1 * pace, rounds = 1000), c(least, kernel_rows(effort)[2]),
      widest = 80
    ),
    item("gbm", 3, list(depth = 2, rate = 0.1), c(least, Inf)),
    item(
      "gbm_random", 3, list(rate = 0.05, rounds = 1500), c(least, longest_for$kernels),
      detrend = TRUE
    )
  )
}

network_items <- function(rows, effort) {
  by_effort <- effort_picker(effort)
  item <- portfolio_item
  # Each iteration reads every row, so a longer table gets fewer networks and iterations.
  is_long <- rows > 2000
  nets <- list(
    networks = by_effort(2, if (is_long) 2 else 5, 10),
    iterations = by_effort(600, if (is_long) 600 else 2500, 5000)
  )
  longer_evolution <- function(population) {
    options <- list(population = population, generations = 10, pool = 8)
    item("evolved", 3, options, evolved_rows, if_quiet = TRUE)
  }
  list(
    item("evolved", 2, rows = evolved_rows, if_quiet = TRUE),
    longer_evolution(50), longer_evolution(60), longer_evolution(70),
    item("evolved", 3, rows = c(evolved_rows[1], longest_for$kernels), widest = 60),
    item("nets", 1, nets, widest = if (rows > 1000) 40 else widest_for$most, warp = TRUE),
    # On many columns, small networks have fewer weights to determine.
    item("nets", 2, list(networks = 5, hidden = 4), variant_rows(effort), narrowest = 20),
    item("nets", 3, nets),
    item("dense", 3, list(epochs = 100, rate = 0.02, decay = 0.1), c(500, Inf), warp = TRUE)
  )
}

# Past so many columns, trees with linear leaves are too slow for a pilot.
widest_for_pilots <- 40

# Two quick learners, one linear and one not, that judge input sets and outliers.
pilots <- function(columns, search, outcome, set = NULL) {
  trees <- list(trees = tree_counts[["quick"]])
  item <- function(learner, ...) portfolio_item(learner, 1, ..., widest = Inf)
  boosting <- item("gbm", list(rate = 0.25, rounds = 80))
  items <- if (has_classes(outcome)) {
    list(item("logistic"), boosting)
  } else if (!is.null(set$feature_sets[[1]]$spectrum)) {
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
    detrend = item$detrend, row_limit = row_limit, native = item$native
  )
}
