# Which learners selfx() tries. inst/portfolio.csv lists them by the kind of target, the length of
# the table and the effort. bench/portfolio.R has picked them from the held-out predictions of many
# settings on many tables, by what each gains for its time. For long tables there is
# inst/portfolio-long.csv, which was tuned on bench/long.R.

# A learner with its `options`, and how it gets its inputs.
#
# * `narrowest`, `widest`: it needs so many columns, and past `widest` it gets a narrower set.
# * `warp`: it takes logs of skewed inputs.
# * `detrend`: it fits what a ridge regression leaves.
# * `native`: it keeps labels as they are.
# * `made`: it gets up to so many made features (see core/src/model/steps/made).
portfolio_item <- function(learner, options = list(), narrowest = 1, widest = Inf, warp = FALSE,
                           detrend = FALSE, native = NULL, made = NULL) {
  as.list(environment())
}

# The items of a `table` whose columns include the arguments above. An empty cell is the default,
# and `options` reads like "depth=4 rate=0.1".
as_items <- function(table) {
  lapply(seq_len(nrow(table)), function(row) {
    cells <- Filter(Negate(is.na), lapply(table[names(formals(portfolio_item))], `[`, row))
    pairs <- strsplit(unlist(strsplit(cells$options, " ", fixed = TRUE)), "=", fixed = TRUE)
    values <- lapply(pairs, function(pair) as.double(pair[2]))
    cells$options <- stats::setNames(values, vapply(pairs, `[`, "", 1))
    do.call(portfolio_item, cells)
  })
}

# The items for so many `rows` and `columns`.
portfolio <- function(rows, columns, search, outcome) {
  read <- function(file) utils::read.csv(system.file(file, package = "selfX"))
  listed <- read(if (rows > long_rows) "portfolio-long.csv" else "portfolio.csv")
  listed <- listed[listed$target == (if (has_classes(outcome)) "classes" else "numbers") &
    listed$effort == search$effort & listed$most_rows >= rows, ]
  items <- as_items(listed[listed$most_rows == min(listed$most_rows), ])
  items <- Filter(function(item) columns >= item$narrowest, items)
  if (is.null(search$learners)) items else only_learners(items, search$learners)
}

# The `items` of these `learners`, and for any that has none, its defaults. Linear learners that the
# user has asked for get the formula's terms and no others.
only_learners <- function(items, learners) {
  is_asked <- function(item) {
    item$learner %in% learners && !item$detrend && (is.null(item$made) || !are_linear(learners))
  }
  items <- Filter(is_asked, items)
  c(items, lapply(setdiff(learners, pluck(items, "learner", "")), portfolio_item))
}

# Evolving networks is dear, so it is kept for tables of so many rows that have hardly any noise.
evolved_rows <- c(40, 500)

quiet_items <- function(rows, effort) {
  longer <- function(population) list(population = population, generations = 10, pool = 8)
  options <- switch(effort, normal = list(list()), best = lapply(c(50, 60, 70), longer))
  if (rows >= evolved_rows[1] && rows <= evolved_rows[2]) {
    lapply(options, portfolio_item, learner = "evolved")
  }
}

# Past so many columns, trees with linear leaves are too slow for a pilot.
widest_for_pilots <- 40

# Two quick learners, one linear and one not, that judge input sets and outliers.
pilots <- function(columns, search, outcome, set = NULL) {
  boosting <- portfolio_item("gbm", list(rate = 0.25, rounds = 80, penalty = 1))
  items <- if (has_classes(outcome)) {
    list(portfolio_item("logistic", list(penalty = 2)), boosting)
  } else if (!is.null(set$feature_sets[[1]]$spectrum)) {
    list(portfolio_item("pls", list(same_unit = 1)), portfolio_item("pls"))
  } else if (columns > widest_for_pilots) {
    list(portfolio_item("pls"), boosting)
  } else {
    list(portfolio_item("ridge"), portfolio_item("linear_trees", list(trees = 20)))
  }
  if (is.null(search$learners)) items else only_learners(items, search$learners[1])
}

# Where nothing `may_warp`, an item that takes logs is the same method as one that does not. So is
# one that names a default.
item_method <- function(item, may_warp, row_limit = NULL) {
  engine <- entries_of(item$learner)$engine
  is_changed <- function(hyperparameter) {
    value <- item$options[[hyperparameter$name]]
    !is.null(value) && !isTRUE(value == hyperparameter$default)
  }
  changed <- pluck(Filter(is_changed, catalogue()$learners[[engine]]$hyperparameters), "name", "")
  new_method(
    engine, if (length(changed) > 0) item$options[changed], warp = item$warp && may_warp,
    detrend = item$detrend, row_limit = row_limit, native = item$native, made = item$made
  )
}
