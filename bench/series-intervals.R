# 90% intervals on the later rows of plant records, with and without the target's own past, and
# after the analyser has stopped: Rscript bench/series-intervals.R DATA

source("bench/common.R")

air <- read.csv(data_file("air_quality.csv"))
air$CO.GT. <- as.numeric(chartr(",", ".", air$CO.GT.))
records <- list(
  debutanizer = list(read.csv(data_file("debutanizer.csv")), y ~ .),
  sru_h2s = list(head(read.csv(data_file("sru.csv")), 5000), y1 ~ . - y2),
  sru_so2 = list(head(read.csv(data_file("sru.csv")), 5000), y2 ~ . - y1),
  gas_furnace = list(read.csv(data_file("gas_furnace.csv")), CO2 ~ .),
  turbine = list(head(read.csv(data_file("gas_turbine", "gt_2012.csv")), 4000), NOX ~ . - CO),
  air_quality = list(head(air[grepl("^(PT08|CO)", names(air))], 4000), CO.GT. ~ .)
)

# The cover, and the interval score of Gneiting and Raftery in standard deviations of the target.
judge <- function(model, given, y, rows) {
  ends <- suppressWarnings(suppressMessages(predict(model, given, "prediction")))[rows, -1]
  missed <- pmax(ends[, 1] - y[rows], y[rows] - ends[, 2], 0)
  score <- mean(ends[, 2] - ends[, 1] + 20 * missed, na.rm = TRUE) / sd(y, na.rm = TRUE)
  c(cover = mean(missed == 0, na.rm = TRUE), score = score)
}

on_split <- function(share, record) {
  d <- record[[1]]
  target <- all.vars(record[[2]])[1]
  y <- replace(d[[target]], d[[target]] == -200, NA)
  later <- which(seq_along(y) > share * length(y))
  fit <- function(...) {
    set.seed(1)
    suppressWarnings(suppressMessages(selfx(record[[2]], d[-later, ], effort = "quick", ...)))
  }
  sensor <- fit(lags = 8, delay = 6)
  stopped <- d
  stopped[later, target] <- NA
  c(
    inputs = judge(fit(lags = 8), d, y, later), known = judge(sensor, d, y, later),
    stopped = judge(sensor, stopped, y, later)
  )
}

results <- t(sapply(records, function(record) rowMeans(sapply(c(0.55, 0.71), on_split, record))))
print(round(rbind(results, mean = colMeans(results)), 3))
