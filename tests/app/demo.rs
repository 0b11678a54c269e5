//! The README's demo keeps working.

use std::path::PathBuf;

use crate::harness::git;
use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::world::{ACME, Visibility};
use crate::scenario::{files_under, precfix, unsafe_equals, world};
use crate::story;

fn demo(repositories: &[PathBuf]) -> anyhow::Result<String> {
    let mut told = Vec::new();
    story::tell(precfix(), repositories, 1, &mut told)?;
    Ok(String::from_utf8(told)?)
}

#[test]
fn the_generated_organization_goes_through_the_whole_loop() {
    let told = demo(&[]).unwrap();

    assert!(told.contains("receipt.getBytes(java.nio.charset.StandardCharsets.UTF_8)"), "{told}");
    assert!(told.contains("acme/first-day#1") && told.contains("from its built-in detectors"), "{told}");
    assert!(told.contains("password == null || password.isEmpty()"), "{told}");
    assert!(told.contains("commented on 4 and said nothing on 1"), "{told}");
    assert!(told.contains("Precfix said nothing.\n\nThe dashboard"), "{told}");
}

#[test]
fn a_users_repository_is_replayed_and_left_untouched() {
    let world = world();
    let shop = world.create_repo(ACME, "shop", Visibility::Public);
    NULL_UNSAFE_EQUALS.teach(&shop);
    shop.git.commit("main", shop.git.tip("main").as_deref(), "dara", "Add refunds", &unsafe_equals());
    let checkout = world.launch.home.join("my shop");
    let mut clone = git::command();
    clone.arg("clone").arg(shop.git.dir()).arg(&checkout);
    git::output(clone, b"").unwrap();

    for path in [shop.git.dir().to_owned(), checkout] {
        let before = files_under(&path);
        let told = demo(std::slice::from_ref(&path)).unwrap();

        assert!(told.contains("Add refunds") && told.contains(r#""admin".equals(clerk)"#), "{told}");
        assert!(told.contains("Precfix said nothing.\n\nThe dashboard"), "{told}");
        assert!(files_under(&path) == before, "{} was changed", path.display());
    }
}

#[test]
fn a_folder_that_is_no_repository_is_named() {
    let folder = tempfile::tempdir().unwrap();

    let error = demo(&[folder.path().to_owned()]).unwrap_err();

    assert!(error.to_string().ends_with("is not a git repository"), "{error}");
}
