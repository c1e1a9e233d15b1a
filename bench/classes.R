# selfx() on the suite of classes, against the peers' scores on the same outer folds:
# Rscript bench/classes.R DATA [EFFORT]

source("bench/common.R")
source("bench/scores.R")
log_loss <- function(model, test) scores$log_loss(test$y, predict(model, test, type = "prob"))
run_suite("classes", log_loss, function(d) transform(d, y = factor(d$y)))
