//! The patch study, on the command line and in the dashboard.

use serde_json::json;

use crate::desk::Desk;
use crate::harness::sample::{DEFAULT_CHARSET, UNCHECKED_LISTING};
use crate::scenario::shop_that_fixed;

#[test]
fn each_commit_is_labelled_and_a_list_chooses_among_them() {
    let desk = Desk::new();
    let lines = desk.run("", "study shop --format json").lines();
    let (feature, fix) = (&lines[10], &lines[11]);
    assert_eq!((lines.len(), &feature["pattern"]), (12, &json!(null)));
    assert_eq!(
        json!([fix["patch_type"], fix["pattern"], fix["memory"], fix["consequence"], fix["failure_path"]]),
        json!(["bug", "memory", "null", "crash", false])
    );

    std::fs::write(
        desk.path("list"),
        format!("\u{feff}{:.12}\r\n\r\nabcdef0123\r\n", fix["commit"].as_str().unwrap()),
    )
    .unwrap();
    let listed = desk.run("", "study shop --commits list --format json");
    assert!(
        listed.lines().len() == 1
            && listed.lines()[0]["commit"] == fix["commit"]
            && listed.err.contains("abcdef0123"),
        "{}",
        listed.err
    );
}

#[test]
fn the_report_is_one_file_in_which_messages_stay_text() {
    let desk = Desk::new();
    for (round, body) in ["return 0;", "return 1;", "return 2;", "return 3;"].iter().enumerate() {
        let file =
            ("src/main/java/Till.java".to_owned(), format!("class Till {{ int total() {{ {body} }} }}"));
        desk.commit("ana", &format!("Fix wrong total {round} <img src=x>"), file);
    }
    let page = desk.run("", "study shop --format html").out;
    assert!(page.contains("&lt;img src=x&gt;") && page.contains("<svg"), "{page}");
    assert!(["<img", "<script", "<link"].iter().all(|tag| !page.contains(tag)), "{page}");
    assert!(desk.run("", "study shop").out.contains("Fix wrong total 1"));
}

#[test]
fn labels_rank_suggestions_and_word_their_comments() {
    let (world, shop) = shop_that_fixed(&[&DEFAULT_CHARSET, &UNCHECKED_LISTING]);
    let pull = world
        .open_pull(&shop, &[DEFAULT_CHARSET.made_in("A", "text"), UNCHECKED_LISTING.made_in("B", "folder")]);

    let mut comments = world.new_comments(&pull);
    comments.retain(|comment| comment.body.starts_with("**"));
    let [first, second] = &comments[..] else { panic!("two suggestions") };
    first.assert_says("** · can crash");
    second.assert_says("** · can give a wrong result");
    let ana = world.sign_in("ana");
    ana.get(&format!("/i/1/templates/{}", first.template()))
        .assert_says("bug, null, can crash")
        .assert_says("validation check");
    ana.get(&format!("/i/1/templates/{}", second.template())).assert_says("API modification");
    ana.get("/i/1/study").assert_says("8 commits to Java in 1 repository");
}
