//! Adjusting a draft, previewing what it would match, and saving it. The draft travels in the
//! form, so nothing is kept until it is saved.

use std::collections::BTreeSet;

use axum::response::IntoResponse;
use http::StatusCode;
use jiff::Timestamp;
use miner::teach::Draft;
use miner::{Form, Hole, Snapshot, Template, TemplateSet};
use serde_json::{Value, json};

use super::access::{Change, Fields, Visit};
use super::host::Repo;
use super::refusal::{Answer, Refusal};
use super::view::View;
use super::{places, template};
use crate::model::RepositoryId;
use crate::service::teaching;
use crate::store::{Act, Origin, Teaching};

const FORMS: [(&str, Form); 3] =
    [("literal", Form::Literal), ("constant", Form::Constant), ("caught", Form::Caught)];

pub struct Editor<'v> {
    view: &'v View,
    home: &'v Repo,
    is_shared: bool,
    /// With an id if it edits a template of the home's.
    draft: Draft,
}

fn list(text: &str) -> impl Iterator<Item = String> {
    let names = text.split([',', ';', '\n']).map(|name| name.trim().trim_start_matches("import ").trim());
    names.filter(|name| !name.is_empty()).map(str::to_owned)
}

fn check_editable(template: &Template) -> Answer<()> {
    let reason = match template.detector() {
        Some(_) => "A built-in detector is a program, and cannot be edited.",
        None if template.rule().is_none() => "A security template is the fix itself, and cannot be edited.",
        None => return Ok(()),
    };
    Err(Refusal::Invalid(reason.into()))
}

impl<'v> Editor<'v> {
    pub fn new(view: &'v View, home: &'v Repo, draft: Draft) -> Self {
        Self { view, home, is_shared: view.writes_all, draft }
    }

    fn read(view: &'v View, fields: &Fields) -> Answer<Self> {
        let home = view.chosen(fields.get("home"))?.ok_or(Refusal::NotFound)?;
        let is_shared = fields.get("reach") == "all";
        view.check_may_change(Some(home).filter(|_| !is_shared))?;
        view.check_may_change(Some(home))?;
        let mut draft = Draft::parse(fields.get("draft"))
            .map_err(|_| Refusal::Invalid("That form is damaged. Begin again.".into()))?;
        if fields.has("defect") {
            let mut unworded = draft.clone();
            (unworded.title, unworded.message) = Default::default();
            let worded = unworded.template().ok();
            let (rule, text) = (&mut draft.rule, |name: &str| fields.get(name).replace("\r\n", "\n"));
            (draft.title, draft.message, rule.defect, rule.patch) =
                (text("title"), text("message"), text("defect"), text("patch"));
            (rule.uses, rule.imports) =
                (list(fields.get("uses")).collect(), list(fields.get("imports")).collect());
            (rule.for_tests, rule.always) = (fields.has("for_tests"), fields.has("always"));
            // Words that were made from the old rule would be wrong about the new one.
            if let Some(worded) = worded {
                for (text, made) in
                    [(&mut draft.title, worded.title()), (&mut draft.message, worded.message())]
                {
                    if text == made {
                        text.clear();
                    }
                }
            }
            for name in Vec::from_iter(rule.hole_names().into_iter().map(str::to_owned)) {
                let (hole, field) = (rule.holes.entry(name.clone()).or_default(), |part: &str| {
                    fields.get(&format!("{part}{name}"))
                });
                hole.types = list(field("types")).collect();
                hole.is = FORMS.iter().find(|(word, _)| *word == field("is")).map(|(_, form)| *form);
                hole.calls = Some(field("calls").trim_end_matches("()").to_owned())
                    .filter(|method| !method.is_empty());
            }
        }
        // Another repository's class names may be private, and the template is only as private as its home.
        Ok(Self { view, home, is_shared, draft: draft.with_names(&view.snapshots(Some(home))) })
    }

