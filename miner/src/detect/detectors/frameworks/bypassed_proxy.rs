//! A method relies on Spring's proxy for a transaction, a cache or a thread, and is called in a way that no
//! proxy sees.

use super::annotations::{any_of, element};
use crate::detect::{Detector, Finding};
use crate::java::{Kind, Node, Role, Unit, simple_name};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "bypassed-proxy",
    family: "other-pitfall",
    title: "A call bypasses Spring's proxy",
    why: "Spring applies the annotation only to calls that come from another bean. Move the method to \
          one, or annotate the caller.",
    example: [
        "@Async\nprivate void mail() {\n    send();\n}",
        "@Async\npublic void mail() {\n    send();\n}",
    ],
    pattern: BugPattern::Semantic,
    consequence: Consequence::Wrong,
    confidence: 0.78,
    suppressed_by: &[],
    looks_at: &[Kind::Method],
    find,
};

const PROXIED: [&str; 7] =
    ["Transactional", "Async", "Cacheable", "CacheEvict", "CachePut", "Retryable", "PreAuthorize"];

fn find<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Finding> {
    let annotation = any_of(method, &PROXIED)?;
    let kind = simple_name(annotation.name());
    // Other containers subclass the bean, and so see its own calls too.
    if unit
        .declarations
        .imports
        .iter()
        .any(|import| simple_name(&import.name) == kind && !import.name.starts_with("org.springframework."))
    {
        return None;
    }
    let title = format!("`@{kind}` has no effect on `{}`", method.name());
    if let Some(modifier) = ["private", "static"].into_iter().find(|word| method.has_modifier(word)) {
        return Some(Finding::new(
            annotation,
            title,
            format!("A proxy cannot intercept a {modifier} method."),
        ));
    }
    // Otherwise the caller may well be in a transaction already, and a cache that is missed does no harm.
    let needs_own =
        element(annotation, &["propagation"]).is_some_and(|value| value.text().ends_with("REQUIRES_NEW"));
    if kind != "Async" && !needs_own {
        return None;
    }
    let members =
        || method.parent().into_iter().flat_map(Node::parts).filter(|member| member.kind() == Kind::Method);
    if members().filter(|member| member.name() == method.name()).count() > 1 {
        return None;
    }
    // A caller with the same annotation has its own thread or transaction.
    let callers =
        members().filter(|member| member.annotation(kind).is_none_or(|own| own.hash() != annotation.hash()));
    let call = callers.flat_map(Node::descendants).find(|node| {
        node.kind() == Kind::Call
            && node.name() == method.name()
            && node.child(Role::Object).is_none_or(|object| object.kind() == Kind::This)
            && node.enclosing(&[Kind::Lambda, Kind::ClassBody]) == method.parent()
    })?;
    let evidence = format!(
        "`{}` is annotated on line {}, but this call goes to it directly.",
        method.name(),
        unit.line(annotation)
    );
    Some(Finding::new(call, format!("`@{kind}` has no effect on this call"), evidence))
}
