//! Finds code that undoes a security fix, or that repeats what it replaced.

use std::ops::Range;

use super::file_name;
use super::hunk::{Code, Hunk, telling};
use crate::java::words;
use crate::model::{Edit, FileFix, Security};

/// One of so many edits to a file must be concerned. The others may be tidying that came with the fix.
const SHARE: usize = 3;

/// How many more places have some tokens after a whole change.
pub(crate) type Gain<'a> = &'a dyn Fn(&[&str]) -> isize;

/// The same for one file.
pub(crate) fn gain(old: &str, new: &str, tokens: &[&str]) -> isize {
    let places = |text: &str| match tokens.iter().all(|token| text.contains(token)) {
        true => Code::new(text).find(tokens).len() as isize,
        false => 0,
    };
    places(new) - places(old)
}

/// A file before and after a change. One that is new, or checked whole, was empty.
pub(crate) struct Revision<'a> {
    pub path: &'a str,
    old: Code<'a>,
    new: Code<'a>,
    hunks: Vec<Hunk>,
}

pub(crate) struct Alarm<'s> {
    pub edit: &'s Edit,
    /// One-based, in the new text.
    pub line: u32,
    pub is_undone: bool,
}

impl<'a> Revision<'a> {
    pub fn new(path: &'a str, old: &'a str, new: &'a str) -> Self {
        let (old, new) = (Code::new(old), Code::new(new));
        Self { path, hunks: old.hunks(&new), old, new }
    }

    pub fn text(&self) -> &'a str {
        self.new.text
    }

    /// The first line of code that a hunk wrote, or else the line next to what it deleted.
    fn anchor(&self, hunk: &Hunk) -> usize {
        let written = self.new.telling(hunk.new.clone()).next().map(|(line, _)| line);
        let last = self.new.text.lines().count().saturating_sub(1);
        let beside =
            [hunk.new.start, hunk.new.start.saturating_sub(1), hunk.new.start + 1].map(|line| line.min(last));
        written
            .or(beside.into_iter().find(|&line| !self.new.on(line..line + 1).is_empty()))
            .unwrap_or(beside[0])
    }

    /// Another `Utils.java` may well have the one line that a fix added, but not what stood around it.
    fn had_context_of(&self, edit: &Edit) -> bool {
        let mut context = telling(&edit.above).into_iter().chain(telling(&edit.below));
        context.any(|line| line.len() > 3 && !self.old.find(&line).is_empty())
    }

    fn undoes(&self, edit: &Edit, gain: Gain<'_>) -> Option<usize> {
        let (fix, flaw) = (telling(&edit.added), telling(&edit.removed));
        let has = |code: &Code<'_>, lines: &Range<usize>, line: &[&str]| {
            code.telling(lines.clone()).any(|(_, own)| own == line)
        };
        let (above, below) = (telling(&edit.above).pop(), telling(&edit.below).into_iter().next());
        let hunk = self.hunks.iter().find(|Hunk { old, new }| {
            let is_reversed = fix.iter().all(|line| has(&self.old, old, line))
                && flaw.iter().all(|line| has(&self.new, new, line));
            let neighbours = [
                self.new.telling(0..new.start).next_back(),
                self.new.telling(new.end..self.new.line_count()).next(),
            ];
            let is_in_place = neighbours
                .iter()
                .zip([&above, &below])
                .any(|(found, known)| found.is_some_and(|(_, line)| Some(line) == known.as_deref()));
            // What is rewritten, or goes with the code that it guarded, is not undone.
            let only_deletes = self.new.telling(new.clone()).next().is_none()
                && [&above, &below]
                    .into_iter()
                    .flatten()
                    .all(|line| fix.contains(line) || !has(&self.old, old, line));
            is_reversed
                && (!fix.is_empty() || is_in_place)
                && (!flaw.is_empty() || only_deletes && (is_in_place || self.had_context_of(edit)))
        })?;
        // The fix may only have moved, or have been laid out anew.
        let own = fix.iter().filter(|line| !flaw.contains(line));
        let core = own.max_by_key(|line| line.concat().len());
        let literal = core.and_then(|line| {
            line.iter()
                .filter(|token| token.starts_with('"') && token.len() > 12)
                .max_by_key(|token| token.len())
        });
        let core = literal.filter(|_| flaw.is_empty()).map(std::slice::from_ref).or(core.map(Vec::as_slice));
        core.is_none_or(|core| gain(core) < 0).then(|| self.anchor(hunk))
    }

    fn copies(&self, edit: &Edit, gain: Gain<'_>) -> Option<usize> {
        let vulnerable = Some(edit).filter(|edit| edit.is_singular)?.vulnerable();
        let (tokens, above) = (Vec::from_iter(words(&vulnerable)), words(&edit.above).count());
        let line = self.new.find(&tokens).into_iter().find_map(|at| {
            let lines = self.new.line_of(at)..=self.new.line_of(at + tokens.len() - 1);
            let flaw = self.new.line_of((at + above).min(at + tokens.len() - 1));
            self.hunks
                .iter()
                .any(|hunk| {
                    hunk.new.contains(&flaw)
                        && lines.clone().filter(|line| hunk.new.contains(line)).count() * 2
                            > lines.clone().count()
                })
                .then_some(flaw)
        });
        line.filter(|_| gain(&tokens) > 0)
    }
}

impl Security {
    /// Whether a file could matter, told without reading it as Java.
    pub fn may_concern(&self, path: &str, text: &str) -> bool {
        let is_hinted = |edit: &Edit| {
            let sides = [&edit.above, &edit.removed, &edit.below];
            edit.is_singular
                && sides.iter().all(|side| {
                    words(side).max_by_key(|word| word.len()).is_none_or(|word| text.contains(word))
                })
        };
        self.record.files.iter().any(|file| file.name == file_name(path) || file.edits.iter().any(is_hinted))
    }

    /// `gain` is that of the change which `revision` is part of.
    pub fn alarm<'s>(&'s self, revision: &Revision<'_>, gain: Gain<'_>) -> Option<Alarm<'s>> {
        let among = |file: &'s FileFix, is_undone: bool| {
            let find =
                |edit| if is_undone { revision.undoes(edit, gain) } else { revision.copies(edit, gain) };
            let mut found = Vec::from_iter(file.edits.iter().filter_map(|edit| Some((edit, find(edit)?))));
            let (edit, line) = (found.len() * SHARE >= file.edits.len()).then(|| found.swap_remove(0))?;
            Some(Alarm { edit, line: line as u32 + 1, is_undone })
        };
        let mut own = self
            .record
            .files
            .iter()
            .filter(|file| file.name == file_name(revision.path) && !revision.new.tokens.is_empty());
        own.find_map(|file| among(file, true))
            .or_else(|| self.record.files.iter().find_map(|file| among(file, false)))
    }

    /// How many of the fix's edits a file has.
    pub fn count_fixed(&self, text: &str) -> usize {
        let code = Code::new(text);
        let has = |edit: &&Edit| {
            let fixed = if telling(&edit.added).is_empty() { edit.fixed() } else { edit.added.clone() };
            !code.find(&Vec::from_iter(words(&fixed))).is_empty()
        };
        self.record.files.iter().flat_map(|file| &file.edits).filter(has).count()
    }
}
