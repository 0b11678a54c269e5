//! Changing the state of a template and of a family in Chromium.

use super::browser::{play, review};
use super::steering::{mostly_unchecked, two_repositories};
use crate::harness::world::Visibility;

#[test]
#[ignore = "needs Node and Chromium"]
fn enter_picks_no_action_in_chromium() {
    let (world, shop, _) = two_repositories(Visibility::Private, mostly_unchecked);

    play(&world, "steering.mjs", &[], |java| review(&world, &shop, java));
}
