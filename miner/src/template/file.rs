//! The template file: versioned TOML that a person can read, diff and edit.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Fix, State, Template};
use crate::history::Identity;
use crate::{Error, Repository};

const VERSION: i64 = 1;

const HEADER: &str =
    "# Precfix templates. This file holds source code: share it only where you would share that.\n";

/// A repository that the templates were learned from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KnownRepository {
    pub key: String,
    pub name: String,
    #[serde(default)]
    pub roots: Vec<String>,
    pub origin: Option<String>,
}

/// The templates of one organization.
#[derive(Clone, Default)]
pub struct TemplateSet {
    pub(crate) repositories: Vec<KnownRepository>,
    pub(crate) templates: Vec<Template>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    version: i64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    repositories: Vec<KnownRepository>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    templates: Vec<Template>,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<i64>,
}

impl TemplateSet {
    /// Reads a template file. An error names the line at fault.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |error: toml::de::Error| {
            let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
            Error::DamagedTemplates(format!("line {line}: {}", error.message()))
        };
        // A later version may not parse as this one, and must not be called damaged for that.
        let read = toml::from_str::<Document>(text);
        let version = match &read {
            Ok(document) => Some(document.version),
            Err(_) => toml::from_str::<Versioned>(text).map_err(damaged)?.version,
        };
        match version {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => return Err(Error::NewerTemplates(newer)),
            _ => {
                return Err(Error::DamagedTemplates(format!("it does not start with `version = {VERSION}`")));
            }
        }
        let Document { repositories, templates, .. } = read.map_err(damaged)?;
        let mut ids = BTreeSet::new();
        for template in &templates {
            if !ids.insert(&template.id) {
                return Err(Error::DamagedTemplates(format!("two templates have the id {}", template.id)));
            }
            if !(0.0..=1.0).contains(&template.confidence) {
                return Err(Error::DamagedTemplates(format!(
                    "the confidence of {} is not between 0 and 1",
                    template.id
                )));
            }
        }
        Ok(Self { repositories, templates })
    }

    /// Writes the template file.
    pub fn to_toml(&self) -> String {
        let document = Document {
            version: VERSION,
            repositories: self.repositories.clone(),
            templates: self.templates.clone(),
        };
        HEADER.to_owned()
            + &toml::to_string_pretty(&document).expect("templates hold only strings, numbers and tables")
    }

    /// After mining: those that speak first, then by confidence.
    pub fn templates(&self) -> &[Template] {
        &self.templates
    }

    /// The template with this id.
    pub fn get(&self, id: &str) -> Option<&Template> {
        self.templates.iter().find(|template| template.id == id)
    }

    /// Drops the templates that `keep` refuses.
    pub fn retain(&mut self, keep: impl FnMut(&Template) -> bool) {
        self.templates.retain(keep);
    }

    /// Puts the template with this id, if there is one, in another state.
    pub fn set_state(&mut self, id: &str, state: State, reason: &str) {
        if let Some(template) = self.templates.iter_mut().find(|template| template.id == id) {
            (template.state, template.reason) = (state, reason.to_owned());
        }
    }

    /// The key of the repository with this name, in any case.
    pub fn repository_key(&self, name: &str) -> Option<&str> {
        let known = self.repositories.iter().find(|known| known.name.eq_ignore_ascii_case(name));
        known.map(|known| known.key.as_str())
    }

    /// The name of the repository with this key.
    pub fn repository_name(&self, key: &str) -> Option<&str> {
        self.repositories.iter().find(|known| known.key == key).map(|known| known.name.as_str())
    }

    /// The web address of a fix, if its repository had an origin and lays commits out as GitHub does.
    pub fn address_of(&self, fix: &Fix) -> Option<String> {
        let origin = self.repositories.iter().find(|known| known.key == fix.repository)?.origin.as_ref()?;
        Some(format!("https://{origin}/commit/{}", fix.commit))
    }

    /// The key under which these templates know a clone: by its root commits, then by its origin.
    pub fn recognize(&self, repository: &Repository) -> Option<&str> {
        let history =
            repository.resolve("HEAD").and_then(|head| repository.reader().history(head)).unwrap_or_default();
        let Identity { roots, origin } = repository.identity(&history);
        let related = |known: &KnownRepository| known.roots.iter().any(|root| roots.contains(root));
        let same_origin = |known: &KnownRepository| origin.is_some() && known.origin == origin;
        // Forks share their roots, and then the origin tells them apart.
        let best = self.repositories.iter().rev().max_by_key(|known| (related(known), same_origin(known)))?;
        (related(best) || same_origin(best)).then_some(&best.key)
    }
}
