//! Something is released after code that may throw, so the release may never run.
//!
//! `lock.lock(); work(); lock.unlock();` becomes `lock.lock(); try { work(); } finally { lock.unlock(); }`.

use super::edit::{Edit, count};
use super::wording::Words;
use super::{Effect, RewriteKind, bug};
use crate::detect::fit::wrap::{has_open_end, wraps_nothing};
use crate::detect::remedy::Remedy;
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::Place;
use crate::java::{Kind, Node, Unit};
use crate::model::{BugPattern, Consequence, Evidence, Labels, PatchType, TemplateShape};

pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    let adds_finally = edit.pattern.spans_statements()
        && edit.pattern.shape() == TemplateShape::Wrap
        && count(edit.patch, |node| node.kind() == Kind::Finally) > 0;
    adds_finally.then_some(Effect::Releases)
}

pub(super) struct ReleaseInFinally;

impl RewriteKind for ReleaseInFinally {
    fn title(&self, words: &Words<'_>) -> String {
        let nodes = words.pattern.patch.iter().flat_map(|patch| patch.nodes());
        let release = nodes.filter(|node| node.kind() == Kind::Call).last().map(|call| words.callee(call));
        format!("Call {} in a `finally` block", release.unwrap_or_default())
    }

    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        "If the code before it throws, it is never reached.".to_owned()
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Bug)
    }

    fn labels(&self) -> Option<Labels> {
        // The consequence is unknown, because it may be a lock as well as a stream.
        Some(Labels { failure_path: Some(true), ..bug(BugPattern::ErrorHandling, Consequence::Unknown) })
    }

    fn has_point<'t>(&self, _: &Unit<'t>, _: &Pattern, site: Node<'t>) -> bool {
        !hands_lock_over(site)
    }

    fn least_confidence(&self) -> f64 {
        0.7
    }

    fn remedy<'t>(
        &self,
        place: &Place<'_, 't>,
        pattern: &Pattern,
        found: &Match<'t>,
        _: Option<Node<'t>>,
    ) -> Option<Remedy> {
        // Here the match has no release to move, or no code that could throw before it.
        if has_open_end(pattern) || wraps_nothing(pattern, found) {
            return Remedy::of_patch(place, pattern, found);
        }
        // The defect stands even where moving the statements is not enough, so give advice there.
        let patch = if releases_early(found) { None } else { Remedy::of_patch(place, pattern, found) };
        patch.or_else(|| Some(Remedy::advice(release_example(found))))
    }
}

/// A method that is named for taking a lock may mean to return with it.
fn hands_lock_over(site: Node<'_>) -> bool {
    let name = site.member().map_or("", Node::name).to_lowercase();
    ["lock", "acquire", "obtain"]
        .iter()
        .any(|verb| name.starts_with(verb) || name.starts_with(&format!("try{verb}")))
}

/// Whether the statements before the release also release, as on an early return.
fn releases_early(found: &Match<'_>) -> bool {
    found.nodes.split_last().is_some_and(|(release, rest)| {
        rest.iter().flat_map(|statement| statement.descendants()).any(|node| node.hash() == release.hash())
    })
}

fn release_example(found: &Match<'_>) -> String {
    let (acquire, release) = (found.nodes[0].text(), found.nodes[found.nodes.len() - 1].text());
    format!("{acquire}\ntry {{\n    // everything in between\n}} finally {{\n    {release}\n}}")
}
