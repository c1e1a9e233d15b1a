# CPU time and memory of every procedure as the rows grow, each run in a new process on two threads:
# Rscript bench/scale.R ROWS,ROWS,... [COLUMNS] [NAME,NAME,...]

source("bench/common.R")
args <- commandArgs(trailingOnly = TRUE)

procedures <- alist(
  initial.cleandata = initial.cleandata(d),
  test.normality = test.normality(d),
  test.correlation = test.correlation(d),
  outliers = outliers.missing.treatment(d),
  normalization.owa = normalization.owa(d),
  pca.fa.owa = pca.fa.owa(d),
  relief.owa = relief.owa(d, inputs, "y"),
  clustering.owa = clustering.owa(d, inputs),
  anomalies = unsupervised.anomalies.detection.owa(d, inputs),
  anomaly.detector = predict(anomaly.detector(d, inputs), d),
  equation.discovery = equation.discovery(d, inputs, "y"),
  modeling.owa = modeling.owa(d, inputs, "y", quiet = TRUE),
  selfx = selfx(y ~ ., d),
  predict = predict(model, d, interval = "prediction"),
  model.health = model.health(model, d),
  model.maintain = model.maintain(model, d)
)

measure <- function(calls, rows, columns) {
  call <- calls[[1]]
  source("bench/common.R")
  options(selfX.threads = 2)
  set.seed(1)
  given <- list(inputs = paste0("x", seq_len(columns)))
  # The model comes first, so that it is the same at every size.
  if ("model" %in% all.vars(call)) {
    given$model <- selfx(y ~ ., friedman_table(1000, columns), effort = "quick")
  }
  given$d <- friedman_table(rows, columns)
  seconds <- NULL
  memory <- extra_memory(function() seconds <<- cpu_seconds(eval(call, given)))
  c(seconds, memory)
}

columns <- if (length(args) > 1) as.integer(args[2]) else 20
for (name in if (length(args) > 2) strsplit(args[3], ",")[[1]] else names(procedures)) {
  cat(format(name, width = 19))
  for (rows in as.numeric(strsplit(args[1], ",")[[1]])) {
    used <- callr::r(measure, list(procedures[name], rows, columns))
    cat(sprintf(" | %6.2f s %4.0f MB (peak %4.0f)", used[1], used[2], used[3]))
  }
  cat("\n")
}
