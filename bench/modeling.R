# The whole default call against the paper's R libraries: Rscript bench/modeling.R DATA

source("bench/common.R")
set.seed(1)

whole_call <- function(d, threads = 2) {
  function() {
    set.seed(1)
    modeling.owa(d, setdiff(names(d), c("y", "fold")), "y", threads = threads, quiet = TRUE)
  }
}

# The nine calls of Table 3 that are in stats, nnet, e1071 and randomForest.
table_3 <- function(train, test) {
  x <- train[names(train) != "y"]
  forest <- randomForest::randomForest
  shortened <- function(...) forest(x, train$y, ntree = which.min(forest(x, train$y, ...)$mse), ...)
  models <- list(
    glm(y ~ ., data = train),
    lm(y ~ ., train),
    nnet::nnet(x, train$y, size = 10, trace = FALSE),
    nnet::nnet(x, train$y, size = 30, linout = TRUE, maxit = 5000, trace = FALSE),
    e1071::svm(y ~ ., train),
    e1071::svm(y ~ ., train, cost = 10, gamma = 0.01),
    shortened(),
    shortened(importance = TRUE, proximity = TRUE),
    forest(y ~ ., train, importance = TRUE, proximity = TRUE)
  )
  lapply(models, predict, test[names(x)])
}

ccpp <- read.csv(data_file("suite", "ccpp.csv"))
memory <- extra_memory(function() cat("ccpp:", timed(whole_call(ccpp), 1)$seconds, "s, "))
cat("peak memory of the R process", round(memory[["peak"]]), "MB\n")

sets <- list(c("cyl", "disp", "wt"), names(mtcars)[-1])
cat("mtcars:", timed(function() modeling.owa(mtcars, sets, "mpg", quiet = TRUE))$seconds, "s\n")

model <- timed(function() selfx(mpg ~ ., mtcars), 1)$value
row <- mtcars[1, ]
cat("One row's predict():", timed(function() for (i in 1:1000) predict(model, row))$seconds, "ms\n")

concrete <- read.csv(data_file("suite", "concrete.csv"))
two <- timed(whole_call(concrete), 5)
one <- timed(whole_call(concrete, 1), 5)
cat(sprintf("concrete: two threads are %.2f times as fast as one\n", one$seconds / two$seconds))

raw <- concrete[names(concrete) != "fold"]
unit <- function(v) (v - min(v)) / diff(range(v))
peer <- timed(times = 1, function() {
  for (d in list(raw, as.data.frame(scale(raw)), as.data.frame(lapply(raw, unit)))) {
    for (k in 1:5) table_3(d[concrete$fold != k, ], d[concrete$fold == k, ])
  }
})
report_ratio("concrete, whole call", two, peer)
