# Anomaly detection on NAB and on simulated signals, and its speed: Rscript bench/anomalies.R DATA

source("bench/common.R")
set.seed(1)
detect <- function(d, ...) suppressMessages(unsupervised.anomalies.detection.owa(d, names(d), ...))
percent <- function(x) paste0(paste(sprintf("%.2f", 100 * x), collapse = " "), "%")

windows <- read.csv(data_file("nab", "windows.csv"))
for (file in unique(windows$file)) {
  d <- read.csv(data_file("nab", file))
  own <- windows[windows$file == file, ]
  # NAB leaves the first 15% of a series for learning.
  events <- anomaly.episodes(detect(d[2], reference = seq_len(0.15 * nrow(d))), d$timestamp)
  hits <- outer(events$start, own$end, "<=") & outer(events$end, substr(own$start, 1, 19), ">=")
  cat(
    "NAB", file, sum(colSums(hits) > 0), "of", nrow(own), "windows,", sum(rowSums(hits) == 0),
    "false episodes\n"
  )
}

clean <- function(n, p, phi = 0) {
  shocks <- matrix(rnorm(n * p), n) * c(1, rep(sqrt(1 - phi^2), n - 1))
  as.data.frame(matrix(stats::filter(shocks, phi, "recursive"), n))
}
cat("Clean data, 2,000 rows: no reference, then 200 and 500 reference rows\n")
for (phi in c(0, 0.9, 0.99)) {
  for (p in c(1, 8, 50)) {
    rates <- replicate(10, {
      d <- clean(2000, p, phi)
      later <- function(n) mean(detect(d, reference = 1:n)$anomaly[-(1:n)])
      c(mean(detect(d)$anomaly), later(200), later(500))
    })
    cat("  autocorrelation", phi, "variables", p, percent(rowMeans(rates)), "\n")
  }
}
paper <- sapply(c(1, 8, 50), function(p) mean(detect(clean(20000, p), method = "paper")$anomaly))
cat("The paper's method on Gaussian data, 1, 8 and 50 variables:", percent(paper), "\n")

for (phi in c(0, 0.9)) {
  planted <- rowMeans(replicate(20, {
    d <- clean(2000, 8, phi)
    d$V1[300] <- d$V1[300] + 10
    d$V2[601:700] <- d$V2[601:700] + 8
    d$V3[1201:1400] <- d$V3[1200]
    flag <- detect(d)$anomaly
    e <- clean(2000, 8, phi)
    e$V2[1:1500] <- 0.8 * e$V1[1:1500] + 0.6 * e$V2[1:1500]
    broken <- detect(e, reference = 1:1000)$anomaly[1501:2000]
    c(flag[300], mean(flag[301:320]), mean(flag[601:700]), mean(flag[1201:1400]), mean(broken))
  }))
  cat(
    "Autocorrelation", phi, "spike, its tail, shift, stuck, lost correlation:", percent(planted),
    "\n"
  )
}

d <- clean(1e6, 20, 0.5) + rnorm(1e6)
cat("1,000,000 x 20, two threads:", timed(function() detect(d, threads = 2))$seconds, "s\n")
detector <- anomaly.detector(d[1:5000, ])
row <- d[5001, ]
cat("One live row:", timed(function() for (i in 1:1000) predict(detector, row))$seconds, "ms\n")
