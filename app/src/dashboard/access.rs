//! The two ways into an installation's pages: a [`Visit`] to read, and a [`Change`] to write.
//! No handler can get a [`View`] otherwise, so none can forget a check.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Form;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use http::request::Parts;
use serde::Deserialize;

use super::refusal::{Answer, Refusal};
use super::view::View;
use super::{Dashboard, Gate, github, local};
use crate::model::{InstallationId, secret};
use crate::service::blocking;

/// The values of a path, a query or a form, by name.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Fields(HashMap<String, String>);

impl Fields {
    /// Empty for one that is not there.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", |value| value.trim())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn check_csrf(&self, token: &str) -> Answer<()> {
        let stale = || {
            Refusal::Forbidden(
                "That form is not from this sign-in. Go back, reload the page, and try again.".into(),
            )
        };
        secret::is_same(self.get("csrf"), token).then_some(()).ok_or_else(stale)
    }
}

pub struct Visit {
    view: View,
    fields: Fields,
}

/// A form with the session's token, from someone whose access GitHub has only just confirmed.
pub struct Change(pub Visit);

impl Visit {
    async fn admit(parts: &mut Parts, dashboard: &Arc<Dashboard>, form: Option<Fields>) -> Answer<Self> {
        let Path(path) =
            Path::<Fields>::from_request_parts(parts, dashboard).await.map_err(|_| Refusal::NotFound)?;
        let installation = InstallationId(path.get("installation").parse().map_err(|_| Refusal::NotFound)?);
        let view = match &dashboard.gate {
            Gate::GitHub { worker, sessions, .. } => {
                let session = sessions.find(&parts.headers).ok_or(Refusal::SignedOut)?;
                form.iter().try_for_each(|form| form.check_csrf(&session.csrf))?;
                let age = if form.is_some() { Duration::ZERO } else { sessions.access_life };
                let access = session.access(installation, age).await?.ok_or(Refusal::NotFound)?;
                github::view(dashboard, worker.installation(installation), &session, &access).await?
            }
            Gate::Local { local, csrf } if installation == local::INSTALLATION => {
                form.iter().try_for_each(|form| form.check_csrf(csrf))?;
                local.view(dashboard, csrf)
            }
            Gate::Local { .. } => return Err(Refusal::NotFound),
        };
        let mut fields = form
            .unwrap_or_else(|| Query::try_from_uri(&parts.uri).map(|Query(query)| query).unwrap_or_default());
        fields.0.extend(path.0);
        Ok(Self { view, fields })
    }

    /// Runs a handler off the threads that answer webhooks.
    pub async fn answer(self, handler: fn(&View, &Fields) -> Answer) -> Answer {
        let explain = |refusal, view: &View| match view.folder.damage() {
            names if !names.is_empty() => Refusal::Damaged(names),
            _ => refusal,
        };
        blocking(move || {
            Ok(match handler(&self.view, &self.fields) {
                Err(failed @ Refusal::Failed) => Err(explain(failed, &self.view)),
                answer => answer,
            })
        })
        .await?
    }

    /// The same, for one that reads whole repositories.
    pub async fn search(self, handler: fn(&View, &Fields) -> Answer) -> Answer {
        let dashboard = Arc::clone(&self.view.dashboard);
        // On a task of its own, since the search goes on if its reader leaves.
        let search = tokio::spawn(async move {
            let _turn = dashboard.searches.acquire().await;
            self.answer(handler).await
        });
        search.await.map_err(anyhow::Error::from)?
    }
}

impl FromRequestParts<Arc<Dashboard>> for Visit {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, dashboard: &Arc<Dashboard>) -> Answer<Self> {
        Self::admit(parts, dashboard, None).await
    }
}

impl FromRequest<Arc<Dashboard>> for Change {
    type Rejection = Refusal;

    async fn from_request(request: Request, dashboard: &Arc<Dashboard>) -> Answer<Self> {
        let (mut parts, body) = request.into_parts();
        let form = Form::from_request(Request::from_parts(parts.clone(), body), dashboard).await;
        let Form(form) =
            form.map_err(|_| Refusal::Invalid("That is not a form, or it is over 1 MiB.".into()))?;
        Visit::admit(&mut parts, dashboard, Some(form)).await.map(Self)
    }
}
