# Drives selfx.app() in headless Chromium, as a user would.

# Starts the app in its own process, and gives that with the `url` and its `temporary` folder. It
# runs in the R that SELFX_APP_RSCRIPT names, if `in_other_r`. `setup` is R code that comes first.
local_app <- function(setup = NULL, in_other_r = FALSE, frame = parent.frame()) {
  testthat::skip_on_cran()
  for (package in c("chromote", app_packages)) testthat::skip_if_not_installed(package)
  testthat::skip_if(is.null(suppressMessages(chromote::find_chrome())), "Chromium is missing.")
  temporary <- withr::local_tempdir(.local_envir = frame)
  rscript <- if (in_other_r) Sys.getenv("SELFX_APP_RSCRIPT") else ""
  variables <- Sys.getenv()
  # Another R has its own home and libraries.
  is_passed <- !nzchar(rscript) |
    !grepl("^(R_(?!LIBS$)|LD_LIBRARY_PATH)", names(variables), perl = TRUE)
  if (!nzchar(rscript)) rscript <- file.path(R.home("bin"), "Rscript")
  code <- paste(c(setup, "options(shiny.host = '0.0.0.0')", "selfX::selfx.app()"), collapse = "; ")
  log <- withr::local_tempfile(.local_envir = frame)
  variables <- replace(c(unclass(variables))[is_passed], "TMPDIR", temporary)
  process <- callr::process$new(
    rscript, c("-e", code), stderr = log, env = variables, cleanup_tree = TRUE
  )
  withr::defer(process$kill_tree(), frame)
  logged <- function() paste(readLines(log, warn = FALSE), collapse = "\n")
  wait_until(function() grepl("Listening on http\\S+\\d", logged()), logged)
  url <- regmatches(logged(), regexpr("http://\\S+", logged()))
  list(process = process, url = url, temporary = temporary, logged = logged)
}

wait_until <- function(is_so, describe, seconds = 60) {
  deadline <- Sys.time() + seconds
  while (!isTRUE(is_so())) {
    if (Sys.time() > deadline) stop("Waited in vain: ", describe())
    Sys.sleep(0.05)
  }
}

# A tab on a laptop's screen, in a browser of its own.
local_tab <- function(app, frame = parent.frame()) {
  quiet <- c("--disable-background-networking", "--disable-component-update", "--disable-sync")
  withr::local_options(chromote.timeout = 60)
  chrome <- chromote::Chrome$new(args = c(chromote::default_chrome_args(), "--disable-quic", quiet))
  browser <- chromote::Chromote$new(chrome)
  withr::defer(browser$close(), frame)
  page <- browser$new_session(width = 1366, height = 700)
  tab <- list(page = page, downloads = withr::local_tempdir(.local_envir = frame))
  browser$Browser$setDownloadBehavior("allow", downloadPath = tab$downloads)
  page$Page$navigate(app$url)
  wait_for(tab, "The file needs a row of names")
  tab
}

# Calls a function of JavaScript, with the arguments `...`.
in_page <- function(tab, code, ...) {
  arguments <- jsonlite::toJSON(list(...), auto_unbox = TRUE)
  reply <- tab$page$Runtime$evaluate(
    paste0("(", code, ")(...", arguments, ")"), returnByValue = TRUE
  )
  if (!is.null(reply$exceptionDetails)) stop(reply$result$description)
  reply$result$value
}

# What can be seen of an element.
page_text <- function(tab, selector = "body") {
  in_page(tab, "s => document.querySelector(s)?.innerText ?? ''", selector)
}

wait_for <- function(tab, text, selector = "body") {
  is_shown <- function() grepl(text, page_text(tab, selector), fixed = TRUE)
  wait_until(is_shown, function() paste0(text, " is not in:\n", page_text(tab)))
}

# Waits until the page has shown no work for a moment.
settle <- function(tab) {
  busy <- "() => /Working[.]{3}/.test(document.body.innerText) ||
    !!document.querySelector('progress')"
  is_calm <- function() {
    all(replicate(4, {
      Sys.sleep(0.1)
      !in_page(tab, busy)
    }))
  }
  wait_until(is_calm, function() page_text(tab))
}

# Presses a button or follows a link with the keyboard.
press <- function(tab, label) {
  focus <- "label => {
    const found = [...document.querySelectorAll('button, a')]
      .find(element => element.offsetParent && element.innerText.trim() === label);
    found?.focus();
    return !!found;
  }"
  wait_until(function() in_page(tab, focus, label), function() paste(label, page_text(tab)))
  type_key(tab, "Enter", 13, "\r")
}

type_key <- function(tab, key, code, text = "") {
  tab$page$Input$dispatchKeyEvent("keyDown", key = key, windowsVirtualKeyCode = code, text = text)
  tab$page$Input$dispatchKeyEvent("keyUp", key = key, windowsVirtualKeyCode = code)
}

# Clicks the check box or the radio button whose label starts so.
tick <- function(tab, label, within = "body") {
  click <- "(label, within) => {
    const found = [...document.querySelectorAll(within + ' label')]
      .find(element => element.offsetParent && element.innerText.trim().startsWith(label));
    found?.click();
    return !!found;
  }"
  wait_until(function() in_page(tab, click, label, within), function() paste(label, page_text(tab)))
}

# Types a `value` into a field, or picks the option with that text.
fill <- function(tab, selector, value) {
  set <- "(selector, value) => {
    const field = document.querySelector(selector);
    const option = [...field?.options ?? []].find(option => option.textContent === value);
    if (!field?.offsetParent || (field.options && !option)) return false;
    field.value = option ? option.value : value;
    for (const kind of ['input', 'change']) field.dispatchEvent(new Event(kind, {bubbles: true}));
    return true;
  }"
  wait_until(function() in_page(tab, set, selector, value), function() paste(value, page_text(tab)))
}

upload <- function(tab, role, path) {
  root <- tab$page$DOM$getDocument()$root$nodeId
  field <- tab$page$DOM$querySelector(root, paste0("#", role, "-file"))$nodeId
  tab$page$DOM$setFileInputFiles(list(normalizePath(path)), nodeId = field)
}

# The path of the `file` that a button gives.
download <- function(tab, label, file) {
  path <- file.path(tab$downloads, file)
  unlink(path)
  press(tab, label)
  wait_until(function() file.exists(path), function() page_text(tab))
  path
}

# Runs the tab's script in a new R in this `folder`, and gives its variables.
run_downloaded_script <- function(tab, folder) {
  script <- download(tab, "The R script", "selfx-script.R")
  callr::r(wd = folder, args = list(script), function(script) {
    source(script, encoding = "UTF-8")
    as.list(globalenv())
  })
}
