//! Grows one tree of a forest, depth first. What a node holds, how a cut is scored and what a leaf
//! predicts is up to the [`Criterion`].

use super::Nodes;
use crate::error::Result;
use crate::runtime::Control;
use crate::seed::Rng;
use rand::RngExt;

pub trait Criterion {
    /// What is known of a node that is yet to be split: at least where its rows are.
    type Node;
    /// Where an input is cut.
    type Cut;

    /// Makes the `node` the present one. Returns the score that a cut of it has to beat, or `None`
    /// if it is a leaf.
    fn enter(&mut self, node: &mut Self::Node, rng: &mut Rng) -> Option<f64>;

    /// A cut of the present node along an `input`, and its score. `None` means that the input does
    /// not vary there, and then it does not count as tried.
    fn cut(&mut self, node: &Self::Node, input: usize, rng: &mut Rng) -> Option<(f64, Self::Cut)>;

    /// Divides the present node's rows. Returns the threshold, and the left and the right child.
    fn split(&mut self, node: Self::Node, input: usize, cut: Self::Cut) -> (f64, [Self::Node; 2]);

    /// The value of the present node as a leaf.
    fn leaf(&mut self, node: Self::Node) -> f64;
}

/// Each node takes the best cut among `mtry` of the `inputs`, which are drawn at random.
pub fn grow<C: Criterion>(
    criterion: &mut C,
    root: C::Node,
    (inputs, mtry): (usize, usize),
    rng: &mut Rng,
    control: &Control,
) -> Result<Nodes> {
    let mut nodes = Nodes::default();
    let mut order: Vec<usize> = (0..inputs).collect();
    let mut waiting = vec![(nodes.leaf(0.0), root)];
    while let Some((number, mut node)) = waiting.pop() {
        let mut best = None;
        if let Some(mut best_score) = criterion.enter(&mut node, rng) {
            control.check()?;
            let mut tried = 0;
            for k in 0..inputs {
                order.swap(k, rng.random_range(k as u32..inputs as u32) as usize);
                let Some((score, cut)) = criterion.cut(&node, order[k], rng) else { continue };
                if score > best_score {
                    (best_score, best) = (score, Some((order[k], cut)));
                }
                tried += 1;
                if tried >= mtry {
                    break;
                }
            }
        }
        if let Some((input, cut)) = best {
            let (threshold, [left, right]) = criterion.split(node, input, cut);
            let first_child = nodes.split(number, input, threshold);
            waiting.push((first_child + 1, right));
            waiting.push((first_child, left));
        } else {
            nodes.value[number] = criterion.leaf(node);
        }
    }
    Ok(nodes)
}