    fn teaching(&self, template: &Template) -> Answer<(Teaching, TemplateSet)> {
        let (view, home) = (self.view, self.home);
        let mut set = view.templates(Some(home))?;
        let (mut lineage, mut draws_on) = (template.lineage(), BTreeSet::new());
        if self.draft.id.is_some() {
            let edited = set.get(template.id()).ok_or(Refusal::NotFound)?;
            check_editable(edited)?;
            (lineage, draws_on) = (edited.lineage(), self.origins(edited)?);
        }
        let origin = Origin::Person { login: view.person.login.clone(), at: Timestamp::now() };
        let (is_shared, draft) = (self.is_shared, self.draft.to_toml());
        let teaching = Teaching { origin, home: home.id, is_shared, draws_on, template: lineage, draft };
        teaching.join(&mut set, &home.key);
        Ok((teaching, set))
    }

    /// The repositories whose code an edit of this template shows, as few as will do.
    fn origins(&self, edited: &Template) -> anyhow::Result<BTreeSet<RepositoryId>> {
        let view = self.view;
        let earlier =
            view.teachings(Some(self.home))?.into_iter().filter(|each| each.template.id() == edited.id());
        let mut origins =
            BTreeSet::from_iter(earlier.flat_map(|each| each.draws_on.into_iter().chain([each.home])));
        let Some(mined) = &self.home.mined else { return Ok(origins) };
        if let Some(template) = mined.templates().get(edited.id()) {
            let mut seen = std::iter::once(self.home).chain(&view.repositories).chain(&view.upstreams);
            let witness = seen.find(|each| template.is_known_from(&|key| key == each.key, false));
            let fixed_in = template.evidence().fixes.iter().filter_map(|fix| view.by_key(&fix.repository));
            match witness {
                Some(witness) => origins.extend([witness.id]),
                None if template.evidence().by_analogy => origins.extend(&mined.provenance.sources),
                None => origins.extend(fixed_in.map(|each| each.id)),
            }
        }
        Ok(origins)
    }

    /// The template, unless it is refused.
    fn checked(&self) -> Result<Template, String> {
        let checked =
            self.draft.check_breadth(&self.view.snapshots(None)).and_then(|()| self.draft.template());
        checked.map_err(|error| error.to_string())
    }

    fn failures(&self) -> Vec<String> {
        let home = self.view.host.source(self.home).and_then(|source| source.snapshot().ok());
        self.draft.test(&home.unwrap_or_else(Snapshot::empty)).unwrap_or_default()
    }

    fn preview(&self, template: &Template) -> Answer<Value> {
        let (teaching, set) = self.teaching(template)?;
        let template = set.get(template.id()).unwrap_or(template);
        let gets_it = |each: &&Repo| {
            let sources =
                each.mined.as_ref().map(|mined| mined.provenance.sources.clone()).unwrap_or_default();
            teaching.applies_to(each.id, &sources) && template.reaches(&each.key)
        };
        let places = places::values(self.view, template, self.view.repositories.iter().filter(gets_it));
        let replaced = self.replaced(template.id())?.into_iter().filter(|_| self.draft.id.is_none());
        let replaced =
            replaced.filter_map(|old| Some(template::rule(&teaching::parse(old.draft.as_bytes()).ok()?.1)));
        Ok(
            json!({ "rule": template::rule(template), "places": places, "failures": self.failures(), "replaces": Vec::from_iter(replaced) }),
        )
    }

    /// What saving it takes away: the home's own teaching of it, and if it is shared, the ones that
    /// speak in the same repositories.
    fn replaced(&self, id: &str) -> anyhow::Result<Vec<Teaching>> {
        let is_alike = |old: &Teaching| {
            self.view.repository(old.home).is_some_and(|home| home.is_private == self.home.is_private)
        };
        let mut all = self.view.teachings(None)?;
        all.retain(|old| {
            let is_overruled =
                if old.is_shared { self.is_shared && is_alike(old) } else { old.home == self.home.id };
            is_overruled && old.template.id() == id && matches!(old.origin, Origin::Person { .. })
        });
        Ok(all)
    }

