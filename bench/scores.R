# The errors by which the benchmarks of accuracy judge. Probabilities have a named column for each
# class.

scores <- list(
  rmse = rmse,
  log_loss = function(y, predicted) {
    -mean(log(predicted[cbind(seq_along(y), match(as.character(y), colnames(predicted)))]))
  },
  `1-auc` = function(y, predicted) {
    is_second <- as.character(y) == colnames(predicted)[2]
    wins <- sum(rank(predicted[, 2])[is_second]) - sum(seq_len(sum(is_second)))
    1 - wins / sum(is_second) / sum(!is_second)
  }
)

geometric_mean <- function(ratios) {
  exp(mean(log(ratios)))
}
