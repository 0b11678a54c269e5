//! One person's view of one installation. Whatever it hands out, they may see.

use std::sync::Arc;

use axum::response::{Html, IntoResponse, Redirect};
use miner::{Snapshot, Source, Template, TemplateSet};
use serde_json::{Value, json};

use super::Dashboard;
use super::access::Fields;
use super::host::{Host, Repo};
use super::refusal::{Answer, Refusal};
use crate::github::Account;
use crate::model::{Activity, CommentRecord, RepositoryId};
use crate::render::html;
use crate::store::{Folder, Teaching};

/// Why a repository's code cannot be shown.
#[derive(Clone, Copy, PartialEq)]
pub enum NoCode {
    /// It is a fork, or has no Java.
    NotNeeded,
    /// Its copy is damaged, lost or not yet fetched. A page that goes without it must say so.
    Unreadable,
}

pub struct View {
    pub(super) dashboard: Arc<Dashboard>,
    /// What the links to its pages start with.
    pub base: String,
    pub account: String,
    pub person: Account,
    pub csrf: String,
    pub is_local: bool,
    /// By name.
    pub repositories: Vec<Repo>,
    /// Other people's public repositories that are learned from.
    pub upstreams: Vec<Repo>,
    /// Whether those are all of the installation's, and whether they can write to each.
    pub sees_all: bool,
    pub writes_all: bool,
    pub folder: Folder,
    pub host: Arc<dyn Host>,
}

/// A template as one repository gets it, or as the reader's repositories do together.
pub struct Shown<'v> {
    pub template: Template,
    pub within: Option<&'v Repo>,
    query: String,
}

impl Shown<'_> {
    /// What keeps a link within the same repository, and leads back to the same list.
    pub fn query(&self) -> &str {
        &self.query
    }
}

/// What narrows and orders the list of templates. A template's pages hand these on, for the way back.
pub const FILTERS: [&str; 6] = ["repository", "q", "state", "type", "family", "sort"];

/// The number of the list's page, on the pages that have lists of their own.
pub const LIST_PAGE: &str = "list_page";

/// The fields of a request that are handed on. The repository always is, so that there is a query to add to.
pub fn kept(fields: &Fields) -> Vec<(&'static str, &str)> {
    let all = FILTERS.into_iter().chain([LIST_PAGE]).map(|name| (name, fields.get(name)));
    all.filter(|(name, value)| *name == "repository" || !value.is_empty()).collect()
}

