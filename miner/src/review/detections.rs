//! What the built-in detectors say about a file or a change.
//!
//! A change is reviewed by comparing the findings before and after it. So one that only deletes a
//! check is reported too, beside the deleted lines.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::change::Comparison;
use super::choice::Location;
use super::lines::Touched;
use super::page::Page;
use super::readers::Readers;
use super::trace::{COPIED_IN, NOT_NEW, WAS_THERE};
use super::{Review, Reviewer};
use crate::detect::Detector;
use crate::detect::detectors::{self, Detection};
use crate::java::{self, Kind, Node, Project, Tree, is_test_path};
use crate::model::Template;
use crate::repo::Change;

/// The two versions of a changed file.
const BEFORE: usize = 0;
const AFTER: usize = 1;

const WAIVED: &str = "a comment such as `precfix:ignore` or `NOSONAR`, or an annotation such as `@SuppressWarnings`, waives it";
const NOT_BORNE_OUT: &str = "too few of the method's other callers test its result";

/// What an old finding excuses: itself, or one about the same code in any file, or else one of its
/// detector in the same method, whose variables may have been renamed.
fn likenesses(path: &str, detection: &Detection<'_>) -> [u64; 3] {
    let (id, code) = (detection.detector.id, detection.finding.code);
    let method = format!("{id} {path} {}", detection.member.map_or("", Node::name));
    [format!("{method} {code}"), format!("{id} {code}"), method].map(|text| xxh3_64(text.as_bytes()))
}

impl Reviewer {
    /// The detectors that speak in a file, best first, each with its template.
    fn detectors_for(
        &self,
        key: &str,
        path: &str,
        project: &Project<'_>,
    ) -> Vec<(&'static Detector, &Template)> {
        let location = Location::new(key, path, project);
        let templates =
            self.detecting.iter().map(|(detector, position)| (*detector, &self.set.templates[*position]));
        templates.filter(|(_, template)| self.applies(template, &location)).collect()
    }

