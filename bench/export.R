# Exported models in onnxruntime, beside predict() with intervals: Rscript bench/export.R

source("bench/common.R")
set.seed(1)
train <- friedman_table(1000)
new <- friedman_table(1e5)

for (learners in list(NULL, "ridge", "gbm", "gp")) {
  model <- suppressMessages(selfx(y ~ ., train, learners = learners))
  file <- model.export(model, tempfile())
  peer <- python_peer("bench/peer_onnx.py", as.matrix(new[model$columns]), file)
  in_r <- function(rows) suppressWarnings(predict(model, rows, "prediction", threads = 2))
  one <- timed(function() for (k in 1:200) in_r(new[1, ]))$seconds / 200
  cat(sprintf(
    "%-7s %.1f MB; one row %.2f ms, R %.2f ms; 100,000 rows %.2f s, R %.2f s\n",
    c(learners, "blend")[1],
    file.size(file) / 2^20, 1000 * peer[1], 1000 * one, peer[2], timed(function() in_r(new))$seconds
  ))
}
