//! No pull request stops the review of the others.

use crate::harness::hostile;
use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::world::{ACME, Visibility};
use crate::scenario::{unsafe_equals, world};

#[test]
fn an_enormous_pull_request_is_skipped_with_a_reason_while_another_is_reviewed() {
    let world = world();
    let [open, shop] = ["open", "shop"].map(|name| world.create_repo(ACME, name, Visibility::Public));
    NULL_UNSAFE_EQUALS.teach(&open);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.install(ACME);

    for (commit, reason) in hostile::ALL {
        let pull = world.create_pull(&open, "main", &commit(&open));
        world.announce(&pull, "opened");

        assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
        let job = format!("repository={} pull={} ", open.id, pull.number);
        assert!(world.server.log().lines().any(|line| line.contains(&job) && line.contains(reason)));
    }
    assert_eq!(world.server.metric("precfix_failed_attempts_total"), 0);
}
