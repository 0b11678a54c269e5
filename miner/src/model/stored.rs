//! A template as the file spells it, with one optional table for each kind of body.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Body, Evidence, Labels, PatchType, RuleBody, Scope, Security, State, Template};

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
    rule: Option<Arc<RuleBody>>,
    security: Option<Arc<Security>>,
    detector: Option<StoredDetector>,
    #[serde(default)]
    scope: Scope,
    #[serde(default)]
    evidence: Evidence,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredDetector {
    id: String,
    #[serde(default)]
    wrong: String,
    #[serde(default)]
    right: String,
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
            detector,
            scope,
            evidence,
        } = stored;
        let body = match (rule, security, detector) {
            (Some(body), None, None) if body.rule.is_ban() && message.trim().is_empty() => {
                return Err(format!(
                    "{id} has no `patch`, which makes it a ban, and a ban needs a `message`"
                ));
            }
            (Some(rule), None, None) => Body::Rule(rule),
            (None, Some(security), None) => Body::Security(security),
            (None, None, Some(StoredDetector { id, wrong, right })) => {
                Body::Detector { id, example: [wrong, right] }
            }
            _ => return Err(format!("{id} needs a `rule`, or else `security` or `detector`")),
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
        let (rule, security, detector) = match body {
            Body::Rule(rule) => (Some(rule), None, None),
            Body::Security(security) => (None, Some(security), None),
            Body::Detector { id, example: [wrong, right] } => {
                (None, None, Some(StoredDetector { id, wrong, right }))
            }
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
            detector,
            scope,
            evidence,
        }
    }
}
