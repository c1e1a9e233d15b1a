# The tables from which bench/portfolio.R learns: the suites, some of R's data sets, and simulated
# plants. A source gives a table whose target is `y`.

from_file <- function(...) {
  function() {
    d <- read.csv(data_file(...), stringsAsFactors = TRUE)
    d[!names(d) %in% c("fold", "test")]
  }
}

from_package <- function(package, name, target, without = NULL) {
  function() {
    d <- as.data.frame(get(utils::data(list = name, package = package, envir = environment())))
    names(d)[names(d) == target] <- "y"
    droplevels(d[!is.na(d$y), !names(d) %in% without])
  }
}

as_classes <- function(source) {
  function() {
    d <- source()
    replace(d, "y", list(factor(d$y)))
  }
}

suite_sources <- function(suite, without = NULL) {
  names <- setdiff(read.csv(data_file(paste0(suite, "-peers.csv")))$dataset, without)
  sapply(names, function(name) from_file(suite, paste0(name, ".csv")))
}

real_sources <- function() {
  c(
    # TabArena has these two as well.
    suite_sources("suite", without = c("airfoil", "concrete")),
    lapply(suite_sources("classes"), as_classes), suite_sources("tabarena"),
    turbine = function() {
      d <- read.csv(data_file("gas_turbine", "gt_2013.csv"))
      data.frame(d[!names(d) %in% c("CO", "NOX")], y = d$NOX)
    },
    boston = from_package("mlbench", "BostonHousing", "medv"),
    ozone = from_package("mlbench", "Ozone", "V4"),
    servo = from_package("mlbench", "Servo", "Class"),
    diamonds = from_package("ggplot2", "diamonds", "price"),
    quakes = from_package("datasets", "quakes", "mag"),
    cars = from_package("ggplot2", "mpg", "hwy", "cty"),
    pima = from_package("mlbench", "PimaIndiansDiabetes", "diabetes"),
    satellite = from_package("mlbench", "Satellite", "classes"),
    ionosphere = from_package("mlbench", "Ionosphere", "Class"),
    vowel = from_package("mlbench", "Vowel", "Class", "V1"),
    votes = from_package("mlbench", "HouseVotes84", "Class"),
    deaths = as_classes(from_package("survival", "flchain", "death", c("chapter", "futime")))
  )
}

simulated_rows <- 8000

# Each takes a matrix of correlated normal inputs, and gives the table with a `y` without noise.
plants <- list(
  reactor = function(z) {
    d <- data.frame(exp(0.4 * z[, 1:4]), 350 + 12 * z[, 5], z[, 6:9])
    rate <- exp(20 - 7000 / d[[5]]) * (d[[3]] / d[[4]])^0.7
    data.frame(d, y = 1 - exp(-rate * d[[1]] / d[[2]]))
  },
  exchanger = function(z) {
    d <- data.frame(80 + 10 * z[, 1], 70 + 9 * z[, 1] + 2 * z[, 2], exp(0.3 * z[, 3:12]))
    data.frame(d, y = (d[[1]] - d[[2]]) * d[[3]] * d[[4]]^0.3 + 3 * d[[5]] / d[[6]])
  },
  sparse = function(z) data.frame(z, y = drop(z[, 1:6] %*% (6:1))),
  steps = function(z) {
    y <- 2 * (z[, 1] > 0.5) + (z[, 2] > 0) * z[, 3] + floor(z[, 4]) / 2 + (z[, 5] * z[, 6] > 0.3)
    data.frame(z[, 1:12], y)
  },
  ridges = function(z) {
    directions <- matrix(sin((1:40)^2), 10) / 2
    data.frame(z[, 1:10], y = drop(tanh(z[, 1:10] %*% directions)^2 %*% c(2, -1, 1, 1)))
  },
  grades = function(z) {
    labels <- lapply(c(3, 5, 12, 40), function(count) sample(count, nrow(z), TRUE, 1 / 1:count))
    y <- sin(labels[[4]]^2) + cos(labels[[3]]^2) * z[, 1] + (labels[[1]] == labels[[2]]) + z[, 2]
    data.frame(z[, 1:5], label = lapply(labels, function(k) paste0("g", k)), y)
  }
)

# The noise has `noise` times the spread of the signal. With `classes`, the sum is cut into so many.
simulated_source <- function(plant, noise, classes = 0) {
  function() {
    z <- matrix(rnorm(40 * simulated_rows), simulated_rows) * 0.9 + 0.45 * rnorm(simulated_rows)
    d <- plants[[plant]](z)
    d$y <- d$y + rnorm(simulated_rows, sd = noise * sd(d$y))
    if (classes > 0) d$y <- cut(rank(d$y)^2, classes, labels = letters[seq_len(classes)])
    d
  }
}

simulated_sources <- function() {
  c(
    Map(simulated_source, names(plants), c(0.1, 0.25, 0.6, 0.3, 0.15, 0.5)),
    classes = Map(simulated_source, names(plants), c(0.3, 0.1, 0.3, 0.5, 0.3, 0.3), c(2, 3))
  )
}

most_test_rows <- 2000

# The `train` and `test` rows of a source, for about so many training `rows`. A quarter of a short
# source is kept for the test. Copies are dropped, since the portfolio is for rows that are new.
split_table <- function(source, rows, seed) {
  set.seed(seed)
  d <- unique(source())
  d <- d[sample(nrow(d)), ]
  train <- seq_len(min(rows, round(0.75 * nrow(d))))
  test <- utils::head(d[-train, ], most_test_rows)
  list(train = droplevels(d[train, ]), test = test[!is.factor(d$y) | test$y %in% d$y[train], ])
}
