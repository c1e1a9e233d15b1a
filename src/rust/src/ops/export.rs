use selfx_core::data::record::Owned;
use selfx_core::error::{Error, Result};
use selfx_core::export::{Classes, Target, graph};
use selfx_core::runtime::Control;
use selfx_core::serve::sums::Sum;
use selfx_core::{record, typed};

typed! {
    pub struct Export<'a> {
        targets: Vec<Target<'a>>,
        sums: Vec<Sum<'a>>,
        classes: Option<Classes<'a>>,
        level: f64,
        keys: &'a [String],
        values: &'a [String],
        file: &'a str,
    }
}

pub fn export(args: Export, _: &Control) -> Result<Owned> {
    let metadata = args.keys.iter().cloned().zip(args.values.iter().cloned());
    let bytes =
        graph(&args.targets, &args.sums, args.classes.as_ref(), args.level)?.into_bytes(metadata);
    if bytes.len() > i32::MAX as usize {
        return Err(Error::Input(
            "The model is larger than ONNX's limit of 2 GB. Fit it with less `effort`.".into(),
        ));
    }
    std::fs::write(args.file, &bytes)
        .map_err(|cause| Error::Input(format!("Could not write the model: {cause}.")))?;
    Ok(record!("bytes" => bytes.len() as f64))
}
