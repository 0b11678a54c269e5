//! What a draft is stored as, and which earlier teachings it takes away.

use std::collections::BTreeSet;

use jiff::Timestamp;
use miner::{Template, TemplateSet};

use super::{Editor, Reach, check_editable};
use crate::dashboard::refusal::{Answer, Refusal};
use crate::model::RepositoryId;
use crate::store::{Act, Origin, Teaching};

fn is_by_a_person(teaching: &Teaching) -> bool {
    matches!(teaching.origin, Origin::Person { .. })
}

impl Editor<'_> {
    /// The teaching, and the home's templates with it.
    pub(super) fn teaching(&self, template: &Template) -> Answer<(Teaching, TemplateSet)> {
        let (view, home) = (self.view, self.home);
        let mut set = view.templates(Some(home))?;
        let (mut lineage, mut draws_on) = (template.lineage(), BTreeSet::new());
        if self.draft.id.is_some() {
            let edited = set.get(template.id()).ok_or(Refusal::NotFound)?;
            check_editable(edited)?;
            (lineage, draws_on) = (edited.lineage(), self.origins(edited)?);
        }
        let origin = Origin::Person { login: view.person.login.clone(), at: Timestamp::now() };
        let (is_shared, draft) = (self.reach == Reach::All, self.draft.to_toml());
        let teaching = Teaching { origin, home: home.id, is_shared, draws_on, template: lineage, draft };
        teaching.join(&mut set, &home.key);
        Ok((teaching, set))
    }

    /// The repositories whose code an edit of this template shows, as few as will do.
    fn origins(&self, edited: &Template) -> anyhow::Result<BTreeSet<RepositoryId>> {
        let view = self.view;
        let earlier = view.teachings_of(edited.id(), Some(self.home))?.into_iter();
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

    /// What was taught for all, if that is what is being edited and its editor may take it from the
    /// other repositories.
    pub(super) fn narrowable(&self) -> anyhow::Result<Vec<Teaching>> {
        let Some(id) = self.draft.id.as_ref().filter(|_| self.view.writes_all) else { return Ok(Vec::new()) };
        let mut taught = self.view.teachings_of(id, Some(self.home))?;
        let has_its_own = taught.iter().any(|each| !each.is_shared);
        taught.retain(|each| !has_its_own && is_by_a_person(each));
        Ok(taught)
    }

    /// What saving it takes away: the home's own teaching of it, and those for all that it
    /// overrules or narrows.
    pub(super) fn replaced(&self, id: &str) -> anyhow::Result<Vec<Teaching>> {
        let narrowable = self.narrowable()?;
        let is_alike = |old: &Teaching| {
            self.view.repository(old.home).is_some_and(|home| home.is_private == self.home.is_private)
        };
        let mut all = self.view.teachings_of(id, None)?;
        all.retain(|old| {
            let is_overruled = match self.reach {
                _ if !old.is_shared => old.home == self.home.id,
                Reach::All => is_alike(old),
                Reach::Home => narrowable.contains(old),
                Reach::Variant => false,
            };
            is_overruled && is_by_a_person(old)
        });
        Ok(all)
    }

    pub(super) fn store(&self, template: &Template) -> Answer<()> {
        let (view, (teaching, _)) = (self.view, self.teaching(template)?);
        let replaced = self.replaced(template.id())?;
        let did = if self.draft.id.is_some() { "edited" } else { "taught" };
        let detail = match self.reach {
            Reach::All => "for all repositories",
            _ if replaced.iter().any(|old| old.is_shared) => "no longer for all repositories",
            _ => "",
        };
        let act = Act::new(&view.person.login, did, Some(self.home.id));
        view.folder.audit(&act.on(template.id(), template.title()).with(detail))?;
        Ok(view.folder.teach(|teachings| {
            teachings.templates.retain(|old| !replaced.contains(old));
            teachings.add(teaching);
        })?)
    }
}
