//! What the App asks GitHub for, as `manifest.yml` states it.

use serde_json::{Value, json};

use crate::github::Grants;

/// A copy of the one at the root, since a packaged crate has only its own folder. A test compares them.
const STATED: &str = include_str!("../../manifest.yml");

fn stated() -> Value {
    serde_saphyr::from_str(STATED).expect("the manifest is valid YAML")
}

/// The manifest of a server at this address. An App's name must be unique on its GitHub.
pub fn for_server(public_url: &str, organization: Option<&str>) -> Value {
    const MAX_NAME_CHARS: usize = 34;
    let mut manifest = stated();
    if let Some(organization) = organization {
        manifest["name"] =
            format!("Precfix {organization}").chars().take(MAX_NAME_CHARS).collect::<String>().into();
    }
    manifest["url"] = public_url.into();
    manifest["hook_attributes"]["url"] = format!("{public_url}/webhook").into();
    manifest["redirect_url"] = format!("{public_url}/setup/done").into();
    manifest["callback_urls"] = json!([format!("{public_url}/auth/callback")]);
    manifest["setup_url"] = format!("{public_url}/").into();
    manifest
}

/// What `granted` lacks, in words.
pub fn missing_from(granted: &Grants) -> Vec<String> {
    let manifest = stated();
    let needed: Grants = serde_json::from_value(
        json!({ "permissions": manifest["default_permissions"], "events": manifest["default_events"] }),
    )
    .expect("the manifest has permissions and events");
    let permissions = needed.permissions.iter().filter(|(name, level)| {
        granted.permissions.get(*name).is_none_or(|has| *level == "write" && has == "read")
    });
    let events = needed.events.iter().filter(|event| !granted.events.contains(event));
    (permissions.map(|(name, level)| format!("the permission `{name}: {level}`")))
        .chain(events.map(|event| format!("the event `{event}`")))
        .collect()
}
