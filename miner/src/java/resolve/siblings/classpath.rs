//! What one file sees: its own project first, and then the siblings.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use smol_str::SmolStr;

use super::{Class, Member, Siblings};
use crate::java::summary::Summaries;
use crate::java::{Classpath, Declarations, Project, Tree, Unit};

/// What the readers of a review may get from a sibling.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// Nothing. It is as if the sibling did not exist.
    Absent,
    /// Its classes count as declared, but none is known.
    Unread,
    /// Findings, but none of its names or places.
    Confidential,
    Open,
}

pub(crate) struct WithSiblings<'a> {
    project: &'a Project<'a>,
    siblings: &'a Siblings,
    /// The file's own.
    package: OnceCell<SmolStr>,
    /// By a sibling's key.
    access: &'a dyn Fn(&str) -> Access,
    has_read_confidential: Cell<bool>,
}

impl<'a> WithSiblings<'a> {
    pub fn new(project: &'a Project<'a>, siblings: &'a Siblings, access: &'a dyn Fn(&str) -> Access) -> Self {
        Self { project, siblings, package: OnceCell::new(), access, has_read_confidential: Cell::new(false) }
    }

    /// The one file that this is for.
    pub fn unit<'t>(&'t self, tree: &'t Tree) -> Unit<'t> {
        let unit = Unit::new(tree, self);
        self.package.get_or_init(|| unit.declarations.package.clone());
        unit
    }

    pub fn has_read_confidential(&self) -> bool {
        self.has_read_confidential.get()
    }

    /// The class, if the project lacks it and just one file of the siblings declares it.
    fn elsewhere(&self, package: &str, name: &str) -> Option<(&Member, Arc<Class>)> {
        if self.siblings.members.is_empty()
            || package.starts_with("java.")
            || !self.project.lacks(package, name)
        {
            return None;
        }
        let access = |member: usize| (self.access)(&self.siblings.members[member].sibling.key);
        let candidates = self.siblings.candidates(package, name);
        let mut present = candidates.iter().filter(|each| access(each.member) != Access::Absent);
        let only = present.next().filter(|_| present.next().is_none())?;
        let class = only.class.clone().filter(|_| access(only.member) != Access::Unread)?;
        if access(only.member) == Access::Confidential {
            self.has_read_confidential.set(true);
        }
        Some((&self.siblings.members[only.member], class))
    }
}

impl Classpath for WithSiblings<'_> {
    /// Only an import shows that a file uses a sibling. One that merely has a package of the same name
    /// must not take over `Process` or `List`.
    fn has(&self, package: &str, name: &str) -> bool {
        let is_imported = self.package.get().is_some_and(|own| own != package);
        self.project.has(package, name) || is_imported && self.elsewhere(package, name).is_some()
    }

    fn find(&self, package: &str, name: &str) -> Option<Arc<Declarations>> {
        let elsewhere = || self.elsewhere(package, name).map(|(_, class)| Arc::clone(&class.declarations));
        self.project.find(package, name).or_else(elsewhere)
    }

    fn summaries(&self, package: &str, name: &str) -> Option<Arc<Summaries>> {
        let elsewhere = || self.elsewhere(package, name).and_then(|(member, class)| member.summaries(&class));
        self.project.summaries(package, name).or_else(elsewhere)
    }
}
