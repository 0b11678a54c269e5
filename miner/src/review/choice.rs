//! Which templates take part in a review, and in which files.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Reviewer, Suggestion};
use crate::java::{Project, is_test_path};
use crate::model::{ScopeLevel, Template, TemplateSet};

/// Gives the reason why a template is not wanted in the file at a path, if there is one.
pub(super) type Objection = dyn Fn(&Template, &str) -> Option<String> + Send + Sync;

/// The part that a template has in a review, provided that its state lets it speak.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// It is matched as usual.
    Full,
    /// The change under review brought it. It is matched apart and gets only the lines that are left,
    /// so that it can silence no other template.
    Added,
    /// It is not matched.
    Absent,
}

impl Reviewer {
    /// Indexes the templates that speak, each for its part.
    pub fn with_parts(templates: TemplateSet, part: impl Fn(&Template) -> Part) -> Self {
        let set = Arc::new(templates);
        let among = |wanted: Part| Self::among(&set, |each| each.state.speaks() && part(each) == wanted);
        let has_added = set.templates.iter().any(|each| part(each) == Part::Added);
        Self { added: has_added.then(|| Arc::new(among(Part::Added))), ..among(Part::Full) }
    }

    /// A reviewer that puts in [`Review::unwanted`](super::Review::unwanted) what `objection` gives a
    /// reason against, for a template and a path.
    ///
    /// Such a template is still matched: otherwise a similar one would take its place and make the same
    /// point. But it takes no line from a different point, and its patch is tried with no other.
    pub fn heeding(
        &self,
        objection: impl Fn(&Template, &str) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        Self { objection: Some(Arc::new(objection)), ..self.clone() }
    }

    pub(super) fn objection(&self, template: &Template, path: &str) -> Option<String> {
        self.objection.as_ref().and_then(|objection| objection(template, path))
    }

    /// Every suggestion comes through here as it is made.
    pub(super) fn mark(&self, template: &Template, suggestion: &mut Suggestion) {
        suggestion.is_unwanted = self.objection(template, &suggestion.path).is_some();
        suggestion.is_added = self.is_of_added;
        suggestion.is_traced |= self.traces(&suggestion.path, &suggestion.lines());
    }

    /// This reviewer, and then one like it for the templates that are [`Part::Added`].
    pub(super) fn turns(&self) -> impl Iterator<Item = Self> {
        let second = self.added.as_deref().map(|added| Self {
            speaking: added.speaking.clone(),
            watching: added.watching.clone(),
            detecting: added.detecting.clone(),
            index: added.index.clone(),
            is_of_added: true,
            ..self.clone()
        });
        std::iter::once(self.clone()).chain(second)
    }

    pub(super) fn applies(&self, template: &Template, location: &Location<'_>) -> bool {
        self.is_surveying() || location.bars(template).is_none()
    }
}

/// Where a file is, as far as that decides which templates are for it.
pub(super) struct Location<'a> {
    key: &'a str,
    path: &'a str,
    project: &'a Project<'a>,
    pub is_test: bool,
}

impl<'a> Location<'a> {
    pub fn new(key: &'a str, path: &'a str, project: &'a Project<'a>) -> Self {
        Self { key, path, project, is_test: is_test_path(path) }
    }

    /// Why a template is not for this file.
    pub fn bars(&self, template: &Template) -> Option<Cow<'static, str>> {
        let scope = &template.scope;
        // Telling the module can take a listing of the whole tree.
        let module =
            || if scope.level == ScopeLevel::Module { self.project.module_of(self.path) } else { "" };
        let reason = match (self.is_test, template.is_for_tests()) {
            (true, false) => "the path is that of test or sample code, and it is for shipped code",
            (false, true) => "it has `for_tests`, and this is shipped code",
            _ if scope.covers(self.key, module()) => {
                let paths = template.pattern()?.exception_for(self.path)?;
                return Some(format!("its `except_in` lists `{paths}`").into());
            }
            _ if template.reaches(self.key) => "its `scope` is other modules of this repository",
            _ => "its `scope` leaves out this repository",
        };
        Some(reason.into())
    }
}
