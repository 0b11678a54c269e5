//! Which setting silences a template, if any does.

use std::collections::BTreeSet;
use std::fmt;

use miner::{Template, TemplateSet};

use super::{Policy, any};

/// A shorter start of an id would also silence templates that were not meant.
const SHORT_ID: usize = 6;

/// It displays as a reason that names the setting.
#[derive(Clone, Debug, PartialEq)]
pub enum Objection {
    /// With the id as the settings have it.
    DisabledTemplate(String),
    DisabledFamily(String),
    ExcludedPath,
    LowConfidence {
        confidence: f64,
        least: f64,
    },
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DisabledTemplate(id) => write!(f, "`disabled_templates` lists `{id}`"),
            Self::DisabledFamily(family) => write!(f, "`disabled_families` lists `{family}`"),
            Self::ExcludedPath => f.write_str("`paths` leaves this file out"),
            Self::LowConfidence { confidence, least } => {
                write!(f, "its confidence, {confidence:.2}, is below `min_confidence`, {least}")
            }
        }
    }
}

/// Whether an entry of `disabled_templates` means the template with this id.
pub fn names(entry: &str, id: &str) -> bool {
    // A detector's id is a name, which may be the start of another's.
    let is_short = entry.len() >= SHORT_ID && entry.bytes().all(|byte| byte.is_ascii_hexdigit());
    entry == id || is_short && id.starts_with(entry)
}

/// Its id, and those that it had before a rename.
pub fn ids_of(template: &Template) -> impl Iterator<Item = &str> {
    template.evidence().former_ids.iter().map(String::as_str).chain([template.id()])
}

/// The disabled templates and families of one file, or of one of its overrides.
type Lists<'a> = (&'a Option<Vec<String>>, &'a Option<Vec<String>>);

impl Policy {
    /// Those that hold everywhere, and those of the overrides whose paths are wanted.
    fn lists(&self, is_wanted: impl Fn(&[super::Glob]) -> bool) -> impl Iterator<Item = Lists<'_>> {
        let overrides = self.files().flat_map(|file| file.overrides.iter().flatten());
        let overrides = overrides.filter(move |each| is_wanted(&each.paths));
        (self.files().map(|file| (&file.disabled_templates, &file.disabled_families)))
            .chain(overrides.map(|each| (&each.disabled_templates, &each.disabled_families)))
    }

    /// `min_confidence` on a path, or for None the lowest that any path has.
    fn least_confidence(&self, path: Option<&str>) -> f64 {
        let mut least = 0.0_f64;
        for file in self.files() {
            least = file.min_confidence.map_or(least, |stated| stated.0);
            for each in file.overrides.iter().flatten() {
                least = match (each.min_confidence, path) {
                    (Some(stated), None) => least.min(stated.0),
                    (Some(stated), Some(path)) if any(&each.paths, path) => stated.0,
                    _ => least,
                };
            }
        }
        least
    }

    /// What silences a template on a path, or for None on every path.
    pub fn objection(&self, path: Option<&str>, template: &Template, confidence: f64) -> Option<Objection> {
        let confidence = (!template.evidence().promoted).then_some(confidence);
        self.objection_to(path, &Vec::from_iter(ids_of(template)), template.family(), confidence)
    }

    /// The same, for a template that has had these ids. One that a person promoted has no `confidence`
    /// to be judged by.
    pub fn objection_to(
        &self,
        path: Option<&str>,
        ids: &[impl AsRef<str>],
        family: &str,
        confidence: Option<f64>,
    ) -> Option<Objection> {
        for (templates, families) in self.lists(|globs| path.is_some_and(|path| any(globs, path))) {
            let is_meant = |entry: &&String| ids.iter().any(|id| names(entry, id.as_ref()));
            if let Some(entry) = templates.iter().flatten().find(is_meant) {
                return Some(Objection::DisabledTemplate(entry.clone()));
            }
            if families.iter().flatten().any(|listed| listed == family) {
                return Some(Objection::DisabledFamily(family.to_owned()));
            }
        }
        if path.is_some_and(|path| !self.includes(path)) {
            return Some(Objection::ExcludedPath);
        }
        let (confidence, least) = (confidence?, self.least_confidence(path));
        (confidence < least).then_some(Objection::LowConfidence { confidence, least })
    }

    /// A warning for each disabled id or family that no template has. Templates are known to have had the
    /// ids in `former` too.
    pub fn unknown_names(&self, set: &TemplateSet, former: &[&str]) -> Vec<String> {
        let families = BTreeSet::from_iter(set.templates().iter().map(Template::family));
        let ids = || set.templates().iter().flat_map(ids_of).chain(former.iter().copied());
        let mut warnings = BTreeSet::new();
        for (templates, listed) in self.lists(|_| true) {
            for entry in templates.iter().flatten().filter(|entry| !ids().any(|id| names(entry, id))) {
                let fault = match families.contains(entry.as_str()) {
                    true => "which is a family; move it to `disabled_families`",
                    false => "but no template has that id",
                };
                warnings.insert(format!("`disabled_templates` lists `{entry}`, {fault}"));
            }
            for entry in listed.iter().flatten().filter(|entry| !families.contains(entry.as_str())) {
                warnings.insert(format!(
                    "`disabled_families` lists `{entry}`, but no template is of that family"
                ));
            }
        }
        warnings.into_iter().collect()
    }
}
