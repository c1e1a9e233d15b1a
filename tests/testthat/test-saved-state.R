old_object <- function(file, name) {
  readRDS(testthat::test_path("fixtures", paste0(file, ".rds")))$objects[[name]]
}

# Named parts in the order of their names, since the core reads them by name.
by_names <- function(x) {
  if (!is.list(x)) x else lapply(if (is.null(names(x))) x else x[order(names(x))], by_names)
}

test_that("a migrated detector has just the fields that the core saves, with their types", {
  old <- list(
    old_object("saved-1", "detector"), old_object("saved-2", "detector"),
    old_object("saved-plant-2", "detector"), old_object("saved-plant-2", "modes")
  )
  for (detector in lapply(old, open_saved)) {
    no_rows <- list(x = matrix(0, 0, length(detector$variables)))
    resaved <- advance_detector(detector, no_rows, 1, keep_core = TRUE)$core
    for (k in seq_along(resaved$monitors)) {
      detector$core$monitors[[k]]$reconstructs <- +detector$core$monitors[[k]]$reconstructs
    }
    expect_identical(by_names(detector$core), by_names(resaved))
  }
})

test_that("migrated fields hold what their names say", {
  saved <- readRDS(testthat::test_path("fixtures", "saved-plant-2.rds"))
  core <- open_saved(saved$objects$detector)$core
  # It has seen 220 rows of two signals.
  expect_equal(core$position$time, 219)
  expect_equal(core$monitors[[1]]$states$known_lags, c(5, 5))
  with(core$monitors[[1]], {
    expect_equal(states$lags[1, ], (states$last_reading - charts$centre) / charts$spread)
  })
  fusion <- open_saved(saved$objects$fusion)
  expect_equal(fusion$state$sensors$run_length, c(1, 1))
  expect_equal(proportions(fusion$state$sensors$total_share), unname(fusion$trust))
  expect_equal(fusion$state$pairs$mean[2] / 2, fusion$offset[[1]])
  expect_identical(fuse_rows(fusion, matrix(0, 0, 2))$state, fusion$state)
})

test_that("the joint check's chart is migrated too", {
  watch <- old_object("saved-plant-2", "detector")$core$watches[[1]]
  watch$joint <- list(weights = diag(1, 6, 2), history = diag(2), gauge = cbind(c(4, 1.2, 0.1, 3)))
  expect_equal(
    monitor_from_format_2(watch)$joint,
    list(
      weights = diag(1, 6, 2), history = diag(2),
      chart = list(limit = 4, average = 1.2, growth = 0.1, alarm_count = 3)
    )
  )
})
