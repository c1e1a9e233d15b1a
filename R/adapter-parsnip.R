#' selfX in tidymodels
#'
#' `selfx_auto()` is a parsnip model type that fits [selfx()], for regression and classification. It
#' predicts numbers with their intervals (`type = "pred_int"`), or classes with their probabilities.
#' It works in workflows, with case weights, and in `fit_resamples()` and `tune_grid()`, also on
#' workers. `parsnip::auto_ml()` has the engine `"selfX"` too.
#'
#' Give other arguments of [selfx()] to `set_engine()`. A workflow's formula drops the columns that
#' it does not name, so use `add_variables()` to keep a `time` or a `group`. A workflow
#' also renames the target `..y`, so for [model.health()] and [model.optimize()], fit [selfx()]
#' itself with the settings that tuning chose.
#'
#' `selfx_effort()` and `selfx_orness()` are the parameters for dials.
#'
#' @param mode `"regression"` or `"classification"`.
#' @param engine Only `"selfX"`.
#' @param effort,orness As in [selfx()], or `tune()`.
#' @param values,range The values to tune among.
#' @return A model specification, or a parameter.
#' @seealso [step_selfx_clean()] for recipes, and [selfx_caret()].
#' @export
#' @examplesIf rlang::is_installed("parsnip")
#' set.seed(1)
#' fitted <- parsnip::fit(selfx_auto("regression", effort = "quick"), mpg ~ ., mtcars)
#' predict(fitted, mtcars[1:3, ], type = "pred_int", level = 0.9)
selfx_auto <- function(mode = "unknown", engine = "selfX", effort = NULL, orness = NULL) {
  rlang::check_installed("parsnip", "for a model specification.")
  parsnip::new_model_spec(
    "selfx_auto",
    args = list(effort = rlang::enquo(effort), orness = rlang::enquo(orness)), eng_args = NULL,
    mode = mode, user_specified_mode = !missing(mode), method = NULL, engine = engine,
    user_specified_engine = !missing(engine)
  )
}

#' @export
update.selfx_auto <- function(object, parameters = NULL, effort = NULL, orness = NULL,
                              fresh = FALSE, ...) {
  args <- list(effort = rlang::enquo(effort), orness = rlang::enquo(orness))
  parsnip::update_spec(object, parameters, args, fresh, "selfx_auto", ...)
}

#' @rdname selfx_auto
#' @export
selfx_effort <- function(values = c("quick", "normal", "best")) {
  dials::new_qual_param("character", values, label = c(effort = "Effort"))
}

#' @rdname selfx_auto
#' @export
selfx_orness <- function(range = c(0, 1)) {
  dials::new_quant_param("double", range, c(TRUE, TRUE), label = c(orness = "Orness"))
}

register_parsnip <- function(...) {
  if ("selfx_auto" %in% parsnip::get_from_env("models")) {
    return(invisible())
  }
  parsnip::set_new_model("selfx_auto")
  for (mode in c("regression", "classification")) {
    parsnip::set_model_mode("selfx_auto", mode)
    for (type in c("selfx_auto", "auto_ml")) register_engine(type, mode)
  }
  for (name in c("effort", "orness")) {
    parameter <- list(pkg = "selfX", fun = paste0("selfx_", name))
    parsnip::set_model_arg("selfx_auto", "selfX", name, name, parameter, has_submodel = FALSE)
  }
}

register_engine <- function(type, mode) {
  parsnip::set_model_engine(type, mode, "selfX")
  parsnip::set_dependency(type, "selfX", "selfX", mode)
  parsnip::set_fit(type, mode, "selfX", list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "selfX", fun = "selfx"), defaults = list(mode = mode)
  ))
  parsnip::set_encoding(type, mode, "selfX", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  offer <- function(kind, post = NULL, ...) {
    args <- list(object = quote(object$fit), newdata = quote(new_data), ...)
    parsnip::set_pred(
      type, mode, "selfX", kind,
      list(pre = NULL, post = post, func = c(fun = "predict"), args = args)
    )
  }
  offer("raw")
  if (mode == "regression") {
    offer("numeric")
    offer("pred_int", as_parsnip_interval, interval = "prediction", level = quote(level))
  } else {
    offer("class")
    offer("prob", function(shares, object) tibble::as_tibble(shares), type = "prob")
  }
}

as_parsnip_interval <- function(ranges, object) {
  ends <- function(interval, suffix) {
    stats::setNames(as.data.frame(interval)[-1], paste0(c(".pred_lower", ".pred_upper"), suffix))
  }
  several <- if (is.list(ranges)) unname(Map(ends, ranges, paste0("_", names(ranges))))
  tibble::as_tibble(do.call(cbind, several %||% list(ends(ranges, ""))))
}

# Loading parsnip is slow, so the model type waits until something else does.
.onLoad <- function(libname, pkgname) {
  setHook(packageEvent("parsnip", "onLoad"), register_parsnip)
  if (isNamespaceLoaded("parsnip")) register_parsnip()
}
