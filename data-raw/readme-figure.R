# Runs the README's example, and takes the picture of the app. It needs chromote and Chromium.

library(selfX)
code <- readLines("README.md")
fences <- grep("^```", code)
eval(parse(text = code[seq(fences[1] + 1, fences[2] - 1)]))

helpers <- new.env(parent = asNamespace("selfX"))
sys.source("tests/testthat/helper-browser.R", helpers)
Sys.setenv(NOT_CRAN = "true")
local(envir = new.env(parent = helpers), {
  tab <- local_tab(local_app())
  upload(tab, "raw", "inst/extdata/dryer.csv")
  press(tab, "3 Ask")
  fill(tab, "#target", "moisture")
  press(tab, "Run")
  wait_for(tab, "Status")
  settle(tab)
  picture <- jsonlite::base64_dec(tab$page$Page$captureScreenshot()$data)
  writeBin(picture, "man/figures/app.png")
})
