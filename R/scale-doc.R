#' Long tables and clusters
#'
#' @section Long tables:
#' Learners whose cost grows faster than the rows train on a seeded sample, as [selfX-learners]
#' lists. Candidates race: one that is clearly behind on the first folds runs on no more. The
#' leaderboard's `note` and `status` say when either happened.
#'
#' Above 20,000 rows, [selfx()] holds out one fold, which is then enough to judge by. Its candidates
#' race on 8,000 rows, and only those that can win learn from all the others. That runs on threads,
#' not on workers.
#'
#' Above 20,000 rows or 500,000 cells, [modeling.owa()] races shortened fits on one fold, and
#' validates forests with 100 trees and, on long tables, `mlp` with 70 epochs. That overstates their
#' error slightly. The winner is fitted in full. On a table with thousands of columns, [selfx()] is
#' still far quicker, since it narrows the table first.
#'
#' On Linux, work that would not fit into the free memory is refused before it starts. If memory
#' runs out all the same, the result is an error and R keeps running.
#'
#' @section Clusters:
#' Set a [future::plan()], and [modeling.owa()] and [selfx()] cross-validate on its workers. The
#' model is identical to that without a plan, as long as all processors have fused multiply-add, as
#' those since 2013 do. Every worker needs the same version of selfX. Each uses one thread, unless
#' it has the option `selfX.threads`. On one machine, threads are quicker than workers.
#'
#' ```r
#' future::plan("multisession", workers = 4)                  # this machine
#' future::plan("cluster", workers = c("node1", "node2"))     # over SSH
#' future::plan(future.batchtools::batchtools_slurm,          # one Slurm job a worker
#'   workers = 20, template = "slurm.tmpl"
#' )
#' ```
#'
#' Workers that stay alive get the data once. A batch job gets it with its share of the work, once
#' for each round of a race. The quick pilots of [selfx()] and the final fit
#' run in your own session. A lost worker is an error. From future 1.49 on, Ctrl-C stops the
#' workers too. Inside a worker of future or a daemon of mirai, selfX uses one thread.
#'
#' The tests use multisession workers and local jobs of future.batchtools. SSH and Slurm go
#' through the same code, but have not been tried.
#' @name selfX-scale
NULL
