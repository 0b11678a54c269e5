//! A template as the file spells it, with one optional table for each kind of body.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Body, Evidence, Labels, PatchType, Scope, State, Template};
use crate::advisory::security::Security;
use crate::java::pattern::Pattern;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredTemplate {
    id: String,
    title: String,
    #[serde(default)]
    message: String,
    state: State,
    #[serde(default)]
    reason: String,
    patch_type: PatchType,
    confidence: f64,
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    labels: Labels,
    rule: Option<Arc<Pattern>>,
    security: Option<Arc<Security>>,
    #[serde(default)]
    scope: Scope,
    #[serde(default)]
    evidence: Evidence,
}

impl TryFrom<StoredTemplate> for Template {
    type Error = String;

    fn try_from(stored: StoredTemplate) -> Result<Self, String> {
        let StoredTemplate {
            id,
            title,
            message,
            state,
            reason,
            patch_type,
            confidence,
            labels,
            rule,
            security,
            scope,
            evidence,
        } = stored;
        let body = match (rule, security) {
            (Some(rule), None) => Body::Rule(rule),
            (None, Some(security)) => Body::Security(security),
            _ => return Err(format!("{id} needs a `rule`, or else `security`")),
        };
        Ok(Self { id, title, message, state, reason, patch_type, confidence, labels, body, scope, evidence })
    }
}

impl From<Template> for StoredTemplate {
    fn from(template: Template) -> Self {
        let Template {
            id,
            title,
            message,
            state,
            reason,
            patch_type,
            confidence,
            labels,
            body,
            scope,
            evidence,
        } = template;
        let (rule, security) = match body {
            Body::Rule(rule) => (Some(rule), None),
            Body::Security(security) => (None, Some(security)),
        };
        Self {
            id,
            title,
            message,
            state,
            reason,
            patch_type,
            confidence,
            labels,
            rule,
            security,
            scope,
            evidence,
        }
    }
}
