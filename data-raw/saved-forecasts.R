# Saves a forecast and latent variables, with what they then give: Rscript
# data-raw/saved-forecasts.R The files of released formats are never changed.

library(selfX)
set.seed(1)
d <- plant[1:400, c("time", "feed", "steam", "temperature")]
objects <- list(
  forecast = selfx(
    temperature ~ ., d[1:300, ], time = "time", horizon = 4, ahead = "steam", learners = "ridge"
  ),
  latent = latent.variables(d[1:300, -1], components = 2)
)
saved <- list(
  data = d, objects = objects, scores = predict(objects$latent, d[301:310, ]),
  coming = forecast(objects$forecast, d[1:396, ], d[397:400, ])
)
file <- sprintf("tests/testthat/fixtures/saved-forecasts-%d.rds", objects$forecast$format_version)
saveRDS(saved, file, compress = "xz")
