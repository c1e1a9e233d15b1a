expect_no_twins <- function(model, label) {
  board <- model$leaderboard
  testthat::expect_equal(
    anyDuplicated(board[c("input_set", "learner", "normalization")]), 0, label = label
  )
  printed <- capture.output(print(summary(model)))
  rows <- printed[-seq_len(match("The best candidates:", printed) + 1)]
  without_numbers <- sub("( +-?[0-9.,e-]+)+ *$", "", rows)
  testthat::expect_equal(anyDuplicated(without_numbers), 0, label = paste(label, "in print"))
}

curved_rows <- function(n) {
  set.seed(1)
  d <- data.frame(a = runif(n), b = runif(n), c = runif(n), e = runif(n), f = runif(n))
  transform(d, y = sin(4 * d$a) + d$b * d$c + rnorm(n, sd = 0.1))
}

test_that("no two rows of a leaderboard look alike", {
  skip_on_cran()
  withr::local_options(width = 200)
  graded <- function(d) transform(d, y = cut(d$y, 3))
  series <- function(...) {
    auto(plant[1:900, ], purity ~ feed + temperature, time = "time", lags = "80 min", ...)
  }
  models <- list(
    series = series(effort = "normal"), known = series(delay = 3),
    normal = auto(curved_rows(1100), effort = "normal"),
    best = auto(curved_rows(100), effort = "best"),
    classes = auto(graded(curved_rows(200)), effort = "normal"),
    piloted = auto(curved_rows(3500)), long = auto(curved_rows(21000)),
    chosen = auto(curved_rows(150), effort = "best", learners = c("gbm", "nets")),
    paper = fit(curved_rows(60), c("a", "b"))
  )
  for (name in names(models)) expect_no_twins(models[[name]], name)
})

test_that("any two items of a portfolio get different names", {
  outcomes <- list(number_outcome(), list(classes = 3))
  grid <- expand.grid(
    rows = c(50, 400, 1200, 3000, 5000, 1e5), effort = efforts, outcome = 1:2,
    is_quiet = c(FALSE, TRUE), stringsAsFactors = FALSE
  )
  for (case in split(grid, seq_len(nrow(grid)))) {
    outcome <- outcomes[[case$outcome]]
    search <- as.list(case[c("effort", "is_quiet")])
    items <- c(portfolio(case$rows, 40, search, outcome), pilots(40, search, outcome))
    methods <- unique(c(
      lapply(items, item_method, may_warp = FALSE),
      lapply(pilots(40, search, outcome), item_method, FALSE, row_limit = 3000)
    ))
    candidates <- new_candidates(entries_of(pluck(methods, "learner", "")), 1L, methods, "")
    expect_equal(anyDuplicated(distinct_names(candidates, "all")), 0, label = toString(case))
  }
})

test_that("a name shows only what sets its row apart", {
  methods <- list(
    new_method("gbm", list(depth = 2, rate = 0.1)), new_method("gbm"),
    new_method("gbm", list(rate = 0.2)), c(new_method("gbm"), loss = "huber"),
    new_method("ridge", row_limit = 3000), new_method("ridge"), new_method("pls")
  )
  candidates <- new_candidates(entries_of(pluck(methods, "learner", "")), 1L, methods, "")
  expect_equal(distinct_names(candidates, "all"), c(
    "gbm (depth = 2)", "gbm (depth = 4, rate = 0.08)", "gbm (depth = 4, rate = 0.2)",
    "gbm (Huber loss)", "ridge (pilot)", "ridge", "pls"
  ))
})
