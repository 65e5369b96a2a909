//! A CMake package for a table. It names no path but its own folder, so it can be moved.

use super::c::stamp;
use crate::layout::Layout;

pub(crate) fn source(layout: &Layout<'_>) -> String {
    let facts = facts(layout);
    let template = include_str!("Config.cmake.in").replace("@N@", layout.name);
    template.replace("@STAMP@", &stamp(&facts)).replace("@FACTS@", &facts)
}

/// What the package says of the table.
pub(crate) fn facts(layout: &Layout<'_>) -> String {
    let name = layout.name;
    let set = |key: &str, items: &[&str]| format!("set({name}_{key} \"{}\")\n", items.join(";"));
    let mut facts =
        set("TARGETS", &layout.targets()) + &set("COMPONENTS", &layout.built_components());
    for component in layout.components.iter().filter(|component| component.is_built()) {
        facts += &set(&format!("{}_TARGETS", component.name), &layout.targets_in(component.views));
    }
    facts
}
