//! Adjusting a draft, previewing what it would match, and saving it.
//!
//! A form that is sent goes among the [`drafts`], and the browser is sent on to that draft's address.

mod form;
mod problem;
mod storing;

use axum::response::IntoResponse;
use http::StatusCode;
use miner::teach::Draft;
use miner::{Snapshot, Template};
use serde_json::{Value, json};

pub use form::patterns;
pub use problem::Problem;

use super::access::{Drafted, Fields, Visit};
use super::host::Repo;
use super::refusal::{Answer, Refusal};
use super::view::View;
use super::{drafts, places, template};
use crate::service::teaching;
use crate::store::Teaching;

/// The element that a browser is scrolled to: the refusal, or else the preview.
const RESULT: &str = "#result";

/// Which repositories get what is saved.
#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Reach {
    All,
    /// The home alone. If the draft edits what was taught for all, the others lose that.
    Home,
    /// The home, while the others keep what they have.
    Variant,
}

pub struct Editor<'v> {
    view: &'v View,
    home: &'v Repo,
    reach: Reach,
    /// With an id if it edits a template of the home's.
    draft: Draft,
    /// The draft before the form was filled in.
    earlier: Draft,
}

fn check_editable(template: &Template) -> Answer<()> {
    let reason = match template.detector() {
        Some(_) => "A built-in detector is a program, and cannot be edited.",
        None if template.rule().is_none() => "A security template is the fix itself, and cannot be edited.",
        None => return Ok(()),
    };
    Err(Refusal::Invalid(reason.into()))
}

impl View {
    /// What was taught under one id, in the order in which they overrule each other.
    pub fn teachings_of(&self, id: &str, within: Option<&Repo>) -> anyhow::Result<Vec<Teaching>> {
        let mut teachings = self.teachings(within)?;
        teachings.retain(|each| each.template.id() == id);
        Ok(teachings)
    }

    /// The repository that a teaching form is for.
    pub fn home(&self, fields: &Fields) -> Answer<&Repo> {
        let home = self.chosen(fields.get("home"))?.ok_or(Refusal::NotFound)?;
        self.check_may_change(Some(home)).map(|()| home)
    }
}

/// Whether the sender of a form may save it as they ask.
fn check_reach(view: &View, fields: &Fields) -> Answer<()> {
    let home = view.home(fields)?;
    view.check_may_change(Some(home).filter(|_| fields.get("reach") != "all"))
}

impl<'v> Editor<'v> {
    pub fn new(view: &'v View, home: &'v Repo, mut draft: Draft) -> Self {
        let earlier = draft.clone();
        form::reword(&mut draft, &earlier);
        let reach = if view.writes_all { Reach::All } else { Reach::Home };
        Self { view, home, reach, draft, earlier }
    }

    pub fn read(view: &'v View, fields: &Fields) -> Answer<Self> {
        let home = view.home(fields)?;
        let reach = match fields.get("reach") {
            "all" if view.writes_all => Reach::All,
            "variant" => Reach::Variant,
            _ => Reach::Home,
        };
        let earlier = Draft::parse(fields.get("draft"))
            .map_err(|_| Refusal::Invalid("That form is damaged. Begin again.".into()))?;
        let mut draft = earlier.clone();
        if fields.has("defect") {
            form::apply(fields, &mut draft);
        }
        // Another repository's class names may be private, and the template is only as private as its home.
        let mut draft = draft.with_names(&view.snapshots(Some(home)));
        form::reword(&mut draft, &earlier);
        Ok(Self { view, home, reach, draft, earlier })
    }

    /// The template, or why it is refused.
    fn checked(&self) -> Answer<Result<Template, Problem>> {
        let (view, draft) = (self.view, &self.draft);
        if let Some(id) = &draft.id
            && view.templates(Some(self.home))?.get(id).is_none()
        {
            let name = &self.home.name;
            return Ok(Err(
                format!("{name} no longer has the template that it edits; teach it afresh").into()
            ));
        }
        let checked = draft.check_breadth(&view.snapshots(None)).and_then(|()| draft.template());
        Ok(checked.map_err(Problem::from))
    }

