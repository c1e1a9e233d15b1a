messy_table <- function(seed) {
  d <- toy(c(30, 60, 120)[seed], seed)
  d$c <- exp(d$c)
  d$b[sample(nrow(d), 4)] <- NA
  d$g <- sample(letters[1:8], nrow(d), TRUE)
  transform(d, y = d$y + match(d$g, letters) + log(d$c))
}

test_that("renaming the columns changes no prediction", {
  for (seed in 1:3) {
    d <- messy_table(seed)
    renamed <- setNames(d, c("zz", "Flow (m3/h)", "1", "y", "a"))
    expect_identical(predict(auto(renamed), renamed), predict(auto(d), d))
  }
})

test_that("scaling an input by a power of two changes no prediction", {
  for (seed in 1:3) {
    d <- messy_table(seed)
    scaled <- replace(d, seed, d[[seed]] * 2^c(10, -7, 3)[seed])
    expect_equal(predict(auto(scaled), scaled), predict(auto(d), d))
  }
})

test_that("the order of the columns and rows of newdata changes no prediction", {
  for (seed in 1:3) {
    d <- messy_table(seed)
    m <- auto(d)
    rows <- sample(nrow(d))
    expect_identical(predict(m, d[rows, sample(5)]), predict(m, d)[rows])
  }
})

test_that("a held-out row's target changes nothing that was learned in its fold", {
  for (seed in 1:3) {
    d <- messy_table(seed)
    folds <- rep_len(1:3, nrow(d))
    held_out <- function(d) {
      set.seed(seed)
      prepared <- prepare(d)
      problem <- table_problem(prepared, d, folds, NULL, 1)
      planned <- planned_sets(problem, prepared$design, quick_search)
      items <- function(width, set) portfolio(nrow(d), width, quick_search, problem$outcome)
      candidates <- lapply(
        seq_along(planned$sets), item_candidates, planned$sets, items, TRUE, NULL
      )
      tried <- run_trials(do.call(rbind, candidates), planned$sets, problem, "pooled")
      do.call(cbind, tried$predictions)
    }
    before <- held_out(d)
    after <- held_out(transform(d, y = replace(y, 1, y[1] + 3)))
    expect_identical(after[folds == 1, ], before[folds == 1, ])
    expect_true(all(colSums(after[folds != 1, ] != before[folds != 1, ]) > 0))
  }
})
