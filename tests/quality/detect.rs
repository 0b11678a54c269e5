//! Prints what the built-in detectors say about repositories, with no mining:
//!
//!     cargo run --release --example detect -- ID,ID… REPO[@REVISION[:PATH]]…
//!
//! `all` stands for every detector. It is the quick way to read a new detector's findings on real code.

use std::collections::BTreeMap;
use std::path::Path;

use miner::{Repository, Reviewer, Snapshot, State, TemplateSet};

fn main() -> Result<(), miner::Error> {
    let mut arguments = std::env::args().skip(1);
    let (ids, mut templates) = (arguments.next().unwrap_or_default(), TemplateSet::built_in());
    templates.retain(|template| ids.split(',').any(|id| id == "all" || id == template.id()));
    for template in TemplateSet::built_in().templates() {
        templates.set_state(template.id(), State::Active, "it is being tried out");
    }
    let (reviewer, mut counts) = (Reviewer::new(templates), BTreeMap::<String, usize>::new());
    for argument in arguments {
        let (folder, revision) = argument.split_once('@').unwrap_or((&argument, "HEAD"));
        let (revision, only) = revision.split_once(':').unwrap_or((revision, ""));
        let repository = Repository::open(Path::new(folder))?;
        let files = Snapshot::of_commit(&repository, repository.resolve(revision)?)?;
        for found in reviewer.check("", None, &files, &|path| path.starts_with(only)).suggestions {
            println!("{} {folder}@{revision}:{}:{}", found.template, found.path, found.start_line);
            println!(
                "    {} {}\n    | {}",
                found.title,
                found.message,
                found.original.lines().next().unwrap_or_default().trim()
            );
            found
                .replacement
                .iter()
                .flat_map(|fixed| fixed.lines())
                .for_each(|line| println!("    + {line}"));
            *counts.entry(found.template).or_default() += 1;
        }
    }
    eprintln!("{counts:?}");
    Ok(())
}
