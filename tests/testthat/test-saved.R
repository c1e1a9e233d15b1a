for (version in seq_len(format_version)) {
  test_that(paste("objects saved in format", version, "still work, whole"), {
    saved <- readRDS(test_path("fixtures", paste0("saved-", version, ".rds")))
    d <- saved$data
    for (name in names(saved$objects)) {
      object <- saved$objects[[name]]
      expect_equal(predict(object, d), saved$predictions[[name]], tolerance = 1e-6, label = name)
      expect_output(print(object))
    }
    for (model in saved$objects[c("learners", "selfx", "sensor")]) {
      later <- transform(d, t = t + 1e8, y = y + 0.01, z = z + 0.01)
      expect_equal(
        tail(maintain(model, later, trust = TRUE)$history$batch, 1), nrow(model$history) + 1
      )
      expect_output(print(summary(model)), "RMSE")
      expect_draws(model, type = "effects")
    }
    expect_s3_class(update(saved$objects$detector, d), class(saved$objects$detector))
    expect_length(quietly(modeling.owa(d, saved$selection, "z", only_lm, quiet = TRUE))$features, 1)
    expect_gt(nrow(equation.discovery(d, "a", "z", saved$grammar, "quick")$front), 1)
  })
}
