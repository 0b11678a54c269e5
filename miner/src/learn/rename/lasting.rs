//! Leaves out the renames that did not last. A merge can undo the commits of a branch, and merges
//! are not mined, so only today's code shows that the old name went on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Naming;
use super::find::key;
use super::spell::{Named, Speller};
use super::steps::Steps;
use crate::java::{Outline, Project, simple_name};

#[derive(PartialEq)]
struct Name {
    qualified: String,
    is_method: bool,
}

impl Named for Name {
    fn respell(&mut self, speller: Speller<'_>) {
        if let Some(new) = speller(&self.qualified, self.is_method) {
            self.qualified = new;
        }
    }
}

impl Name {
    fn is_in(&self, project: &Project<'_>) -> bool {
        let Some(path) = project.path_of_class(&self.qualified) else { return false };
        let skeleton = || {
            let (folder, _) = path.rsplit_once('/')?;
            let (_, id) = project.java_files(folder).into_iter().find(|(other, _)| *other == path)?;
            project.skeleton(&path, id)
        };
        let declares = |text: String| {
            Outline::new(&text).members().any(|member| member.name == simple_name(&self.qualified))
        };
        !self.is_method || skeleton().is_some_and(declares)
    }
}

/// `namings` are those of all commits, oldest first.
pub(super) fn retain(namings: &mut [Naming], today: &Project<'_>) {
    let additions = namings
        .iter()
        .enumerate()
        .flat_map(|(position, naming)| naming.added.iter().map(move |class| (*class, position)));
    let last_added = FxHashMap::from_iter(additions);
    let mut steps = Steps::new(namings.iter().map(|naming| naming.renames.clone()).collect());
    // Newest first, so that each is judged by the later ones that did last.
    for (position, Naming { renames, added }) in namings.iter_mut().enumerate().rev() {
        let name_today = |name: &str, is_method: bool| {
            let mut name = Name { qualified: name.to_owned(), is_method };
            steps.apply_from(position + 1, &mut name);
            name
        };
        let mut undone = FxHashSet::default();
        renames.classes.retain(|old, new| {
            let is_reused = last_added.get(&key(old)).is_some_and(|&later| later > position);
            let old = name_today(old, false);
            let has_lasted = is_reused || old == name_today(new, false) || !old.is_in(today);
            undone.extend((!has_lasted).then(|| key(new)));
            has_lasted
        });
        added.retain(|class| !undone.contains(class));
        renames
            .methods
            .retain(|old, new| !name_today(old, true).is_in(today) || name_today(new, true).is_in(today));
        steps.all[position] = renames.clone();
    }
}
