#' What a formula means
#'
#' A formula of [selfx()] is written like one of [lm()], but it says only what the model may use,
#' and not what shape the model has.
#'
#' @section Where it differs from lm():
#' * `y ~ a + b` offers two inputs. The learners may bend them, combine them or leave one out. For
#'   just the terms that you wrote, pass `learners = "lm"`.
#' * A row with a gap in an input is kept.
#' * `.` leaves out ids, timestamps and copies of the target: see [selfX-tables]. To keep such a
#'   column, name it.
#' * Every model has an intercept, so `- 1` is refused. So is `offset()`.
#' * `.` and `-` work inside brackets and products, but where `.` would give more than 500
#'   interactions, those are left to the learners.
#'
#' @section Terms:
#' A row's prediction never depends on the rows that come with it. So `scale()`, `poly()`, the
#' levels of `factor()` and summaries such as `mean(x)` keep their values from training, and any
#' other term that looks at other rows, such as `lag(x)`, `rank(x)` or `cut(x, 3)`, is refused. The
#' model keeps a copy of your own functions and of the values that they use, and nothing else from
#' your workspace. An infinite term, such as `log(0)`, counts as its nearest extreme in training,
#' and an undefined one as missing, with a warning.
#'
#' @name selfX-formulas
NULL
