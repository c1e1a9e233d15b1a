# Says which files of the three suites of accuracy the data folder lacks, and where each is
# published: Rscript bench/data.R DATA
#
# In each file the target is `y`. A file of suite/ or classes/ also has the outer `fold` from 1 to
# 5, and one of tabarena/ marks the `test` rows of the benchmark's first split. The stored scores of
# the peers hold only for the folds that they were measured on.

source("bench/common.R")

uci <- function(name) paste0("the UCI Machine Learning Repository, \"", name, "\"")
in_package <- function(package, name) paste0("the R package ", package, ", as `", name, "`")

tabarena <- c(
  "Another-Dataset-on-used-Fiat-500", "MIC", "airfoil_self_noise", "anneal",
  "concrete_compressive_strength", "credit-g", "online_shoppers_intention", "seismic-bumps",
  "splice", "students_dropout_and_academic_success", "website_phishing", "wine_quality"
)

published <- c(
  `suite/concrete` = in_package("modeldata", "concrete"),
  `suite/slump` = uci("Concrete Slump Test"),
  `suite/meats` = in_package("modeldata", "meats"),
  `suite/chem_proc_yield` = in_package("modeldata", "chem_proc_yield"),
  `suite/airfoil` = uci("Airfoil Self-Noise"),
  `suite/energy` = uci("Energy Efficiency"),
  `suite/ccpp` = uci("Combined Cycle Power Plant"),
  `suite/mtcars` = in_package("datasets", "mtcars"),
  `suite/friedman2000` = in_package("mlbench", "mlbench.friedman1(2000)"),
  `suite/ames` = in_package("modeldata", "ames"),
  `suite/gasoline` = in_package("pls", "gasoline"),
  `suite/check_times` = in_package("modeldata", "check_times"),
  `classes/sonar` = in_package("mlbench", "Sonar"),
  `classes/glass` = in_package("mlbench", "Glass"),
  `classes/vehicle` = in_package("mlbench", "Vehicle"),
  `classes/credit` = in_package("modeldata", "credit_data"),
  `classes/hpc_jobs` = in_package("modeldata", "hpc_data"),
  `classes/tep_faults` = "Russell, Chiang and Braatz's runs of the Tennessee Eastman process",
  setNames(
    paste0("TabArena 0.1 on OpenML, as \"", tabarena, "\""), paste0("tabarena/", tabarena)
  )
)

files <- paste0(names(published), ".csv")
is_missing <- !file.exists(data_file(files))
writeLines(paste0(files, ": ", published)[is_missing])
cat(sum(!is_missing), "of", length(files), "files are there.\n")
