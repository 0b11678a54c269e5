//! `precfix templates`

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use miner::{State, Template, TemplateSet, export};
use serde_json::{Value, json};

use super::in_force::InForce;
use super::learning::Supply;
use super::output::{self, Format};
use super::settings::Location;
use super::worktree::Worktree;
use super::{import, obeying, steering, teach, test};
use crate::model::{Problem, RepositoryId};
use crate::render::{count, terminal};
use crate::service::rulings::Status;
use crate::service::state::{Cause, StateInForce};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the templates, best first, each in the state that is in force
    List {
        /// Only those in this state; may be repeated
        #[arg(long, value_enum)]
        state: Vec<StateInForce>,
        /// Only those of this family; may be repeated
        #[arg(long, value_name = "NAME")]
        family: Vec<String>,
        #[command(flatten)]
        args: Args,
    },
    /// Show one template with its evidence
    Show {
        /// Its id, or the start of it
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        id: String,
        #[command(flatten)]
        args: Args,
    },
    /// Make a template of one example, as a file for the repository to keep
    Teach(teach::Args),
    /// Check the repository's own templates against their examples
    Test(test::Args),
    /// Stop the suggestions of a template or a family, on the server or in a file
    Retire(steering::Args),
    /// Put a retired or shadow template to work, or take a family's retirement back, and count its votes afresh
    Restore(steering::Args),
    /// Print the templates that speak as rules for another tool, and say what is lost
    Export {
        /// The tool
        #[arg(long, value_enum)]
        to: Tool,
        #[command(flatten)]
        origin: Origin,
    },
    /// Give the server templates that were mined elsewhere, in place of mining
    Import(import::Args),
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Tool {
    AstGrep,
    Semgrep,
}

#[derive(clap::Args)]
pub struct Args {
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    origin: Origin,
}

#[derive(clap::Args)]
pub struct Origin {
    /// The server's templates for an installation, which needs no number if it is the only one
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["templates", "no_history"])]
    installation: Option<Option<u64>>,
    /// The states in this repository of the installation, by its name or id
    #[arg(long, value_name = "OWNER/NAME", requires = "installation")]
    repo: Option<String>,
    #[command(flatten)]
    location: Location,
    #[command(flatten)]
    supply: Supply,
}

impl Origin {
    /// With the repository that is asked about, if it is not all.
    fn load(&self) -> anyhow::Result<(InForce, Option<RepositoryId>)> {
        let now = match self.installation {
            Some(installation) => {
                InForce::installed(&steering::choose(&self.location.existing_folder()?, installation)?)?
            }
            None => {
                let tree = Worktree::around(Path::new("."))?;
                let mut set = self.supply.load(tree.git())?;
                obeying::add_taught(&mut set, &tree, None);
                InForce::local(set, &tree)
            }
        };
        let within = now.repository(self.repo.as_deref())?;
        Ok((now, within))
    }
}

fn list(states: &[StateInForce], families: &[String], args: &Args) -> anyhow::Result<()> {
    let (now, within) = args.origin.load()?;
    families.iter().try_for_each(|family| check_family(&now.set, family))?;
    let templates = now.set.templates().iter();
    let templates =
        templates.filter(|each| families.is_empty() || families.iter().any(|name| name == each.family()));
    let mut rows = Vec::from_iter(templates.map(|template| (template, now.rulings.of(template, within))));
    rows.retain(|(_, status)| states.is_empty() || states.iter().any(|state| status.has(*state)));
    rows.sort_by_key(|(_, status)| status.state());

    now.warn_of_unknown_names(within);
    for (template, status) in rows.iter().filter(|_| within.is_none()) {
        for (member, ruling) in &status.each {
            if matches!(&ruling.cause, Cause::Decided(decision) if decision.repository.is_some()) {
                output::note(&terminal::plain(&format!(
                    "In {}, {} is {}.",
                    member.name,
                    template.id(),
                    ruling.state
                )));
            }
        }
    }
    match args.format {
        Format::Text => {
            let rows = rows
                .iter()
                .map(|(template, status)| (*template, status.state().to_string(), status.extent()));
            Ok(output::print(&terminal::template_table(&Vec::from_iter(rows)))?)
        }
        Format::Json => {
            rows.iter().try_for_each(|(template, status)| output::print_json(&to_json(template, status)))
        }
    }
}