    /// `others` are what else the example could teach.
    pub fn show(&self, others: &[Draft]) -> Answer {
        let (Self { view, home, draft, .. }, checked) = (self, self.checked());
        let hole = |name: &str| {
            let Hole { types, is, calls, .. } = draft.rule.holes.get(name).cloned().unwrap_or_default();
            let form = FORMS.iter().find(|(_, form)| Some(*form) == is).map_or("", |(word, _)| word);
            json!({ "name": name, "types": Vec::from_iter(types).join(", "), "is": form, "calls": calls.unwrap_or_default() })
        };
        let other = |other: &Draft| {
            Some(json!({ "title": other.template().ok()?.title(), "draft": other.to_toml() }))
        };
        let values = json!({
            "draft": draft.to_toml(), "edits": draft.id, "heading": draft.title, "message": draft.message,
            "defect": draft.rule.defect, "patch": draft.rule.patch, "uses": draft.rule.uses.join(", "), "imports": draft.rule.imports.join(", "),
            "for_tests": draft.rule.for_tests, "always": draft.rule.always, "holes": Vec::from_iter(draft.rule.hole_names().into_iter().map(hole)),
            "home": home.id, "home_name": home.name, "is_private": home.is_private, "is_shared": self.is_shared,
            "others": Vec::from_iter(others.iter().filter_map(other)), "problem": checked.as_ref().err(),
            "preview": checked.as_ref().ok().map(|template| self.preview(template)).transpose()?,
        });
        let status = if checked.is_ok() { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
        let title = if draft.id.is_some() { "Edit a template" } else { "Adjust the template" };
        Ok((status, view.page("editor", title, values)?).into_response())
    }
}

/// An edit starts from the template as one repository gets it, and is as private as that repository.
pub async fn page(visit: Visit) -> Answer {
    visit
        .search(|view, fields| {
            let shown = view.template(fields)?;
            check_editable(&shown.template)?;
            let taught = Vec::from_iter(
                view.teachings(shown.within)?
                    .into_iter()
                    .filter(|each| each.template.id() == shown.template.id()),
            );
            let mut homes = Vec::from_iter(
                view.writable().filter(|each| shown.within.is_none_or(|chosen| chosen.id == each.id)),
            );
            homes.sort_by_key(|home| {
                (
                    taught.iter().all(|each| each.home != home.id),
                    !shown.template.reaches(&home.key),
                    !home.is_private,
                )
            });
            for home in homes {
                if let Some(template) = view.templates(Some(home))?.get(shown.template.id()) {
                    let is_shared = view.writes_all && taught.last().is_none_or(|latest| latest.is_shared);
                    return Editor { view, home, is_shared, draft: Draft::of_template(template) }.show(&[]);
                }
            }
            Err(Refusal::Forbidden(
                "Editing a template takes write access to a repository that gets it.".into(),
            ))
        })
        .await
}

pub async fn preview(Change(visit): Change) -> Answer {
    visit.search(|view, fields| Editor::read(view, fields)?.show(&[])).await
}

pub async fn save(Change(visit): Change) -> Answer {
    visit
        .search(|view, fields| {
            let mut editor = Editor::read(view, fields)?;
            let Ok(template) = editor.checked() else { return editor.show(&[]) };
            if !editor.failures().is_empty() {
                editor.draft.examples.clear();
            }
            let (home, (teaching, _)) = (editor.home, editor.teaching(&template)?);
            let did = if editor.draft.id.is_some() { "edited" } else { "taught" };
            let reach = if editor.is_shared { "for all repositories" } else { "" };
            view.folder.audit(
                &Act::new(&view.person.login, did, Some(home.id))
                    .on(template.id(), template.title())
                    .with(reach),
            )?;
            let replaced = editor.replaced(template.id())?;
            view.folder.teach(|teachings| {
                teachings.templates.retain(|old| !replaced.contains(old));
                teachings.add(teaching);
            })?;
            let within = Some(home.id.to_string()).filter(|_| !editor.is_shared && home.mined.is_some());
            view.go_to(&format!(
                "/templates/{}?repository={}&done=saved",
                template.id(),
                within.unwrap_or_default()
            ))
        })
        .await
}
