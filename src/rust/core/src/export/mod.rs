//! A whole model as an ONNX file: its inputs are read as R reads a table, and go through
//! [`crate::serve`] to its outputs.

mod columns;
mod labels;

use crate::data::typed::Index;
use crate::error::Result;
use crate::graph::{Graph, Tensor};
use crate::serve::batch::constants;
use crate::serve::design::TableGraph;
use crate::serve::increase::{self, Increase};
use crate::serve::status::Status;
use crate::serve::sums::Sum;
use crate::serve::{Model, RequestGraph, ServedGraph};
use crate::typed;
use columns::{Column, Instruction, Term};

typed! {
    /// The model of one target, and how to make its request from the user's columns.
    pub struct Target<'a> {
        model: Model<'a>,
        columns: Vec<Column<'a>>,
        instructions: Vec<Instruction<'a>>,
        terms: Vec<Term<'a>>,
        /// Positions among the values of the columns and the instructions.
        times: Option<Index>,
        series: Option<Index>,
        lines: Option<Index>,
        raw_target: Option<Index>,
        increases: Vec<Increase>,
        /// The terms that are constant in a batch.
        constants: Vec<usize>,
    }

    /// For each label its class, or one past the last if it had no rows.
    pub struct Classes<'a> { labels: &'a [String], positions: Vec<usize> }
}

impl Target<'_> {
    fn export<'g>(&self, graph: &'g Graph, level: f64) -> Result<ServedGraph<'g>> {
        let values = columns::run(graph, &self.columns, &self.instructions);
        let (inputs, is_undefined) = columns::evaluate(&self.terms, &values);
        let value = |position: Option<Index>| position.map(|Index(k)| values[k]);
        let mut table = TableGraph {
            inputs,
            times: value(self.times),
            series: self.series.map(|Index(j)| self.columns[j].series(values[j])),
            raw_target: value(self.raw_target),
        };
        if let Some(series) =
            self.model.design.series.as_ref().filter(|_| !self.increases.is_empty())
        {
            let (totals, stamps) = ((inputs, self.terms.len()), [table.times, table.series]);
            table.inputs = increase::export(&self.increases, totals, stamps, &series.clock);
        }
        let clock = self.model.design.series.as_ref().map(|series| &series.clock);
        if let Some((clock, names)) =
            clock.filter(|clock| clock.batches.is_some()).zip(value(self.series))
        {
            // A row that names no batch has no time either.
            table.times =
                Some(names.is_nan().pick(f64::NAN, table.times.unwrap_or(inputs.row_numbers())));
            if !self.constants.is_empty() {
                let (given, stamps) =
                    (table.inputs.columns(&self.constants), [table.times, table.series]);
                table.inputs = table
                    .inputs
                    .with_columns(&self.constants, constants::export(given, stamps, clock));
            }
        }
        self.model.export(&RequestGraph { table, lines: value(self.lines), is_undefined, level })
    }
}

/// Several targets get a column each, and the worst of their statuses.
pub fn graph(
    targets: &[Target],
    sums: &[Sum],
    classes: Option<&Classes>,
    level: f64,
) -> Result<Graph> {
    let graph = Graph::default();
    let served: Vec<ServedGraph> =
        targets.iter().map(|target| target.export(&graph, level)).collect::<Result<_>>()?;
    let fit = Tensor::join(&served.iter().map(|target| target.fit).collect::<Vec<_>>());
    let statuses: Vec<Tensor> = served.iter().map(|target| target.statuses).collect();
    let status = Tensor::join(&statuses).by_row("ReduceMin");
    if let Some(Classes { labels, positions }) = classes {
        let probabilities = Tensor::join(&[fit, fit.column(0) * 0.0]).columns(positions);
        let is_unpredicted = status.equals(Status::None.number());
        let class = is_unpredicted.pick(labels.len() as f64, probabilities.or(0.0).argmax());
        let labels_and_blank = [*labels, &[String::new()][..]].concat();
        graph.output("selfx_fit", class.look_up(graph.texts(&labels_and_blank)));
        graph.output("selfx_prob", probabilities);
    } else {
        let balanced = sums.iter().try_fold(fit, |fit, sum| sum.export(fit))?;
        graph.output("selfx_fit", balanced);
        let mut intervals: Vec<Tensor> =
            served.iter().filter_map(|target| target.interval).collect();
        // An interval moves with its prediction.
        for &k in sums.iter().flat_map(|sum| &sum.targets) {
            let moved = intervals[k] + (balanced.column(k) - fit.column(k));
            intervals[k] = targets[k].model.bounds.export(moved);
        }
        for (side, name) in ["selfx_lwr", "selfx_upr"].into_iter().enumerate() {
            let ends: Vec<Tensor> =
                intervals.iter().map(|interval| interval.column(side)).collect();
            graph.output(name, Tensor::join(&ends));
        }
    }
    graph.output("selfx_status", status.look_up(graph.texts(&Status::NAMES.map(String::from))));
    Ok(graph)
}
