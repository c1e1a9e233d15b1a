old_object <- function(file, name) {
  readRDS(testthat::test_path("fixtures", paste0(file, ".rds")))$objects[[name]]
}

# The values of one field in a matrix of state.
field <- function(x, row_names, name) {
  x[row_names == name, ]
}

test_that("the core reads a migrated detector by its names, and saves the same fields", {
  old <- list(
    old_object("saved-1", "detector"), old_object("saved-2", "detector"),
    old_object("saved-plant-2", "detector"), old_object("saved-plant-2", "modes")
  )
  fields_of <- function(core) {
    parts <- c(core[c("angles", "cycles", "position")], core$monitors[[1]][1:3])
    Map(function(x, names) split(x, names[row(x)]), parts, core$row_names[names(parts)])
  }
  for (detector in lapply(old, open_saved)) {
    no_rows <- list(x = matrix(0, 0, length(detector$variables)))
    resaved <- advanced_core(detector, no_rows, 1, accept = FALSE)
    expect_false(identical(resaved$row_names, detector$core$row_names))
    expect_identical(fields_of(resaved), fields_of(detector$core))
  }
})

test_that("a migrated detector's fields hold what their names say", {
  core <- open_saved(old_object("saved-plant-2", "detector"))$core
  chart <- function(name) field(core$monitors[[1]]$charts, core$row_names$charts, name)
  state <- function(name) field(core$monitors[[1]]$states, core$row_names$states, name)
  # It has seen 220 rows of two signals.
  expect_equal(field(core$position, core$row_names$position, "time"), 219)
  expect_equal(state("known_lags"), c(5, 5))
  expect_equal(state("lags")[1, ], (state("last_reading") - chart("centre")) / chart("spread"))
})

test_that("a migrated fusion has its trust, offsets and noise", {
  old <- old_object("saved-plant-2", "fusion")
  fusion <- open_saved(old)
  expect_equal(field(fusion$state$sensors, fusion$state$row_names$sensors, "run_length"), c(1, 1))
  expect_equal(tidy(with_fused(fusion, matrix(0, 0, 2)))[-1], list2DF(lapply(
    old[c("trust", "offset", "noise")], unname
  )))
})

test_that("a joint check of format 2 is migrated too", {
  old <- old_object("saved-plant-2", "detector")
  old$core$watches[[1]]$joint <- list(
    weights = rbind(matrix(0, 4, 2), diag(2)), history = matrix(0, 2, 2),
    gauge = cbind(c(1.5, 1.2, 0.1, 3))
  )
  core <- advanced_core(with_named_state(old), list(x = matrix(0, 0, 2)), 1, accept = FALSE)
  chart <- stats::setNames(c(core$monitors[[1]]$joint$chart), core$row_names$joint_chart)
  expect_equal(chart, c(limit = 1.5, average = 1.2, growth = 0.1, alarm_count = 3))
})

test_that("accepting late rows leaves a migrated detector where it was in time", {
  saved <- readRDS(testthat::test_path("fixtures", "saved-plant-2.rds"))
  late <- list(x = as.matrix(saved$data[1:20, c("a", "b")]), clock = as.double(1:20))
  core <- core_after_accepting(open_saved(saved$objects$detector), late)
  expect_equal(field(core$position, core$row_names$position, "time"), 219)
})
