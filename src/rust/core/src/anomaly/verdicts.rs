//! What a detector says of rows.

use crate::data::record::Owned;
use crate::math::matrix::Matrix;
use crate::{record, typed};

typed! {
    /// The user's choices for scoring rows.
    #[derive(Clone, Copy)]
    pub struct Scoring {
        /// The factor on all limits.
        pub limit_factor: f64,
        pub orness: f64,
        /// Whether the baselines follow the plant.
        pub follow: bool,
    }
}

/// The judgement of each row. Signals count from 1, and 0 is none.
pub struct Verdicts {
    /// A column for each kind of vote.
    pub votes: Matrix<'static>,
    pub score: Vec<f64>,
    /// The signal most to blame.
    pub variable: Vec<i32>,
    /// The signal that has moved furthest from the reference, without an alarm.
    pub shifted: Vec<i32>,
    pub episode: Vec<i32>,
    pub trace: Option<Trace>,
}

/// A column for each signal, in its own units.
pub struct Trace {
    /// The middle of its normal values, and the distance from there to either limit.
    pub usual: Matrix<'static>,
    pub half_width: Matrix<'static>,
    /// What the strongest vote against it expected.
    pub expected: Matrix<'static>,
    /// That vote, and its kind from 1: one of the votes' columns, or next a dead sensor.
    pub evidence: Matrix<'static>,
    pub kind: Matrix<'static>,
}

fn put_rows(whole: &mut Matrix, rows: &[usize], part: &Matrix) {
    for (j, values) in part.columns().enumerate() {
        let column = whole.col_mut(j);
        rows.iter().zip(values).for_each(|(&row, &value)| column[row] = value);
    }
}

impl Verdicts {
    pub fn new(rows: usize, votes: usize) -> Verdicts {
        Verdicts {
            votes: Matrix::new(vec![0.0; rows * votes], rows, votes),
            score: vec![0.0; rows],
            variable: vec![0; rows],
            shifted: vec![0; rows],
            episode: vec![0; rows],
            trace: None,
        }
    }

    /// Writes the verdicts of a `part` into these `rows`.
    pub fn put(&mut self, rows: &[usize], part: &Verdicts) {
        put_rows(&mut self.votes, rows, &part.votes);
        for (k, &row) in rows.iter().enumerate() {
            (self.score[row], self.episode[row]) = (part.score[k], part.episode[k]);
            (self.variable[row], self.shifted[row]) = (part.variable[k], part.shifted[k]);
        }
        if let (Some(whole), Some(part)) = (&mut self.trace, &part.trace) {
            put_rows(&mut whole.usual, rows, &part.usual);
            put_rows(&mut whole.half_width, rows, &part.half_width);
            put_rows(&mut whole.expected, rows, &part.expected);
            put_rows(&mut whole.evidence, rows, &part.evidence);
            put_rows(&mut whole.kind, rows, &part.kind);
        }
    }

    pub fn into_record(self) -> Owned {
        record!(
            "votes" => self.votes,
            "score" => self.score,
            "variable" => self.variable,
            "shifted" => self.shifted,
            "episode" => self.episode,
        )
        .with_some("trace", self.trace.map(Trace::into_record))
    }
}

impl Trace {
    pub fn new(rows: usize, signals: usize) -> Trace {
        let [usual, half_width, expected, evidence, kind] =
            [(); 5].map(|()| Matrix::missing(rows, signals));
        Trace { usual, half_width, expected, evidence, kind }
    }

    fn into_record(self) -> Owned {
        record!(
            "usual" => self.usual,
            "half_width" => self.half_width,
            "expected" => self.expected,
            "evidence" => self.evidence,
            "kind" => self.kind,
        )
    }
}
