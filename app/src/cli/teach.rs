//! `precfix templates teach`

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use miner::teach::{self, Draft};
use miner::{Reviewer, Snapshot, Template, TemplateSet};

use super::output;
use super::worktree::Worktree;
use crate::model::Problem;
use crate::render::{count, terminal};
use crate::service::teaching::FOLDER;

const PREVIEWED: usize = 5;
const WORDS_IN_NAME: usize = 6;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("example").required(true).args(["before", "commit", "ban", "call"]))]
#[command(group = clap::ArgGroup::new("needs").multiple(true).args(["needs_before", "needs_after"]))]
pub struct Args {
    /// The mistake, as Java or as a file of it: an expression, statements, a method or a class
    #[arg(long, value_name = "CODE", requires = "after", allow_hyphen_values = true)]
    before: Option<String>,
    /// The same code with the fix
    #[arg(long, value_name = "CODE", requires = "before", allow_hyphen_values = true)]
    after: Option<String>,
    /// A commit that made the fix
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// Code to forbid, such as `new ObjectMapper()`. Say what to do instead with --message
    #[arg(long, value_name = "CODE", requires = "message", allow_hyphen_values = true)]
    ban: Option<String>,
    /// A call that needs another before it or after it
    #[arg(long, value_name = "CODE", requires = "needs")]
    call: Option<String>,
    /// What must run on every path to --call
    #[arg(long, value_name = "CODE", conflicts_with_all = ["before", "commit", "ban"])]
    needs_before: Option<String>,
    /// What must run on every path from --call out of its method
    #[arg(long, value_name = "CODE", conflicts_with_all = ["before", "commit", "ban"])]
    needs_after: Option<String>,
    /// Files or folders in which it says nothing, as in .gitignore. May be repeated
    #[arg(long, value_name = "PATTERN")]
    except_in: Vec<String>,
    /// Which of the example's edits to learn, where it has several
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    choice: u8,
    /// The first line of its comments [default: worded from the rule]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Why the change is worth making
    #[arg(long, value_name = "TEXT")]
    message: Option<String>,
    /// It is for tests, and not for shipped code
    #[arg(long)]
    for_tests: bool,
    /// The repository [default: the one around this folder]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Where to write it [default: a new file in the repository's .github/precfix]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Show the template and what it matches, and write nothing
    #[arg(long, conflicts_with = "out")]
    dry_run: bool,
}

fn code_of(argument: &str) -> anyhow::Result<String> {
    if !Path::new(argument).is_file() && !argument.ends_with(".java") {
        return Ok(argument.to_owned());
    }
    std::fs::read_to_string(argument)
        .context(Problem::new(format!("cannot read {argument}"), "give a UTF-8 file, or the code itself"))
}

/// What the example could teach, likeliest first.
fn drafts(args: &Args, tree: &Worktree, code: &[Snapshot]) -> anyhow::Result<Vec<Draft>> {
    let given = |argument: &Option<String>| code_of(argument.as_deref().unwrap_or_default());
    Ok(if let Some(commit) = &args.commit {
        let repository = tree.repository()?;
        teach::from_commit(&repository, repository.resolve(commit)?)?
    } else if args.ban.is_some() {
        vec![teach::from_ban(&given(&args.ban)?, args.message.as_deref().unwrap_or_default(), code)?]
    } else if args.call.is_some() {
        vec![teach::from_calls(
            &given(&args.call)?,
            &given(&args.needs_before)?,
            &given(&args.needs_after)?,
            code,
        )?]
    } else {
        teach::from_code(&given(&args.before)?, &given(&args.after)?, code)?
    })
}

fn choose(args: &Args, tree: &Worktree, code: &[Snapshot]) -> anyhow::Result<Draft> {
    let mut drafts = drafts(args, tree, code)?;
    let chosen = usize::from(args.choice) - 1;
    let too_few = format!("the example has {}", count(drafts.len(), "edit to learn", "edits to learn"));
    ensure!(chosen < drafts.len(), Problem::new(too_few, "give a lower --choice"));
    for (position, other) in
        drafts.iter().enumerate().filter(|(position, other)| *position != chosen && !other.title.is_empty())
    {
        output::note(&terminal::plain(&format!(
            "With --choice {} it would learn: {}",
            position + 1,
            other.title
        )));
    }
    let mut draft = drafts.swap_remove(chosen);
    draft.title = args.title.clone().unwrap_or(draft.title);
    draft.message = args.message.clone().unwrap_or(draft.message);
    draft.rule.for_tests |= args.for_tests;
    draft.rule.except_in.clone_from(&args.except_in);
    Ok(draft)
}

fn file_name(template: &Template) -> String {
    let words = template.title().split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.len() > 1);
    let name = Vec::from_iter(words.take(WORDS_IN_NAME)).join("-").to_lowercase();
    format!("{}.toml", if name.is_empty() { template.id() } else { &name })
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let tree = Worktree::around(args.repo.as_deref().unwrap_or(Path::new(".")))?;
    let code = [tree.present()?];
    let mut draft = choose(args, &tree, &code)?;
    draft.check_breadth(&code)?;
    let template = draft.template()?;
    // With its id written down, it keeps its votes when its rule is edited.
    draft.id = Some(template.id().to_owned());

    output::print(&terminal::rule(&template))?;
    for pattern in draft.unused_exceptions(&code[0]) {
        output::note(&terminal::plain(&format!(
            "No Java file here is in `{pattern}`. Check how it is spelled."
        )));
    }
    let found =
        Reviewer::new(TemplateSet::of_one(template.clone())).check("", None, &code[0], &|_| true).suggestions;
    output::print(&format!(
        "\nIt matches {} in {}.\n",
        count(found.len(), "place", "places"),
        tree.root.display()
    ))?;
    for place in found.iter().take(PREVIEWED) {
        output::print(&terminal::plain(&format!(
            "  {}:{}: {}\n",
            place.path,
            place.start_line,
            place.original.lines().next().unwrap_or_default().trim()
        )))?;
    }
    if found.is_empty() && !draft.rule.for_tests {
        output::note("Tests were not searched. A template for tests needs --for-tests.");
    }
    if args.dry_run {
        return Ok(());
    }

    let path = args.out.clone().unwrap_or_else(|| tree.root.join(FOLDER).join(file_name(&template)));
    if args.out.is_none() {
        ensure!(
            !tree.is_bare(),
            Problem::new("a bare repository has no folder to write to", "name a file with --out")
        );
        ensure!(
            !path.exists(),
            Problem::new(format!("{} exists already", path.display()), "edit it, or name a file with --out")
        );
        std::fs::create_dir_all(tree.root.join(FOLDER)).with_context(|| output::unwritable(&path))?;
    }
    output::write_file(&path, draft.to_toml())?;
    output::note(&format!(
        "Wrote {}. Adjust it, check it with `precfix templates test`, and commit it.",
        path.display()
    ));
    Ok(())
}
