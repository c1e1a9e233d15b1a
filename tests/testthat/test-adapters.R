set.seed(1)
numbers <- transform(toy(90), g = sample(c("p", "q r"), 90, TRUE))
numbers$y <- numbers$y + (numbers$g == "p")
classes <- transform(
  numbers, y = factor(ifelse(y + rnorm(90) > 0, "ok", "off spec"), c("ok", "off spec"))
)
hushed <- function(code) suppressWarnings(suppressMessages(code))

test_that("parsnip gives the numbers, intervals, classes and probabilities of selfx()", {
  skip_if_not_installed("parsnip")
  through <- function(spec, d, ...) {
    set.seed(5)
    quietly(parsnip::fit(spec, y ~ ., d, ...))
  }
  fitted <- through(selfx_auto("regression", effort = "quick"), numbers)
  own <- predict(auto(numbers), numbers, "prediction", 0.8)
  expect_equal(predict(fitted, numbers)$.pred, own[, "fit"])
  ends <- predict(fitted, numbers[1, ], type = "pred_int", level = 0.8)
  expect_equal(unlist(ends), c(.pred_lower = own[[1, 2]], .pred_upper = own[[1, 3]]))

  spec <- parsnip::set_engine(parsnip::auto_ml("classification"), "selfX", effort = "quick")
  fitted <- through(spec, classes)
  expect_equal(predict(fitted, classes)$.pred_class, predict(auto(classes), classes))
  shares <- predict(fitted, classes, type = "prob")
  expect_named(shares, c(".pred_ok", ".pred_off spec"))
  expect_equal(shares[[2]], predict(auto(classes), classes, type = "prob")[, "off spec"])

  spec <- parsnip::set_engine(selfx_auto("regression"), "selfX", learners = "lm")
  weighted <- through(spec, numbers, case_weights = parsnip::importance_weights(1 + numbers$b))
  expect_equal(coef(weighted$fit), coef(lm(y ~ ., numbers, weights = 1 + b)), tolerance = 1e-6)
})

test_that("a workflow tunes the model and a step, and workers give what one process gives", {
  skip_on_cran()
  skip_if_not_installed("tune")
  recipe <- recipes::recipe(y ~ ., numbers) |>
    step_selfx_relief(recipes::all_numeric_predictors(), k = tune::tune())
  flow <- workflows::workflow(
    recipe, selfx_auto("regression", effort = "quick", orness = tune::tune())
  )
  expect_equal(tune::extract_parameter_set_dials(flow)$id, c("orness", "k"))
  set.seed(1)
  folds <- rsample::vfold_cv(numbers, 2)
  tuned <- function() {
    set.seed(1)
    found <- hushed(
      tune::tune_grid(flow, folds, grid = data.frame(k = c(1, 3), orness = c(0.2, 0.6)))
    )
    subset(tune::collect_metrics(found), .metric == "rmse")$mean
  }
  serial <- tuned()
  expect_lt(serial[2], 0.6 * serial[1])
  old <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(old))
  expect_equal(tuned(), serial)
  future::plan("sequential")
  flow <- workflows::workflow(y ~ ., selfx_auto("classification", effort = "quick"))
  found <- tune::collect_metrics(hushed(tune::fit_resamples(flow, rsample::vfold_cv(classes, 2))))
  expect_gt(found$mean[found$.metric == "roc_auc"], 0.85)
})

test_that("the steps learn from training alone, and bake any number of rows without a target", {
  skip_if_not_installed("recipes")
  dirty <- transform(numbers, a = paste(a, "kg"), b = replace(b, 1:3, c(NA, -9999, 50)), k = 1)
  recipe <- recipes::recipe(y ~ ., dirty) |> step_selfx_clean(recipes::all_predictors())
  cleaned <- quietly(recipes::prep(recipe))
  baked <- recipes::bake(cleaned, dirty[1:4, ])
  expect_equal(baked$a, numbers$a[1:4])
  expect_equal(baked$b, c(rep(mean(numbers$b[-(1:3)]), 3), numbers$b[4]))
  expect_equal(subset(tidy(cleaned, 1), removed)$terms, "k")

  numeric <- rlang::quo(recipes::all_numeric_predictors())
  whole <- recipe |>
    step_selfx_normalize(!!numeric) |>
    step_selfx_pca_fa(!!numeric, k = 3) |>
    step_selfx_relief(!!numeric, k = 1) |>
    step_selfx_normalize(recipes::has_role("nothing"))
  expect_named(tidy(whole, 2), c("terms", "id"))
  whole <- hushed(recipes::prep(whole))
  all <- recipes::bake(whole, dirty[names(dirty) != "y"])
  expect_named(all, c("a", "g"))
  expect_equal(all$a, predict(normalization.owa(numbers["a"]), numbers)$a)
  for (rows in list(integer(), 7)) {
    expect_equal(recipes::bake(whole, dirty[rows, names(dirty) != "y"]), all[rows, ])
  }
  expect_true("selfX" %in% generics::required_pkgs(whole))
  expect_match(
    evaluate_promise(print(whole))[c("output", "messages")] |> unlist(), "RELIEF", all = FALSE
  )
})

