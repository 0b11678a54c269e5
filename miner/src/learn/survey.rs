//! Reads one repository as it stands, for its usages and for what the detectors find in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::detect::detectors;
use crate::java::{self, FileCache, Inquiry, Outline, Unit, source_text};
use crate::learn::pair::{self, Usage};
use crate::repo::Snapshot;

/// In how many files each usage is seen. Several calls in one file are one author's choice.
pub(crate) type Usages = BTreeMap<Usage, u32>;

/// What one file shows. Members are given by their hashes, so that history can date them.
#[derive(Serialize, Deserialize)]
pub(crate) enum Seen {
    Usage(Usage),
    Methods(Vec<u32>),
    Finding { detector: SmolStr, member: Option<u32> },
}

/// What the detectors find in one repository's shipped code.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Findings {
    /// Mature code has stood unchanged for long enough to say how the repository is written.
    pub mature_methods: usize,
    pub by_detector: BTreeMap<SmolStr, Standing>,
}

/// The findings of one detector.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub all: usize,
    pub mature: usize,
    /// The files that have the mature ones.
    pub files: usize,
}

/// `on_file` is called for each file that is read. Also says whether every file could be.
pub(crate) fn survey(
    snapshot: &Snapshot,
    file_cache: &mut FileCache<Seen>,
    is_mature: &dyn Fn(Option<u32>) -> bool,
    on_file: &(dyn Fn() + Sync),
) -> (Usages, Findings, bool) {
    let is_whole = file_cache.ask(snapshot, &[0], |path| !java::is_test_path(path), &file, on_file);
    let (mut usages, mut findings, mut counted) = (Usages::new(), Findings::default(), BTreeSet::new());
    let copied = copied_in(snapshot, file_cache);
    for (path, _, seen) in file_cache.answers() {
        match seen {
            Seen::Usage(usage) => *usages.entry(usage.clone()).or_default() += 1,
            Seen::Methods(all) => {
                findings.mature_methods += all.iter().filter(|method| is_mature(Some(**method))).count();
            }
            Seen::Finding { .. } if copied.contains(path) => {}
            Seen::Finding { detector, member } => {
                let (standing, is_mature) =
                    (findings.by_detector.entry(detector.clone()).or_default(), is_mature(*member));
                standing.all += 1;
                standing.mature += usize::from(is_mature);
                standing.files += usize::from(is_mature && counted.insert((path, detector)));
            }
        }
    }
    (usages, findings, is_whole)
}

/// The files with findings that are another project's. That depends on the whole repository, so
/// no file's cached answer can hold it.
fn copied_in(snapshot: &Snapshot, file_cache: &FileCache<Seen>) -> BTreeSet<String> {
    let findings = file_cache.answers().filter(|(.., seen)| matches!(seen, Seen::Finding { .. }));
    let (paths, mut files) = (BTreeSet::from_iter(findings.map(|(path, ..)| path)), snapshot.java_files());
    snapshot.with_project(|project| {
        files.retain(|(path, id)| {
            paths.contains(path.as_str())
                && source_text(project.read(path, *id)).is_ok_and(|text| project.is_copied_in(&text))
        });
    });
    files.into_iter().map(|(path, _)| path).collect()
}

fn file(Inquiry { project, text, .. }: Inquiry<'_>) -> Vec<(usize, Seen)> {
    let tree = java::parse_file(text, |_| true);
    let (unit, outline) = (Unit::new(&tree, project), Outline::new(tree.text()));
    let calls = (tree.root().descendants()).filter(|node| {
        node.kind().is_invocation() && node.member().is_some_and(|member| !member.is_broken())
    });
    let usages = BTreeSet::from_iter(calls.flat_map(|call| pair::usages(&unit, call)));

    let methods =
        outline.members().filter(|item| item.is_code()).map(|item| outline.hash(item) as u32).collect();
    let found = detectors::detect(&unit, &Vec::from_iter(detectors::all()), &|_| true);
    let findings = found.iter().filter(|each| each.counts_in_calibration()).map(|each| {
        // A finding about a class as a whole is as old as the member that follows it.
        let member = outline.member_from(each.finding.range.start);
        Seen::Finding {
            detector: each.detector.id.into(),
            member: member.map(|item| outline.hash(item) as u32),
        }
    });
    let all = usages.into_iter().map(Seen::Usage).chain([Seen::Methods(methods)]).chain(findings);
    all.map(|seen| (0, seen)).collect()
}
