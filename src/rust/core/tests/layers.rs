//! A folder of the core uses only the layers below its own.

use std::fs;
use std::path::{Path, PathBuf};

/// Lowest first. Folders of one layer do not use each other either.
const LAYERS: &[&[&str]] = &[
    &["error", "memory", "seed"],
    &["runtime"],
    &["math"],
    &["graph"],
    &["data"],
    &["loss", "signal", "voting"],
    &["metrics"],
    &["engines"],
    &["learners"],
    &["model"],
    &["audit"],
    &["anomaly", "cluster", "features", "folds", "latent", "prepare", "signals"],
    &["trust"],
    &["serve"],
    &["explain", "export", "search", "settings"],
];

fn layer_of(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&name))
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// The folders that `code` in a `folder` must not name, and does.
fn forbidden(folder: &str, code: &str) -> Vec<String> {
    let limit = layer_of(folder).unwrap_or_else(|| panic!("{folder} is in no layer"));
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.collect::<String>().replace("super::super::", "crate::");
    let named = code.split("crate::").skip(1).flat_map(|rest| {
        let list = rest.strip_prefix('{').and_then(|list| list.split(';').next());
        let first_word = |path: &str| {
            path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
        };
        list.map_or(vec![first_word(rest)], |list| {
            list.split(',').map(first_word).collect::<Vec<String>>()
        })
    });
    named
        .filter(|name| name != folder && layer_of(name).is_some_and(|layer| layer >= limit))
        .collect()
}

#[test]
fn no_folder_uses_one_above_it() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let top = entry.unwrap().path();
        let folder = top.file_stem().unwrap().to_str().unwrap();
        for file in sources(&top).into_iter().filter(|_| folder != "lib") {
            assert_eq!(forbidden(folder, &fs::read_to_string(&file).unwrap()), [""; 0], "{file:?}");
        }
    }
}

#[test]
fn a_use_of_a_higher_layer_is_noticed() {
    assert_eq!(
        forbidden("engines", "use crate::math::stats;\nuse crate::learners::Job;"),
        ["learners"]
    );
    assert_eq!(forbidden("math", "use crate::{record, data::scale};"), ["data"]);
}
