# Timestamps in text. core/src/signal/stamps.rs reads them by a `spelling`, which has the `format`
# that the user gave, or else the format of the `date`, which any usual time of day may follow. Its
# `zone` says what an abbreviation such as CST means.

joined_by <- function(separators, fields) {
  vapply(separators, function(separator) paste(fields, collapse = separator), "", USE.NAMES = FALSE)
}

year_first_dates <- joined_by(c("-", "/", "."), c("%Y", "%m", "%d"))

# `%B` reads a month's name, and `%A` a weekday's, whether it is short or long.
other_dates <- local({
  in_numbers <- function(...) joined_by(c("/", ".", "-"), c(...))
  with_name <- function(year) joined_by(c("-", " ", "/", "."), c("%d", "%B", year))
  written_out <- c("%d %B %Y", "%d. %B %Y", "%d %B, %Y", "%B %d, %Y", "%B %d %Y")
  day_first <- in_numbers("%d", "%m", "%Y")
  month_first <- in_numbers("%m", "%d", "%Y")
  unique(c(
    day_first, month_first, in_numbers("%d", "%m", "%y"), in_numbers("%m", "%d", "%y"),
    in_numbers("%y", "%m", "%d"), with_name("%Y"), with_name("%y"), written_out, "%B-%d-%Y",
    "%Y-%B-%d", outer(c("%A, ", "%A "), c(written_out, day_first, month_first), paste0),
    "%A %B %d %H:%M:%S %Y", "%Y%m%d", "%Y-%m", "%m/%Y", "%B %Y"
  ))
})

# `%.f` reads any decimals of the seconds, and `%#z` an offset in any form.
times_of_day <- c("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%I %p", "%H:%M:%S,%3f")
compact_times <- c("%H%M%S%.f", "%H%M", "%H.%M.%S", "%H.%M", "%H-%M-%S")
zone_suffixes <- c("%#z", " UTC", " GMT", "UTC%#z", " UTC%#z", " GMT%#z")

# A spelling as the core takes it.
core_spelling <- function(spelling) {
  parts <- if (is.null(spelling$format)) {
    # After a year of two digits, more digits could be the rest of the year.
    has_long_year <- all(grepl("%Y", spelling$date, fixed = TRUE))
    joints <- c(" ", "T", ", ", " - ", "_", ":", if (identical(spelling$date, "%Y%m%d")) "")
    list(spelling$date, joints, c(times_of_day, if (has_long_year) compact_times), zone_suffixes)
  } else {
    parts_of(spelling$format)
  }
  list(parts = lapply(parts, function(formats) list(formats = as_utf8(formats))))
}

# A `format` of strptime() in chrono's words. Its date is a part of its own, as which midnight is
# often saved.
parts_of <- function(format) {
  changes <- c(
    "%T" = "%H:%M:%S", "%OS[0-9]?|%S(?![.])" = "%S%.f", "%[bh]" = "%B", "%a" = "%A", "%[zZ]" = "%#z"
  )
  changed <- function(format, k) replace_all(names(changes)[k], changes[[k]], format)
  format <- Reduce(changed, seq_along(changes), format)
  date_then_time <- "^(.*%[yYFD].*?)([ T,_]*%[HIkR](?:[^%]|%[^dejmBAyY])*)$"
  if (length(format) > 1 || !matches(date_then_time, format) || matches("%[dm]%[HIk]", format)) {
    return(list(format))
  }
  list(replace_all(date_then_time, "\\1", format), replace_all(date_then_time, "\\2", format))
}

# The months in German, Dutch, French, Spanish, Italian, Portuguese and Swedish, where they differ
# from English. No name has two meanings among them.
foreign_months <- list(
  c("januar", "j\u00e4nner", "j\u00e4n", "januari", "janvier", "janv", "enero", "ene", "gennaio",
    "gen", "janeiro"),
  c("februar", "februari", "f\u00e9vrier", "f\u00e9vr", "f\u00e9v", "febrero", "febbraio",
    "fevereiro", "fev"),
  c("m\u00e4rz", "m\u00e4r", "mrz", "maart", "mrt", "mars", "marzo", "mar\u00e7o"),
  c("avril", "avr", "abril", "abr", "aprile"),
  c("mai", "mei", "mayo", "maggio", "mag", "maio", "maj"),
  c("juni", "juin", "junio", "giugno", "giu", "junho"),
  c("juli", "juillet", "juil", "julio", "luglio", "lug", "julho"),
  c("augustus", "ao\u00fbt", "agosto", "ago", "augusti"),
  c("sept", "septembre", "septiembre", "settembre", "set", "setembro"),
  c("oktober", "okt", "octobre", "octubre", "ottobre", "ott", "outubro", "out"),
  c("novembre", "noviembre", "novembro"),
  c("dezember", "dez", "d\u00e9cembre", "d\u00e9c", "diciembre", "dic", "dicembre", "dezembro")
)

