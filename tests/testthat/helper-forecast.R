# Hourly rows of a plant whose `y` has a daily pattern, follows `feed` five hours later and the
# `plan` at once, and has errors that last.
hourly_plant <- function(n = 1500, seed = 1, start = "2024-01-01") {
  set.seed(seed)
  hour <- seq_len(n) - 1
  feed <- ar1(n + 5, 0.5)
  plan <- rep(runif(n / 6 + 1, -1, 1), each = 6)[seq_len(n)]
  data.frame(
    time = as.POSIXct(start, "UTC") + 3600 * hour, feed = feed[-(1:5)], plan, idle = rnorm(n),
    y = 50 + 3 * sin(2 * pi * hour / 24) + 2 * head(feed, n) + 2 * plan + ar1(n, 0.8)
  )
}

forecast_cache <- new.env()

# Twelve hours ahead, from the first 1,000 rows of hourly_plant().
plant_forecast <- function() {
  forecast_cache$plant <- forecast_cache$plant %||%
    auto(hourly_plant()[1:1000, ], time = "time", horizon = 12, ahead = "plan")
  forecast_cache$plant
}

# Forecasts of every kind, each with new `rows` that have all kinds of gap, and its `delay`.
forecast_cases <- function() {
  forecast_cache$cases <- forecast_cache$cases %||% lapply(1:7, function(seed) {
    record <- function(n, seed_of_rows) {
      d <- hourly_plant(n, seed_of_rows)
      d$grade <- rep(c("a", "b", "c"), each = 17, length.out = n)
      if (seed == 2) d$y[seq_len(n) %% 4 != 0] <- NA
      if (seed == 3) d <- rbind(cbind(d, line = "A"), transform(d, line = "B", y = rev(d$y) + 9))
      if (seed == 4) d$y <- cut(d$y, c(-Inf, 48, 52, Inf), c("low", "mid", "high"))
      if (seed == 5) d$z <- d$y / 2 + ar1(n, 0.5)
      if (seed == 6) d$time <- NULL
      if (seed == 7) d$time <- seq_len(n) / 2
      d
    }
    formula <- if (seed == 5) {
      cbind(y, z) ~ .
    } else if (seed == 7) {
      y ~ log(feed + 4) + plan
    } else {
      y ~ .
    }
    delay <- c(0, 3, 0, 1, 0, 2, 0)[seed]
    model <- suppressWarnings(auto(
      record(600, seed), formula, time = if (seed != 6) "time", group = if (seed == 3) "line",
      horizon = 6, delay = delay, ahead = if (seed != 6) "plan",
      effort = if (seed == 1) "normal" else "quick"
    ))
    rows <- record(260, seed + 10)
    rows$feed[c(90, 100:104)] <- NA
    rows$feed[120] <- -30
    rows$plan[130] <- NA
    rows$grade[140:141] <- c("new", NA)
    rows$y[c(150, 170:200)] <- NA
    list(model = model, rows = rows[-c(110, 215:225), ], delay = delay)
  })
  forecast_cache$cases
}