test_that("folds take resamples, and the error is that of lm() on them", {
  skip_if_not_installed("rsample")
  d <- toy(100)
  set.seed(1)
  for (folds in list(
    rsample::vfold_cv(d, 4, repeats = 2), rsample::bootstraps(d, 8), rsample::mc_cv(d, times = 1),
    rsample::rolling_origin(d, 40, 15, skip = 14)
  )) {
    expected <- rep(NA, 100)
    for (split in rev(folds$splits)) {
      line <- lm(y ~ ., unique(rsample::analysis(split)))
      expected[rsample::complement(split)] <- predict(line, rsample::assessment(split))
    }
    expect_equal(fitted(auto(d, folds = folds, learners = "lm"), "cv"), expected)
    expect_equal(fitted(fit(d, folds = folds, runOPC = only_lm), "cv"), expected)
    expect_output(print(summary(auto(d, folds = folds))), "resamples that you gave")
  }
  expect_equal(max(auto(d, folds = rsample::loo_cv(d), learners = "lm")$folds), 20)
  expect_error(auto(d[100:1, ], folds = folds), "same order", class = "selfx_error")
})

test_that("caret trains it, for numbers and for classes", {
  skip_on_cran()
  skip_if_not_installed("caret")
  trained <- function(d, ...) {
    set.seed(1)
    control <- caret::trainControl("cv", 2, ...)
    hushed(
      caret::train(d[names(d) != "y"], d$y, selfx_caret(), tuneLength = 1, trControl = control)
    )
  }
  found <- trained(numbers)
  expect_lt(found$results$RMSE, 0.2)
  expect_equal(predict(found, numbers), predict(found$finalModel, numbers), ignore_attr = TRUE)
  expect_equal(which.max(caret::varImp(found)$importance["a", ]), 1)
  expect_equal(levels(predict(trained(classes), classes)), levels(classes$y))
  found <- trained(transform(classes, y = factor(make.names(y))), classProbs = TRUE)
  expect_gt(cor(predict(found, classes, type = "prob")$ok, classes$y == "ok"), 0.7)
})

test_that("DALEX knows the model", {
  skip_if_not_installed("DALEX")
  model <- auto(numbers)
  explained <- DALEX::explain(model, numbers[-4], numbers$y, verbose = FALSE)
  expect_equal(
    explained$model_info[c("package", "type")], list(package = "selfX", type = "regression")
  )
  expect_equal(explained$y_hat, predict(model, numbers))
  parts <- expect_no_warning(DALEX::model_parts(explained, B = 1))
  expect_equal(tail(setdiff(parts$variable[order(parts$dropout_loss)], "_baseline_"), 1), "a")
  model <- auto(classes)
  explained <- DALEX::explain(model, verbose = FALSE)
  expect_equal(explained$y_hat, predict(model, classes, type = "prob")[, 2])
})

test_that("a daemon of mirai uses one thread", {
  skip_on_cran()
  skip_if_not_installed("mirai", "2.3.0")
  mirai::daemons(1)
  withr::defer(mirai::daemons(0))
  expect_equal(mirai::mirai(asNamespace("selfX")$default_threads())[], 1)
})

