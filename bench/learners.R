# Single learners against their R peers, on one thread: Rscript bench/learners.R

source("bench/common.R")
set.seed(1)
train <- friedman(4000)
test <- friedman(4000)

ours <- function(learner, normalisation = "none", options = list()) {
  member <- selfX:::new_member(
    selfX:::new_method(learner, options, normalisation), list(columns = 1:10)
  )
  members <- selfX:::fit_members(list(member), bare_problem(train, seed = 1L))
  structure(
    selfX:::predict_members(members, test$x, 1)[, 1],
    iterations = members[[1]]$pipeline$state$iterations
  )
}

errors <- function(a, b) {
  sprintf("test RMSE %.3f against %.3f", rmse(test$y, a$value), rmse(test$y, b$value))
}

a <- timed(function() ours("rf_regression"))
b <- timed(function() {
  forest <- ranger::ranger(x = train$x, y = train$y, num.threads = 1, mtry = 3, min.node.size = 5)
  predict(forest, test$x, num.threads = 1)$predictions
})
report_ratio("Forest, 500 trees / ranger", a, b, errors(a, b))

a <- timed(function() ours("svm_default"))
b <- timed(function() predict(e1071::svm(train$x, train$y, fitted = FALSE), test$x))
gap <- max(abs(a$value - b$value)) / sd(train$y)
report_ratio("SVR / e1071", a, b, sprintf("predictions within %.4f sd", gap))

a <- timed(function() ours("nnet_tuned", options = list(iterations = 500, tolerance = 0)))
b <- timed(function() {
  net <- nnet::nnet(train$x, train$y, size = 30, linout = TRUE, maxit = 500, trace = FALSE)
  stopifnot(net$convergence == 1)
  predict(net, test$x)
})
stopifnot(attr(a$value, "iterations") == 500)
report_ratio("Network, 500 iterations / nnet", a, b, errors(a, b))
