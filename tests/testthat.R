library(testthat)
library(selfX)

test_check("selfX")
