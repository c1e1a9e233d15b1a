#!/usr/bin/env bash
# Installs selfX and all that it needs, then picks a model for data that comes with R.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh
# R creates a personal library only when it can ask first.
Rscript -e 'if (file.access(.libPaths()[1], 2) != 0) dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE)'
R CMD INSTALL --clean .
Rscript -e '
  library(selfX)
  set.seed(1)
  modeling.owa(mtcars, list(c("cyl", "disp", "wt"), names(mtcars)[-1]), "mpg")
  summary(selfx(Ozone ~ ., airquality))
'
