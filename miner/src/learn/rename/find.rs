//! Finds what one commit renamed.
//!
//! A class was renamed or moved if its file goes, and another comes that is much like it. A method
//! was renamed if it goes, and another comes to the same class that differs only in its name.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Renames;
use crate::java::{Item, Outline, Project, is_keyword, simple_name, source_text, words};
use crate::repo::{Change, FileId, file_name, is_own_java};

/// The share of their words that two versions of a class have in common, at least.
const MIN_LIKENESS: f64 = 0.5;

/// A class that keeps its simple name may change this much more.
const NAMESAKE_BONUS: f64 = 0.25;

/// The words that may be looked up in one commit, to compare the classes that went and came.
const MAX_LOOKUPS: usize = 50_000_000;

/// What one commit did to names.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Naming {
    pub(super) renames: Renames,
    /// The [`key`] of each class whose file it added, since that may put an old name to a new use.
    pub(super) added: Vec<u64>,
}

pub(super) fn key(class: &str) -> u64 {
    xxh3_64(class.as_bytes())
}

/// Gathers a commit's [`Naming`] while its files are read.
#[derive(Default)]
pub(crate) struct Finder {
    pub naming: Naming,
    /// The new simple name of each renamed class, by its old one.
    simple_names: BTreeMap<String, String>,
}

impl Finder {
    /// Finds the renamed classes, with their renamed methods. `projects` are before and after the commit.
    pub fn new(changes: &[Change], projects: &[Project<'_>; 2]) -> Self {
        let java = || changes.iter().filter(|change| is_own_java(&change.path));
        let gone = Vec::from_iter(
            java().filter(|file| file.after.is_none()).filter_map(|file| Some((&*file.path, file.before?))),
        );
        let come = Vec::from_iter(
            java().filter(|file| file.before.is_none()).filter_map(|file| Some((&*file.path, file.after?))),
        );
        let mut finder = Self::default();
        if gone.is_empty() || come.is_empty() {
            return finder;
        }
        let read = |files: &[_], project| {
            Vec::from_iter(files.iter().filter_map(|&(path, id)| Class::read(project, path, id)))
        };
        let (gone, come) = (read(&gone, &projects[0]), read(&come, &projects[1]));
        // A class that is on both sides only went to another module, or is one of several copies.
        let absent = |class: &&Class<'_>, project: &Project<'_>| project.path_of_class(&class.name).is_none();
        let found = matches(
            gone.iter().filter(|class| absent(class, &projects[1])).collect(),
            come.iter().filter(|class| absent(class, &projects[0])).collect(),
        );
        for [old, new] in &found {
            finder.naming.renames.classes.insert(old.name.clone(), new.name.clone());
            finder.simple_names.insert(simple_name(&old.name).into(), simple_name(&new.name).into());
        }
        for [old, new] in found.into_iter().filter(|[old, new]| old.members != new.members) {
            if let (Some(before), Some(after)) = (old.text(&projects[0]), new.text(&projects[1])) {
                finder.note_methods([&old.name, &new.name], [&Outline::new(&before), &Outline::new(&after)]);
            }
        }
        finder
    }

    /// Takes in a file that was added or changed.
    pub fn note_file(&mut self, path: &str, texts: [&str; 2], outlines: [&Outline<'_>; 2]) {
        match class_of(path, texts[1]) {
            Some(class) if texts[0].is_empty() => self.naming.added.push(key(&class)),
            Some(class) => self.note_methods([&class, &class], outlines),
            None => {}
        }
    }

    fn note_methods(&mut self, classes: [&str; 2], outlines: [&Outline<'_>; 2]) {
        let names = [0, 1].map(|side| FxHashSet::from_iter(outlines[side].members().map(|item| item.name)));
        if names[0].is_subset(&names[1]) || names[1].is_subset(&names[0]) {
            return;
        }
        // The names that only one side has, by the text of their methods without those names.
        let mut alike: BTreeMap<u64, [Vec<&str>; 2]> = BTreeMap::new();
        for (side, outline) in outlines.into_iter().enumerate() {
            let class = simple_name(classes[side]);
            for item in outline.members().filter(|item| item.class == class && item.name != class) {
                if !names[1 - side].contains(item.name) && is_method(outline, item) {
                    let rest = outline.words(item).filter(|word| *word != item.name);
                    let hash = rest.fold(0, |hash, word| {
                        xxh3_64_with_seed(
                            self.simple_names.get(word).map_or(word, String::as_str).as_bytes(),
                            hash,
                        )
                    });
                    alike.entry(hash).or_default()[side].push(item.name);
                }
            }
        }
        let mut found = BTreeMap::new();
        for [old, new] in alike.values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                // Overloads that went different ways leave no one new name.
                let known = found.entry(*old).or_insert(Some(*new));
                *known = known.filter(|known| known == new);
            }
        }
        let qualified = |(old, new): (&str, Option<&str>)| {
            Some((format!("{}.{old}", classes[0]), format!("{}.{}", classes[1], new?)))
        };
        self.naming.renames.methods.extend(found.into_iter().filter_map(qualified));
    }
}

fn is_method(outline: &Outline<'_>, item: &Item<'_>) -> bool {
    outline.signature(item).zip(outline.signature(item).skip(1)).any(|two| two == (item.name, "("))
}

/// The qualified name of a file's class. Types in the default package are never known.
fn class_of(path: &str, text: &str) -> Option<String> {
    let mut words = words(text);
    words.next().filter(|first| *first == "package")?;
    let package = String::from_iter(words.take_while(|word| *word != ";"));
    let name = file_name(path).strip_suffix(".java").filter(|name| name.starts_with(char::is_uppercase))?;
    package.starts_with(char::is_alphabetic).then(|| format!("{package}.{name}"))
}

/// A class whose file went or came.
struct Class<'c> {
    name: String,
    file: (&'c str, FileId),
    /// The hashes of the names and literals in its members, apart from its own name.
    words: FxHashSet<u64>,
    /// Those of its members' names, likewise.
    members: FxHashSet<u64>,
}

impl<'c> Class<'c> {
    fn read(project: &Project<'_>, path: &'c str, id: FileId) -> Option<Self> {
        let text = source_text(project.read(path, id)).ok()?;
        let (name, outline) = (class_of(path, &text)?, Outline::new(&text));
        let hashes = |words: FxHashSet<&str>| {
            let is_telling = |word: &&str| word.len() > 1 && !is_keyword(word) && *word != simple_name(&name);
            FxHashSet::from_iter(words.into_iter().filter(is_telling).map(key))
        };
        let items = || outline.members().chain(outline.frames().skip(1));
        let words = hashes(items().flat_map(|item| outline.words(item)).collect());
        let members = hashes(outline.members().map(|item| item.name).collect());
        Some(Self { name, file: (path, id), words, members })
    }

