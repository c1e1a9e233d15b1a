# Serves the model whose file is named in SELFX_MODEL. It is read for each request, so a newer file
# takes effect at once.

#* @post /predict
#* @serializer json list(digits = NA)
function(req) {
  model <- readRDS(Sys.getenv("SELFX_MODEL"))
  selfX::augment(model, newdata = req$body, interval = "prediction")
}
