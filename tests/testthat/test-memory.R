test_that("under a memory cap, work is refused or fails, and R goes on", {
  skip_on_cran()
  skip_if(!nzchar(Sys.which("prlimit")))
  outcomes <- callr::r(function() {
    set.seed(1)
    d <- data.frame(matrix(runif(2e5 * 20), 2e5))
    used <- as.numeric(
      gsub("\\D", "", grep("VmSize", readLines("/proc/self/status"), value = TRUE))
    )
    system2("prlimit", c("--pid", Sys.getpid(), sprintf("--as=%.0f", 1024 * used + 5e8)))
    attempt <- function(code) {
      tryCatch(suppressMessages(code), selfx_error_memory = conditionMessage)
    }
    internal <- asNamespace("selfX")
    x <- as.matrix(d[1:20000, ])
    fit <- function(learner, ...) {
      member <- internal$new_member(internal$new_method(learner, list(...)), list(columns = 1:20))
      folds <- internal$new_folds(rep(1:2, 10000), "given")
      problem <- internal$new_problem(
        internal$new_cases(x, x[, 1]), internal$number_outcome(), folds, 1L, 2
      )
      internal$fit_members(list(member), problem)
    }
    features <- internal$new_features(rep("a", 5000), 1L, "missing")
    design <- list(features = features, inputs = vector("list", 20), fills_gaps = TRUE)
    c(
      attempt(selfX::selfx(X1 ~ ., d, lags = 30)),
      attempt(internal$training_matrix(design, x, x[, 1], list(order = 1:20000), 2)),
      attempt(fit("extra_trees", trees = 5000, share = 0)),
      selfX::owa(c(2, 2))
    )
  }, timeout = 120)
  expect_match(outcomes[1], "needs about .* is free")
  expect_match(outcomes[2:3], "ran out")
  expect_equal(outcomes[4], "2")
})

test_that("tables past a limit are refused at once", {
  d <- data.frame(tag = rep(paste0("t", 1:10001), 2), y = 1:20002)
  expect_error(selfx(y ~ ., d), "`tag` has 10,001", class = "selfx_error_limit")
  wide <- data.frame(matrix(rnorm(30 * 100), 30), y = 1:30)
  expect_error(selfx(y ~ ., wide, lags = 60), "5,000", class = "selfx_error_limit")
})

test_that("the limit of any group above R counts, and a tmpfs is not free", {
  free_with <- function(...) {
    root <- withr::local_tempdir()
    files <- list(`proc/meminfo` = c("MemAvailable: 9000 kB", "SwapFree: 0 kB"), ...)
    for (name in names(files)) {
      dir.create(dirname(file.path(root, name)), recursive = TRUE, showWarnings = FALSE)
      writeLines(files[[name]], file.path(root, name))
    }
    free_memory(root)
  }
  expect_equal(free_with(), 9000 * 1024)
  newer <- free_with(
    `proc/self/cgroup` = "0::/slurm/job/step", `sys/fs/cgroup/slurm/job/step/memory.max` = "max",
    `sys/fs/cgroup/slurm/job/memory.max` = "1000", `sys/fs/cgroup/slurm/job/memory.current` = "900",
    `sys/fs/cgroup/slurm/job/memory.stat` = c("file_mapped 7", "file 500", "shmem 200")
  )
  expect_equal(newer, 1000 - 900 + 500 - 200)
  # In a container, R's own group is at the top under the name that it has outside.
  older <- free_with(
    `proc/self/cgroup` = c("5:cpu:/other", "4:memory:/docker/one"),
    `sys/fs/cgroup/memory/memory.limit_in_bytes` = "1000",
    `sys/fs/cgroup/memory/memory.usage_in_bytes` = "900",
    `sys/fs/cgroup/memory/memory.stat` = c("total_cache 500", "total_shmem 100")
  )
  expect_equal(older, 500)
})
