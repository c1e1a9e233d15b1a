member_with <- function(d, learner, options = list(), coded = integer(), ...) {
  x <- as.matrix(d[names(d) != "y"])
  cleaning <- list(fenced = integer(), coded = coded)
  feature_set <- list(columns = seq_len(ncol(x)), cleaning = cleaning)
  member <- new_member(new_method(learner, options, ...), feature_set)
  fit_members(list(member), bare_problem(x, d$y))
}

error_on <- function(members, d) {
  rmse(d$y, predict_members(members, as.matrix(d[names(d) != "y"]), 1))
}

amounts <- function(n, law) {
  d <- as.data.frame(matrix(exp(rnorm(6 * n, sd = 0.4)), n))
  transform(d, y = law(d) + rnorm(n, sd = 0.05))
}

test_that("the ratio, product or difference that a target follows is found, and helps trees", {
  set.seed(1)
  laws <- list(
    ratio = function(d) sin(3 * d$V2 / d$V5), product = function(d) sin(3 * d$V2 * d$V5),
    difference = function(d) sin(4 * (d$V2 - d$V5))
  )
  for (operation in names(laws)) {
    train <- amounts(500, laws[[operation]])
    members <- member_with(train, "gbm", made = 4)
    first <- describe_members(members)[[1]]$made[[1]]
    expect_equal(first$operation, operation)
    expect_setequal(first$columns, c(2, 5))
    fresh <- amounts(1000, laws[[operation]])
    expect_lt(error_on(members, fresh), 0.8 * error_on(member_with(train, "gbm"), fresh))
  }
})

test_that("an additive target gets hardly any, and a zero or a negative amount stays finite", {
  set.seed(1)
  made <- replicate(10, simplify = FALSE, {
    d <- amounts(300, function(d) d$V1 + log(d$V2) + 10 * rnorm(300))
    describe_members(member_with(d, "ridge", made = 8))[[1]]$made
  })
  expect_lt(mean(lengths(made)), 1)
  members <- member_with(amounts(300, function(d) d$V1 / d$V2), "ridge", made = 4)
  odd <- rbind(rep(0, 6), rep(-1, 6), c(1, 0, 1, 1, 1, 1))
  expect_lt(max(abs(predict_members(members, odd, 1))), 20)
})

test_that("a number is compared with the mean of its label", {
  set.seed(1)
  usual <- runif(30, 0, 20)
  loads <- function(n) {
    job <- sample(30, n, TRUE) + 0
    excess <- rnorm(n)
    data.frame(job, load = usual[job] + excess, y = excess + job %% 2 + usual[job] / 10)
  }
  train <- loads(900)
  fresh <- loads(1000)
  error <- function(...) error_on(member_with(train, "extra_trees", coded = 1L, ...), fresh)
  expect_lt(error(made = 4), 0.85 * error())
})

test_that("waves let a network follow the steps of one input", {
  set.seed(1)
  stairs <- function(n) {
    d <- data.frame(a = runif(n), b = runif(n))
    transform(d, y = floor(9 * d$a) %% 2 + d$b + rnorm(n, sd = 0.05))
  }
  train <- stairs(800)
  fresh <- stairs(1000)
  error <- function(...) error_on(member_with(train, "dense", list(networks = 1, ...)), fresh)
  expect_lt(error(waves = 8, frequency = 1), 0.7 * error())
})

test_that("a member is the average of its fits, and is explained and exported as one", {
  set.seed(1)
  d <- amounts(700, function(d) sin(3 * d$V2 / d$V5) + (d$V1 > 1))
  d$kind <- letters[ceiling(8 * rank(d$V1 + rnorm(700, sd = 0.2)) / 700)]
  model <- auto(d, effort = "normal")
  expect_match(summary(model)$steps, "the ratio of `V[25]` and `V[25]`", all = FALSE)
  expect_exports(model, rbind(d[1:50, ], transform(d[1:3, ], V2 = c(0, -1, NA), kind = "new")))

  member <- replace(model$members[[1]], "weight", 1)
  others <- member$pipeline$others
  expect_gt(length(others), 0)
  alone <- function(pipeline) {
    pipeline <- pipeline[!names(pipeline) %in% c("others", "other_share")]
    predict_members(list(replace(member, "pipeline", list(pipeline))), model$kept$x, 1)
  }
  share <- member$pipeline$other_share
  expected <- (1 - share * length(others)) * alone(member$pipeline) +
    share * Reduce(`+`, lapply(others, alone))
  expect_equal(predict_members(list(member), model$kept$x, 1), expected)
})

test_that("every listed setting of the portfolio is one that its learner takes", {
  for (file in c("portfolio.csv", "portfolio-long.csv")) {
    listed <- read.csv(system.file(file, package = "selfX"))
    expect_true(all(table(listed$target, listed$effort, listed$most_rows) > 1))
    for (item in as_items(listed)) {
      expect_silent(check_learner_options(setNames(list(item$options), item$learner)))
    }
  }
})
