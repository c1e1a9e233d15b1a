skip_if_not_installed("future")

with_plan <- function(code, ...) {
  old <- future::plan(...)
  on.exit(future::plan(old))
  code
}

test_that("workers give the identical model, and each gets the data once", {
  skip_on_cran()
  d <- toy(60)
  cluster <- parallel::makeCluster(2)
  withr::defer(parallel::stopCluster(cluster))
  parallel::clusterEvalQ(cluster, {
    deliveries <- tempfile()
    Sys.setenv(DELIVERIES = deliveries)
    log_data <- quote(cat(!is.null(data), "\n", file = Sys.getenv("DELIVERIES"), append = TRUE))
    trace("run_chunk", log_data, where = asNamespace("selfX"), print = FALSE)
  })
  on_cluster <- function(code) with_plan(code, future::cluster, workers = cluster)
  expect_identical(on_cluster(fit(d)), fit(d))
  logs <- parallel::clusterEvalQ(cluster, scan(Sys.getenv("DELIVERIES"), TRUE, quiet = TRUE))
  expect_equal(vapply(logs, sum, 0), c(1, 1))
  expect_gt(sum(lengths(logs)), 10)
  expect_identical(with_plan(auto(d), future::multisession, workers = 2), auto(d))
})

test_that("batch jobs give the identical model", {
  skip_on_cran()
  skip_if_not_installed("future.batchtools")
  withr::local_dir(withr::local_tempdir())
  jobs <- batchtools::makeClusterFunctionsInteractive(external = TRUE)
  on_jobs <- function(code) {
    with_plan(code, future.batchtools::batchtools_custom, cluster.functions = jobs, workers = 2)
  }
  expect_true(on_jobs(has_workers()))
  families <- list(runLM = TRUE, runSVM = TRUE)
  expect_identical(on_jobs(fit(toy(), runOPC = families)), fit(toy(), runOPC = families))
})

test_that("a lost worker, or one with another version, is a clear error", {
  skip_on_cran()
  with_broken_worker <- function(damage) {
    cluster <- parallel::makeCluster(1)
    on.exit(try(parallel::stopCluster(cluster), silent = TRUE))
    parallel::clusterCall(cluster, eval, damage, globalenv())
    suppressWarnings(with_plan(fit(toy()), future::cluster, workers = cluster))
  }
  older <- quote(
    setNamespaceInfo(loadNamespace("selfX"), "spec", c(name = "selfX", version = "1.0"))
  )
  expect_error(with_broken_worker(older), "has selfX 1.0", class = "selfx_error_worker")
  dying <- quote(trace("run_chunk", quote(quit("no")), where = asNamespace("selfX")))
  expect_error(with_broken_worker(dying), "lost", class = "selfx_error_worker")
})

test_that("hopeless candidates leave early on a long table only, and the leaderboard says so", {
  run <- function(n) {
    fit(
      toy(n), runOPC = list(runLM = TRUE, runRF = TRUE),
      options = list(rf_regression = list(trees = 3))
    )
  }
  board <- run(10001)$leaderboard
  expect_match(board$status[board$learner == "rf_regression"], "left the race")
  expect_equal(board$learner[1], "lm")
  expect_true(all(run(10000)$leaderboard$status == "ok"))
})
