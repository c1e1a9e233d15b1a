# Saves one small object of each kind with its predictions: Rscript data-raw/saved-objects.R
# Run it once for each new format version. The files of released versions are never changed.

library(selfX)
set.seed(1)
d <- data.frame(
  t = .POSIXct(21600 * 1:90, "UTC"), a = rnorm(90), b = rexp(90), g = rep(letters[1:9], 10)
)
d$y <- 2 * c(0, d$a[-90]) + cumsum(rnorm(90, sd = 0.5)) + 3 * sin(pi * 1:90 / 2) +
  rnorm(90, sd = 0.1)
d$z <- 4 * d$a + d$a^2 + d$b + 3 * (d$g == "c") + rnorm(90, sd = 0.05)
few <- d[1:16, ]

# One model with a member for every learner.
internal <- asNamespace("selfX")
learners <- modeling.owa(few, c("a", "b"), "z", list(runLM = TRUE), quiet = TRUE)
small <- list(trees = 2, rounds = 3, networks = 2, hidden = 2, pool = 3, population = 4, rules = 3)
engines <- unique(subset(internal$catalogue()$entries, takes_numbers)$engine)
members <- lapply(engines, function(engine) {
  method <- internal$new_method(engine, small, "zscore")
  internal$new_member(method, list(columns = 1:2), weight = 1 / length(engines))
})
learners$members <- internal$fit_members(members, internal$kept_problem(learners, 1))
learners <- internal$sealed(learners)

sensor <- selfx(y ~ a, d[1:60, ], "t", lags = 2, delay = 1, effort = "quick")
objects <- list(
  learners = learners,
  selfx = selfx(z ~ a + log(b) + g, d[1:36, ], effort = "quick"),
  sensor = model.maintain(sensor, d[55:90, ]),
  detector = anomaly.detector(d, c("a", "b")),
  normalization = normalization.owa(d[c("a", "b")]),
  clustering = clustering.owa(transform(d, a = a + 20 * (g < "e")), c("a", "b")),
  equation = equation.discovery(d, c("a", "b"), "z", effort = "quick")
)
saved <- list(
  data = d, objects = objects, predictions = lapply(objects, predict, d),
  selection = relief.owa(d, c("a", "b"), "z", k = 1), grammar = equation.grammar("a * exp(b)")
)
file <- sprintf("tests/testthat/fixtures/saved-%d.rds", learners$format_version)
saveRDS(saved, file, compress = "xz")
