//! Where in a model its dispatches are launched.

use std::collections::HashMap;
use ukembed_iree::configure::ModelPlace;
use ukembed_iree::spelling::LAUNCH_OP;
use ukembed_model::ir::{Op, Text};

/// The places that launch each dispatch. IREE makes one dispatch of equal ones, such as a layer's.
pub struct Calls(HashMap<(String, String), Vec<Option<ModelPlace>>>);

impl Calls {
    pub fn of(module: &Op<'_>) -> Self {
        let mut calls: HashMap<_, Vec<_>> = HashMap::new();
        for op in module.walk().into_iter().filter(|op| op.name == LAUNCH_OP) {
            // A launch names the dispatch once for each variant.
            let entries = op.get("entry_points").and_then(Text::items).unwrap_or_default();
            let symbols = entries.first().map(|entry| entry.symbols()).unwrap_or_default();
            if let [executable, .., export] = &symbols[..] {
                let key = (executable.clone(), export.clone());
                calls.entry(key).or_default().push(ModelPlace::of(op));
            }
        }
        Self(calls)
    }

    pub fn to(&self, executable: &str, export: &str) -> &[Option<ModelPlace>] {
        self.0.get(&(executable.into(), export.into())).map_or(&[], Vec::as_slice)
    }
}
