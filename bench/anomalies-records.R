# The detector on real records, with its defaults: Rscript bench/anomalies-records.R DATA
# It runs on any version of selfX, so R_LIBS can point at an earlier one for comparison.

source("bench/common.R")
read <- function(..., sep = ",") read.csv(data_file(...), sep = sep)
judge <- function(reference, rows) {
  suppressWarnings(suppressMessages(predict(anomaly.detector(reference), rows)))
}

# The flags of the rows after the first `n`, beside the `truth`, which is NA where it is not scored.
after <- function(d, n, truth = FALSE) {
  data.frame(flag = judge(d[1:n, ], d[-(1:n), ])$anomaly, truth = rep_len(truth, nrow(d))[-(1:n)])
}

score <- function(name, runs) {
  false_episodes <- sum(vapply(runs, FUN.VALUE = 0, function(run) {
    flagged <- which(run$flag & !is.na(run$truth))
    sum(!tapply(run$truth[flagged], cumsum(diff(c(-Inf, flagged)) > 6), any))
  }))
  all <- na.omit(do.call(rbind, runs))
  cat(sprintf(
    "%-12s found %5.1f%%  false alarms %5.2f%%  F1 %.3f  false episodes per 1,000 rows %.1f\n",
    name, 100 * mean(all$flag[all$truth]), 100 * mean(all$flag[!all$truth]),
    2 * sum(all$flag & all$truth) / sum(all), 1000 * false_episodes / sum(!all$truth)
  ))
}

score("SKAB", lapply(list.files(data_file("skab", "valve1")), function(file) {
  d <- read("skab", "valve1", file, sep = ";")
  after(d[2:9], 400, d$anomaly == 1)
}))
normal <- read("tep", "d00.csv")
score("TEP", lapply(c(0, 1, 4, 5, 11, 14), function(fault) {
  d <- rbind(normal, read("tep", sprintf("d%02d_te.csv", fault)))
  after(d, 500, if (fault == 0) FALSE else ifelse(seq_len(nrow(d)) > 660, TRUE, NA))
}))
d <- read("batadal", "2016.csv")
normal <- read("batadal", "reference.csv")
score("BATADAL", list(data.frame(flag = judge(normal[2:44], d[2:44])$anomaly, truth = d$event > 0)))
d <- rbind(read("gecco", "autumn_1.csv"), read("gecco", "autumn_2.csv"))
score("GECCO", list(after(d[1:9], 14400, ifelse(is.na(d$Tp), NA, d$event > 0))))
score("3W", lapply(list.files(data_file("3w")), function(file) {
  d <- read("3w", file)
  after(d[names(d) != "event"], floor(0.6 * sum(d$event == 0, na.rm = TRUE)), d$event > 0)
}))
years <- lapply(sprintf("gt_%d.csv", 2011:2015), function(file) read("gas_turbine", file))
score("turbine", list(after(do.call(rbind, years), nrow(years[[1]]))))
score("SRU", list(after(read("sru.csv"), 3000)))
score("debutanizer", list(after(read("debutanizer.csv"), 800)))
score("pump", list(after(read("skab", "anomaly-free.csv", sep = ";")[-1], 2000)))

# Faults of 50 rows in the turbine's first year, after a reference of 5,000 rows.
year <- years[[1]]
detector <- anomaly.detector(year[1:5000, ])
clean <- predict(detector, year[-(1:5000), ])$anomaly
faults <- list(
  bias = function(x, sd) x + sd, large = function(x, sd) x - 3 * sd,
  oscillation = function(x, sd) x + sd * sin(seq_along(x)),
  noise = function(x, sd) x + rnorm(50, sd = sd)
)
set.seed(1)
trials <- expand.grid(fault = names(faults), signal = names(year), start = c(5300, 6000, 6700))
signals <- as.character(trials$signal)
right <- mapply(trials$fault, signals, trials$start, FUN = function(f, j, start) {
  rows <- start + 1:50
  year[rows, j] <- faults[[f]](year[rows, j], sd(year[[j]]))
  found <- predict(detector, year[-(1:5000), ])[rows - 5000, ]
  blame <- found$variable[found$anomaly & !clean[rows - 5000]]
  if (length(blame) > 0) names(which.max(table(blame))) == j else NA
})
cat("Injected faults:", sum(!is.na(right)), "of", length(right), "found;", sum(right, na.rm = TRUE))
cat(" blamed rightly\n")

# Ramps of 3 sd over 5,000 rows, noticed in most of their last 500 rows.
ramps <- function(d, n) {
  detector <- anomaly.detector(d[1:n, ])
  vapply(names(d), FUN.VALUE = TRUE, function(j) {
    rows <- d[n + 1:5000, ]
    rows[[j]] <- rows[[j]] + 3 * sd(d[1:n, j]) * (1:5000) / 5000
    found <- tail(predict(detector, rows), 500)
    mean((found$anomaly & found$variable == j) | (found[["shifted"]] %||% "") %in% j) > 0.5
  })
}
`%||%` <- rlang::`%||%`
pump <- read("skab", "anomaly-free.csv", sep = ";")[-1]
noticed <- c(ramps(do.call(rbind, years), 7411), ramps(pump, 2000), ramps(read("sru.csv"), 3000))
cat("Slow ramps:", sum(noticed), "of", length(noticed), "noticed\n")
