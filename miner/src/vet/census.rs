//! Counts, in one repository as it stands, the places with each defect and with each patch.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::probe::{Facts, probe};
use crate::java::{self, Outline, Unit};
use crate::matcher::{Index, Side, Verdict, standing};
use crate::pair::Lesson;
use crate::project::{FileId, Project, is_own_java, source_text};
use crate::template::Pattern;
use crate::{SkipReason, Snapshot};

const FILES_PER_TASK: usize = 64;
const SECONDS_PER_WEEK: i64 = 7 * 86_400;

pub(crate) fn week_of(time: i64) -> i32 {
    (time / SECONDS_PER_WEEK) as i32
}

/// How many places there are, by module and by the week in which their method last changed.
pub(crate) type Counts = BTreeMap<(SmolStr, i32), u32>;

/// What one repository says about one rule.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Census {
    pub standing: Counts,
    pub patched: Counts,
    pub facts: Facts,
}

struct Sighting {
    pattern: usize,
    is_patched: bool,
    place: (SmolStr, i32),
    facts: Facts,
}

/// `lessons` are those of the snapshot's history. `on_file` is called for each file read. Also
/// says whether every file could be read.
pub(crate) fn take_census(
    snapshot: &Snapshot,
    lessons: &[Lesson],
    patterns: &[Arc<Pattern>],
    on_file: &(dyn Fn() + Sync),
) -> (Vec<Census>, bool) {
    let mut written: FxHashMap<u32, i64> = FxHashMap::default();
    for lesson in lessons.iter().rev() {
        written.extend(lesson.written.iter().map(|&member| (member, lesson.time)));
    }
    let survey = Survey {
        patterns,
        index: Index::new(patterns.to_vec(), &[Side::Defect, Side::Patch]),
        written,
        is_whole: AtomicBool::new(true),
    };
    let probe_all = |patterns: &[Arc<Pattern>]| {
        snapshot.with_project(|project| {
            Vec::from_iter(
                patterns.iter().map(|pattern| Census { facts: probe(pattern, project), ..Census::default() }),
            )
        })
    };
    let census: Vec<Census> = patterns.par_chunks(FILES_PER_TASK * 4).flat_map_iter(probe_all).collect();

    // Adding counts commutes, so the order in which threads arrive does not matter.
    let census = Mutex::new(census);
    snapshot.java_files().par_chunks(FILES_PER_TASK).for_each(|files| {
        let sightings = snapshot.with_project(|project| {
            Vec::from_iter(
                files.iter().inspect(|_| on_file()).flat_map(|(path, id)| survey.file(project, path, *id)),
            )
        });
        let mut census = census.lock().expect("adding counts does not panic");
        for Sighting { pattern, is_patched, place, facts } in sightings {
            let entry = &mut census[pattern];
            *if is_patched { &mut entry.patched } else { &mut entry.standing }.entry(place).or_default() += 1;
            entry.facts = entry.facts.or(facts);
        }
    });
    (census.into_inner().expect("adding counts does not panic"), survey.is_whole.into_inner())
}

struct Survey<'a> {
    patterns: &'a [Arc<Pattern>],
    index: Index,
    /// When each version of a member first appeared.
    written: FxHashMap<u32, i64>,
    is_whole: AtomicBool,
}

impl Survey<'_> {
    fn file(&self, project: &Project<'_>, path: &str, id: FileId) -> Vec<Sighting> {
        let text = is_own_java(path).then(|| source_text(project.read(path, id)));
        self.is_whole.fetch_and(text != Some(Err(SkipReason::MissingBlob)), Ordering::Relaxed);
        let Some(Ok(text)) = text else { return Vec::new() };
        let tree = java::parse(text);
        let (unit, outline) = (Unit::new(&tree, project), Outline::new(tree.text()));
        let members: Vec<(usize, u64)> =
            outline.members().map(|item| (outline.range(item).end, item.hash)).collect();
        let (module, is_test) = (SmolStr::new(project.module_of(path)), java::is_test_path(path));

        let matches =
            self.index.matches(&unit, |position, _| self.patterns[position].rule.for_tests == is_test);
        let mut sightings = Vec::new();
        for (position, side, found) in matches {
            let pattern = &self.patterns[position];
            let is_patched = match standing(&unit, pattern, side, &found) {
                Verdict::Irrelevant => continue,
                verdict => verdict == Verdict::Fixed,
            };
            let member = members.get(members.partition_point(|(end, _)| *end <= found.range().start));
            // Code that only a merge wrote has no date, and counts as old.
            let time = member.and_then(|(_, hash)| self.written.get(&(*hash as u32))).copied().unwrap_or(0);
            let facts = if pattern.patch.is_none() {
                Facts::of_origin(&unit, found.nodes[0])
            } else {
                Facts::default()
            };
            sightings.push(Sighting {
                pattern: position,
                is_patched,
                place: (module.clone(), week_of(time)),
                facts,
            });
        }
        sightings
    }
}
