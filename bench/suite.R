# selfx() on the accuracy suite, against the peers' scores on the same outer folds:
# Rscript bench/suite.R DATA [EFFORT]

source("bench/common.R")
run_suite("suite", function(model, test) rmse(test$y, predict(model, test)))
