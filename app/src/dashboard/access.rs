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
use super::trail::Trail;
use super::view::View;
use super::{Dashboard, Gate, drafts, github, local};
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

    /// As a query, without the session's token.
    pub fn encoded(&self) -> String {
        let fields = self.0.iter().filter(|(name, _)| *name != "csrf");
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
    }

    pub fn decoded(query: &str) -> Self {
        Self(url::form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    pub fn check_csrf(&self, token: &str) -> Answer<()> {
        let stale = || {
            Refusal::Forbidden(
                "That form is not from this sign-in, so nothing was changed. Open its page again, and retry."
                    .into(),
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

/// A [`Change`] whose form is kept among the [`drafts`], even if it is refused. Its fields hold the key.
pub struct Drafted(pub Visit);

async fn path_of(parts: &mut Parts) -> Answer<(InstallationId, Fields)> {
    let Path(path) = Path::<Fields>::from_request_parts(parts, &()).await.map_err(|_| Refusal::NotFound)?;
    Ok((InstallationId(path.get("installation").parse().map_err(|_| Refusal::NotFound)?), path))
}

async fn form_of(request: Request) -> Answer<(Parts, Fields)> {
    let (parts, body) = request.into_parts();
    match Form::from_request(Request::from_parts(parts.clone(), body), &()).await {
        Ok(Form(form)) => Ok((parts, form)),
        Err(_) => Err(Refusal::Invalid("That is not a form, or it is over 1 MiB.".into())),
    }
}

impl Visit {
    async fn admit(parts: &mut Parts, dashboard: &Arc<Dashboard>, form: Option<Fields>) -> Answer<Self> {
        let (installation, path) = path_of(parts).await?;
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
        Trail::of(parts).admitted.get_or_init(|| (view.base.clone(), view.account.clone()));
        let mut fields = form
            .unwrap_or_else(|| Query::try_from_uri(&parts.uri).map(|Query(query)| query).unwrap_or_default());
        fields.0.extend(path.0);
        Ok(Self { view, fields })
    }

    pub fn has(&self, field: &str) -> bool {
        self.fields.has(field)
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
        let (mut parts, form) = form_of(request).await?;
        Visit::admit(&mut parts, dashboard, Some(form)).await.map(Self)
    }
}

impl FromRequest<Arc<Dashboard>> for Drafted {
    type Rejection = Refusal;

    async fn from_request(request: Request, dashboard: &Arc<Dashboard>) -> Answer<Self> {
        let (mut parts, mut form) = form_of(request).await?;
        let (installation, _) = path_of(&mut parts).await?;
        let sender = dashboard.session(&parts.headers).map(|session| session.visitor.account.id);
        form.0.insert(drafts::SENT_TO.to_owned(), parts.uri.path().to_owned());
        let key = dashboard.drafts.keep(sender, &form);
        Trail::of(&parts).draft.get_or_init(|| format!("/i/{installation}{}", drafts::path(&key)));
        form.0.insert(drafts::KEY.to_owned(), key);
        Visit::admit(&mut parts, dashboard, Some(form)).await.map(Self)
    }
}
