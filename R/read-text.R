# Text in any encoding and locale. Patterns match bytes, so that no text can raise an error.

matches <- function(pattern, text) {
  grepl(pattern, text, perl = TRUE, useBytes = TRUE)
}

replace_all <- function(pattern, replacement, text) {
  gsub(pattern, replacement, text, perl = TRUE, useBytes = TRUE)
}

# In the C locale, R's readers leave UTF-8 text unmarked.
as_utf8 <- function(text) {
  unmarked <- which(Encoding(text) != "latin1" & validUTF8(text))
  text[unmarked] <- `Encoding<-`(text[unmarked], "UTF-8")
  enc2utf8(text)
}

# UTF-8 without padding, and with plain spaces and minus signs.
tidy_text <- function(text) {
  text <- as_utf8(as.character(text))
  odd <- which(matches("^\\s|\\s$|[\\x80-\\xff]", text))
  plain <- replace_all("\\xef\\xbb\\xbf|\\xe2\\x80\\x8b", "", text[odd])
  plain <- replace_all("\\xc2\\xa0|\\xe2\\x80[\\x87\\x89\\xaf]|\\xe3\\x80\\x80", " ", plain)
  plain <- replace_all(
    "^[ \\t\\r\\n]+|[ \\t\\r\\n]+$", "", replace_all("\\xe2\\x88\\x92", "-", plain)
  )
  replace(text, odd, as_utf8(plain))
}

is_blank <- function(x) {
  if (is_text(x)) is.na(x) | !matches("\\S", as.character(x)) else is.na(x)
}

# Whether a name holds one of the `words`, a pattern, as a word of its own: `BatchNo`, `batch_id`.
has_word <- function(words, names) {
  spaced <- replace_all("([a-z])([A-Z])", "\\1 \\2", names)
  matches(paste0("(?i)(^|[^a-z])(", words, ")([^a-z]|$)"), spaced)
}