    fn text(&self, project: &Project<'_>) -> Option<String> {
        source_text(project.read(self.file.0, self.file.1)).ok()
    }

    /// `None` if the other cannot be a later version of this one.
    fn likeness(&self, other: &Self) -> Option<f64> {
        let is_namesake = simple_name(&self.name) == simple_name(&other.name);
        let shared = self.words.iter().filter(|word| other.words.contains(word)).count();
        let all = self.words.len() + other.words.len() - shared;
        // An empty class has only its name to be known by.
        let share = if all == 0 { f64::from(is_namesake) } else { shared as f64 / all as f64 };
        let likeness = share + if is_namesake { NAMESAKE_BONUS } else { 0.0 };
        // Two small classes can share most of their words, and still offer different things.
        let keeps_members = || self.members.is_empty() || !self.members.is_disjoint(&other.members);
        (likeness >= MIN_LIKENESS && (is_namesake || keeps_members())).then_some(likeness)
    }
}

/// Namesakes are paired first, so that moving thousands of classes takes few comparisons.
fn matches<'a, 'c>(mut gone: Vec<&'a Class<'c>>, mut come: Vec<&'a Class<'c>>) -> Vec<[&'a Class<'c>; 2]> {
    let mut namesakes: BTreeMap<&str, [Vec<&Class<'_>>; 2]> = BTreeMap::new();
    for (side, classes) in [&mut gone, &mut come].into_iter().enumerate() {
        classes.sort_by_key(|class| &class.name);
        classes.dedup_by_key(|class| class.name.clone());
        classes.iter().for_each(|class| {
            namesakes.entry(simple_name(&class.name)).or_default()[side].push(class);
        });
    }
    let mut lookups = MAX_LOOKUPS;
    let mut found =
        Vec::from_iter(namesakes.values().flat_map(|[gone, come]| closest(gone, come, &mut lookups)));
    let taken = FxHashSet::from_iter(found.iter().flatten().map(|class| &class.name));
    gone.retain(|class| !taken.contains(&class.name));
    come.retain(|class| !taken.contains(&class.name));
    found.extend(closest(&gone, &come, &mut lookups));
    found
}

/// The classes that are more like each other than like any third. A tie decides nothing.
fn closest<'a, 'c>(
    gone: &[&'a Class<'c>],
    come: &[&'a Class<'c>],
    lookups: &mut usize,
) -> Vec<[&'a Class<'c>; 2]> {
    let work = gone.iter().map(|class| class.words.len() + 1).sum::<usize>() * come.len();
    let Some(left) = lookups.checked_sub(work) else { return Vec::new() };
    *lookups = left;
    let (mut heirs, mut sources) = (vec![(0.0, None); gone.len()], vec![(0.0, None); come.len()]);
    let offer = |best: &mut (f64, Option<usize>), likeness: f64, position: usize| {
        if likeness >= best.0 {
            *best = (likeness, (likeness > best.0).then_some(position));
        }
    };
    for (old, new) in (0..gone.len()).flat_map(|old| (0..come.len()).map(move |new| (old, new))) {
        if let Some(likeness) = gone[old].likeness(come[new]) {
            offer(&mut heirs[old], likeness, new);
            offer(&mut sources[new], likeness, old);
        }
    }
    let mutual = |old: usize| {
        heirs[old].1.filter(|&new| sources[new].1 == Some(old)).map(|new| [gone[old], come[new]])
    };
    (0..gone.len()).filter_map(mutual).collect()
}
