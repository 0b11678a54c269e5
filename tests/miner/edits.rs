//! Edits of a template file follow a template through later mining.

use miner::{State, TemplateFile, TemplateSet};

use crate::repo::Repo;

fn mined() -> TemplateSet {
    let mut repo = Repo::new("shop");
    repo.fix_thrice("text.getBytes();", "text.getBytes(\"UTF-8\");");
    repo.mine().templates
}

/// The same lesson under another id, and with another message.
fn reshaped(set: &TemplateSet) -> TemplateSet {
    let old = &set.templates()[0];
    TemplateSet::parse(&set.to_toml().replace(old.id(), "reshaped").replace(old.message(), "New.")).unwrap()
}

/// A further mining must change nothing.
fn again(text: &str, mined: &TemplateSet) -> (String, TemplateSet) {
    let write = |text: &str| TemplateFile::parse(text).unwrap().mined_again(mined.clone()).file.to_toml();
    let written = write(text);
    assert_eq!(write(&written), written);
    (written.clone(), TemplateSet::parse(&written).unwrap())
}

#[test]
fn an_edit_and_a_comment_go_to_the_successor_which_is_otherwise_new() {
    let set = mined();
    let text = TemplateFile::of_mined(set.clone()).to_toml().replace(set.templates()[0].title(), "Ours");
    let text = text.replace("[templates.rule]", "# Why\n[templates.rule]").replace('\n', "\r\n");
    let (text, now) = again(&text, &reshaped(&set));
    let [only] = now.templates() else { panic!("{text}") };
    assert_eq!((only.id(), only.title(), only.message()), ("reshaped", "Ours", "New."));
    assert!(text.contains("# Why\n[[templates]]"), "{text}");
}

#[test]
fn a_deleted_template_returns_retired_even_after_a_pause() {
    let set = mined();
    let text = TemplateFile::of_mined(set.clone()).to_toml();
    let deleted =
        [&text[..text.find("[[templates]]").unwrap()], &text[text.find("[as_mined]").unwrap()..]].concat();
    let (paused, _) = again(&deleted, &TemplateSet::default());
    for mined in [reshaped(&set), set] {
        assert_eq!(again(&paused, &mined).1.templates()[0].state(), State::Retired);
    }
}

#[test]
fn of_what_is_no_longer_mined_only_peoples_work_stays() {
    let set = mined();
    let text = TemplateFile::of_mined(set.clone()).to_toml().replace("[[templates]]", "# Why\n[[templates]]");
    let (commented, now) = again(&text, &TemplateSet::default());
    assert!(now.templates().is_empty() && commented.contains("no longer mined:\n# Why\n"), "{commented}");

    let (_, now) = again(&text.replace(set.templates()[0].title(), "Ours"), &TemplateSet::default());
    assert_eq!((now.templates()[0].title(), now.repository_name("shop")), ("Ours", Some("shop")));
}

#[test]
fn an_edit_lasts_even_if_mining_once_agrees_with_it() {
    let set = mined();
    let edited = TemplateFile::of_mined(set.clone()).to_toml().replace(set.templates()[0].message(), "New.");
    let (agreed, _) = again(&edited, &reshaped(&set));
    assert_eq!(again(&agreed, &set).1.templates()[0].message(), "New.");
}

#[test]
fn an_untouched_file_without_a_record_has_no_edits() {
    let set = mined();
    let rewritten = TemplateFile::parse(&set.to_toml()).unwrap().mined_again(TemplateSet::default());
    assert_eq!((rewritten.kept, rewritten.may_have_lost), (0, true));
}
