//! `precfix templates`

use std::path::Path;

use miner::{State, Template, TemplateSet, export};
use serde_json::{Value, json};

use super::learning::Supply;
use super::output::{self, Format};
use super::settings::Location;
use super::worktree::Worktree;
use super::{import, obeying, steering, teach, test};
use crate::model::Problem;
use crate::render::{count, terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the templates, best first
    List(Args),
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
    /// Stop a template's suggestions, on the server or in a file
    Retire(steering::Args),
    /// Put a retired or shadow template to work, and count its votes afresh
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
    #[command(flatten)]
    location: Location,
    #[command(flatten)]
    supply: Supply,
}

impl Origin {
    fn load(&self) -> anyhow::Result<TemplateSet> {
        match self.installation {
            Some(installation) => steering::installed_templates(&self.location, installation),
            None => {
                let tree = Worktree::around(Path::new("."))?;
                let mut set = self.supply.load(tree.git())?;
                obeying::add_taught(&mut set, &tree, None);
                Ok(set)
            }
        }
    }
}

pub fn run(command: &Command) -> anyhow::Result<()> {
    match command {
        Command::List(args) => {
            let set = args.origin.load()?;
            match args.format {
                Format::Text => Ok(output::print(&terminal::template_table(set.templates()))?),
                Format::Json => {
                    set.templates().iter().try_for_each(|template| output::print_json(&to_json(template)))
                }
            }
        }
        Command::Show { id, args } => {
            let set = args.origin.load()?;
            match args.format {
                Format::Text => Ok(output::print(&terminal::template(find(&set, id)?, &set))?),
                Format::Json => output::print_json(&to_json(find(&set, id)?)),
            }
        }
        Command::Export { to, origin } => {
            let tool = match to {
                Tool::AstGrep => export::Tool::AstGrep,
                Tool::Semgrep => export::Tool::Semgrep,
            };
            let mut set = origin.load()?;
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

fn to_json(template: &Template) -> Value {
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
        "state": template.state(),
        "reason": template.reason(),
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
