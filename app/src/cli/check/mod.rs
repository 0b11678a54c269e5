//! `precfix check`

mod checkout;
mod fix;
mod library;
mod merge;
mod printer;
mod recent;
mod staging;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};
use miner::{Part, Review, Reviewer, Template, TemplateSet};

use super::learning::Supply;
use super::{obeying, output};
use crate::config::policy::{self, Policy};
use crate::model::Problem;
use crate::render::count;
use checkout::Checkout;
use library::{Library, Rules};
use printer::{Format, Printer};

#[derive(clap::Args)]
pub struct Args {
    /// Only these files and folders [default: the whole repository]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The repository, or a folder of them; may be repeated [default: the one around the first PATH, or
    /// around this folder]
    #[arg(long, value_name = "DIR")]
    repo: Vec<PathBuf>,
    /// Only the lines added since the merge base with this revision, under its settings and templates
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Check this revision instead of the files on disk
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Only the lines that are staged for the next commit; it prints nothing but what it finds
    #[arg(long, conflicts_with = "head")]
    staged: bool,
    /// Only this template or family; may be repeated
    #[arg(long, value_name = "ID_OR_FAMILY")]
    only: Vec<String>,
    /// Apply the suggestions and add their imports; what is left is printed, with the reason
    #[arg(long, conflicts_with = "head")]
    fix: bool,
    /// Say which templates match or nearly match at this line, and what silences each
    #[arg(long, value_name = "PATH:LINE", value_parser = place, conflicts_with_all = ["fix", "paths"])]
    explain: Option<(PathBuf, u32)>,
    /// The organization's precfix.yml, or a checkout of its .github repository
    #[arg(long, value_name = "PATH")]
    defaults: Option<PathBuf>,
    /// How to print the suggestions
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    supply: Supply,
}

/// A suggestion starts with `path:line:`, which may be pasted as it is.
fn place(text: &str) -> Result<(PathBuf, u32), &'static str> {
    let parts = text.trim_end_matches(':').rsplit_once(':');
    let place =
        parts.and_then(|(path, line)| Some((path.into(), line.parse().ok().filter(|line| *line > 0)?)));
    place.ok_or("give a file and a line counted from 1, such as src/Shop.java:12")
}

impl Args {
    /// git gives the hooks of a commit their index, and pre-commit names itself.
    fn is_in_hook(&self) -> bool {
        self.staged
            || ["GIT_INDEX_FILE", "PRE_COMMIT"].into_iter().any(|name| std::env::var_os(name).is_some())
    }

    /// For what is neither a finding nor a warning.
    fn chat(&self, text: &str) {
        if !self.is_in_hook() {
            output::note(text);
        }
    }

    fn selects(&self, template: &Template) -> bool {
        selects(&self.only, template)
    }
}

fn is_called(template: &Template, name: &str) -> bool {
    template.family() == name || policy::ids_of(template).any(|id| policy::names(name, id))
}

fn selects(only: &[String], template: &Template) -> bool {
    only.is_empty() || only.iter().any(|name| is_called(template, name))
}

#[derive(Default)]
struct Totals {
    checked: usize,
    failed: usize,
    suggestions: usize,
    fixable: usize,
    fixed_files: usize,
    /// Whether some fixes were made on disk, and are not in the next commit.
    has_unstaged_fixes: bool,
}

impl Totals {
    /// One repository among several never stops the rest.
    fn survive<T>(&mut self, label: Option<&str>, result: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
        match (result, label) {
            (Err(error), Some(label)) if !output::is_closed_pipe(&error) => {
                output::error(&error.context(format!("cannot check {label}")));
                self.failed += 1;
                Ok(None)
            }
            (result, _) => result.map(Some),
        }
    }

    fn status(&self) -> ExitCode {
        ExitCode::from(if self.failed > 0 {
            2
        } else {
            u8::from(self.suggestions > 0 || self.has_unstaged_fixes)
        })
    }

    fn summary(&self, args: &Args, is_many: bool) -> String {
        let mut text = match self.suggestions {
            0 => "No suggestions".to_owned(),
            all => count(all, "suggestion", "suggestions"),
        };
        if is_many {
            text += &format!(" in {}", count(self.checked, "repository", "repositories"));
        }
        if self.fixable > 0 && !args.fix {
            text += &format!("; --fix applies {}", self.fixable);
        }
        if self.failed > 0 {
            text += &format!(". {} could not be checked", count(self.failed, "repository", "repositories"));
        }
        text + "."
    }
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    ensure!(
        args.explain.is_none() || matches!(args.format, Format::Text | Format::Json),
        Problem::new(
            "an explanation is neither a SARIF log nor a patch",
            "use --format text or --format json"
        )
    );
    let mut totals = Totals::default();
    let (checkouts, is_many) = checkout::open_all(args, &mut totals)?;
    if checkouts.is_empty() {
        return Ok(totals.status());
    }
    let library = Library::open(args, checkouts, &mut totals)?;
    library.check_names()?;

