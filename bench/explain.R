# Explanations beside shap over the exported model, and latent variables beside prcomp() and the pls
# package: Rscript bench/explain.R [ROWS]

source("bench/common.R")
rows <- as.integer(c(commandArgs(trailingOnly = TRUE), 1000)[1])
# shap is timed on so many rows, and its time is scaled up.
peer_rows <- 10

# Blends that use all 20 inputs: a smooth one, and one with steps.
targets <- list(
  smooth = function(d) d$y + rowSums(d[6:20]),
  steps = function(d) d$y + 4 * rowSums(d[6:20] > 0.5) + 5 * (d$x7 > 0.3) * d$x9
)

by_shap <- function(file, table, reference, budget) {
  numbers <- as.matrix(rbind(table, reference))
  said <- python_peer("tests/testthat/shap_values.py", numbers, c(file, nrow(table), budget, 2))
  list(values = matrix(head(said, -1), nrow(table)), seconds = tail(said, 1) * rows / nrow(table))
}

for (name in names(targets)) {
  set.seed(1)
  train <- friedman_table(1000, 20)
  train$y <- targets[[name]](train)
  model <- suppressMessages(selfx(y ~ ., train))
  file <- suppressMessages(model.export(model, tempfile()))
  new <- friedman_table(rows, 20)[model$columns]
  reference <- train[1:100, model$columns]
  values_of <- function(...) {
    suppressWarnings(model.explain(model, ...))$contributions[, model$columns]
  }

  # Against one row at a time, each reference gets 56 orders, so the errors are negligible.
  first <- new[seq_len(peer_rows), ]
  truth <- Reduce(`+`, lapply(1:100, function(k) values_of(first, reference[k, ]))) / 100
  ours <- timed(function() values_of(new, reference), 1)
  error <- rmse(truth, ours$value[seq_len(peer_rows), ])
  # The least budget gives shap one order and its reverse. Its error falls with the root of the
  # orders.
  orders <- 4
  peer <- by_shap(file, first, reference, orders * (2 * ncol(new) + 2))
  peer_error <- rmse(truth, peer$values)
  report_ratio(
    paste(name, "blend, shap with", orders, "orders"), ours, peer,
    sprintf("error %.4f, shap %.4f", error, peer_error)
  )

  by_default <- suppressWarnings(model.explain(model, first))
  cat(sprintf(
    "  one row %.0f ms, and %.0f ms on one thread; %d rows against the training rows %.1f s\n",
    1000 * timed(function() values_of(new[1, ]), 9)$seconds,
    1000 * timed(function() values_of(new[1, ], threads = 1), 9)$seconds,
    rows, timed(function() values_of(new), 1)$seconds
  ))
  cat(sprintf(
    "  their error %.3f, reported %.3f, on contributions of %.2f\n",
    rmse(values_of(first, train), by_default$contributions[, model$columns]),
    rmse(by_default$errors, 0), rmse(by_default$contributions, 0)
  ))
}

set.seed(1)
x <- matrix(rnorm(5e5), 1e5) %*% matrix(rnorm(1000), 5) + rnorm(2e7)
y <- c(x %*% rnorm(200)) + rnorm(1e5)
table <- data.frame(x, y)
for (count in c(5, 20)) {
  report_ratio(
    paste("PCA,", count, "components"),
    timed(function() latent.variables(table[1:200], components = count)),
    timed(function() prcomp(x, scale. = TRUE, rank. = count), 1)
  )
  report_ratio(
    paste("PLS,", count, "components"),
    timed(function() latent.variables(table, varsOUTPUT = "y", components = count)),
    timed(function() pls::plsr(y ~ x, ncomp = count, scale = TRUE))
  )
}
