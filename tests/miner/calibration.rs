//! History speaks for and against the built-in detectors.

use miner::{Lineage, Options, Reviewer, Snapshot, State, Template, TemplateFile, TemplateSet};

use crate::repo::{Repo, mine_all};
use crate::shop::{SITE, class, path_of};

const ID: &str = "self-assignment";
const WRONG: &str = "text = text;";
const RIGHT: &str = "text = other;";

fn mined(repos: &[&Repo]) -> TemplateSet {
    TemplateSet::parse(&mine_all(repos, &Options::default()).templates.to_toml()).unwrap()
}

fn template(repo: &Repo) -> Template {
    mined(&[repo]).get(ID).unwrap().clone()
}

/// The mistake in so many classes, which then stand through many commits and so many days.
fn standing(name: &str, classes: usize, days: i64) -> Repo {
    let mut repo = Repo::new(name);
    (0..classes).for_each(|number| repo.write_class(&format!("Old{number}"), WRONG));
    repo.commit("ana", &format!("Add {name}"));
    repo.wait(days);
    for _ in 0..20 {
        repo.commit("bo", "Release");
    }
    repo
}

fn speaks_in(templates: &TemplateSet, key: &str) -> bool {
    let repo = Repo::new(key);
    repo.write(SITE, class("Site", WRONG));
    let files = Snapshot::of_files(repo.path(), &[SITE.to_owned()]);
    let found = Reviewer::new(templates.clone()).check(key, None, &files, &|_| true).suggestions;
    found.iter().any(|each| each.template == ID && each.family == "wrong-name")
}

#[test]
fn a_young_repository_hears_a_detector_however_often_it_fires() {
    let mut first_day = Repo::new("shop");
    first_day.write_class("Cart", WRONG);
    first_day.commit("ana", "Add the shop");
    assert!(speaks_in(&mined(&[&first_day]), "shop"));

    let young = template(&standing("shop", 30, 200));
    assert_eq!((young.state(), young.evidence().left_alone), (State::Active, 30));
}

#[test]
fn a_style_is_silenced_in_its_own_repository_only() {
    let (legacy, shop) = (standing("legacy", 15, 400), standing("shop", 14, 400));
    assert_eq!(template(&legacy).state(), State::Shadow);
    assert!(template(&legacy).reason().contains("15 of its findings have stood"));

    let both = mined(&[&legacy, &shop]);
    assert_eq!(["legacy", "shop", "unmined"].map(|key| speaks_in(&both, key)), [false, true, true]);
    assert_eq!(both.get(ID).unwrap().evidence().left_alone, 14);
    assert!(!both.seen_by(&|key| key == "shop").to_toml().contains("legacy"));
}

#[test]
fn a_fix_that_removes_a_finding_is_evidence_until_it_is_voted_out() {
    let mut repo = Repo::new("shop");
    repo.fix_thrice(WRONG, RIGHT);
    let (fixed, built_in) = (template(&repo), TemplateSet::built_in());
    let evidence = fixed.evidence();
    assert_eq!((evidence.fixes.len(), evidence.places, evidence.people), (3, 3, 3));
    assert!(fixed.confidence() > built_in.get(ID).unwrap().confidence());
    assert!(mined(&[&repo]).seen_by(&|_| false).get(ID).unwrap().evidence().fixes.is_empty());

    let last = &evidence.fixes[0].commit;
    let files = fixed.fixed_in(&repo.open(), last.parse().unwrap(), 5).unwrap();
    assert_eq!(files[0].path, path_of("Part2"));
    assert_eq!(files[0].before.lines().nth(files[0].lines[0] - 1).unwrap().trim(), WRONG);

    let mut options = Options::default();
    options.voted_out.push((Lineage::of_id(ID), last.clone()));
    let voted = mine_all(&[&repo], &options).templates;
    let evidence = voted.get(ID).unwrap().evidence();
    assert_eq!((evidence.fixes.len(), evidence.voted_out.len()), (2, 1));
}

#[test]
fn rewording_waiving_and_rewriting_are_no_evidence() {
    let long = format!("{RIGHT}\n{}", "sb.append(1);\n".repeat(50));
    let mut repo = Repo::new("shop");
    repo.fix(
        "Part",
        &[
            (WRONG, "other = other;"),
            (WRONG, "text = text; // precfix:ignore\nsb.append(1);"),
            (WRONG, &long),
        ],
    );
    assert_eq!(template(&repo).evidence().places, 0);
}

#[test]
fn the_cache_changes_nothing_and_an_edit_survives_mining() {
    let (mut repo, cache) = (standing("shop", 15, 400), tempfile::tempdir().unwrap());
    let mut options = Options::default();
    options.cache = Some(cache.path().to_owned());
    let mut file = TemplateFile::of_mined(mine_all(&[&repo], &options).templates);
    file.set_state(ID, State::Retired, "not for us");

    repo.write_class("Old0", RIGHT);
    repo.commit("bo", "Fix a wrong result");
    let warm = mine_all(&[&repo], &options).templates;
    assert_eq!(warm.to_toml(), mined(&[&repo]).to_toml());

    let again = TemplateFile::parse(&file.to_toml()).unwrap().mined_again(warm).file;
    let kept = again.templates().get(ID).unwrap();
    assert_eq!((kept.state(), kept.evidence().places), (State::Retired, 1));
}
