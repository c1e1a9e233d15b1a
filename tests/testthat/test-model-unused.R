# Columns that say nothing of the target, with values that cannot turn up by chance.
with_secrets <- function(table) {
  n <- nrow(table)
  table$salary <- rnorm(n, 5e4, 1e4)
  table$salary[1:3] <- c(NA, NA, 4321987.654)
  table$as_text <- sprintf("%.6f kg", runif(n, 60, 90))
  table$person <- paste("Person", sample(rep_len(sample(1e5:9e5, 40), n)))
  table$born <- .POSIXct(runif(n, 1e8, 9e8), "UTC")
  table$constant <- 17.123456
  table
}

# Whether the saved model has a value of each secret column, as a number or as text.
leaks <- function(model, table) {
  bytes <- serialize(model, NULL)
  holds <- function(pattern) length(grepRaw(pattern, bytes, fixed = TRUE)) > 0
  secrets <- table[c("salary", "as_text", "person", "born", "constant")]
  secrets$as_text <- as.double(sub(" kg", "", secrets$as_text))
  vapply(secrets, FUN.VALUE = TRUE, function(x) {
    x <- unique(x[!is.na(x)])
    if (is.character(x)) {
      return(any(vapply(x, holds, TRUE)))
    }
    x <- as.double(x)
    any(vapply(x, function(value) holds(writeBin(value, raw(), endian = "big")), TRUE)) ||
      any(vapply(substr(format(x, digits = 12, trim = TRUE), 1, 7), holds, TRUE))
  })
}

expect_discreet <- function(model, table, fewest_unused = 4) {
  leaked <- leaks(model, table)
  unused <- !names(leaked) %in% model$columns
  testthat::expect_gte(sum(unused), fewest_unused)
  testthat::expect_equal(names(which(leaked & unused)), character())
}

secret_table <- function(n, seed = 1) {
  set.seed(seed)
  table <- data.frame(matrix(runif(n * 80), n))
  table$y <- 4 * table$X1 + 4 * table$X2 + rnorm(n, sd = 0.05)
  with_secrets(table)
}

# A support vector machine suffers so much from idle inputs that the search leaves most of them out.
selective <- function(...) auto(..., learners = "svm_default")

table <- secret_table(200)
model <- selective(table, y ~ . + as.numeric(born))

test_that("a saved model holds no value of a column that it does not use", {
  expect_discreet(model, table)
  expect_true(all(leaks(table, table)))
  expect_named(model.frame(model), c("y", model$columns))
  expect_true(all(c("salary", "person", "X30") %in% all.vars(formula(model))))

  later <- secret_table(100, 2)
  later$y <- later$y + 1
  maintained <- quietly(suppressWarnings(model.maintain(model, later, trust = TRUE)))
  expect_equal(nrow(model.frame(maintained)), 300)
  expect_discreet(maintained, rbind(table, later))
  expect_equal(formula(maintained), formula(model), ignore_attr = TRUE)
})

test_that("nor does a model of several targets, of classes, of a series, or of the paper", {
  two <- selective(transform(table, z = X3 + X1), cbind(y, z) ~ .)
  expect_discreet(two, table)
  expect_true(all(c("X1", "X2", "X3") %in% names(model.frame(two))))
  classes <- transform(table, y = ifelse(X1 > X2, "good", "poor"))
  expect_discreet(auto(classes, learners = "neighbours"), table, 2)
  expect_discreet(selective(table, lags = 1), table)
  whole <- table[-(1:3), ]
  expect_discreet(fit(whole, list(c("X1", "X2"), c("X5", "salary")), runOPC = only_lm), table)
})

test_that("a table that is typed into the call stays out of the model", {
  typed <- quietly(selfx(
    y ~ a, data.frame(a = 1:8, y = c(2, 4, 5, 8, 9, 12, 15, 16), b = 987.654 * 1:8), learners = "lm"
  ))
  expect_length(grepRaw(writeBin(987.654, raw(), endian = "big"), serialize(typed, NULL)), 0)
  expect_error(update(typed), "`data` again", class = "selfx_error")
})

