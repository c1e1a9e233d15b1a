# Long tables with hard targets, and the trees alone, beside LightGBM (pip install lightgbm) and
# ranger: Rscript bench/long.R [ROWS ...]

source("bench/common.R")
test_rows <- 20000

# Steps, products and correlated inputs.
hard <- function(n, kind = 1) {
  x <- matrix(rnorm(20 * n), n) * 0.8 + 0.6 * rnorm(n)
  step <- function(j, at) x[, j] > at
  y <- if (kind == 1) {
    2 * step(1, 0.5) + x[, 2] * x[, 3] + sin(2 * x[, 4]) * step(5, 0) + abs(x[, 6] - x[, 7]) +
      step(8, -1) * step(9, 1) * x[, 10] + 0.3 * floor(2 * x[, 11])
  } else {
    rowSums(
      sapply(1:12, function(j) step(j, j / 8 - 0.8) * step(j + 3, 0) * (j %% 3 + x[, j + 6]))
    ) +
      tanh(rowSums(x[, 1:6]))
  }
  data.frame(x, y = y + rnorm(n, sd = 0.4))
}

lightgbm <- function(d, ...) {
  settings <- shQuote(jsonlite::toJSON(list(learning_rate = 0.1, ...), auto_unbox = TRUE))
  found <- python_peer(
    "bench/peer_lightgbm.py", unlist(d, use.names = FALSE), c(ncol(d) - 1, test_rows, settings)
  )
  setNames(found, c("cpu", "wall", "error"))
}

for (n in as.numeric(commandArgs(trailingOnly = TRUE))) {
  for (kind in 1:2) {
    set.seed(kind)
    d <- hard(n + test_rows, kind)
    peer <- lightgbm(d, num_leaves = 127, num_threads = 2)
    model <- NULL
    memory <- extra_memory(
      function() cpu <<- cpu_seconds(model <<- selfx(y ~ ., d[1:n, ], threads = 2))
    )
    error <- rmse(d$y[-(1:n)], suppressWarnings(predict(model, d[-(1:n), ])))
    cat(sprintf(
      "%d x 20, target %d: error / peer %.3f, reported / true %.2f, CPU %.1f / %.1f s, %.0f MB\n",
      n, kind, error / peer[["error"]], model$metrics[["RMSE"]] / error, cpu, peer[["cpu"]],
      memory[["peak"]]
    ))
  }
}

# One learner's time and error on all but the last rows.
alone <- function(d, learner, options, classes = 0L, threads = 2) {
  train <- seq_len(nrow(d) - test_rows)
  x <- as.matrix(d[-ncol(d)])
  problem <- bare_problem(list(x = x[train, ], y = d$y[train]), threads = threads)
  problem$outcome$classes <- classes
  member <- selfX:::new_member(selfX:::new_method(learner, options), list(columns = 1:20))
  found <- timed(function() selfX:::fit_members(list(member), problem), 1)
  predicted <- selfX:::predict_members(found$value, x[-train, ], threads)
  y <- d$y[-train]
  c(
    found,
    error = if (classes == 0) {
      rmse(y, predicted)
    } else {
      -mean(log(predicted[cbind(seq_along(y), y + 1)]))
    }
  )
}

in_classes <- function(d) transform(d, y = findInterval(d$y, quantile(d$y, 1:3 / 4)) + 0)
set.seed(1)
for (n in c(5000, 200000)) {
  for (classes in c(0L, 4L)) {
    d <- if (classes == 0) hard(n + test_rows) else in_classes(hard(n + test_rows))
    ours <- alone(d, "gbm", classes = classes, list(
      rounds = 100, rate = 0.1, leaves = 31, depth = 30, least_rows = 20, penalty = 1, share = 1,
      subsample = 1, stop_early = 0
    ))
    peer <- lightgbm(
      d, rounds = 100, num_leaves = 31, lambda_l2 = 1, num_threads = 2, num_class = max(classes, 1),
      objective = if (classes == 0) "regression" else "multiclass"
    )
    report_ratio(
      paste("Boosting,", n, "rows,", classes, "classes"), ours, list(seconds = peer[["wall"]]),
      sprintf("error %.3f against %.3f", ours$error, peer[["error"]])
    )
  }
}
d <- in_classes(hard(4000 + test_rows))
ours <- alone(d, "rf_classes", list(node_size = 10), 4L, 1)
peer <- timed(times = 1, function() {
  ranger::ranger(
    x = d[1:4000, 1:20], y = factor(d$y[1:4000]), probability = TRUE, num.threads = 1,
    oob.error = FALSE
  )
})
found <- predict(peer$value, d[-(1:4000), ])$predictions[cbind(1:test_rows, d$y[-(1:4000)] + 1)]
report_ratio(
  "Forest of classes", ours, peer,
  sprintf("error %.3f against %.3f", ours$error, -mean(log(found + 1e-4)))
)