# The `text` with only the words that chrono knows: English months, AM and PM, and offsets. A word
# is replaced only as a whole.
in_plain_words <- function(text, zone) {
  text <- replace_all("(?i)(?<![a-z])([ap])[.] ?m[.]?", "\\1m", tidy_text(text))
  in_session <- function(format) sub("[.]$", "", format(ISOdate(2000, 1:12, 1), format))
  abbreviations <- zone_abbreviations(zone)
  known <- c(in_session("%b"), in_session("%B"), month.abb, unlist(foreign_months))
  meanings <- c(rep(month.abb, 3), rep(month.abb, lengths(foreign_months)), abbreviations)
  letter <- "[A-Za-z\\x80-\\xff]"
  shapes <- unique(replace_all(sub("[", "[^", paste0(letter, "+"), fixed = TRUE), " ", text))
  words <- as_utf8(unique(unlist(strsplit(shapes[!is.na(shapes)], " ", useBytes = TRUE))))
  meaning <- meanings[match(fold_case(words), fold_case(c(known, names(abbreviations))))]
  for (k in which(!is.na(meaning))) {
    whole_word <- paste0("(?<!", letter, ")", words[k], "(?!", letter, ")([.](?=[ ,-]))?")
    text <- replace_all(whole_word, meaning[[k]], text)
  }
  # An abbreviation may stand before the offset that it means, as in GMT+02:00.
  replace_all("[+]0000([-+][0-9])", "\\1", text)
}

# The `seconds` of the `text` and whether each `is_instant`, as read-time.R has them, and the rows
# that are `unread` although they are not blank.
read_stamp_text <- function(text, spelling) {
  read <- function(text) {
    blocks <- structure(list(text), class = "selfx_stamps")
    args <- list(blocks = blocks, spelling = core_spelling(spelling))
    clock <- rust("read_stamps", args, threads_for(length(text), NULL), "Reading times")
    replace(clock, "is_instant", list(clock$is_instant == 1))
  }
  clock <- read(text)
  if (length(clock$unread) == 0) {
    return(clock)
  }
  distinct <- unique(text[clock$unread])
  plain <- in_plain_words(distinct, spelling$zone)
  end_of_day <- "(^|[ T])24:00(?=(:00([.]0+)?)?($|[^:.0-9]))"
  again <- read(replace_all(end_of_day, "\\100:00", plain))
  again$seconds <- again$seconds + day_seconds * matches(end_of_day, plain)
  with_reread(clock, again, match(text[clock$unread], distinct))
}

# The `clock` whose unread rows are those at the `places` of another that read them `again`.
with_reread <- function(clock, again, places = seq_along(clock$unread)) {
  rows <- clock$unread
  clock$seconds[rows] <- again$seconds[places]
  is_instant <- rep_len(clock$is_instant, length(clock$seconds))
  is_instant[rows] <- rep_len(again$is_instant, length(again$seconds))[places]
  kinds <- unique(is_instant[!is.na(clock$seconds)])
  list(
    seconds = clock$seconds, is_instant = if (length(kinds) > 1) is_instant else isTRUE(kinds),
    unread = rows[places %in% again$unread]
  )
}

# Up to `most` of the stamps in some `text`. A cell without a digit is none.
some_stamps <- function(text, most = 300) {
  stamps <- as.character(text[thin(length(text), most)])
  if (!any(matches("[0-9]", stamps))) stamps <- as.character(text)
  utils::head(stamps[matches("[0-9]", stamps)], most)
}

# For each of the `dates`, how many of a few `stamps` it reads.
count_readable <- function(stamps, dates) {
  spellings <- lapply(dates, function(date) core_spelling(list(date = date)))
  rust("count_readable", list(stamps = stamps, spellings = spellings))$counts
}

# The spellings that read most of a sample of the `text`.
likely_spellings <- function(text, zone) {
  stamps <- some_stamps(text)
  dates <- year_first_dates
  counts <- count_readable(stamps, dates)
  if (max(counts) < length(stamps)) {
    dates <- c(dates, other_dates)
    counts <- count_readable(in_plain_words(stamps, zone), dates)
  }
  likeliest <- if (max(counts) > 0) dates[counts == max(counts)] else dates[1]
  lapply(likeliest, function(date) list(date = date, zone = zone))
}

# Whether a column holds text with one of these `dates`, which by default show a whole day and year.
is_time_text <- function(x, dates = NULL) {
  if (!is_text(x) || !is_single_column(x)) {
    return(FALSE)
  }
  first <- utils::head(x, 200)
  text <- tidy_text(if (anyNA(first)) utils::head(x[!is.na(x)], 200) else first)
  text <- text[nzchar(text)]
  if (!isTRUE(mean(matches("[0-9][-/. ].*[0-9][-/. ,]|[0-9][-/. ][^0-9]{3}", text)) > 0.9)) {
    return(FALSE)
  }
  # Without a time of day, "10-10-10" may be a grade.
  year <- if (all(matches(":", text))) "%[yY]" else "%Y"
  dates <- dates %||% grep(paste0("%d.*", year, "|", year, ".*[^a-z]%d"), value = TRUE, c(
    year_first_dates, other_dates
  ))
  max(count_readable(text, dates)) > 0.9 * length(text)
}