    let mut printer = Printer::new(args.format, library.checkouts());
    let printed = library.each_with_rules().try_for_each(|(checkout, rules)| {
        let done = review(args, checkout, rules, &mut printer, &mut totals);
        totals.survive(checkout.label(), done).map(drop)
    });
    match printed.and_then(|()| printer.finish()) {
        // The status is still about the code, however little of it was read.
        Err(error) if output::is_closed_pipe(&error) => return Ok(totals.status()),
        printed => printed?,
    }
    if args.fix && (totals.fixed_files > 0 || !args.is_in_hook()) {
        output::note(&format!("Fixed {}.", count(totals.fixed_files, "file", "files")));
    }
    if totals.has_unstaged_fixes {
        output::note("The fixes could not be staged during this commit. Add them, and commit again.");
    }
    if args.explain.is_none() {
        args.chat(&totals.summary(args, is_many));
    }
    Ok(totals.status())
}

fn review(
    args: &Args,
    checkout: &Arc<Checkout>,
    rules: Rules,
    printer: &mut Printer,
    totals: &mut Totals,
) -> anyhow::Result<()> {
    let key = checkout.key(&rules.set, args.is_in_hook());
    let reviewer = reviewer(args, checkout, rules);
    // The index tells most of what the base has, so it is read first.
    let (mut head, base) = (checkout.head(args)?, checkout.base(args)?);

    if let Some((_, line)) = args.explain {
        let path = &checkout.paths[0];
        check_line(path, line, head.read(path))?;
        let explanation = reviewer.explain(&key, base.as_ref(), &head, (path, line))?;
        return printer.explanation(checkout, (path, line), &explanation, reviewer.templates());
    }

    let check = |head: &_| reviewer.try_check(&key, base.as_ref(), head, &|path| checkout.wants(path));
    let mut repairs = fix::Repairs::default();
    let review =
        if args.fix { repairs.make(checkout, args.staged, &mut head, check) } else { Ok(check(&head)?) };
    totals.fixed_files += repairs.fixed();
    totals.has_unstaged_fixes |= repairs.are_unstaged();
    let Review { mut suggestions, mut warnings, .. } = review?;

    // Many a commit has no Java, and many a repository of an organization.
    warnings
        .retain(|warning| warning != Review::NO_FILES || !args.is_in_hook() && checkout.label().is_none());
    warnings.iter().for_each(|warning| checkout.warn(warning));
    suggestions.sort_by(|a, b| (&a.path, a.start_line).cmp(&(&b.path, b.start_line)));
    totals.checked += 1;
    totals.suggestions += suggestions.len();
    totals.fixable += suggestions.iter().filter(|each| each.replacement.is_some()).count();
    printer.suggestions(checkout, &suggestions, reviewer.templates(), &head)?;
    for left in suggestions.iter().filter(|_| args.fix) {
        output::note(&repairs.why_left(checkout, left));
    }
    Ok(())
}

fn reviewer(args: &Args, checkout: &Arc<Checkout>, Rules { set, added, policy }: Rules) -> Reviewer {
    if !args.is_in_hook() && args.explain.is_none() {
        warn_of_silent_names(args, checkout, &set, &policy);
    }
    let part = |template: &Template| match added.contains(template.id()) {
        _ if !args.selects(template) => Part::Absent,
        true => Part::Added,
        false => Part::Full,
    };
    let (only, source) = (args.only.clone(), Arc::clone(checkout));
    let read = obeying::with_warnings(move |path: &str| source.read_setting(path));
    Reviewer::with_parts(set, part).heeding(move |template, path| {
        match policy.objection(Some(path), template, template.confidence()) {
            _ if !selects(&only, template) => Some("`--only` leaves it out".to_owned()),
            Some(objection) => Some(objection.to_string()),
            None if policy.covers(path, &read) => None,
            None => {
                Some("`.gitattributes` marks the file `linguist-generated` or `linguist-vendored`".to_owned())
            }
        }
    })
}

/// Without this, a rollout of a template that cannot speak would pass for a clean one.
fn warn_of_silent_names(args: &Args, checkout: &Checkout, set: &TemplateSet, policy: &Policy) {
    let silence = |template: &Template| match template.state().speaks() {
        true => {
            policy.objection(None, template, template.confidence()).map(|objection| objection.to_string())
        }
        false => Some(format!("its state is {}", template.state())),
    };
    for name in &args.only {
        let named = set.templates().iter().filter(|template| is_called(template, name));
        if let Some([reason, ..]) = named.map(silence).collect::<Option<Vec<_>>>().as_deref() {
            checkout.warn(&format!("`{name}` says nothing here: {reason}"));
        }
    }
}

fn check_line(path: &str, line: u32, file: Option<Vec<u8>>) -> anyhow::Result<()> {
    let Some(lines) = file.map(|file| miner::decode(file).lines().count()) else { return Ok(()) };
    (line as usize <= lines).then_some(()).with_context(|| {
        Problem::new(
            format!("{path} has {}, so there is no line {line}", count(lines, "line", "lines")),
            "give a line of the version that is checked",
        )
    })
}
