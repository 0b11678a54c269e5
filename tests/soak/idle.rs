//! What an hour costs in which nothing happens.
//!
//! Every schedule of the server is a multiple of its poll interval, so the clock is simulated by
//! setting that to five seconds in place of five minutes: twelve rounds are an hour.

use crate::harness::github::Comment;
use crate::report;
use crate::storm::Storm;

/// The smallest that GitHub gives an installation, for REST requests and for GraphQL points.
const HOURLY_LIMIT: usize = 5000;
const ROUNDS_PER_HOUR: u64 = 12;

pub fn hour(storm: &mut Storm, open_comments: usize) -> bool {
    // Posting them would take a second each. A server that has lost its store finds them itself.
    let posted = storm.suggestions();
    for number in posted.len()..open_comments {
        let model = &posted[number % posted.len()];
        let body = format!("{} finding={number:016x} -->", model.body.rsplit_once(" finding=").unwrap().0);
        storm.world.github.state().add_comment(Comment { body, reactions: Vec::new(), ..model.clone() });
    }
    for repository in &mut storm.world.github.state().repositories {
        repository.pulls.values_mut().for_each(|pull| pull.updated_at = jiff::Timestamp::UNIX_EPOCH);
    }
    storm.world.overlook_comments();
    storm.world.github.state().flakiness = None;
    storm.world.launch.settings.push(("PRECFIX_POLL_SECONDS", Some("5".to_owned())));
    storm.world.restart(|world| std::fs::remove_dir_all(world.launch.data_dir().join("store")).unwrap());
    storm.settle();

    let (server, github) = (&storm.world.server, &storm.world.github);
    let after_round = |round: u64| {
        server.wait_until("the round starts", || server.metric("precfix_poll_rounds_total") >= round);
        server.finish("poll");
        let state = github.state();
        // The App's own requests have a limit of their own.
        let is_counted = |path: &&String| path.starts_with("/api/v3/") && !path.starts_with("/api/v3/app");
        (state.requests.iter().filter(is_counted).count(), state.graphql_points)
    };
    let first = server.metric("precfix_poll_rounds_total") + 1;
    let before = after_round(first);
    let last = storm.suggestions().pop().unwrap();
    storm.world.react(&last, crate::harness::github::Thumb::Up, &["bo"]);
    let after = after_round(first + ROUNDS_PER_HOUR);

    let (requests, points) = (after.0 - before.0, after.1 - before.1);
    let journal =
        std::fs::read_to_string(storm.world.launch.data_dir().join("installations/1/responses.jsonl"))
            .unwrap();
    let (open, percent) =
        (storm.suggestions().len(), |used: usize| used as f64 * 100.0 / HOURLY_LIMIT as f64);
    let figure = format!(
        "an idle hour with {open} open comments: {requests} REST requests ({:.1}%), {points} GraphQL points ({:.1}%)",
        percent(requests),
        percent(points)
    );
    let megabytes = storm.note_memory() >> 10;
    report(requests.max(points) * 10 < HOURLY_LIMIT, figure)
        & report(
            journal.contains(&format!("\"PRRC_{}\"", last.id)),
            "a vote cast in that hour was read in it".to_owned(),
        )
        & report(megabytes < 1024, format!("{megabytes} MB of memory at most, with that hour"))
}
