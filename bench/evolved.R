# Evolved ensembles on the problems of Bukhtoyarov and Semenkin: Rscript bench/evolved.R DATA
# The error is 100 x the mean absolute error / the target's range, on fresh rows, over ten seeds.

source("bench/common.R")

problem <- function(rows, inputs, range, f, paper) {
  draw <- function(n) {
    x <- matrix(runif(n * inputs, range[1], range[2]), n)
    list(x = x, y = f(x))
  }
  list(paper = paper, splits = function() list(list(train = draw(rows), test = draw(rows))))
}
slump <- read.csv(data_file("concrete_slump.csv"))
problems <- list(
  `1` = problem(150, 1, c(-4, 3), function(x) sin(x[, 1]), 0.855),
  `2` = problem(150, 2, c(-4, 3), function(x) rowSums(x^2 * sin(x)), 3.037),
  `3` = problem(200, 3, c(1, 20), function(x) x[, 1] * x[, 2] / x[, 3]^2, 1.389),
  `4` = problem(200, 2, c(-2, 3), function(x) 100 * (x[, 2] - x[, 1]^2)^2 - (1 - x[, 1])^2, 5.036),
  slump = list(paper = 3.521, splits = function() {
    fold <- sample(rep_len(1:5, nrow(slump)))
    part <- function(rows) list(x = as.matrix(slump[rows, 2:8]), y = slump[rows, 11])
    lapply(1:5, function(k) list(train = part(fold != k), test = part(fold == k)))
  })
)

# One fit, without the cross-validation that modeling.owa() would put around it.
internal <- asNamespace("selfX")
errors <- function(split) {
  members <- list(
    internal$new_member(
      internal$new_method("evolved"), list(columns = seq_len(ncol(split$train$x)))
    )
  )
  fit <- timed(
    function() internal$fit_members(members, bare_problem(split$train, threads = 2))[[1]], 1
  )
  predicted <- sapply(1:3, function(output) {
    internal$predict_members(list(replace(fit$value, "output", output)), split$test$x, 1)
  })
  span <- diff(range(split$train$y, split$test$y))
  c(100 * colMeans(abs(predicted - split$test$y)) / span, fit$seconds)
}
for (name in names(problems)) {
  set.seed(1)
  splits <- unlist(replicate(10, problems[[name]]$splits(), simplify = FALSE), recursive = FALSE)
  e <- rowMeans(sapply(splits, errors))
  cat(sprintf(
    "%-5s formula %.3f%% (%.2f of the paper's), average %.3f%%, best network %.3f%%, %.1f s\n",
    name, e[1], e[1] / problems[[name]]$paper, e[2], e[3], e[4]
  ))
}
