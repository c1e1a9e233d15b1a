# Stores LightGBM's predictions for the test of boosting: Rscript data-raw/lightgbm.R

source("tests/testthat/helper-data.R")
set.seed(1)
d <- friedman(1500, 6)
x <- as.matrix(d[1:6])
train <- 1:1300
settings <- list(
  objective = "l2", learning_rate = 0.08, max_depth = 4, min_data_in_leaf = 3, lambda_l2 = 2,
  bagging_fraction = 0.7, bagging_freq = 1, feature_fraction_bynode = 0.6, num_threads = 1,
  verbose = -1
)
peer <- lightgbm::lgb.train(settings, lightgbm::lgb.Dataset(x[train, ], label = d$y[train]), 150)
answers <- data.frame(predicted = round(predict(peer, x[-train, ]), 3))
write.csv(answers, "tests/testthat/fixtures/lightgbm.csv", row.names = FALSE)
