//! What a template's page says after Save: where the saved version now speaks, and why not elsewhere.
//! It is worked out from what is stored, as a review would, and not from what the form asked for.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use miner::Template;
use serde_json::{Value, json};

use super::host::Repo;
use super::view::View;
use crate::service::rulings::Rulings;
use crate::store::{Origin, Teaching};

#[derive(PartialEq)]
enum Outcome {
    Speaks,
    /// With the reason.
    Silent(String),
    /// The repository gets another version, which this describes.
    Other(String),
}

/// Why a repository that has no version of a template did not get the saved one.
fn why_not(view: &View, saved: &Teaching, home: &Repo, repository: &Repo) -> String {
    if repository.mined.is_none() {
        "taught templates speak there once it has been mined".to_owned()
    } else if !saved.is_shared && repository.id != home.id {
        format!("it is taught for {} only", home.name)
    } else if home.is_private && !repository.is_private {
        "what is taught in a private repository stays out of public ones".to_owned()
    } else if repository.mined.iter().all(|mined| mined.provenance.sources.contains(&home.id)) {
        "it shows code of a repository whose templates are not shared there".to_owned()
    } else if view.host.policy(home).is_ok_and(|policy| !policy.shares_templates()) {
        format!("{} has `share_lessons: false`", home.name)
    } else if view.is_unreadable(home) {
        format!("it was taught in {}, whose code Precfix cannot read just now", home.name)
    } else {
        format!("it was taught in {}, which is not mined, as when it has no Java or is a fork", home.name)
    }
}

fn version(teaching: Option<&Teaching>) -> String {
    match teaching.map(|each| (&each.origin, each.is_shared)) {
        None => "the one that was mined".to_owned(),
        Some((Origin::File { path }, _)) => format!("the one in `{path}`"),
        Some((Origin::Person { login, .. }, true)) => format!("the one that {login} taught for all"),
        Some((Origin::Person { login, .. }, false)) => format!("the one that {login} taught there"),
    }
}

/// What people or settings have said against a template in a repository that gets it.
fn silence(view: &View, rulings: &Rulings, template: &Template, repository: &Repo) -> Option<String> {
    let status = rulings.of(template, Some(repository.id));
    (!status.state().speaks()).then(|| status.ruling.reason(view.sees_all))
}

/// For the version of a template that the reader saved last. None if they have saved none.
pub fn values(view: &View, id: &str) -> anyhow::Result<Option<Value>> {
    let taught = view.teachings_of(id, None)?;
    let own = taught.iter().filter_map(|each| match &each.origin {
        Origin::Person { login, at } if *login == view.person.login => Some((at, each)),
        _ => None,
    });
    let Some((_, saved)) = own.max_by_key(|(at, _)| *at) else { return Ok(None) };
    let Some(home) = view.repository(saved.home) else { return Ok(None) };

    let rulings = view.rulings(None)?;
    let (mut groups, mut versions) = (Vec::<(Outcome, Vec<&str>)>::new(), HashMap::new());
    for repository in &view.repositories {
        let provenance = repository.mined.as_ref().map(|mined| &mined.provenance);
        let applies =
            |each: &Teaching| provenance.is_some_and(|from| each.applies_to(repository.id, &from.sources));
        let last = taught.iter().rposition(applies);
        // Most repositories get the same version, and finding it copies all their templates.
        let template = match versions.entry((provenance.map(|from| &from.digest), last)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(view.templates(Some(repository))?.get(id).cloned()),
        };
        let in_force = last.map(|index| &taught[index]);
        let outcome = match template {
            None => Outcome::Silent(why_not(view, saved, home, repository)),
            Some(template) if !template.reaches(&repository.key) => {
                Outcome::Silent("that is outside the template's scope".to_owned())
            }
            Some(_) if in_force != Some(saved) => Outcome::Other(version(in_force)),
            Some(template) => {
                silence(view, &rulings, template, repository).map_or(Outcome::Speaks, Outcome::Silent)
            }
        };
        match groups.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, names)) => names.push(&repository.name),
            None => groups.push((outcome, vec![&repository.name])),
        }
    }
    let (mut speaks, mut silent, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (outcome, names) in groups {
        match outcome {
            Outcome::Speaks => speaks = names,
            Outcome::Silent(reason) => silent.push((names, reason)),
            Outcome::Other(version) => others.push((names, version)),
        }
    }
    Ok(Some(json!({ "speaks": speaks, "silent": silent, "others": others })))
}
