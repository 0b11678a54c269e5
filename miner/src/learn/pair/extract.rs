//! One commit in, one [`MinedCommit`] out.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::guard::guards;
use super::holes::{Cut, Cutter};
use super::lines::changed_lines;
use super::narrow::{Edit, narrow};
use super::partner::{Partners, partners};
use super::sieve::may_teach;
use super::vouched::{added_checks, no_wider};
use super::{Extent, MinedCommit, Outcome, Pair, file_key, site_key};
use crate::java::{self, Item, Kind, Node, Outline, Project, Unit, source_text};
use crate::learn::mend;
use crate::learn::rename;
use crate::model::{Error, Obligation, PatchType, Profile, SkipReason};
use crate::repo::{Change, Commit, Reader, is_own_java};
use crate::study::classify::{self, Class, Difference, Footprint};

/// Larger commits tend to mix a fix with unrelated work (section 4.1.1).
const PAPER_MAX_FILES: usize = 5;

const MAX_SUBJECT_CHARS: usize = 100;

/// A fix to more files than this is about no one component.
const MAX_PATHS: usize = 20;

/// Each changed member of a file is compared with each that it may have been.
const MAX_MEMBER_PAIRS: usize = 5_000 * 5_000;

pub(crate) fn extract(reader: &Reader<'_>, commit: &Commit, profile: Profile) -> MinedCommit {
    let mut extraction = Extraction { profile, ..Extraction::default() };
    if let Err(reason) = extraction.commit(reader, commit) {
        extraction.skip(reason);
    }
    let Extraction { pairs, written, mut skipped, mut footprint, mut extent, shipped_lines, names, .. } =
        extraction;
    let guards = |obligation| {
        pairs.iter().filter(|(pair, _)| pair.shape.obligation == Some(obligation) && !pair.is_test).count()
    };
    (footprint.null_guards, footprint.closings) = (guards(Obligation::NotNull), guards(Obligation::Closed));
    let class = Class::of(&commit.message, &footprint);
    let is_small = (1..=mend::MAX_FILES).contains(&extent.paths.len()) && shipped_lines <= mend::MAX_LINES;
    let mut mends = Vec::new();
    if profile == Profile::Default && class.is_plain_fix && is_small {
        match mend::in_commit(reader, commit) {
            Ok(found) => mends = found,
            Err(reason) => _ = skipped.entry(reason).or_insert(1),
        }
    }
    if class.patch_type != PatchType::Bug || extent.paths.len() > MAX_PATHS {
        (extent.paths, extent.replaced) = Default::default();
    }
    let subject = commit.message.lines().next().unwrap_or_default().trim();
    MinedCommit {
        commit: commit.id.to_string(),
        time: commit.time,
        author: xxh3_64(commit.author.to_lowercase().as_bytes()),
        subject: subject.chars().take(MAX_SUBJECT_CHARS).collect(),
        class,
        extent,
        reverts: classify::reverted_commit(&commit.message),
        pairs: pairs.into_iter().map(|(pair, _)| pair).collect(),
        mends,
        naming: names.naming,
        written,
        skipped: skipped.into_iter().collect(),
    }
}

/// Why an edit is read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Reading {
    /// It is one of all that a history has.
    #[default]
    Mined,
    /// A person has given it as an example.
    Taught,
}

/// The pairs between two versions of one file, each with its offset in the earlier one, and why
/// other edits gave none.
pub(crate) fn pairs_between(
    path: &str,
    texts: [&str; 2],
    projects: &[Project<'_>; 2],
    reading: Reading,
) -> (Vec<(Pair, usize)>, Vec<SkipReason>) {
    let mut extraction = Extraction { reading, ..Extraction::default() };
    extraction.texts(path, texts, projects);
    (extraction.pairs, extraction.skipped.into_keys().collect())
}

/// The pair that replaces some code as a whole, without narrowing.
pub(crate) fn pair_of_whole<'a, 'b>(
    projects: &[Project<'_>; 2],
    before: (&Unit<'a>, &[Node<'a>]),
    after: (&Unit<'b>, &[Node<'b>]),
) -> Result<Option<Pair>, SkipReason> {
    let versions = Versions {
        path: "",
        projects,
        before: (before.0, before.1[0]),
        after: (after.0, after.1[0]),
        in_hindsight: before.0,
    };
    versions.pair_of_edit(&Edit::Replace { before: before.1.to_vec(), after: after.1.to_vec() })
}

