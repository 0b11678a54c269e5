//! `precfix templates retire` and `restore`: an operator's word on a template.

use std::path::PathBuf;

use anyhow::Context;
use miner::{State, TemplateSet};

use super::settings::Location;
use super::templates::find;
use super::{learning, output};
use crate::model::{InstallationId, Problem, RepositoryId};
use crate::render::terminal::plain;
use crate::service::state::state_in_force;
use crate::store::{DataFolder, Decision, Folder};

#[derive(clap::Args)]
pub struct Args {
    /// Its id, or the start of it
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    id: String,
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

pub fn run(args: &Args, state: State) -> anyhow::Result<()> {
    let title = match &args.templates {
        Some(path) => {
            let mut file = learning::read_template_file(path)?;
            let template = find(file.templates(), &args.id)?.clone();
            file.set_state(template.id(), state, &args.reason);
            output::write_file(path, file.to_toml())?;
            template.title().to_owned()
        }
        None => on_server(args, state)?,
    };
    let scope = args.repo.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
    output::note(&plain(&format!("Now {state}{scope}: {title}")));
    Ok(())
}

/// Returns the template's title.
fn on_server(args: &Args, state: State) -> anyhow::Result<String> {
    let folder = choose(&args.location.existing_folder()?, args.installation.flatten())?;
    let sets = mined(&folder)?;
    let template = sets[1..]
        .iter()
        .fold(find(&sets[0], &args.id), |found, set| found.or_else(|_| find(set, &args.id)))?;
    let repository = args.repo.as_ref().map(|name| {
        let key = sets.iter().find_map(|set| set.repository_key(name)).unwrap_or(name);
        key.parse().map(RepositoryId).map_err(|_| {
            Problem::new(
                format!("no mined repository is called {name}"),
                "write it as owner/name, or give its numeric id",
            )
        })
    });
    let decision = Decision::by_person(
        template.lineage(),
        template.title(),
        state,
        repository.transpose()?,
        args.reason.clone(),
    );
    folder.obey(
        decision,
        "the operator",
        if state.speaks() { "restored" } else { "retired" },
        &args.reason,
    )?;
    Ok(template.title().to_owned())
}

/// An installation's widest set of templates, in the states that hold for all its repositories.
/// It notes where a repository differs.
pub fn installed_templates(location: &Location, installation: Option<u64>) -> anyhow::Result<TemplateSet> {
    let folder = choose(&location.existing_folder()?, installation)?;
    let (mined, decisions) = (mined(&folder)?.swap_remove(0), folder.decisions()?);
    let mut set = mined.clone();
    for template in mined.templates() {
        let (state, decision) = state_in_force(template, None, &decisions);
        if let Some(decision) = decision {
            set.set_state(template.id(), state, &decision.reason);
        }
        for id in decisions.repositories_with(&template.lineage()) {
            let (there, key) = (state_in_force(template, Some(id), &decisions).0, id.to_string());
            if there != state {
                let name = mined.repository_name(&key).unwrap_or(&key);
                output::note(&plain(&format!("In {name}, {} is {there}.", template.id())));
            }
        }
    }
    Ok(set)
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

/// At least one set, the widest first, which has everything that was taught too.
fn mined(folder: &Folder) -> anyhow::Result<Vec<TemplateSet>> {
    let sets = folder.audiences()?.into_iter().filter_map(|audience| folder.templates(audience).transpose());
    let mut sets: Vec<_> = sets.map(|read| read.map(|(_, set)| set)).collect::<anyhow::Result<_>>()?;
    anyhow::ensure!(
        !sets.is_empty(),
        Problem::new("the installation has no templates yet", "wait until its first mining has ended")
    );
    for teaching in folder.taught()? {
        if teaching.is_shared || sets[0].successor(&teaching.template).is_none() {
            teaching.join(&mut sets[0], &teaching.home.to_string());
        }
    }
    Ok(sets)
}
