//! What mining wrote for one template, as a short digest of each field that a person may edit.

use std::fmt;

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Lineage, Template};

/// Stands in place of the digest of a field that is a person's, whatever mining now makes of it.
const EDITED: &str = "edited";

/// Enough of its pairs to know a template again after it was deleted and mining has reshaped it.
const SAMPLED_PAIRS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Title,
    Message,
    /// With its reason.
    State,
    PatchType,
    Confidence,
    Labels,
    /// Or the fix that a security template has in its place.
    Rule,
    Scope,
}

impl Field {
    /// In the order of the digests in the file.
    pub const ALL: [Self; 8] = [
        Self::Title,
        Self::Message,
        Self::State,
        Self::PatchType,
        Self::Confidence,
        Self::Labels,
        Self::Rule,
        Self::Scope,
    ];

    /// Of the field as the file spells it, so a release that adds an optional key changes none.
    pub fn digest(self, template: &Template) -> String {
        let value = match self {
            Self::Title => json!(template.title),
            Self::Message => json!(template.message),
            Self::State => json!([template.state, template.reason]),
            Self::PatchType => json!(template.patch_type),
            Self::Confidence => json!(template.confidence),
            Self::Labels => json!(template.labels),
            Self::Rule => json!([template.rule(), template.security()]),
            Self::Scope => json!(template.scope),
        };
        format!("{:06x}", fold(&value) >> 40)
    }

    pub fn copy(self, from: &Template, to: &mut Template) {
        match self {
            Self::Title => to.title.clone_from(&from.title),
            Self::Message => to.message.clone_from(&from.message),
            Self::State => {
                (to.state, to.reason) = (from.state, from.reason.clone());
                to.evidence.promoted = from.state.speaks();
            }
            Self::PatchType => to.patch_type = from.patch_type,
            Self::Confidence => to.confidence = from.confidence,
            Self::Labels => to.labels.clone_from(&from.labels),
            Self::Rule => to.body = from.body.clone(),
            Self::Scope => to.scope.clone_from(&from.scope),
        }
    }
}

/// Neither the order of a table's keys nor the keys without a value count, and nor do line ends,
/// which git may convert.
fn fold(value: &serde_json::Value) -> u64 {
    use serde_json::Value;
    let joined = |a: u64, b: u64| xxh3_64(&[a.to_le_bytes(), b.to_le_bytes()].concat());
    match value {
        Value::Object(table) => (table.iter().filter(|(_, value)| !value.is_null()))
            .fold(0, |sum, (key, value)| sum ^ joined(xxh3_64(key.as_bytes()), fold(value))),
        Value::Array(items) => items.iter().map(fold).fold(1, joined),
        Value::String(text) => xxh3_64(text.replace('\r', "").as_bytes()),
        other => xxh3_64(other.to_string().as_bytes()),
    }
}

#[derive(Clone)]
pub(super) struct Record {
    digests: [String; 8],
    pairs: Vec<String>,
}

impl Record {
    pub fn of(template: &Template) -> Self {
        let pairs = template.evidence.pairs.split_whitespace().take(SAMPLED_PAIRS);
        Self {
            digests: Field::ALL.map(|field| field.digest(template)),
            pairs: pairs.map(str::to_owned).collect(),
        }
    }

    pub fn parse(line: &str) -> Option<Self> {
        let words = Vec::from_iter(line.split_whitespace().map(str::to_owned));
        let (digests, pairs) = words.split_first_chunk()?;
        Some(Self { digests: digests.clone(), pairs: pairs.to_vec() })
    }

    pub fn mark(&mut self, field: Field) {
        EDITED.clone_into(&mut self.digests[field as usize]);
    }

    /// The fields of a template that are not as mining wrote them.
    pub fn edits(&self, template: &Template) -> Vec<Field> {
        Field::ALL
            .into_iter()
            .filter(|field| self.digests[*field as usize] != field.digest(template))
            .collect()
    }

    pub fn lineage(&self, id: &str) -> Lineage {
        Lineage::of_pairs(id, self.pairs.iter().cloned().collect())
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&[&self.digests[..], &self.pairs].concat().join(" "))
    }
}