    fn failures(&self) -> Vec<String> {
        let home = self.view.code(self.home).ok().and_then(|source| source.snapshot().ok());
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
        let sources =
            self.view.repositories.iter().filter(gets_it).filter_map(|each| self.view.code(each).ok());
        let mut unused = Vec::from_iter(self.draft.rule.except_in.iter().map(String::as_str));
        for source in sources {
            if !unused.is_empty()
                && let Ok(files) = source.snapshot()
            {
                let here = self.draft.unused_exceptions(&files);
                unused.retain(|pattern| here.contains(pattern));
            }
        }
        let places = places::values(self.view, template, self.view.repositories.iter().filter(gets_it));
        let replaced = self.replaced(template.id())?.into_iter().filter(|_| self.draft.id.is_none());
        let replaced =
            replaced.filter_map(|old| Some(template::rule(&teaching::parse(old.draft.as_bytes()).ok()?.1)));
        Ok(json!({
            "rule": template::rule(template), "places": places, "failures": self.failures(),
            "replaces": Vec::from_iter(replaced), "unused_exceptions": unused,
        }))
    }

    /// `others` are what else the example could teach.
    pub fn show(&self, others: &[Draft]) -> Answer {
        let (Self { view, home, draft, .. }, checked) = (self, self.checked()?);
        let other = |other: &Draft| {
            Some(json!({ "title": other.template().ok()?.title(), "draft": other.to_toml() }))
        };
        // The next form tells Precfix's words from a person's by the last rule that could be worded.
        let sound = if draft.template().is_ok() { draft } else { &self.earlier };
        let can_narrow = !self.narrowable()?.is_empty();
        let reach = if self.reach == Reach::Variant && !can_narrow { Reach::Home } else { self.reach };
        let values = json!({
            "draft": sound.to_toml(), "edits": draft.id, "form": form::values(draft),
            "home": home.id, "home_name": home.name, "is_private": home.is_private,
            "reach": reach, "can_narrow": can_narrow,
            "others": Vec::from_iter(others.iter().filter_map(other)), "problem": checked.as_ref().err(),
            "preview": checked.as_ref().ok().map(|template| self.preview(template)).transpose()?,
        });
        let status = if checked.is_ok() { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
        let title = if draft.id.is_some() { "Edit a template" } else { "Adjust the template" };
        Ok((status, view.page("editor", title, values)?).into_response())
    }
}

/// An edit starts from the template as one repository gets it, and is as private as that repository.
/// If it can, it takes a repository that gets the very version that the template's page shows.
pub async fn page(visit: Visit) -> Answer {
    visit
        .search(|view, fields| {
            let shown = view.template(fields)?;
            check_editable(&shown.template)?;
            let id = shown.template.id();
            let taught = view.teachings_of(id, shown.within)?;
            let for_all = taught.iter().rfind(|each| each.is_shared);
            let is_private =
                for_all.and_then(|each| view.repository(each.home)).is_none_or(|home| home.is_private);
            let has_its_own = |home: &Repo| taught.iter().any(|each| !each.is_shared && each.home == home.id);
            let mut homes = Vec::from_iter(
                view.writable().filter(|each| shown.within.is_none_or(|chosen| chosen.id == each.id)),
            );
            homes.sort_by_key(|home| {
                (
                    !shown.template.reaches(&home.key),
                    has_its_own(home),
                    for_all.is_none_or(|each| each.home != home.id),
                    home.is_private != is_private,
                )
            });
            for home in homes {
                if let Some(template) = view.templates(Some(home))?.get(id) {
                    let mut editor = Editor::new(view, home, Draft::of_template(template));
                    if has_its_own(home) {
                        editor.reach = Reach::Home;
                    }
                    return editor.show(&[]);
                }
            }
            Err(Refusal::Forbidden(
                "Editing a template takes write access to a repository that gets it.".into(),
            ))
        })
        .await
}

fn back_to_draft(view: &View, fields: &Fields) -> Answer {
    view.go_to(&(drafts::path(fields.get(drafts::KEY)) + RESULT))
}

pub async fn preview(Drafted(visit): Drafted) -> Answer {
    visit.answer(|view, fields| check_reach(view, fields).and_then(|()| back_to_draft(view, fields))).await
}

pub async fn save(Drafted(visit): Drafted) -> Answer {
    visit
        .search(|view, fields| {
            check_reach(view, fields)?;
            let mut editor = Editor::read(view, fields)?;
            let Ok(template) = editor.checked()? else { return back_to_draft(view, fields) };
            if !editor.failures().is_empty() {
                editor.draft.examples.clear();
            }
            editor.store(&template)?;
            let within = Some(editor.home).filter(|home| editor.reach != Reach::All && home.mined.is_some());
            let within = within.map(|home| home.id.to_string()).unwrap_or_default();
            view.go_to(&format!("/templates/{}?repository={within}&done=saved", template.id()))
        })
        .await
}
