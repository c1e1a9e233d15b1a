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
  expect_equal(capture.output(invisible(fit(friedman(600))), type = "message"), character())
})

test_that("a panic in Rust is a classed R error", {
  args <- list(y = c(1, 2, 3), predictions = matrix(0), splits = list(list(train = 1L, test = 3L)))
  args$pooled <- TRUE
  expect_error(rust("score", args), "bug in selfX", class = "selfx_error_internal")
})
