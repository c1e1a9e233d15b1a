#' How times are read
#'
#' [signals.align()], [selfx()], the detector and their new rows all read `time` the same way. What
#' cannot be read, or can be read in two ways, is an error that shows a stamp. Give its `format`
#' then.
#'
#' @section Text:
#' All stamps of a column have one order and spelling of the date, and every character of a stamp
#' must be accounted for. These need no `format`:
#' * A date with the year, the day or the month first, in numbers or with the month's name. Names
#'   may be English, German, Dutch, French, Spanish, Italian, Portuguese or Swedish, or those of
#'   your locale.
#' * After it, a time of day with or without seconds, on a clock of 12 or 24 hours. A date alone is
#'   its midnight, and `24:00` the next.
#' * After that, an offset such as `+02:00`, or an abbreviation such as `UTC` or `CEST`. One that
#'   has several meanings, such as `CST`, needs a `tz` that uses it.
#'
#' Whether the day or the month comes first shows only in a day beyond the 12th. A year of two
#' digits is placed only if the record runs on through its midnights, or for four weeks day after
#' day.
#'
#' A `format` is as for [strptime()], and is obeyed or is an error. `%S` takes any decimals, and
#' `%z` any offset. A model or a detector keeps the format that it learned, so one new row is never
#' ambiguous. New rows may also have date-times, or text with the year first.
#'
#' A blank, or a word without digits such as `Total`, is no time, and its row is left out.
#' If 00:00 always comes after the other readings of its date, it is read as the end of that day.
#'
#' @section Numbers:
#' They are dates only where nothing else is plausible, and never under a name such as `elapsed`.
#' * Unix time from 1980 to 2060 may count seconds, milliseconds, microseconds or nanoseconds.
#' * Digits such as 20240131 or 202401310830 are that date and time.
#' * A spreadsheet's serial dates need a name such as `date`, decimals that come to round times of
#'   day, or an `origin`.
#'
#' Other numbers are a clock without a calendar. A model and a detector take all numbers for that,
#' unless they get a `format` or a `tz`, or lags that are durations.
#'
#' @section Zones:
#' Text without a zone shows the clock of `tz`, or else your own, and a model remembers which. In
#' the hour that comes twice when the clocks go back, the order of the rows tells the two apart. A
#' logger that goes on through the hour which the clocks skip is taken to keep winter time, with a
#' warning.
#'
#' Date-times keep their instant. If a reader has marked local times as UTC, mend them with
#' `lubridate::force_tz()`, or leave `tz` out. A time of day without a date cannot be `time` for
#' several days.
#' @name selfX-times
NULL
