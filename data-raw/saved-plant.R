# Saves objects that were fitted to a plant's faulty tables, with what they then give:
# Rscript data-raw/saved-plant.R
# It uses only exported functions, so it runs against any release from 3.0.0 on. The files of
# released formats are never changed.

library(selfX)
set.seed(1)
n <- 300
wander <- function(n) as.numeric(stats::filter(rnorm(n), 0.9, "recursive"))
d <- data.frame(t = .POSIXct(600 * seq_len(n), "UTC"), a = 50 + wander(n), b = 20 + wander(n))
d$y <- d$a + c(20, d$b[-n]) + rnorm(n, sd = 0.1)
d$z <- d$a - d$b + rnorm(n, sd = 0.1)
d$grade <- ifelse(d$a + rnorm(n, sd = 0.5) > 50, "thick", "thin")
d$mode <- rep(c("day", "night"), each = 50)
samples <- seq(1, n, 6)
results <- d$a[samples] + cumsum(rnorm(length(samples), 0.5, 0.5))
d$held <- stats::approx(samples, results, seq_len(n), "constant", rule = 2)$y
d$joined <- stats::approx(samples, results, seq_len(n), rule = 2)$y
d$coded <- replace(d$a, c(5, 60, 90, 150, 280), -200)
d$gauge <- d$a + rnorm(n, sd = 0.2)
d$flow <- replace(d$a, c(41:70, 251:260), 0)
d$yield <- ifelse(d$flow == 0, 0, d$z)

training <- d[1:200, ]
quick <- function(formula, ...) selfx(formula, training, ..., learners = "ridge")
objects <- list(
  labels = quick(z ~ a + b + grade),
  classes = selfx(grade ~ a + b, training, learners = "logistic"),
  targets = quick(cbind(y, z) ~ a + b),
  lags = quick(y ~ a + b, time = "t", lags = 2, delay = 2),
  held = quick(held ~ a, time = "t", lags = 1, delay = 2),
  joined = quick(joined ~ a, time = "t", delay = 2),
  shutdown = quick(yield ~ flow + b),
  codes = quick(z ~ coded + b),
  maintained = model.maintain(quick(z ~ a + b), transform(d[201:260, ], z = z + 2), trust = TRUE),
  detector = update(anomaly.detector(training, c("coded", "b"), time = "t"), d[201:220, ]),
  modes = anomaly.detector(training, c("a", "b"), mode = "mode"),
  fusion = signals.fuse(training, c("a", "gauge"))
)

# The new rows have codes that training never saw, and laboratory values as they were sampled.
new <- d[221:300, ]
new$gauge[10] <- -9999
new$b[20] <- 32767
new[-seq(3, 80, 6), c("held", "joined")] <- NA
saved <- list(data = new, objects = objects, predictions = lapply(objects, predict, new))
file <- sprintf("tests/testthat/fixtures/saved-plant-%d.rds", objects$lags$format_version)
saveRDS(saved, file, compress = "xz")
