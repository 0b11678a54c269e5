//! The template file: versioned TOML that a person can read, diff and edit.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Error, Evidence, Lineage, Rule, Scope, ScopeLevel, State, Template};

/// The newest that this program reads. A file is written with the oldest that can hold its rules.
const VERSION: i64 = 2;

pub(crate) const HEADER: &str =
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
    #[serde(skip_serializing)]
    as_mined: Option<AsMined>,
}

/// A line for each id, which `TemplateFile` reads and writes.
type AsMined = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Versioned {
    version: Option<i64>,
}

/// Reads a TOML file of any version up to the present one. An error names the line at fault.
pub(crate) fn read_versioned<T: DeserializeOwned>(text: &str, version: fn(&T) -> i64) -> Result<T, Error> {
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |error: toml::de::Error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        Error::DamagedTemplates(format!("line {line}: {}", error.message()))
    };
    // A later version may not parse as this one, and must not be called damaged for that.
    let read = toml::from_str::<T>(text);
    let version = match &read {
        Ok(document) => Some(version(document)),
        Err(_) => toml::from_str::<Versioned>(text).map_err(damaged)?.version,
    };
    match version {
        Some(1..=VERSION) => read.map_err(damaged),
        Some(newer) if newer > VERSION => Err(Error::NewerTemplates(newer)),
        _ => Err(Error::DamagedTemplates("it does not start with `version = 1` or `version = 2`".to_owned())),
    }
}

impl TemplateSet {
    /// One template by itself and at work, whatever its state, to see what it would say.
    pub fn of_one(mut template: Template) -> Self {
        template.evidence.promoted |= !template.state.speaks();
        Self { repositories: Vec::new(), templates: vec![Template { state: State::Active, ..template }] }
    }

    /// Reads a template file. An error names the line at fault.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_with_record(text).map(|(set, _)| set)
    }

    pub(crate) fn parse_with_record(text: &str) -> Result<(Self, Option<AsMined>), Error> {
        let Document { repositories, templates, as_mined, .. } =
            read_versioned(text, |read: &Document| read.version)?;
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
        Ok((Self { repositories, templates }, as_mined))
    }

    /// Writes the template file.
    pub fn to_toml(&self) -> String {
        let document = Document {
            version: self
                .templates
                .iter()
                .filter_map(Template::rule)
                .map(Rule::least_version)
                .max()
                .unwrap_or(1),
            repositories: self.repositories.clone(),
            templates: self.templates.clone(),
            as_mined: None,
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

    /// The template that carries a lineage on: the one with its id, or else the best that was
    /// reshaped from the same pairs.
    pub fn successor(&self, lineage: &Lineage) -> Option<&Template> {
        self.get(lineage.id())
            .or_else(|| self.templates.iter().find(|template| lineage.continues_in(template)))
    }

    /// Adds the templates and repositories of another set that this one lacks.
    pub fn absorb(&mut self, mut other: Self) {
        let ids: BTreeSet<&str> = self.templates.iter().map(Template::id).collect();
        other.templates.retain(|template| !ids.contains(template.id()));
        other.repositories.retain(|known| self.repository_name(&known.key).is_none());
        self.templates.append(&mut other.templates);
        self.repositories.append(&mut other.repositories);
    }

    /// Adds a template that a person wrote, for the repository with the key `only_in` or for all.
    /// It takes the place, the evidence and the votes of the one that carries `replaces` on.
    pub fn teach(&mut self, mut taught: Template, replaces: &Lineage, only_in: Option<&str>) {
        if let Some(old) = self.successor(replaces) {
            taught.evidence = Evidence { taught: true, ..old.evidence.clone() };
            if old.state.speaks() && !old.evidence.taught {
                taught.confidence = old.confidence;
            }
            // An edit stays within its original's scope, whatever becomes of that one's state.
            if (old.state.speaks() || !replaces.pairs.is_empty()) && !old.evidence.taught {
                taught.scope = old.scope.clone();
            }
            let id = old.id.clone();
            self.templates.retain(|template| template.id != id);
        }
        if let Some(key) =
            only_in.filter(|key| taught.scope.level != ScopeLevel::Module || !taught.reaches(key))
        {
            taught.scope = Scope::new(ScopeLevel::Repository, BTreeSet::from([key.to_owned()]));
        }
        self.templates.retain(|template| template.id != taught.id);
        self.templates.insert(0, taught);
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

    /// The name of each repository that it was learned from.
    pub fn repository_names(&self) -> impl Iterator<Item = &str> {
        self.repositories.iter().map(|known| known.name.as_str())
    }

    /// Knows each repository by the key that `key_of` gives for its name.
    pub fn rekey(&mut self, key_of: &dyn Fn(&str) -> String) {
        let keys = BTreeMap::from_iter(
            self.repositories
                .iter_mut()
                .map(|known| (std::mem::replace(&mut known.key, key_of(&known.name)), known.key.clone())),
        );
        let new = |old: &str| keys.get(old).map_or(old, String::as_str).to_owned();
        for Template { evidence, scope, .. } in &mut self.templates {
            evidence
                .fixes
                .iter_mut()
                .chain(&mut evidence.voted_out)
                .for_each(|fix| fix.repository = new(&fix.repository));
            let place =
                |old: &String| old.replacen(Scope::repository_of(old), &new(Scope::repository_of(old)), 1);
            scope.within = scope.within.iter().map(place).collect();
            scope.except = scope.except.iter().map(place).collect();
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

    /// The web address of the repository with this key, if it had an origin.
    pub fn address(&self, key: &str) -> Option<String> {
        Some(format!("https://{}", self.repositories.iter().find(|known| known.key == key)?.origin.as_ref()?))
    }
}

/// For `#[serde(with)]` in a binary format, which cannot leave fields out as templates and rules do.
pub(crate) mod as_toml {
    use std::collections::BTreeMap;

    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    pub fn serialize<T: Serialize, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        toml::to_string(&BTreeMap::from([("value", value)]))
            .map_err(ser::Error::custom)?
            .serialize(serializer)
    }

    pub fn deserialize<'d, T: DeserializeOwned, D: Deserializer<'d>>(deserializer: D) -> Result<T, D::Error> {
        let table: BTreeMap<String, T> =
            toml::from_str(&String::deserialize(deserializer)?).map_err(de::Error::custom)?;
        table.into_values().next().ok_or_else(|| de::Error::missing_field("value"))
    }
}
