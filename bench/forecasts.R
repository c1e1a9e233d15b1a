# Forecasts on plant records, beside the better of direct LightGBM and ARIMA at each lead, and their
# time beside a soft sensor's: Rscript bench/forecasts.R DATA [EFFORT] [RECORD...]

source("bench/common.R")
arguments <- commandArgs(trailingOnly = TRUE)
effort <- c(arguments[-1], "normal")[1]
leads <- c(1, 6, 24)

read_turbine <- function(year) read.csv(data_file("gas_turbine", paste0("gt_", year, ".csv")))
records <- list(
  steel = list(
    table = read.csv(data_file("steel_energy.csv")), formula = Usage_kWh ~ ., time = "date",
    peer = c(8.51, 14.2, 17.6)
  ),
  air = list(
    table = read.csv(data_file("air_quality.csv")), formula = CO.GT. ~ ., time = "time",
    peer = c(0.638, 1.05, 1.16)
  ),
  turbine = list(
    table = do.call(rbind, lapply(2011:2015, read_turbine)), formula = NOX ~ .,
    peer = c(4.77, 7.06, 7.64)
  ),
  debutanizer = list(
    table = read.csv(data_file("debutanizer.csv")), formula = y ~ ., peer = c(0.005, 0.045, 0.182)
  )
)
if (length(arguments) > 2) records <- records[arguments[-(1:2)]]

judge <- function(record) {
  d <- record$table
  y <- as.numeric(chartr(",", ".", d[[all.vars(record$formula)[1]]]))
  y[y == -200] <- NA
  later <- seq_along(y) > floor(0.7 * nrow(d))
  fit <- function(...) {
    set.seed(1)
    suppressWarnings(suppressMessages(
      selfx(record$formula, d[!later, ], time = record$time, effort = effort, ...)
    ))
  }
  model <- NULL
  seconds <- cpu_seconds(model <- fit(horizon = max(leads)))
  sensor_seconds <- cpu_seconds(fit(lags = 12, delay = 1))
  scored <- later & !is.na(y)
  by_lead <- vapply(seq_len(max(leads)), FUN.VALUE = numeric(2), function(lead) {
    said <- suppressWarnings(suppressMessages(predict(model, d, "prediction", horizon = lead)))
    c(rmse(y[scored], said[scored, "fit"]), mean((y >= said[, "lwr"] & y <= said[, "upr"])[scored]))
  })
  c(
    rmse = by_lead[1, leads], ratio = by_lead[1, leads] / record$peer,
    reported = model$metrics_by_lead$RMSE[leads] / by_lead[1, leads], cover = range(by_lead[2, ]),
    cpu_s = seconds, of_sensor = seconds / sensor_seconds
  )
}

results <- t(vapply(records, judge, numeric(13)))
print(signif(results, 3))
ratios <- results[, startsWith(colnames(results), "ratio")]
cat(sprintf(
  "Error over the best peer's: %.3f, at worst %.3f\n", exp(mean(log(ratios))), max(ratios)
))
