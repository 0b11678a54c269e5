//! `precfix templates test`

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use miner::Snapshot;

use super::output;
use super::worktree::Worktree;
use crate::model::Problem;
use crate::render::count;
use crate::render::terminal::{GREEN, RED, plain};
use crate::service::teaching::{self, FOLDER};

#[derive(clap::Args)]
pub struct Args {
    /// Template files, or folders of them [default: .github/precfix of the repository around this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

fn files_at(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::from_iter(path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    files.retain(|file| teaching::is_template_file(&file.to_string_lossy()));
    files.sort();
    let none = Problem::new(
        format!("there is no template file at {}", path.display()),
        "`precfix templates teach` writes one",
    );
    ensure!(!files.is_empty(), none);
    Ok(files)
}

/// Its id and the number of its examples.
fn test_file(file: &Path, code: &[Snapshot; 1]) -> anyhow::Result<(String, usize)> {
    let (draft, template) = teaching::parse(&std::fs::read(file).context("it cannot be read")?)?;
    draft.check_breadth(code)?;
    let failures = draft.test(&code[0])?;
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok((template.id().to_owned(), draft.examples.len()))
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let tree = Worktree::around(args.paths.first().map_or(Path::new("."), PathBuf::as_path))?;
    let paths = if args.paths.is_empty() { vec![tree.root.join(FOLDER)] } else { args.paths.clone() };
    let files = paths.iter().map(|path| files_at(path)).collect::<anyhow::Result<Vec<_>>>()?.concat();
    let (code, mut ids, mut failed) = ([tree.snapshot()], Vec::new(), 0);
    for file in &files {
        let tested = test_file(file, &code).and_then(|(id, examples)| {
            ensure!(!ids.contains(&id), "an earlier file has its id too, {id}");
            ids.push(id);
            Ok(match examples {
                0 => "a sound rule, with no [[examples]] to test it on".to_owned(),
                _ => count(examples, "example", "examples"),
            })
        });
        failed += usize::from(tested.is_err());
        let name = plain(&file.strip_prefix(&tree.root).unwrap_or(file).to_string_lossy());
        output::print(&match tested {
            Ok(examples) => format!("{GREEN}ok  {GREEN:#}  {name}: {examples}\n"),
            Err(error) => format!(
                "{RED}FAIL{RED:#}  {name}\n      {}\n",
                plain(&format!("{error:#}")).replace('\n', "\n      ")
            ),
        })?;
    }
    let cause = format!("{failed} of {} failed", count(files.len(), "template", "templates"));
    ensure!(failed == 0, Problem::new(cause, "docs/teaching.md says what a template needs"));
    Ok(())
}
