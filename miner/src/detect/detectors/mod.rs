//! The built-in detectors, in a folder for each area. Each is one file there, one line of that
//! folder's list, and a folder of fixtures under `tests/fixtures/detectors`.

mod suppression;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::{Detector, Finding, Grounds, Remedy};
use crate::java::pattern::rewrite::layout::line_ending;
use crate::java::{Kind, Node, Unit};
use crate::model::TemplateSet;

/// Declares the modules of a folder, and lists the `DETECTOR` of each.
macro_rules! detectors {
    ($($name:ident,)*) => {
        $(mod $name;)*
        pub(super) const LIST: &[&crate::detect::Detector] = &[$(&$name::DETECTOR),*];
    };
}

mod control;
mod frameworks;
mod library;
mod names;
mod nulls;
mod resources;

pub(crate) use nulls::is_borne_out;

/// A file with more is a table, or generated.
pub(crate) const MAX_FINDINGS: usize = 200;

pub(crate) fn all() -> impl Iterator<Item = &'static Detector> + Clone {
    [control::LIST, frameworks::LIST, library::LIST, names::LIST, nulls::LIST, resources::LIST]
        .into_iter()
        .flatten()
        .copied()
}

pub(crate) fn by_id(id: &str) -> Option<&'static Detector> {
    all().find(|detector| detector.id == id)
}

impl TemplateSet {
    /// The templates of the built-in detectors, as they are before any history is read.
    pub fn built_in() -> Self {
        Self { templates: all().map(Detector::template).collect(), ..Self::default() }
    }
}

/// One detector's finding, with the member that it lies in.
pub(crate) struct Detection<'t> {
    pub detector: &'static Detector,
    pub finding: Finding,
    pub member: Option<Node<'t>>,
    /// A comment or an annotation says that the code is as meant.
    pub is_suppressed: bool,
    /// Where the call starts that the detector looked at. It may report a later use of the result.
    pub call: Option<usize>,
}

impl Detection<'_> {
    /// Calibration is cached by file, so it cannot count a finding that needs other callers' support.
    pub fn counts_in_calibration(&self) -> bool {
        !self.is_suppressed
            && self.finding.belief.as_ref().is_none_or(|belief| belief.grounds == Grounds::Plain)
    }

    /// The same for a finding after its file has moved, or its method has been edited elsewhere.
    pub fn site(&self, path: &str) -> u64 {
        let (file, member) = (crate::repo::file_name(path), self.member.map_or("", Node::name));
        xxh3_64(format!("{} {file} {member} {}", self.detector.id, self.finding.code).as_bytes())
    }
}

/// Runs detectors on the members of a file that `wanted` admits. The findings are in source order.
pub(crate) fn detect<'t>(
    unit: &Unit<'t>,
    detectors: &[&'static Detector],
    wanted: &dyn Fn(Node<'t>) -> bool,
) -> Vec<Detection<'t>> {
    let mut by_kind = vec![Vec::new(); usize::from(u8::MAX)];
    for detector in detectors {
        detector.looks_at.iter().for_each(|kind| by_kind[*kind as usize].push(*detector));
    }
    let (mut found, mut causes, mut skipped) = (Vec::new(), FxHashSet::default(), 0..0);
    for node in unit.tree.root().descendants() {
        if skipped.contains(&node.index()) || found.len() >= MAX_FINDINGS {
            continue;
        }
        if node.parent_kind() == Kind::ClassBody
            && node.member() == Some(node)
            && (node.is_broken() || !wanted(node))
        {
            skipped = node.indices();
            continue;
        }
        for &detector in &by_kind[node.kind() as usize] {
            let Some(mut finding) = (detector.find)(unit, node).filter(|_| !node.is_broken()) else {
                continue;
            };
            if let Some(Remedy::Patch { splice, .. }) = &mut finding.remedy {
                // Detectors write `\n`, whatever the file has.
                let ending = line_ending(unit.tree.text(), splice.range.start);
                splice.text = splice.text.replace("\r\n", "\n").replace('\n', ending);
            }
            if causes.insert((detector.id, finding.cause.unwrap_or(finding.range.start))) {
                let at = unit.tree.node_at(finding.range.start);
                debug_assert!(
                    detector.looks_at.contains(&Kind::Method)
                        || node.member().is_none_or(|own| own.kind() != Kind::Method)
                        || at
                            .member()
                            .is_some_and(|other| other.kind() != Kind::Method || other.contains(node)),
                    "{} looks into one method and reports in another, which the review of a change would miss",
                    detector.id
                );
                let is_suppressed = suppression::is_suppressed(detector, at);
                let call = node.kind().is_invocation().then(|| node.range().start);
                found.push(Detection { detector, finding, member: at.member(), is_suppressed, call });
            }
        }
    }
    found.sort_by_key(|each| each.finding.range.start);
    found
}