pub fn query(fields: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

impl View {
    pub fn repository(&self, id: RepositoryId) -> Option<&Repo> {
        self.repositories.iter().find(|repository| repository.id == id)
    }

    /// The repository or upstream that templates know by this key.
    pub fn by_key(&self, key: &str) -> Option<&Repo> {
        self.repositories.iter().chain(&self.upstreams).find(|repository| repository.key == key)
    }

    fn teacher(&self, id: RepositoryId) -> Option<&Repo> {
        self.repositories.iter().chain(&self.upstreams).find(|repository| repository.id == id)
    }

    /// The repository whose id a field holds; None if it is empty.
    pub fn chosen(&self, id: &str) -> Answer<Option<&Repo>> {
        match id {
            "" => Ok(None),
            id => id
                .parse()
                .ok()
                .and_then(|id| self.repository(RepositoryId(id)))
                .map(Some)
                .ok_or(Refusal::NotFound),
        }
    }

    /// Changing anything takes write access to every repository that the change is about: this
    /// one, or for None all.
    pub fn may_change(&self, repository: Option<&Repo>) -> bool {
        repository.map_or(self.writes_all, |repository| repository.can_write)
    }

    pub fn check_may_change(&self, repository: Option<&Repo>) -> Answer<()> {
        let name = repository.map_or("every repository of the installation", |repository| &repository.name);
        self.may_change(repository)
            .then_some(())
            .ok_or_else(|| Refusal::Forbidden(format!("That takes write access to {name}.")))
    }

    pub fn writable(&self) -> impl Iterator<Item = &Repo> {
        self.repositories.iter().filter(|repository| repository.can_write)
    }

    /// In the order in which they overrule each other.
    pub fn teachings(&self, within: Option<&Repo>) -> anyhow::Result<Vec<Teaching>> {
        let mut teachings = self.folder.taught()?;
        teachings.retain(|teaching| {
            let applies = |repository: &Repo| {
                repository
                    .mined
                    .as_ref()
                    .is_some_and(|mined| teaching.applies_to(repository.id, &mined.provenance.sources))
            };
            self.repository(teaching.home).is_some()
                && teaching.draws_on.iter().all(|id| self.teacher(*id).is_some())
                && within.is_none_or(applies)
        });
        Ok(teachings)
    }

    /// The templates that one repository gets, or that any does, in the states that mining gave them.
    pub fn templates(&self, within: Option<&Repo>) -> anyhow::Result<TemplateSet> {
        let readers =
            self.repositories.iter().filter(|each| within.is_none_or(|chosen| chosen.id == each.id));
        let mut sets = Vec::from_iter(readers.filter_map(|repository| repository.mined.as_ref()));
        sets.sort_by_key(|mined| {
            (std::cmp::Reverse(mined.provenance.sources.len()), &mined.provenance.digest)
        });
        sets.dedup_by_key(|mined| &mined.provenance.digest);
        let keys = std::collections::HashSet::<&str>::from_iter(
            self.repositories.iter().chain(&self.upstreams).map(|each| each.key.as_str()),
        );

        let mut set = TemplateSet::default();
        sets.iter().for_each(|mined| set.absorb(mined.templates().seen_by(&|key| keys.contains(key))));
        for teaching in self.teachings(within)? {
            // One repository's edit of a template is not what the others get.
            let is_variant =
                within.is_none() && !teaching.is_shared && set.successor(&teaching.template).is_some();
            if let Some(home) = self.repository(teaching.home).filter(|_| !is_variant) {
                teaching.join(&mut set, &home.key);
            }
        }
        Ok(set)
    }

    /// The template that a request's `template` and `repository` name.
    pub fn template(&self, fields: &Fields) -> Answer<Shown<'_>> {
        let (id, within) = (fields.get("template"), self.chosen(fields.get("repository"))?);
        let set = self.templates(within)?;
        // A review comment may link an id that mining has since reshaped.
        let reshaped = || {
            set.successor(
                &self.comment_records().ok()?.into_iter().find(|each| each.template.id() == id)?.template,
            )
        };
        let is_awaited = |each: &Repo| within.is_none_or(|only| only.id == each.id) && each.mined.is_none();
        match set.get(id).or_else(reshaped) {
            Some(template) => Ok(Shown { template: template.clone(), within, query: query(&kept(fields)) }),
            None if self.repositories.iter().any(is_awaited) && self.host.is_busy() => {
                Err(Refusal::Unavailable(
                    "Mining is under way, and templates are shown once it has ended. The Overview follows it.",
                ))
            }
            None => Err(Refusal::NotFound),
        }
    }

    pub fn comment_records(&self) -> anyhow::Result<Vec<CommentRecord>> {
        let mut records = self.host.comment_records()?;
        records.retain(|record| self.repository(record.pull.repository).is_some());
        Ok(records)
    }

    /// A repository's default branch.
    pub fn code(&self, repository: &Repo) -> Result<Source, NoCode> {
        // Asked first, since a fetch that ends in between leaves a copy.
        let is_awaited =
            matches!(self.host.activity(repository), Some(Activity::Fetching | Activity::Behind));
        match self.host.source(repository) {
            Ok(Some(source)) => Ok(source),
            Ok(None) if !is_awaited && !repository.is_source() => Err(NoCode::NotNeeded),
            Ok(None) | Err(_) => Err(NoCode::Unreadable),
        }
    }

    pub fn is_unreadable(&self, repository: &Repo) -> bool {
        self.code(repository).is_err_and(|why| why == NoCode::Unreadable)
    }

    /// The present code of one repository, or of all the reader's.
    pub fn snapshots(&self, within: Option<&Repo>) -> Vec<Snapshot> {
        let chosen = self.repositories.iter().filter(|each| within.is_none_or(|only| only.id == each.id));
        chosen.filter_map(|each| self.code(each).ok()?.snapshot().ok()).collect()
    }

    /// `values` is a JSON object, to which what every page needs is added.
    pub fn page(&self, name: &str, title: &str, mut values: Value) -> Answer {
        let repositories = self
            .repositories
            .iter()
            .map(|each| json!({ "id": each.id.to_string(), "name": each.name, "can_write": each.can_write }));
        let frame = json!({
            "root": self.dashboard.prefix, "base": self.base, "account": self.account, "title": title,
            "login": (!self.is_local).then_some(&self.person.login), "csrf": self.csrf, "is_local": self.is_local,
            "repositories": Vec::from_iter(repositories), "sees_all": self.sees_all, "writes_all": self.writes_all,
        });
        frame.as_object().into_iter().flatten().for_each(|(name, value)| values[name] = value.clone());
        Ok(Html(html::render(&format!("{name}.html"), &values)?).into_response())
    }

    pub fn go_to(&self, path: &str) -> Answer {
        Ok(Redirect::to(&format!("{}{path}", self.base)).into_response())
    }
}

/// A file to save. `name` must be plain ASCII.
pub fn attachment(name: &str, content: Vec<u8>) -> Answer {
    let headers = [
        ("content-type", "text/plain; charset=utf-8".to_owned()),
        ("content-disposition", format!("attachment; filename=\"{name}\"")),
    ];
    Ok((headers, content).into_response())
}

/// One page of a long list, and the values for the links to the others.
pub fn paged<'a, T>(all: &'a [T], size: usize, fields: &Fields, kept: &[&str]) -> (&'a [T], Value) {
    paged_at(all, size, fields.get("page"), fields, kept)
}

/// The same, for the page with this number.
pub fn paged_at<'a, T>(
    all: &'a [T],
    size: usize,
    page: &str,
    fields: &Fields,
    kept: &[&str],
) -> (&'a [T], Value) {
    let pages = all.len().div_ceil(size).max(1);
    let number = page.parse().unwrap_or(1).clamp(1, pages);
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query.extend_pairs(
        kept.iter().map(|name| (name, fields.get(name))).filter(|(_, value)| !value.is_empty()),
    );
    let links = json!({ "number": number, "pages": pages, "total": all.len(), "query": query.finish() });
    (all.chunks(size).nth(number - 1).unwrap_or_default(), links)
}
