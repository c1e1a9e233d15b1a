# Simulated batches for bench/batches.R. Each process gives so many, with the end quality `y`.

wander <- function(n, memory) {
  as.vector(stats::filter(rnorm(n + 50, sd = sqrt(1 - memory^2)), memory, "recursive"))[-(1:50)]
}

batches_of <- function(one) {
  function(count) do.call(rbind, lapply(seq_len(count), function(batch) data.frame(batch, one())))
}

batch_processes <- list(
  # Each batch runs through one shape at its own pace, and every part of it counts.
  stretched = batches_of(function() {
    n <- sample(80:120, 1)
    share <- seq_len(n) / n
    heat <- rnorm(1) + 2 * wander(n, 0.95)
    raw <- rnorm(1)
    data.frame(
      raw, temp = 40 + 40 * pmin(2 * share, 1) - 60 * pmax(share - 0.85, 0) + heat,
      press = 2 + sin(pi * share) + 0.1 * wander(n, 0.8), flow = 10 + wander(n, 0.5),
      y = raw + mean(heat) + rnorm(1, sd = 0.3)
    )
  }),
  # Nothing in the signals tells that a batch is about to end.
  steady = batches_of(function() {
    n <- sample(60:140, 1)
    d <- data.frame(
      a = rnorm(1) + wander(n, 0.9), b = rnorm(1) + wander(n, 0.9), c = wander(n, 0.9)
    )
    cbind(d, y = mean(d$a) + mean(tail(d$b, n %/% 3)) + rnorm(1, sd = 0.3))
  }),
  # A curved effect, in batches of one length with gaps.
  curved = batches_of(function() {
    d <- data.frame(
      a = runif(1, -2, 2) + wander(100, 0.9), b = cumsum(rnorm(100, 1, 0.3)), c = wander(100, 0.9)
    )
    y <- mean(d$a)^2 / 2 + d$b[100] / 3 + rnorm(1, sd = 0.3)
    d[matrix(runif(300) < 0.1, 100)] <- NA
    cbind(d, y)
  })
)

# A table of many long batches.
wide_batches <- function(count, rows, tags) {
  batch <- rep(seq_len(count), each = rows)
  time <- rep(seq_len(rows), count)
  levels <- matrix(rnorm(count * tags), count)
  d <- lapply(seq_len(tags), function(j) {
    5 * sin(j * time / rows) + levels[batch, j] + wander(count * rows, 0.9)
  })
  y <- levels[, 1] + levels[, 2] * levels[, 3] + rnorm(count, sd = 0.3)
  data.frame(batch, time, stats::setNames(d, paste0("tag", seq_len(tags))), y = y[batch])
}
