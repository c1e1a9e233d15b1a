# selfx() on the suite of classes, against the peers' scores on the same outer folds:
# Rscript bench/classes.R DATA [EFFORT]

source("bench/common.R")
log_loss <- function(model, test) {
  probabilities <- predict(model, test, type = "prob")
  own <- match(as.character(test$y), colnames(probabilities))
  -mean(log(probabilities[cbind(seq_along(own), own)]))
}
run_suite("classes", log_loss, function(d) transform(d, y = factor(d$y)))