#[derive(Default)]
struct Extraction {
    profile: Profile,
    reading: Reading,
    /// Each with its offset in the earlier version of its file.
    pairs: Vec<(Pair, usize)>,
    names: rename::Finder,
    written: Vec<u32>,
    skipped: BTreeMap<SkipReason, u32>,
    footprint: Footprint,
    extent: Extent,
    /// Added and removed outside tests.
    shipped_lines: u32,
}

/// One method as it was and as it became.
struct Versions<'u, 'a, 'b> {
    path: &'u str,
    projects: &'u [Project<'u>; 2],
    before: (&'u Unit<'a>, Node<'a>),
    after: (&'u Unit<'b>, Node<'b>),
    /// The old file among the new classes, which may deprecate what it uses.
    in_hindsight: &'u Unit<'a>,
}

impl Extraction {
    fn skip(&mut self, reason: SkipReason) {
        *self.skipped.entry(reason).or_default() += 1;
    }

    fn commit(&mut self, reader: &Reader<'_>, commit: &Commit) -> Result<(), SkipReason> {
        let is_paper = self.profile == Profile::Paper;
        if commit.parents.len() > 1 {
            return Err(SkipReason::Merge);
        }
        if is_paper && !classify::has_fix_keyword(&commit.message) {
            return Err(SkipReason::NoFixKeyword);
        }
        let unreadable = |error| match error {
            Error::TooLarge(_) => SkipReason::CommitTooLarge,
            _ => SkipReason::UnreadableCommit,
        };
        let parent = commit.parents.first().map(|&id| reader.commit(id)).transpose().map_err(unreadable)?;
        let changes = reader.changes(parent.as_ref(), commit).map_err(unreadable)?;
        if is_paper && changes.len() > PAPER_MAX_FILES {
            return Err(SkipReason::TooManyFiles);
        }
        let projects = [reader.project(parent.as_ref().unwrap_or(commit)), reader.project(commit)];
        if !is_paper {
            self.names = rename::Finder::new(&changes, &projects);
        }
        for change in &changes {
            if !is_own_java(&change.path) {
                self.footprint.count_other_file(&change.path);
            } else if let Err(reason) = self.file(reader, &projects, change) {
                self.skip(reason);
            }
        }
        // With no classes to go by, the repository's own would pass for a library's.
        if projects.iter().any(Project::is_unlisted) {
            (self.pairs, self.names) = Default::default();
            return Err(SkipReason::CommitTooLarge);
        }
        // The types may come out otherwise once the clone is whole, so the result must not be cached.
        if projects.iter().any(Project::is_incomplete) {
            self.skipped.entry(SkipReason::MissingBlob).or_insert(1);
        }
        Ok(())
    }

    fn file(
        &mut self,
        reader: &Reader<'_>,
        projects: &[Project<'_>; 2],
        change: &Change,
    ) -> Result<(), SkipReason> {
        self.extent.files += 1;
        let Some(after) = change.after else { return Ok(()) };
        let after = source_text(reader.blob(after))?;
        let before = change.before.map(|id| source_text(reader.blob(id))).transpose()?.unwrap_or_default();
        let lines = changed_lines(&before, &after);
        self.extent.lines += lines;
        self.shipped_lines += if java::is_test_path(&change.path) { 0 } else { lines };
        self.texts(&change.path, [&before, &after], projects);
        Ok(())
    }

    fn texts<'a>(&mut self, path: &str, texts: [&'a str; 2], projects: &[Project<'_>; 2]) {
        let [before, after] = texts.map(Outline::new);
        if self.profile == Profile::Default {
            self.names.note_file(path, texts, [&before, &after]);
        }
        let (removed, added) = (before.absent_from(&after), after.absent_from(&before));
        self.written.extend(added.iter().map(|item| after.hash(item) as u32));
        if removed.len() * added.len() > MAX_MEMBER_PAIRS {
            return self.skip(SkipReason::EditTooLarge);
        }
        let methods = same_methods((&before, &removed), (&after, &added));
        let difference =
            Difference { outlines: [&before, &after], removed: &removed, added: &added, methods: &methods };
        self.footprint.count_file(path, &difference);
        if !java::is_test_path(path) && !added.is_empty() {
            self.extent.paths.push(path.to_owned());
            self.extent.replaced.extend(methods.iter().map(|(old, _)| before.hash(old) as u32));
        }
        let is_telling = |(old, new): &(&Item<'a>, &Item<'a>)| {
            before.size(old).max(after.size(new)) <= java::MAX_MEMBER_TOKENS
                && (self.reading == Reading::Taught || may_teach(before.body(old), after.body(new)))
        };
        let (old, new): (Vec<_>, Vec<_>) = methods.into_iter().filter(is_telling).unzip();
        if old.is_empty() {
            return;
        }

        let ((old_text, old_starts), (new_text, new_starts)) = (before.excerpt(&old), after.excerpt(&new));
        let [old_tree, new_tree] = [old_text, new_text].map(java::parse);
        let (old_unit, new_unit) = (Unit::new(&old_tree, &projects[0]), Unit::new(&new_tree, &projects[1]));
        let in_hindsight = old_unit.among(&projects[1]);
        for ((item, old_start), new_start) in old.iter().zip(old_starts).zip(new_starts) {
            match (old_tree.member_at(old_start), new_tree.member_at(new_start)) {
                (Some(old), Some(new)) if !old.is_broken() && !new.is_broken() => {
                    let (before_member, after) = ((&old_unit, old), (&new_unit, new));
                    let versions = Versions {
                        path,
                        projects,
                        before: before_member,
                        after,
                        in_hindsight: &in_hindsight,
                    };
                    let pairs = self.method(&versions);
                    let in_file = |offset: usize| before.range(item).start + offset.saturating_sub(old_start);
                    self.pairs.extend(pairs.into_iter().map(|(pair, offset)| (pair, in_file(offset))));
                }
                _ => self.skip(SkipReason::SyntaxError),
            }
        }
    }

    /// The offsets are those of the excerpt.
    fn method(&mut self, method: &Versions<'_, '_, '_>) -> Vec<(Pair, usize)> {
        let (before, after) = (method.before.0, method.after.0);
        let (mut edits, is_taught) =
            (narrow(method.before.1, method.after.1), self.reading == Reading::Taught);
        let guards =
            if self.profile == Profile::Paper { Vec::new() } else { guards(method.before, method.after) };
        if is_taught {
            edits.found = edits.found.into_iter().map(no_wider).collect();
            edits.found.extend(
                added_checks(method.before.1, method.after.1).into_iter().filter(|_| guards.is_empty()),
            );
        }
        let mut has_others = edits.has_others;
        let mut pairs = Vec::new();
        for edit in &edits.found {
            if self.profile == Profile::Paper && only_inserts(edit) {
                continue;
            }
            match method.pair_of_edit(edit) {
                Ok(pair) => pairs.extend(pair.map(|pair| (pair, edit.place().range().start))),
                Err(reason) => {
                    has_others = true;
                    self.skip(reason);
                }
            }
        }
        let is_alone = !has_others && pairs.windows(2).all(|two| two[0].0.shape == two[1].0.shape);
        pairs.iter_mut().for_each(|(pair, _)| pair.is_alone = is_alone);

        if self.profile == Profile::Paper {
            return pairs;
        }
        for guard in guards {
            let pair = Cutter::new(before, after).origin(guard.origin).and_then(|mut cut| {
                cut.shape.obligation = Some(guard.obligation);
                method.pair(cut, guard.origin)
            });
            let (asked, when_null) = (guard.asked.into_iter().map(Into::into).collect(), guard.when_null);
            match pair {
                Ok(pair) => pairs.push((Pair { asked, when_null, ..pair }, guard.origin.range().start)),
                Err(reason) => self.skip(reason),
            }
        }
        for Partners { call, order, needed } in partners(method.before, method.after, is_taught) {
            match Cutter::new(before, after)
                .partners(call, order, needed)
                .and_then(|cut| method.pair(cut, call))
            {
                Ok(pair) => pairs.push((pair, call.range().start)),
                Err(reason) => self.skip(reason),
            }
        }
        pairs
    }
}

impl<'a, 'b> Versions<'_, 'a, 'b> {
    /// `None` if nothing is left of the edit once incidental differences are set aside.
    fn pair_of_edit(&self, edit: &Edit<'a, 'b>) -> Result<Option<Pair>, SkipReason> {
        let cut = Cutter::new(self.before.0, self.after.0).edit(edit)?;
        if cut.shape.defect == cut.shape.patch {
            return Ok(None);
        }
        let Edit::Replace { before, after } = edit else { return self.pair(cut, edit.place()).map(Some) };
        let inverse = Cutter::new(self.after.0, self.before.0).replacement(after, before);
        let outcome = match (self.before.0.type_of(before[0]), self.after.0.type_of(after[0])) {
            _ if !before[0].is_expression() => Outcome::SameType,
            (Some(was), Some(now)) if was.to_string() == now.to_string() => Outcome::SameType,
            (_, Some(now)) => Outcome::NewType(now.to_string().into()),
            (_, None) => Outcome::Unknown,
        };
        let is_gone = |node: &Node<'a>| {
            after.iter().flat_map(|root| root.descendants()).all(|kept| kept.hash() != node.hash())
        };
        let mut used = before
            .iter()
            .flat_map(|root| root.descendants())
            .filter(|node| node.kind().is_invocation() || node.kind() == Kind::FieldAccess);
        let was_deprecated = used.any(|node| {
            is_gone(&node) && self.in_hindsight.callee(node).is_some_and(|callee| callee.marks.deprecated)
        });
        Ok(Some(Pair {
            inverse: inverse.ok().map(|cut| cut.shape.key()),
            outcome,
            was_deprecated,
            ..self.pair(cut, before[0])?
        }))
    }

    fn pair(&self, cut: Cut<'a, 'b>, place: Node<'a>) -> Result<Pair, SkipReason> {
        let slots = cut.slots(self.before.0, self.after.0)?;
        let receivers =
            slots.iter().filter(|slot| slot.is_subject).filter_map(|slot| slot.declared.as_deref());
        let named =
            cut.shape.uses.iter().chain(&cut.shape.imports).map(|name| name.trim_start_matches("static "));
        let is_internal = named
            .chain(receivers)
            .any(|class| self.projects.iter().any(|project| project.path_of_class(class).is_some()));
        Ok(Pair {
            site: site_key(self.path, place),
            outcome: Outcome::SameType,
            context: self.before.0.context_of(place),
            shape: cut.shape,
            first_key: None,
            slots,
            inverse: None,
            asked: Vec::new(),
            when_null: None,
            module: self.projects[1].module_of(self.path).into(),
            file: file_key(self.path),
            is_test: java::is_test_path(self.path),
            is_internal,
            was_deprecated: false,
            is_alone: true,
        })
    }
}

