//! Finds what in a table is no measurement. A rule returns findings and changes nothing: R carries
//! out their actions, once the user has had the chance to edit them.
//!
//! A rule proposes to blank or drop only on evidence that clean data would hardly ever show. In
//! doubt it proposes what is right under both readings, or else a warning.

pub mod codes;
mod rules;
pub mod sampling;
pub mod spelling;
pub mod table;
mod witness;

use crate::error::Result;
use crate::runtime::Control;
use table::Table;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Action {
    Keep,
    /// Keep the data, but tell the user of the doubt.
    Warn,
    /// Use the column in another form.
    Convert,
    Flag,
    Missing,
    Drop,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Finding {
    /// The kind, and after a colon its evidence if there are several. R has a sentence for each.
    pub name: &'static str,
    /// `None` for whole rows.
    pub column: Option<usize>,
    /// Empty for a whole column.
    pub rows: Vec<usize>,
    pub action: Action,
    /// The values that the sentence quotes.
    pub numbers: Vec<f64>,
}

impl Finding {
    fn new(name: &'static str, column: usize, rows: Vec<usize>, action: Action) -> Finding {
        Finding { name, column: Some(column), rows, action, numbers: Vec::new() }
    }

    fn quoting(self, numbers: &[f64]) -> Finding {
        Finding { numbers: numbers.to_vec(), ..self }
    }
}

/// The findings of the `wanted` rules. Each rule sees the table without what those before it found.
pub fn find(mut table: Table, wanted: &[String], control: &Control) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (_, rule) in
        rules::ALL.iter().filter(|(name, _)| wanted.iter().any(|wanted| wanted == name))
    {
        let mut of_rule = rule(&table, control)?;
        of_rule.sort_by_key(|finding| finding.column.map(|j| table.given[j]));
        for finding in of_rule {
            table.set_aside(&finding);
            findings.push(Finding { column: finding.column.map(|j| table.given[j]), ..finding });
        }
    }
    Ok(findings)
}