test_that("a summary has a range inside the data, and only labels that are options", {
  set.seed(1)
  for (size in 10^c(-9, -2, 0, 3, 12)) {
    x <- size * (3 + rnorm(50))
    ends <- summarise_column(x)$range
    expect_true(ends[1] > min(x) && ends[2] < max(x) && diff(ends) > 0.9 * diff(range(x)))
  }
  expect_equal(summarise_column(c(seq(1.004, 2, 0.01), 987654))$range, c(1.01, 980000))
  expect_equal(summarise_column(rep(c(150, 175, 200), 4))$range, c(150, 200))
  expect_equal(summarise_column(c(18, 30:40, 65))$range, c(19, 64))
  expect_equal(summarise_column(factor(rep(c("a", "b", "Ann"), c(9, 9, 1))))$labels, c("a", "b"))
  expect_null(summarise_column(factor(rep(letters, 5)))$labels)
})

test_that("settings give an unused input a middle value, and still take it where it is named", {
  best <- model.optimize(model, ~ y)$settings
  expect_equal(best$salary, median(table$salary, na.rm = TRUE), tolerance = 0.2)
  expect_true(is.na(best$person) && is.na(best$constant) && is.na(best$born))
  expect_lt(model.optimize(model, ~ y - X30)$settings$X30, 0.05)
  day <- as.POSIXct("2020-02-02", "UTC")
  asked <- model.optimize(
    model, ~ y - (person == "Bob"), fixed = list(born = day, constant = 3),
    limits = list(person = c("Bob", "Eve"), X30 = c(0.2, 0.3))
  )$settings
  expected <- list(person = "Eve", born = day, constant = 3)
  expect_equal(as.list(asked[names(expected)]), expected)
  expect_true(asked$X30 >= 0.2 && asked$X30 <= 0.3)
  expect_error(model.optimize(model, ~ y - constant), "`fixed` or `limits`", class = "selfx_error")
})

test_that("experiments spread over the unused inputs, even if the model uses none", {
  runs <- model.suggest(model, ~ y, limits = list(X30 = c(0, 1)), n = 4)$settings
  expect_equal(sort(ceiling(4 * runs$X30)), 1:4)
  expect_gt(min(runs$X1 + runs$X2), 1.4)

  set.seed(3)
  noise <- data.frame(a = runif(12), kind = c("p", "q", "r"), on = c(TRUE, FALSE), y = rnorm(12))
  mean_only <- suppressWarnings(auto(noise, learners = "lm"))
  mean_only <- without_unused_columns(replace(mean_only, "columns", list(character())))
  runs <- model.suggest(mean_only, ~ y, n = 6)$settings
  expect_equal(c(table(runs$kind), table(runs$on)), c(2, 2, 2, 3, 3), ignore_attr = TRUE)
  expect_gt(diff(range(runs$a)), 0.5 * diff(range(noise$a)))
})

test_that("an unused input keeps its part in a mixture, and stays near an input that it follows", {
  set.seed(1)
  parts <- matrix(rexp(450), 150, dimnames = list(NULL, c("a", "b", "c")))
  d <- data.frame(parts / rowSums(parts), heat = runif(150, 100, 200))
  d <- transform(d, probe = heat + rnorm(150), y = a + heat / 100 + rnorm(150, sd = 0.01))
  paper <- fit(d, list(c("a", "heat"), c("b", "c", "probe")), runOPC = only_lm)
  expect_equal(paper$columns, c("a", "heat"))
  best <- model.optimize(paper, ~ y)$settings
  runs <- rbind(best, model.suggest(paper, ~ y, n = 3)$settings)
  expect_equal(rowSums(runs[c("a", "b", "c")]), rep(1, 4), ignore_attr = TRUE)
  expect_lt(abs(best$probe - best$heat), 3)
  expect_lt(max(abs(runs$probe - runs$heat)), 25)
})