    /// Runs them on a file, and hands `then` what [`Self::run_detectors`] gives. It is not called where none speaks.
    ///
    /// With `is_changed`, it may be handed no finding if no changed member has one. Most changes touch
    /// a few methods and bring no finding, so the others are seldom analysed.
    fn detect(
        &self,
        (key, path): (&str, &str),
        text: &str,
        project: &Project<'_>,
        is_changed: Option<&dyn Fn(Node<'_>) -> bool>,
        then: impl FnOnce(&Tree, Vec<Detection<'_>>, &[u64]),
    ) {
        let detectors =
            Vec::from_iter(self.detectors_for(key, path, project).into_iter().map(|(detector, _)| detector));
        if detectors.is_empty() || text.is_empty() {
            return;
        }
        let tree = java::parse_file(text.to_owned(), |_| true);
        let finds_nothing = |is_changed: &dyn Fn(Node<'_>) -> bool| {
            let is_clean = |detectors: &[_], wanted: &dyn Fn(Node<'_>) -> bool| {
                self.run_detectors((key, path), &tree, project, detectors, wanted, |found, _| {
                    found.iter().all(|each| each.member.is_some_and(|member| !is_changed(member)))
                })
            };
            // What is seen in any method may be reported at a field, and the other way round. And a
            // detector that looks at a whole method may report in another, such as its caller.
            let is_no_method = |member: Node<'_>| member.kind() != Kind::Method;
            let mut parts = tree
                .root()
                .descendants()
                .filter(|node| matches!(node.parent_kind(), Kind::ClassBody | Kind::EnumMembers));
            let (of_methods, others): (Vec<_>, Vec<_>) =
                detectors.iter().copied().partition(|detector| detector.looks_at.contains(&Kind::Method));
            !parts.any(|part| is_no_method(part) && is_changed(part) && part.member() == Some(part))
                && is_clean(&others, &|member| is_no_method(member) || is_changed(member))
                && is_clean(&of_methods, &|_| true)
        };
        if is_changed.is_some_and(finds_nothing) {
            return then(&tree, Vec::new(), &[]);
        }
        self.run_detectors((key, path), &tree, project, &detectors, &|_| true, |found, confidential| {
            then(&tree, found, confidential)
        });
    }

    /// Notes the findings that a file has, before any is dropped.
    fn note_found(&self, page: &Page<'_>, found: &[Detection<'_>]) {
        if found.len() >= detectors::MAX_FINDINGS {
            self.note_file(page.path, "the file is past the cap on the findings of detectors");
        }
        found.iter().for_each(|each| self.note_detection(page, each, None));
    }

    fn note_detection(&self, page: &Page<'_>, detection: &Detection<'_>, reason: Option<&str>) {
        let is_traced = self.traces(page.path, &page.lines.of(&detection.finding.range));
        self.note(is_traced, detection.detector.id, reason);
    }

    fn report(
        &self,
        key: &str,
        page: &Page<'_>,
        project: &Project<'_>,
        mut found: Vec<Detection<'_>>,
        confidential: &[u64],
        review: &mut Review,
    ) {
        found.retain_mut(|each| {
            let silence = each.is_suppressed.then_some(WAIVED).or_else(|| {
                (!detectors::is_borne_out(project, page.path, &mut each.finding)).then_some(NOT_BORNE_OUT)
            });
            silence.inspect(|reason| self.note_detection(page, each, Some(reason))).is_none()
        });
        if found.is_empty() {
            return;
        }
        if project.is_copied_in(page.text) {
            return self.note_file(page.path, COPIED_IN);
        }
        let (speaking, mut twins) =
            (self.detectors_for(key, page.path, project), FxHashMap::<u64, u64>::default());
        let readers = Readers::new(self, key, project, page.text);
        for mut detection in found {
            let Some(rank) = speaking.iter().position(|(detector, _)| detector.id == detection.detector.id)
            else {
                continue;
            };
            let site = detection.site(page.path);
            let is_confidential = confidential.contains(&site);
            if is_confidential {
                readers.withhold_from(&mut detection.finding);
            }
            let mut suggestion = page.suggestion(speaking[rank].1, rank, site, detection.finding);
            suggestion.is_confidential = is_confidential;
            suggestion.call_line = detection.call.map(|start| *page.lines.of(&(start..start)).start());
            self.mark(speaking[rank].1, &mut suggestion);
            let earlier = twins.entry(site).or_default();
            suggestion.fingerprint = format!("{:016x}", site.wrapping_add(*earlier));
            *earlier += 1;
            review.suggestions.push(suggestion);
        }
    }

    pub(super) fn detect_in_file(
        &self,
        key: &str,
        path: &str,
        text: &str,
        project: &Project<'_>,
        review: &mut Review,
    ) {
        self.detect((key, path), text, project, None, |tree, found, confidential| {
            let page = Page::new(path, text, None);
            self.note_found(&page, &found);
            review.warnings.extend(page.unparsed(tree));
            self.report(key, &page, project, found, confidential, review);
        });
    }

    /// How many members a file has, less its findings of one detector. That rises when a finding is
    /// fixed, and not when it is silenced or its method is deleted.
    pub(super) fn count_sound(
        &self,
        detector: &str,
        (key, path): (&str, &str),
        text: &str,
        project: &Project<'_>,
    ) -> usize {
        let tree = java::parse_file(text.to_owned(), |_| !is_test_path(path));
        let own = Vec::from_iter(detectors::all().filter(|each| each.id == detector));
        let members = java::Outline::new(text).members().count();
        let findings =
            self.run_detectors((key, path), &tree, project, &own, &|_| true, |found, _| found.len());
        (members + detectors::MAX_FINDINGS).saturating_sub(findings)
    }

    pub(super) fn detect_in_change(
        &self,
        key: &str,
        comparison: &Comparison<'_>,
        only: &dyn Fn(&str) -> bool,
        review: &mut Review,
    ) {
        // The old files are read only once there is something to excuse.
        let (mut excuses, mut standing) = (None, FxHashMap::default());
        for change in
            comparison.changes.iter().filter(|change| only(&change.path) && !self.detecting.is_empty())
        {
            let (path, Ok([old, new])) = (change.path.as_str(), comparison.texts(change)) else { continue };
            let Ok((_, added)) = Touched::between(&old, &new) else { continue };
            let page = Page::new(path, &new, Some(&added));
            let is_changed = |member: Node<'_>| added.nearest_in(page.lines.of(&member.range()), 0).is_some();
            self.detect(
                (key, path),
                &new,
                comparison.after,
                Some(&is_changed),
                |tree, mut found, confidential| {
                    self.note_found(&page, &found);
                    let is_touched = |start: &usize| {
                        tree.member_at(*start).is_none_or(|member| {
                            added.nearest_in(page.lines.of(&member.range()), 0).is_some()
                        })
                    };
                    review.warnings.extend(
                        page.unparsed(tree)
                            .zip(&tree.left_out)
                            .filter(|(_, (start, _))| is_touched(start))
                            .map(|(warning, _)| warning),
                    );
                    if found.is_empty() {
                        return;
                    }
                    let excuses = excuses.get_or_insert_with(|| self.findings_before(key, comparison));
                    // Untouched code takes its excuses first, so that a new copy of it gets none.
                    found.sort_by_key(|each| added.first_in(page.lines.of(&each.finding.range)).is_some());
                    for kind in 0..3 {
                        found.retain(|each| {
                            let likeness = likenesses(path, each)[kind];
                            let excuse = excuses.iter().position(|&(home, old)| {
                                // One that still stands in another file has not moved here.
                                old[kind] == likeness
                                    && (home.path == path
                                        || !(standing.entry(&home.path))
                                            .or_insert_with(|| self.findings_in(key, comparison, home, AFTER))
                                            .contains(&old))
                            });
                            self.note_detection(&page, each, excuse.map(|_| WAS_THERE));
                            excuse.map(|position| excuses.swap_remove(position)).is_none()
                        });
                    }
                    found.retain_mut(|each| self.move_into_the_diff(&page, &added, each));
                    self.report(key, &page, comparison.after, found, confidential, review);
                },
            );
        }
    }

    fn findings_before<'c>(&self, key: &str, comparison: &'c Comparison<'_>) -> Vec<(&'c Change, [u64; 3])> {
        let own = |change: &'c Change| {
            self.findings_in(key, comparison, change, BEFORE).into_iter().map(move |each| (change, each))
        };
        comparison.changes.iter().flat_map(own).collect()
    }

    /// The likenesses of the findings in one version of a file.
    fn findings_in(
        &self,
        key: &str,
        comparison: &Comparison<'_>,
        change: &Change,
        version: usize,
    ) -> Vec<[u64; 3]> {
        let (mut all, project) = (Vec::new(), [comparison.before, comparison.after][version]);
        if let Ok(texts) = comparison.texts(change) {
            self.detect((key, &change.path), &texts[version], project, None, |_, found, _| {
                all.extend(found.iter().map(|each| likenesses(&change.path, each)));
            });
        }
        all
    }

    /// A finding on a line that the diff does not show is reported at the nearest change to its member.
    /// False if that member has not changed.
    fn move_into_the_diff(&self, page: &Page<'_>, added: &Touched, detection: &mut Detection<'_>) -> bool {
        let finding = &mut detection.finding;
        let lines = page.lines.of(&finding.range);
        let (id, is_traced) = (detection.detector.id, self.traces(page.path, &lines));
        let member = detection.member.map_or(lines.clone(), |member| page.lines.of(&member.range()));
        let Some(nearest) = added.nearest_in(member, *lines.start()) else {
            self.note(is_traced, id, Some(NOT_NEW));
            return false;
        };
        if !added.shows(lines.clone()) && added.first_in(lines.clone()).is_none() {
            if !lines.contains(&nearest) {
                self.note(
                    is_traced,
                    id,
                    Some(&format!("the diff does not show this line, so the finding goes on line {nearest}")),
                );
                let evidence = finding.evidence.take().unwrap_or_default();
                finding.evidence =
                    Some(format!("This change brings that about on line {}. {evidence}", lines.start()));
            }
            (finding.range, finding.remedy) = (page.lines.bytes(&(nearest..=nearest)), None);
        }
        true
    }
}
