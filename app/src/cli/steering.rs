//! `precfix templates retire` and `restore`: an operator's word on a template or a family.

use std::path::{Path, PathBuf};

use anyhow::Context;
use miner::{State, Template, TemplateSet};

use super::in_force::InForce;
use super::settings::Location;
use super::templates::{check_family, find};
use super::worktree::Worktree;
use super::{learning, output};
use crate::model::{InstallationId, Problem, RepositoryId};
use crate::render::count;
use crate::render::terminal::plain;
use crate::service::state::StateInForce;
use crate::service::verdicts::family_title;
use crate::store::{DataFolder, Decision, Folder, Step, family_lineage};

/// Starts the reason of a template in a file that was retired with its family, and comes back with it.
const WITH_FAMILY: &str = "its family was retired: ";

#[derive(clap::Args)]
pub struct Args {
    /// A template's id or the start of it, or the name of a family
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new(), required_unless_present = "family")]
    id: Option<String>,
    /// A family, even if a detector has the same name
    #[arg(long, value_name = "NAME", conflicts_with = "id")]
    family: Option<String>,
    /// Why, for the record
    #[arg(long, value_name = "TEXT", default_value = "the operator said so")]
    reason: String,
    /// In this repository only, by its name or id [default: in all]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<String>,
    /// The installation, if the server has several
    #[arg(long, value_name = "NUMBER")]
    installation: Option<Option<u64>>,
    /// Change this template file, and not the server's
    #[arg(long, value_name = "FILE", conflicts_with_all = ["repo", "installation"])]
    templates: Option<PathBuf>,
    #[command(flatten)]
    location: Location,
}

enum Subject {
    Template(Box<Template>),
    Family(String),
}

impl Subject {
    fn named(args: &Args, set: &TemplateSet) -> Result<Self, Problem> {
        if let Some(family) = &args.family {
            return check_family(set, family).map(|()| Self::Family(family.clone()));
        }
        let name = args.id.as_deref().unwrap_or_default();
        match (set.get(name), check_family(set, name).is_ok()) {
            (None, true) => Ok(Self::Family(name.to_owned())),
            (Some(template), true) => {
                output::note(&format!(
                    "This is about one template. For its whole family, give --family {name}."
                ));
                Ok(Self::Template(template.clone().into()))
            }
            _ => Ok(Self::Template(find(set, name)?.clone().into())),
        }
    }

    fn check_restorable(&self) -> Result<(), Problem> {
        let Self::Template(template) = self else { return Ok(()) };
        template.why_mute().map_or(Ok(()), |reason| {
            let cause = format!("template {} cannot speak: {reason}", template.id());
            Err(Problem::new(cause, "teach a narrower one with `precfix templates teach`"))
        })
    }

    /// Says what is in force now, which need not be what was asked for.
    fn report(&self, now: &InForce, within: Option<RepositoryId>, scope: &str) {
        let status = |template| now.rulings.of(template, within);
        match self {
            Self::Template(changed) => {
                let status = status(now.set.get(changed.id()).unwrap_or(changed));
                let scope = status.extent().map_or(scope.to_owned(), |extent| format!(" {extent}"));
                output::note(&plain(&format!("Now {}{scope}: {}", status.state(), changed.title())));
                if !status.state().speaks() && status.state() != StateInForce::Retired {
                    output::warning(&plain(&format!("it does not speak: {}", status.ruling.reason(true))));
                }
            }
            Self::Family(family) => {
                let members =
                    Vec::from_iter(now.set.templates().iter().filter(|each| each.family() == family));
                let speaking = members.iter().filter(|each| status(each).state().speaks()).count();
                let all = count(members.len(), "template", "templates");
                output::note(&plain(&format!(
                    "The family {family} now has {speaking} of its {all} at work{scope}."
                )));
            }
        }
    }
}

/// `state` is retired or active.
pub fn run(args: &Args, state: State) -> anyhow::Result<()> {
    match &args.templates {
        Some(path) => in_file(args, path, state),
        None => on_server(args, state),
    }
}

fn in_file(args: &Args, path: &Path, state: State) -> anyhow::Result<()> {
    let mut file = learning::read_template_file(path)?;
    let subject = Subject::named(args, file.templates())?;
    if state.speaks() {
        subject.check_restorable()?;
    }
    match &subject {
        Subject::Template(template) => file.set_state(template.id(), state, &args.reason),
        Subject::Family(family) => {
            // Those in shadow stay there, so that restoring the family does not put them to work.
            let is_affected = |template: &&Template| match state {
                State::Retired => template.state().speaks(),
                _ => template.state() == State::Retired && template.reason().starts_with(WITH_FAMILY),
            };
            let members = file.templates().templates().iter().filter(|each| each.family() == family);
            let reason = format!("{}{}", if state.speaks() { "" } else { WITH_FAMILY }, args.reason);
            for id in Vec::from_iter(members.filter(is_affected).map(|each| each.id().to_owned())) {
                file.set_state(&id, state, &reason);
            }
            if !state.speaks() {
                output::note("To silence those that are mined later too, list it under `disabled_families`.");
            }
        }
    }
    output::write_file(path, file.to_toml())?;
    let mut now = InForce::local(file.templates().clone(), &Worktree::around(Path::new("."))?);
    // The file is for all its repositories, whichever this command runs in.
    now.rulings.members.iter_mut().for_each(|member| member.key = None);
    subject.report(&now, None, "");
    Ok(())
}

fn on_server(args: &Args, state: State) -> anyhow::Result<()> {
    let folder = choose(&args.location.existing_folder()?, args.installation.flatten())?;
    let mut now = InForce::installed(&folder)?;
    let (subject, within) = (Subject::named(args, &now.set)?, now.repository(args.repo.as_deref())?);
    let scope = args.repo.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
    if state.speaks() {
        subject.check_restorable()?;
    }
    let (lineage, title, restore) = match &subject {
        Subject::Family(family) => (family_lineage(family), family_title(family), Step::Restore),
        Subject::Template(template)
            if within.is_some() && now.rulings.of(template, within).each.is_empty() =>
        {
            let cause = format!("template {} does not apply{scope}", template.id());
            return Err(Problem::new(cause, "`precfix templates show` gives its scope").into());
        }
        Subject::Template(template) => (template.lineage(), template.title().to_owned(), Step::Promote),
    };
    let (step, did) = if state.speaks() { (restore, "restored") } else { (Step::Retire, "retired") };
    let decision = Decision::by_person(lineage, &title, step, within, args.reason.clone());
    folder.obey(decision, "the operator", did, &args.reason)?;
    now.rulings.ledger.decisions = folder.decisions()?;
    subject.report(&now, within, &scope);
    Ok(())
}

pub fn choose(data: &DataFolder, wanted: Option<u64>) -> anyhow::Result<Folder> {
    let all = data.installations()?;
    let help = "install the App and wait for its first mining, or name a file with --templates";
    anyhow::ensure!(
        !all.is_empty(),
        Problem::new(format!("{} has no installation yet", data.path().display()), help)
    );
    let chosen = match (wanted.map(InstallationId), &all[..]) {
        (Some(id), _) => all.contains(&id).then_some(id),
        (None, [only]) => Some(*only),
        (None, _) => None,
    };
    let ids = Vec::from_iter(all.iter().map(ToString::to_string)).join(", ");
    let cause = format!("{} has these installations: {ids}", data.path().display());
    Ok(data
        .of(chosen
            .context(Problem::new(cause, "name one with --installation, or a file with --templates"))?))
}
