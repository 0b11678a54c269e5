//! What `tests/fuzz/run` gives its inputs to: each parser of our own, and the rewriter. A target
//! panics where a promise is broken. The tests here feed them seeded mutations of the same samples.

use std::sync::LazyLock;

use miner::teach::Draft;
use miner::trace::{LinkKind, leads_on};
use miner::{Reviewer, Snapshot, TemplateSet, export};

use crate::advisories;
use crate::config::policy;
use crate::github;
use crate::jobs;
use crate::model::text;

const TEMPLATES: &str = include_str!("../../tests/fuzz/samples/template/set.toml");

/// Its samples are in the folder of its name under `tests/fuzz/samples`.
pub fn run(target: &str, input: &[u8]) {
    match target {
        "patch" => patch(&text::normalized(input)),
        "template" => template(&text::normalized(input)),
        "config" => config(input),
        "command" => command(&String::from_utf8_lossy(input)),
        "advisory" => advisory(&text::normalized(input)),
        "rewriter" => rewriter(input),
        _ => panic!("there is no target called {target}"),
    }
}

fn patch(patch: &str) {
    let diff = github::Diff::new(false, [(String::new(), Some(patch.to_owned()))]);
    for (start, end) in [(0, 0), (1, 1), (2, 4), (4, 2), (7, 8), (u32::MAX, u32::MAX)] {
        assert!(
            diff.text("", start, end).is_none_or(|shown| shown.split('\n').all(|line| patch.contains(line)))
        );
    }
}

fn template(text: &str) {
    if let Ok(set) = TemplateSet::parse(text) {
        let written = set.to_toml();
        assert!(TemplateSet::parse(&written).is_ok_and(|again| again.to_toml() == written));
        for tool in [export::Tool::AstGrep, export::Tool::Semgrep] {
            export::export(&set, tool);
        }
        set.templates().iter().for_each(|template| drop(template.category().to_string()));
        review(&Reviewer::new(set), include_bytes!("../../tests/fuzz/samples/rewriter/Site.java"));
    }
    drop(Draft::parse(text).and_then(|draft| draft.test(&Snapshot::empty())));
}

fn config(bytes: &[u8]) {
    let own = policy::File::parse(bytes).unwrap_or_else(|_| policy::File::cautious(bytes));
    own.allows("acme/shop");
    let policy = policy::Policy { organization: own.clone(), own };
    policy.covers("core/src/A.java", &|_| Some(bytes.to_vec()));
    assert!((1..=30).contains(&policy.max_comments()));
}

fn command(body: &str) {
    assert!(!jobs::is_command(body) || body.trim_start().to_lowercase().starts_with("/precfix"));
    let marked = jobs::marker::marked(body, &[("template", "ours")]);
    assert_eq!(jobs::marker::field(&marked, "template"), Some("ours"));
    assert!(jobs::learn::suggestion(body).is_none() || body.contains("suggestion"));
}

fn advisory(text: &str) {
    let records = serde_json::from_str(text).ok().and_then(|json| advisories::records(&json));
    let mut all = advisories::merged(records.unwrap_or_default());
    all.push(Default::default());
    drop(advisories::add_links(&mut all, text, &|_| {}));
    for link in all.iter().flat_map(|advisory| &advisory.links) {
        assert!(
            !leads_on(link.page.as_deref().unwrap_or_default(), &link.url)
                || LinkKind::of(&link.url) != LinkKind::Hybrid
        );
    }
}

fn review(reviewer: &Reviewer, file: &[u8]) -> miner::Review {
    thread_local!(static FOLDER: tempfile::TempDir = tempfile::tempdir().expect("a temporary folder"));
    FOLDER.with(|folder| {
        std::fs::write(folder.path().join("Site.java"), file).expect("a writable folder");
        reviewer.check("", None, &Snapshot::of_files(folder.path(), &["Site.java".to_owned()]), &|_| true)
    })
}

/// A fix applies, breaks nothing that parsed, and leaves the end of the file as it was.
fn rewriter(file: &[u8]) {
    static REVIEWER: LazyLock<Reviewer> =
        LazyLock::new(|| Reviewer::new(TemplateSet::parse(TEMPLATES).expect("a sound sample")));
    let before = review(&REVIEWER, file);
    if miner::apply(file, &[]).is_none() {
        // The file would not encode back to the same bytes, so it gets no fix.
        return;
    }
    for suggestion in before.suggestions.iter().filter(|each| each.replacement.is_some()).take(2) {
        let fixed = miner::apply(file, &[suggestion]).expect("a suggestion applies to its file");
        assert!(
            fixed != file && (!before.warnings.is_empty() || review(&REVIEWER, &fixed).warnings.is_empty())
        );
        let old = miner::decode(file.to_vec());
        let rest = old
            .splitn(suggestion.end_line as usize + 1, '\n')
            .nth(suggestion.end_line as usize)
            .unwrap_or_default();
        assert!(!suggestion.imports.is_empty() || !file.is_ascii() || miner::decode(fixed).ends_with(rest));
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{read, read_dir};

    #[test]
    fn every_target_survives_its_samples_and_their_mutations() {
        let (mut random, mut samples) = (fastrand::Rng::with_seed(1), 0);
        for target in
            read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fuzz/samples")).unwrap().flatten()
        {
            for sample in read_dir(target.path()).unwrap().flatten().map(|file| read(file.path()).unwrap()) {
                random.seed(sample.len() as u64);
                for edits in (0..40).map(|round| round % 4) {
                    let mut input = sample.clone();
                    for _ in 0..edits {
                        let [to, from] = [input.len(), sample.len()].map(|length| random.usize(..=length));
                        let copied = &sample[from..sample.len().min(from + random.usize(..12))];
                        input.splice(to..input.len().min(to + random.usize(..12)), copied.iter().copied());
                    }
                    super::run(target.file_name().to_str().unwrap(), &input);
                }
                samples += 1;
            }
        }
        assert!(samples >= 6);
    }
}