fn only_inserts(edit: &Edit<'_, '_>) -> bool {
    let Edit::Replace { before, after } = edit else { return true };
    let is_kept =
        |old: &Node<'_>| after.iter().flat_map(|new| new.descendants()).any(|new| new.hash() == old.hash());
    before.iter().all(|old| old.kind().is_statement() && is_kept(old))
}

/// Pairs each changed method with its earlier self: by signature, or by name if that is unique.
fn same_methods<'o, 'a>(
    before: (&Outline<'a>, &[&'o Item<'a>]),
    after: (&Outline<'a>, &[&'o Item<'a>]),
) -> Vec<(&'o Item<'a>, &'o Item<'a>)> {
    let namesakes = |items: &[&'o Item<'a>], of: &Item<'_>| -> Vec<&'o Item<'a>> {
        items
            .iter()
            .copied()
            .filter(|item| item.is_code() && (item.name, item.class) == (of.name, of.class))
            .collect()
    };
    let mut taken = FxHashSet::default();
    let mut pair = |new: &'o Item<'a>| {
        let candidates = namesakes(before.1, new);
        let old = match candidates[..] {
            [only] if namesakes(after.1, new).len() == 1 => only,
            _ => *candidates.iter().find(|old| before.0.signature(old).eq(after.0.signature(new)))?,
        };
        taken.insert(before.0.range(old).start).then_some((old, new))
    };
    after.1.iter().filter(|new| new.is_code()).filter_map(|new| pair(new)).collect()
}
