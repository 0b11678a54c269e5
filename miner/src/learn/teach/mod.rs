//! Templates that a person teaches by example (Precfix, section 4.2).
//!
//! Mining waits for a fix to recur. Here one example is enough, because a person vouches for it,
//! so what vetting would have caught is checked when the [`Draft`] becomes a template.

pub(crate) mod declarations;
pub(crate) mod names;
pub(crate) mod snippet;
pub(crate) mod soundness;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::generalize::Identity;
use crate::detect::{explain, title};
use crate::java::pattern::Pattern;
use crate::java::{simple_name, words};
use crate::model::{Body, Error, Evidence, PatchType, Rule, Scope, Shape, State, Template, read_versioned};

/// Above a mined preference, and below a mined fix that the code bears out well.
const CONFIDENCE: f64 = 0.8;

const MAX_ID_CHARS: usize = 64;
const MAX_TITLE_CHARS: usize = 200;
const MAX_MESSAGE_CHARS: usize = 2000;

/// A template as a person writes it, and the format of the files in `.github/precfix/`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    pub(crate) version: i64,
    /// What votes and decisions are kept under. By default it derives from the rule.
    pub id: Option<String>,
    /// One line, with code between backticks. By default it is worded from the rule.
    #[serde(default)]
    pub title: String,
    /// Why the change is worth making, likewise.
    #[serde(default)]
    pub message: String,
    /// By default it is told from the rule.
    pub patch_type: Option<PatchType>,
    /// What it matches and writes.
    pub rule: Rule,
    /// What [`Draft::test`] checks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
}

/// Code, and what a template must make of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Example {
    /// An expression, statements, members or a file, after any imports.
    pub before: String,
    /// The code with the fix. Without it, the template must say nothing about `before`. If it is
    /// empty, the template must only speak there.
    pub after: Option<String>,
}

pub(crate) fn refused<T>(reason: impl Into<String>) -> Result<T, Error> {
    Err(Error::Refused(reason.into()))
}

impl Draft {
    pub(crate) fn of_rule(rule: Rule) -> Self {
        let (title, message) = Default::default();
        Self {
            version: rule.least_version(),
            id: None,
            title,
            message,
            patch_type: None,
            rule,
            examples: Vec::new(),
        }
    }

    /// A template as it stands, to be edited.
    pub fn of_template(template: &Template) -> Self {
        Self {
            id: Some(template.id.clone()),
            title: template.title.clone(),
            message: template.message.clone(),
            patch_type: Some(template.patch_type),
            ..Self::of_rule(template.rule().cloned().unwrap_or_default())
        }
    }

    /// Reads a draft's file. An error names the line at fault.
    pub fn parse(text: &str) -> Result<Self, Error> {
        read_versioned(text, |draft: &Self| draft.version)
    }

    /// Writes a draft's file.
    pub fn to_toml(&self) -> String {
        toml::to_string_pretty(&Self { version: self.rule.least_version(), ..self.clone() })
            .expect("a draft holds only strings and tables")
    }

    /// The template, or [`Error::Refused`] with what is wrong with its rule.
    pub fn template(&self) -> Result<Template, Error> {
        let is_id = |id: &String| {
            (1..=MAX_ID_CHARS).contains(&id.len())
                && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        if !self.id.iter().all(is_id) {
            return refused(format!("an id has up to {MAX_ID_CHARS} letters, digits, `-` and `_`"));
        }
        if self.title.chars().count() > MAX_TITLE_CHARS || self.message.chars().count() > MAX_MESSAGE_CHARS {
            return refused(format!(
                "a title has up to {MAX_TITLE_CHARS} characters, and a message {MAX_MESSAGE_CHARS}"
            ));
        }
        let pattern = soundness::check(self.rule.clone())?;
        if self.rule.is_ban() && self.message.trim().is_empty() {
            return refused(
                "a rule with no patch is a ban, and a ban needs a message that says what to do instead",
            );
        }
        let (effect, evidence) = (pattern.effect(), Evidence { taught: true, ..Evidence::default() });
        let stated = |text: &str| {
            Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
        };
        let reason = || match effect.kind().cites_history() {
            true => "This is how it is done in this code base.".to_owned(),
            false => explain(&pattern, effect, &evidence),
        };
        Ok(Template {
            id: self.id.clone().unwrap_or_else(|| id_of(&pattern)),
            title: stated(&self.title).unwrap_or_else(|| title(&pattern, effect)),
            message: stated(&self.message).unwrap_or_else(reason),
            state: State::Active,
            reason: "a person taught it".to_owned(),
            patch_type: self.patch_type.or(effect.kind().patch_type()).unwrap_or_default(),
            confidence: CONFIDENCE,
            labels: effect.kind().labels().unwrap_or_default(),
            body: Body::of_pattern(Arc::new(pattern)),
            scope: Scope::default(),
            evidence,
        })
    }
}

/// The id that mining would give the rule, so that teaching what it has found makes no second template.
fn id_of(pattern: &Pattern) -> String {
    let Rule { defect, patch, result_must_be, uses, imports, holes, for_tests, .. } = pattern.rule.clone();
    let subjects = holes.into_iter().filter(|(name, _)| defect.contains(&format!("{name}.")));
    let receivers = Vec::from_iter(subjects.flat_map(|(_, hole)| hole.types));
    let mut shape = Shape { defect, patch, obligation: result_must_be, needs: None, uses, imports };
    // In a shape, a needed call stands where a patch would, and has its own names.
    for (order, call) in pattern.rule.needs() {
        let is_in = |code: &str, name: &str| words(code).any(|word| word == simple_name(name));
        shape.imports.extend(pattern.rule.uses.iter().filter(|name| is_in(call, name)).cloned());
        shape.uses.retain(|name| is_in(&shape.defect, name));
        (shape.patch, shape.needs) = (shape.patch + call, Some(order));
    }
    Identity { shape, for_tests, receivers, hole_types: Vec::new() }.id()
}
