//! A `@JsonCreator` names the property of some of its parameters, and not of the others.

use super::annotations::element;
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unnamed-creator-parameter",
    family: "other-pitfall",
    title: "A parameter of a JSON creator has no property name",
    why: "Unless the parameter names module is registered, Jackson refuses to read the class at all. Add \
          `@JsonProperty`.",
    example: [
        "@JsonCreator\nstatic Shop of(@JsonProperty(\"name\") String name, int size) {\n    return build(name, size);\n}",
        "@JsonCreator\nstatic Shop of(@JsonProperty(\"name\") String name, @JsonProperty(\"size\") int size) {\n    return build(name, size);\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Crash,
    confidence: 0.8,
    suppressed_by: &[],
    looks_at: &[Kind::Method, Kind::Constructor],
    find,
};

fn find<'t>(_: &Unit<'t>, creator: Node<'t>) -> Option<Finding> {
    let annotation = creator.annotation("JsonCreator")?;
    // With no names at all, the project evidently has the module.
    let named = creator.parameters().find(|each| each.annotation("JsonProperty").is_some())?;
    let is_bare = |parameter: &Node<'t>| {
        !parameter.annotations().any(|each| each.name().contains("Json") || each.name().contains("Jackson"))
    };
    let bare = creator.parameters().find(is_bare)?;
    // A name that differs from the parameter's may be given only because it differs.
    let given = element(named.annotation("JsonProperty")?, &["value"])?.text().replace(['"', '_'], "");
    if element(annotation, &["mode"]).is_some()
        || !given.eq_ignore_ascii_case(named.name()) && given.starts_with(char::is_lowercase)
    {
        return None;
    }
    let evidence = format!("`{}` has a `@JsonProperty`, and this parameter has none.", named.name());
    Some(Finding::new(bare, format!("Jackson has no name for `{}`", bare.declared_name()?.text()), evidence))
}
