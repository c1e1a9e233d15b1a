# Fusing and peaks, beside scipy: Rscript bench/signals.R DATA

source("bench/common.R")
set.seed(1)

ratios <- replicate(20, {
  truth <- 3 * c(stats::filter(rnorm(2000, sd = 0.14), 0.99, "recursive"))
  d <- sapply(c(a = 0.1, b = 0.1, c = 0.8, d = 0.8), function(sd) truth + rnorm(2000, sd = sd))
  d[700:1200, "a"] <- d[700, "a"]
  rmse(signals.fuse(d)$value, truth) / rmse(apply(d, 1, median), truth)
})
cat(sprintf("Fusion: error / the median's %.2f, at worst %.2f\n", mean(ratios), max(ratios)))

# The positions of some peaks, and then their trace on a wandering baseline.
trace_with <- function(n, count, noise) {
  positions <- (seq_len(count) - runif(count, 0.2, 0.8)) * n / count
  y <- 2 * sin(seq_len(n) / 500) + seq_len(n) / 1000 + rnorm(n, sd = noise)
  for (at in positions) {
    near <- max(1, round(at) - 80):min(n, round(at) + 80)
    y[near] <- y[near] + runif(1, 2, 10) * exp(-((near - at) / runif(1, 3, 14))^2)
  }
  c(positions, y)
}
for (noise in c(0.05, 0.3, 1, 2)) {
  traces <- replicate(30, trace_with(2000, 14, noise))
  counts <- rowSums(apply(traces, 2, function(own) {
    found <- signals.peaks(own[-(1:14)])$position
    c(sum(colSums(abs(outer(found, own[1:14], `-`)) <= 6) > 0), length(found) + 14)
  }))
  peer <- python_peer("bench/peer_peaks.py", traces, c(30, 14))
  cat(
    sprintf("Peaks in noise of %.2f: F1 %.3f, scipy %.3f\n", noise, 2 * counts[1] / counts[2], peer)
  )
}
long <- trace_with(1e6, 1000, 0.3)
y <- long[-(1:1000)]
peer <- list(seconds = python_peer("bench/peer_peaks.py", long, c(1, 1000)))
report_ratio("Peaks in a million points", timed(function() signals.peaks(y), 7), peer)

certified <- list(
  gauss1 = c(67.481, 178.998, 100.49, 71.99), gauss2 = c(107.031, 153.27, 101.88, 72.05)
)
for (name in names(certified)) {
  d <- read.csv(data_file("nist", paste0(name, ".csv")))
  for (separate in c(FALSE, TRUE)) {
    peaks <- signals.peaks(d$y, d$x, separate)
    cat(sprintf(
      "%s, separate = %s: %d peaks, positions within %.2f, heights within %.1f%%\n", name, separate,
      nrow(peaks), max(abs(peaks$position - certified[[name]][1:2])),
      100 * max(abs(peaks$height / certified[[name]][3:4] - 1))
    ))
  }
}
