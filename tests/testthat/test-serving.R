test_that("the generated models have every kind of laboratory record, and rows of every status", {
  cases <- generated_cases()
  designs <- lapply(cases, function(case) case$model$design)
  fillings <- unlist(lapply(Filter(uses_known, designs), function(design) design$sampling$filling))
  expect_setequal(fillings, c("held", "backfilled", "interpolated"))
  status_of <- function(case) as.character(predict(case$model, case$rows, type = "status"))
  expect_setequal(unlist(lapply(cases, status_of)), statuses)
})

test_that("changing, adding or removing later rows changes no earlier result", {
  for (case in generated_cases()) {
    rows <- case$rows
    whole <- results_of(case$model, rows)
    for (last in sample(20:(nrow(rows) - 2), 3)) {
      earlier <- seq_len(last)
      expect_identical(results_of(case$model, rows[earlier, ]), whole[earlier, ])
      changed <- rows
      for (name in c("u", "v", "grade", "y")) changed[-earlier, name] <- rev(rows[-earlier, name])
      expect_identical(results_of(case$model, changed)[earlier, ], whole[earlier, ])
    }
  }
})

test_that("with a time, the order of the rows changes no result", {
  for (case in Filter(function(case) case$plan$clock != "none", generated_cases())) {
    shuffled <- sample(nrow(case$rows))
    expect_identical(
      results_of(case$model, case$rows[shuffled, ]), results_of(case$model, case$rows)[shuffled, ]
    )
  }
})

test_that("an exported file agrees with predict(), in any order of the rows and on none or one", {
  cases <- generated_cases()
  models <- lapply(cases, `[[`, "model")
  tables <- lapply(cases, function(case) {
    is_timed <- case$plan$clock != "none"
    if (is_timed) case$rows[sample(nrow(case$rows)), ] else case$rows
  })
  expect_exports(models, tables)
  expect_exports(models[1:12], lapply(1:12, function(k) head(tables[[k]], k %% 2)))
})