test_that("an interrupt stops the workers, and they forget the table", {
  skip_on_cran()
  skip_if_not_installed("future", "1.49.0")
  old <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(old))
  withr::local_options(cli.progress_show_after = 0, cli.dynamic = FALSE)
  at_progress <- function(said) if (grepl("on workers", conditionMessage(said))) rlang::interrupt()
  stopped <- tryCatch(
    withCallingHandlers(
      modeling.owa(friedman(3000), paste0("x", 1:10), "y"), message = at_progress
    ),
    interrupt = function(signal) TRUE
  )
  expect_true(stopped)
  expect_equal(future::nbrOfFreeWorkers(), 2)
  kept <- lapply(1:2, function(k) future::future(asNamespace("selfX")$worker_cache$grid$data))
  expect_equal(future::value(kept), list(NULL, NULL))
})

test_that("the plumber service of the vignette answers as predict() does", {
  skip_on_cran()
  skip_if_not_installed("plumber")
  model <- auto(numbers)
  withr::local_envvar(SELFX_MODEL = withr::local_tempfile())
  saveRDS(model, Sys.getenv("SELFX_MODEL"))
  service <- plumber::pr(system.file("plumber.R", package = "selfX"))
  body <- charToRaw(jsonlite::toJSON(transform(numbers[1:2, -4], b = c(0.5, NA)), digits = NA))
  request <- list2env(list(
    REQUEST_METHOD = "POST", PATH_INFO = "/predict", QUERY_STRING = "",
    HTTP_CONTENT_TYPE = "application/json",
    rook.input = list(read = function(...) body, rewind = function() NULL)
  ))
  answer <- jsonlite::fromJSON(hushed(service$call(request))$body)
  expect_equal(answer$.fitted, guess(model, transform(numbers[1:2, ], b = c(0.5, NA))))
  expect_equal(answer$.status, c("ok", "filled"))
})

test_that("the mode of parsnip and of caret reaches selfx(), and so does train(effort = )", {
  skip_if_not_installed("parsnip")
  skip_if_not_installed("caret")
  set.seed(1)
  codes <- data.frame(a = rep(1:21, 8) + rnorm(168, sd = 0.1), y = factor(rep(1:21, 8)))
  fitted <- hushed(parsnip::fit(selfx_auto("classification", effort = "quick"), y ~ a, codes))
  expect_gt(mean(predict(fitted, codes)$.pred_class == codes$y), 0.9)
  control <- caret::trainControl("cv", 2)
  found <- hushed(
    caret::train(codes["a"], codes$y, selfx_caret(), effort = "quick", trControl = control)
  )
  expect_equal(found$results$effort, "quick")
  expect_gt(found$results$Accuracy, 0.8)
})

test_that("each step has its own type, and counts frequency weights", {
  skip_if_not_installed("recipes")
  d <- data.frame(a = c(NA, 1:9), b = (1:10)^2, y = sin(1:10))
  counts <- c(1, 8, 1, 0, 1, 2, 1, 1, 3, 1)
  prepared <- function(d) {
    recipes::recipe(y ~ ., d) |>
      step_selfx_clean(a, b) |>
      step_selfx_normalize(a, b) |>
      recipes::prep() |>
      hushed()
  }
  weighted <- prepared(cbind(d, n = parsnip::frequency_weights(counts)))
  expect_equal(tidy(weighted)$type, c("selfx_clean", "selfx_normalize"))
  expect_equal(recipes::bake(weighted, d), recipes::bake(prepared(d[rep(1:10, counts), ]), d))
  saved <- weighted
  saved$steps <- lapply(saved$steps, `class<-`, c("step_selfx", "step"))
  expect_equal(recipes::bake(saved, d), recipes::bake(weighted, d))
})

test_that("DALEX breaks down a prediction of a model with lags", {
  skip_if_not_installed("DALEX")
  set.seed(1)
  d <- data.frame(t = 1:200, a = ar1(200, 0.8), b = rnorm(200))
  d$y <- 2 * c(0, head(d$a, -1)) + d$b + rnorm(200, sd = 0.1)
  model <- auto(d, time = "t", lags = 2)
  explained <- DALEX::explain(model, d[1:3], d$y, verbose = FALSE)
  expect_equal(explained$y_hat[-(1:2)], predict(model, d)[-(1:2)])
  parts <- DALEX::predict_parts(explained, data.frame(t = 300, a = 1, b = -1))
  expect_equal(parts$contribution[parts$variable == "prediction"], 1, tolerance = 0.1)
})
