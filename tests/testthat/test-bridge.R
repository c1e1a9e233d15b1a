test_that("a seed gives identical models on any number of threads", {
  set.seed(1)
  d <- friedman(150)
  expect_identical(fit(d, threads = 1), fit(d, threads = 2))
  expect_false(identical(fit(d, runOPC = only_lm)$folds, fit(d, runOPC = only_lm, seed = 6)$folds))
})

test_that("a forked child can fit after its parent has", {
  skip_on_os("windows")
  m <- fit(toy(), threads = 2)
  children <- parallel::mclapply(1:2, function(i) fit(toy(), threads = 2), mc.cores = 2)
  expect_identical(children, list(m, m))
})

test_that("long work shows progress, stops on an interrupt and leaves R usable", {
  skip_on_os("windows")
  log <- withr::local_tempfile()
  process <- callr::r_bg(function() {
    options(cli.progress_show_after = 0, cli.dynamic = TRUE)
    d <- data.frame(a = runif(20000), y = runif(20000))
    endless <- list(mlp = list(epochs = 1e5))
    outcome <- tryCatch(
      selfX::modeling.owa(d, "a", "y", list(runNN = TRUE), options = endless),
      interrupt = function(condition) "stopped"
    )
    list(outcome, selfX::owa(c(2, 2)))
  }, stderr = log)
  withr::defer(process$kill())
  shows_bar <- function() any(grepl("Cross-validating", readLines(log, warn = FALSE)))
  for (i in 1:600) if (!shows_bar()) Sys.sleep(0.1)
  expect_true(shows_bar())
  process$interrupt()
  process$wait(30000)
  expect_equal(process$get_result(), list("stopped", 2))
})

test_that("suppressMessages silences the progress bar", {
  withr::local_options(cli.progress_show_after = 0, cli.dynamic = TRUE)
  set.seed(1)
  d <- friedman(600)
  shown <- function(hush) {
    capture.output(hush(m <- modeling.owa(d, names(d)[1:10], "y", quiet = TRUE)), type = "message")
  }
  expect_match(shown(invisible), "Cross-validating", all = FALSE)
  expect_equal(shown(function(code) invisible(suppressMessages(code))), character())
})

test_that("a panic on any of Rust's threads is a classed R error, and R goes on", {
  problem <- bare_problem(matrix(1:10 / 2), 1:10 / 3)
  problem$folds$splits[[5]]$test <- 11L
  problem$threads <- 2
  sets <- list(new_set("all", list(list(columns = 1L))))
  expect_error(
    run_trials(baseline_candidate(), sets, problem, "pooled"), "bug in selfX.*index out of bounds",
    class = "selfx_error_internal"
  )
  problem$folds$splits[[5]]$test <- 9:10
  expect_equal(run_trials(baseline_candidate(), sets, problem, "pooled")$predictions[[1]][10], 1.5)
})
