//! Text in any script, whatever R's locale.

use unicode_normalization::UnicodeNormalization;

/// Without Unicode's other ways to write the same character, such as full width.
pub fn standard(text: &str) -> String {
    text.nfkc().collect()
}

/// What is left of a label without its case, its spacing and a closing full stop.
pub fn folded(label: &str) -> String {
    let lower = standard(label).to_lowercase();
    lower.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ")
}
