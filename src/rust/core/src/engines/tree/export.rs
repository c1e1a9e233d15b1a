//! Trees as ONNX's `TreeEnsemble`. A split on labels becomes one on an added column, which is 0
//! for the labels that go left.

use super::{Tree, holds};
use crate::graph::{Attribute, Constant, Tensor, Type};
use crate::math::matrix::Matrix;
use std::collections::BTreeMap;

/// The sum of the trees' leaves.
pub fn sum<'g>(trees: &[Tree], x: Tensor<'g>) -> Tensor<'g> {
    ensemble(trees, x, false)
}

/// A column with each tree's leaf.
pub fn leaves<'g>(trees: &[Tree], x: Tensor<'g>) -> Tensor<'g> {
    ensemble(trees, x, true)
}

/// For each input of labels, its sets and the added column of each.
type Sets<'a> = BTreeMap<usize, BTreeMap<&'a [i32], usize>>;

fn sets_in<'a>(trees: &[Tree<'a>], width: usize) -> Sets<'a> {
    let mut sets = Sets::new();
    for tree in trees {
        for (&input, &number) in tree.input.iter().zip(tree.value).filter(|(input, _)| **input < 0)
        {
            let set = tree.set(number).expect("a checked model");
            sets.entry(input.unsigned_abs() as usize - 1).or_default().insert(set, 0);
        }
    }
    sets.values_mut()
        .flat_map(BTreeMap::values_mut)
        .zip(width..)
        .for_each(|(place, column)| *place = column);
    sets
}

fn with_sets<'g>(x: Tensor<'g>, sets: &Sets) -> Tensor<'g> {
    let added = sets.iter().map(|(&input, of_input)| {
        let (of_input, labels): (Vec<&[i32]>, _) =
            (of_input.keys().copied().collect(), x.column(input));
        let sides = Matrix::from_fn(of_input.len(), 256, |k, label| {
            f64::from(!holds(of_input[k], label as u8))
        });
        let table = x.graph.constant(Type::Byte, &[256, of_input.len()], sides.data());
        let labels = (labels.at_least(1.0) & labels.below(256.0)).pick(labels, 0.0);
        labels.flat().look_up(table).like(Type::Byte, of_input.len()).number()
    });
    Tensor::join(&[x].into_iter().chain(added).collect::<Vec<_>>())
}

fn ensemble<'g>(trees: &[Tree], x: Tensor<'g>, apart: bool) -> Tensor<'g> {
    let sets = sets_in(trees, x.width);
    let (mut roots, mut features, mut splits) = (Vec::new(), Vec::new(), Vec::new());
    let (mut targets, mut weights) = (Vec::new(), Vec::new());
    // For either side of a split: whether it is a leaf, and its number among those or the splits.
    let mut sides = [[Vec::new(), Vec::new()], [Vec::new(), Vec::new()]];
    for (number, tree) in trees.iter().enumerate() {
        let mut counts = [features.len() as i64, weights.len() as i64];
        let place = |&input: &i32| {
            let count = &mut counts[usize::from(input == 0)];
            [i64::from(input == 0), std::mem::replace(count, *count + 1)]
        };
        let places: Vec<[i64; 2]> = tree.input.iter().map(place).collect();
        roots.push(features.len() as i64);
        for (node, (&input, &value)) in tree.input.iter().zip(tree.value).enumerate() {
            if input == 0 {
                targets.push(if apart { number as i64 } else { 0 });
                weights.push(value);
            }
            // A tree of one leaf gets a split with that leaf on both sides.
            if input != 0 || node == 0 {
                let column = (input.unsigned_abs() as usize).max(1) - 1;
                features.push(if input < 0 {
                    sets[&column][tree.set(value).expect("a checked model")]
                } else {
                    column
                } as i64);
                splits.push(if input < 0 { 0.5 } else { value });
                for (side, lists) in sides.iter_mut().enumerate() {
                    let child =
                        places[if input == 0 { 0 } else { tree.left[node] as usize + side }];
                    (0..2).for_each(|k| lists[k].push(child[k]));
                }
            }
        }
    }
    // onnxruntime up to 1.29 misreads a root whose sides have the same number, even if only one is
    // a leaf. So that leaf is replaced by a copy.
    for root in roots.iter().map(|&root| root as usize) {
        let side = usize::from(sides[0][0][root] == 0);
        while sides[side][0][root] == 1 && sides[0][1][root] == sides[1][1][root] {
            let leaf = std::mem::replace(&mut sides[side][1][root], weights.len() as i64) as usize;
            targets.push(targets[leaf]);
            weights.push(weights[leaf]);
        }
    }
    let (width, [[true_leaves, true_ids], [false_leaves, false_ids]]) =
        (if apart { trees.len() } else { 1 }, sides);
    let vector = |kind: Type, values: &[f64]| Constant::numbers(kind, &[values.len()], values);
    let attributes = vec![
        Attribute::int("n_targets", width as i64),
        Attribute::ints("tree_roots", roots),
        Attribute::ints("nodes_featureids", features),
        Attribute::tensor("nodes_modes", vector(Type::Byte, &vec![0.0; splits.len()])),
        Attribute::tensor("nodes_splits", vector(Type::Double, &splits)),
        Attribute::ints("nodes_trueleafs", true_leaves),
        Attribute::ints("nodes_truenodeids", true_ids),
        Attribute::ints("nodes_falseleafs", false_leaves),
        Attribute::ints("nodes_falsenodeids", false_ids),
        Attribute::ints("leaf_targetids", targets),
        Attribute::tensor("leaf_weights", vector(Type::Double, &weights)),
    ];
    let run =
        |x: Tensor<'g>| x.graph.node("TreeEnsemble", &[x], attributes).like(Type::Double, width);
    match sets.values().map(BTreeMap::len).sum() {
        0 => run(x),
        added => x.in_chunks(added, |x| run(with_sets(x, &sets))),
    }
}