fn show(id: &str, args: &Args) -> anyhow::Result<()> {
    let (now, within) = args.origin.load()?;
    let template = find(&now.set, id)?;
    let status = now.rulings.of(template, within);
    let extent = status.extent().map(|extent| format!(" {extent}")).unwrap_or_default();
    let mut states = vec![format!("{}{extent}: {}", status.state(), status.ruling.reason(true))];
    states.extend(
        status
            .exceptions()
            .map(|(member, there)| format!("{} in {}: {}", there.state, member.name, there.reason(true))),
    );
    match args.format {
        Format::Text => Ok(output::print(&terminal::template(template, &now.set, &states))?),
        Format::Json => output::print_json(&to_json(template, &status)),
    }
}

/// The templates that are wanted somewhere. The other tool is not told their scope.
fn exportable(origin: &Origin) -> anyhow::Result<TemplateSet> {
    let (mut now, within) = origin.load()?;
    now.rulings.members.iter_mut().filter(|_| within.is_none()).for_each(|member| member.key = None);
    let mut set = now.set.clone();
    set.retain(|template| now.rulings.of(template, within).state().is_wanted());
    for promoted in now.set.templates().iter().filter(|template| !template.state().speaks()) {
        set.set_state(promoted.id(), State::Active, "people decided so");
    }
    Ok(set)
}

pub fn run(command: &Command) -> anyhow::Result<()> {
    match command {
        Command::List { state, family, args } => list(state, family, args),
        Command::Show { id, args } => show(id, args),
        Command::Export { to, origin } => {
            let tool = match to {
                Tool::AstGrep => export::Tool::AstGrep,
                Tool::Semgrep => export::Tool::Semgrep,
            };
            let mut set = exportable(origin)?;
            // A note for each would bury those about the rules.
            if set.templates().iter().any(|template| template.detector().is_some()) {
                output::warning(
                    "the built-in detectors are left out, since they have no pattern to translate",
                );
                set.retain(|template| template.detector().is_none());
            }
            let exported = export::export(&set, tool);
            exported.notes.iter().for_each(|note| output::warning(note));
            output::note(&format!("Exported {}.", count(exported.rules, "rule", "rules")));
            Ok(output::print(&exported.yaml)?)
        }
        Command::Import(args) => import::run(args),
        Command::Teach(args) => teach::run(args),
        Command::Test(args) => test::run(args),
        Command::Retire(args) => steering::run(args, State::Retired),
        Command::Restore(args) => steering::run(args, State::Active),
    }
}

pub fn find<'a>(set: &'a TemplateSet, id: &str) -> Result<&'a Template, Problem> {
    let mut found = set.templates().iter().filter(|template| template.id().starts_with(id));
    match (set.get(id), found.next(), found.next()) {
        (Some(template), ..) | (_, Some(template), None) => Ok(template),
        (_, None, _) => Err(Problem::new(
            format!("no template has the id `{id}`"),
            "`precfix templates list` shows the ids, and with --installation the server's",
        )),
        _ => Err(Problem::new(
            format!("several templates have an id that starts with `{id}`"),
            "give more of the id",
        )),
    }
}

pub fn check_family(set: &TemplateSet, name: &str) -> Result<(), Problem> {
    let families = BTreeSet::from_iter(set.templates().iter().map(Template::family));
    match families.contains(name) {
        true => Ok(()),
        false => {
            let known = Vec::from_iter(families).join(", ");
            Err(Problem::new(
                format!("no template is of the family `{name}`; there are {known}"),
                "give one of those",
            ))
        }
    }
}

fn to_json(template: &Template, status: &Status<'_>) -> Value {
    let (evidence, labels) = (template.evidence(), template.labels());
    json!({
        "id": template.id(),
        "family": template.family(),
        "title": template.title(),
        "defect": template.defect(),
        "patch": template.patch(),
        "shape": template.shape(),
        "patch_type": template.patch_type(),
        "category": template.category(),
        "pattern": labels.pattern,
        "memory": labels.memory,
        "consequence": labels.consequence,
        "failure_path": labels.failure_path,
        "technique": labels.technique,
        "advisories": template.advisories(),
        "support": evidence.fixes.len(),
        "confidence": template.confidence(),
        "scope": template.scope(),
        "for_tests": template.is_for_tests(),
        "state": status.state(),
        "reason": status.ruling.reason(true),
        "other_states": BTreeMap::from_iter(status.exceptions().map(|(member, there)| (&member.name, there.state))),
        "people": evidence.people,
        "places": evidence.places,
        "left_alone": evidence.left_alone,
        "written_again": evidence.written_again,
        "patched": evidence.patched,
        "changed_back": evidence.changed_back,
        "taught": evidence.taught,
        "built_in": template.detector().is_some(),
    })
}
