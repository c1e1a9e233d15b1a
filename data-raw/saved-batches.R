# Saves objects that were fitted to batches, with what they then give:
# Rscript data-raw/saved-batches.R
# The files of released formats are never changed.

library(selfX)
set.seed(1)
d <- reactor[reactor$batch <= 14 & reactor$minute %% 10 == 0, c(1:5, 7)]
d$end <- ave(d$temperature, d$batch) + 5 * d$impurity
d$left <- ave(d$minute, d$batch, FUN = max) - d$minute
training <- d[d$batch <= 12, ]
new <- d[d$batch > 12, ]

quick <- function(formula) {
  selfx(formula, training, time = "minute", batch = "batch", learners = "ridge")
}
detector <- anomaly.detector(
  training, c("temperature", "pressure"), time = "minute", batch = "batch", phase = "step"
)
objects <- list(
  quality = quick(end ~ impurity + temperature), life = quick(left ~ temperature + pressure),
  detector = update(detector, new[1:10, ])
)
new <- new[-(1:10), ]
saved <- list(data = new, objects = objects, predictions = lapply(objects, predict, new))
file <- sprintf("tests/testthat/fixtures/saved-batches-%d.rds", objects$life$format_version)
saveRDS(saved, file, compress = "xz")
