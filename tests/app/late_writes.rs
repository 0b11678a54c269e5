//! However late GitHub finishes a write, a finding has one comment.

use std::time::Duration;

use crate::harness::github::{BOT, Fault, Thumb};
use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::scenario::{shop_that_fixed, unsafe_equals};

/// One scenario for all, since each waits for up to a minute.
#[test]
fn a_write_is_waited_for_sent_again_if_it_never_appears_and_its_duplicate_removed() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let faults =
        [Fault::Late(Duration::from_secs(8)), Fault::Slow(Duration::from_secs(40)), Fault::Fail, Fault::Held];
    (1..)
        .zip(faults)
        .for_each(|(number, fault)| world.inject(&format!("/pulls/{number}/reviews POST"), fault));
    let pulls = faults.map(|_| world.open_pull(&shop, &unsafe_equals()));
    let asked = world.open_pull(&shop, &[]);
    world.inject("/pulls/6/reviews POST", Fault::Stumble);
    let stumbled = world.open_pull(&shop, &unsafe_equals());
    world.inject("/issues/5/comments POST", faults[0]);
    world.say(&asked, None, "ana", "/precfix review");

    let [.., resent] = pulls.each_ref().map(|pull| world.only_comment(pull));
    assert!(world.only_comment(&stumbled).suggestion().is_some());
    world.only_comment(&asked).assert_says("nothing matched");
    assert_eq!(
        [1, 2, 3, 4].map(|number| world.requests_to(&format!("/pulls/{number}/reviews POST"))),
        [1, 1, 2, 2]
    );

    // People vote on the duplicate before the App has seen it.
    world.inject("/pulls/4/comments", Fault::Stall);
    world.github.state().finishes_held_writes = true;
    let latest = || world.github.state().comments.last().unwrap().clone();
    world.server.wait_until("it appears twice", || latest().id > resent.id && latest().pull == 4);
    let duplicate = latest();
    world.react(&duplicate, Thumb::Down, &["ana", "bo"]);
    world.github.state().faults.clear();
    world.server.wait_until("it is removed", || world.github.state().comment(duplicate.id).deleted);
    world.overlook_comments();
    assert!(duplicate.author == BOT && !world.github.state().comment(resent.id).deleted);

    world.react(&resent, Thumb::Down, &["chen"]);
    world.server.count_votes();
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
}
