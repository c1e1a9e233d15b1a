//! Labels in an exported file. ONNX compares text only exactly or by a regular expression, so each
//! label gets one for the spellings that R takes for it (see [`crate::audit::spelling`]).

use crate::audit::spelling::folded;
use crate::graph::{Attribute, Tensor, Type};
use std::collections::BTreeMap;
use unicode_normalization::UnicodeNormalization;

/// Any kind of space, also an invisible one.
const SPACE: &str = r"[\s\p{Z}\x{200B}\x{FEFF}]";
/// A runtime limits the size of one expression, so it holds at most so many labels.
const LABELS_PER_EXPRESSION: usize = 200;

/// The expression for just this `text`, which therefore never becomes code.
fn literal(text: &str) -> String {
    let escaped = |letter: char| match letter {
        _ if letter.is_ascii_alphanumeric() => letter.to_string(),
        '-' => r"[-\x{2212}]".to_string(),
        _ => format!(r"\x{{{:X}}}", u32::from(letter)),
    };
    text.chars().map(escaped).collect()
}

/// The expression for a `label` in any case and spacing, and with or without a closing full stop.
fn any_spelling(label: &str) -> String {
    let standard = folded(label);
    let mut forms =
        vec![standard.nfd().collect(), standard, label.trim_end_matches('.').to_owned()];
    let mut spaced = |form: &mut String| {
        *form = form.split_whitespace().map(literal).collect::<Vec<_>>().join(&format!("{SPACE}+"));
    };
    forms.iter_mut().for_each(&mut spaced);
    forms.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    format!(r"(?i:{})[ .]*", forms.join("|"))
}

fn matches_any<'g>(texts: Tensor<'g>, expressions: &[String]) -> Tensor<'g> {
    expressions.chunks(LABELS_PER_EXPRESSION).fold(texts.never(), |matched, alternatives| {
        let pattern = format!("{SPACE}*(?:{}){SPACE}*", alternatives.join("|"));
        let attributes = vec![Attribute::text("pattern", pattern)];
        matched | texts.graph.node("RegexFullMatch", &[texts], attributes).like(Type::Flag, 1)
    })
}

/// The position of each of the `texts` among the `labels`, from 1. It is 0 for an unseen label, and
/// NaN for a blank or one of the texts that mean `missing`.
pub fn numbers<'g>(texts: Tensor<'g>, labels: &[String], missing: &[String]) -> Tensor<'g> {
    let mut spellings: BTreeMap<String, usize> = BTreeMap::new();
    labels.iter().for_each(|label| *spellings.entry(folded(label)).or_default() += 1);
    // Labels that differ only in spelling must be given exactly.
    let expression = |label: &String| match spellings[&folded(label)] {
        1 => any_spelling(label),
        _ => literal(label),
    };
    let expressions: Vec<String> = labels.iter().map(expression).collect();
    // One match finds one binary digit of every label's position.
    let mut positions = texts.filled(0.0);
    for digit in (0..usize::BITS).map(|k| 1 << k).take_while(|&digit| digit <= labels.len()) {
        let numbered = expressions.iter().cloned().zip(1_usize..);
        let with_digit: Vec<String> = numbered
            .filter_map(|(text, position)| (position & digit > 0).then_some(text))
            .collect();
        positions = positions + matches_any(texts, &with_digit).number() * digit as f64;
    }
    let blanks: Vec<String> =
        missing.iter().map(|text| literal(text)).chain([String::new()]).collect();
    matches_any(texts, &blanks).pick(f64::NAN, positions)
}

/// A number for each of the `texts` that is the same for rows of one series. `known` are their
/// [`numbers`]. Labels that are new are alike only if they differ in nothing but spacing.
pub fn series<'g>(texts: Tensor<'g>, known: Tensor<'g>, count: usize) -> Tensor<'g> {
    let [words, _] = texts.graph.node_with_results("StringSplit", &[texts.flat()], Vec::new());
    // Rows that are all blank have no word, and would leave no column to compare.
    let filler = texts.filled(0.0).look_up(texts.graph.texts(&[String::new()]));
    let new = Tensor::join(&[words, filler]).distinct_numbers() + (count + 1) as f64;
    known.equals(0.0).pick(new, known.or(0.0))
}
