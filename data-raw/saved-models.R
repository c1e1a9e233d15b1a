# Saves models of awkward tables, and objects that have been in service, with what they then give:
# Rscript data-raw/saved-models.R
# It uses only exported functions, so it runs against any release. The files of released formats
# are never changed.

library(selfX)
set.seed(1)
n <- 140
d <- data.frame(
  t = format(.POSIXct(21600 * rep(seq_len(n / 2), each = 2), "UTC")), line = c("north", "south"),
  a = rnorm(n), b = rlnorm(n), tag = sample(letters[1:8], n, TRUE), gap = rnorm(n),
  wait = as.difftime(runif(n, 1, 5), units = "hours")
)
d$text <- paste(chartr(".", ",", round(runif(n, 1, 9), 2)), "bar")
d$y <- 2 * c(0, 0, d$a[1:(n - 2)]) + rep(cumsum(rnorm(n / 2, sd = 0.5)), each = 2) +
  3 * sin(pi * rep(seq_len(n / 2), each = 2) / 2) + rnorm(n, sd = 0.1)
d$z <- 2 * d$a + log(d$b) + match(d$tag, letters) + as.numeric(d$wait) + rnorm(n, sd = 0.1)
d$gap[1:30] <- NA
d$a[c(7, 33)] <- c(41, -38)
d$z[c(7, 33)] <- d$z[c(8, 34)]
new <- transform(d, tag = replace(tag, 1:2, c("unseen", NA)), b = replace(b, 3, NA))
square <- function(v) v * v

quick <- function(...) selfx(..., effort = "quick")
lines <- quick(y ~ a, d[41:110, ], time = "t", group = "line", lags = 2, delay = 1)
plain <- modeling.owa(d[41:80, ], c("a", "b", "wait"), "z", list(runLM = TRUE), quiet = TRUE)
signals <- d[41:140, c("a", "b", "wait")]
objects <- list(
  labels = quick(z ~ a + b + tag + gap + wait + text, d[1:70, ]),
  terms = quick(log(z + 5) ~ poly(a, 2) + square(b):wait + line:tag, d[41:100, ]),
  blend = selfx(z ~ a + b + wait, d[41:65, ]),
  lines = model.maintain(lines, transform(d[105:140, ], y = y + 1), trust = TRUE),
  corrected = model.maintain(plain, transform(d[81:140, ], z = z + 9), trust = TRUE),
  one_fold = modeling.owa(d[41:70, ], c("a", "b"), "z", list(runSVM = TRUE), refit = FALSE),
  detector = update(anomaly.detector(signals[1:60, ]), signals[61:100, ]),
  normalization = normalization.owa(signals),
  clustering = clustering.owa(signals, k = 3),
  equation = equation.discovery(d[41:100, ], c("b", "wait"), "z", effort = "quick")
)
saved <- list(
  data = new, objects = objects, predictions = lapply(objects, predict, new),
  selection = pca.fa.owa(d[41:140, c("a", "b", "y")], k = 1)
)
file <- sprintf("tests/testthat/fixtures/saved-models-%d.rds", plain$format_version)
saveRDS(saved, file, compress = "xz")
