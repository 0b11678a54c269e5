//! The scenarios prove something only if the fake refuses what GitHub refuses.

use reqwest::blocking::Client;
use serde_json::json;

use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::world::{Org, Visibility, propose};
use crate::scenario::{shop_that_fixed, unsafe_equals};

#[test]
fn the_fake_refuses_bad_credentials_and_a_whole_review_for_one_bad_anchor() {
    let (world, shop) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.create_repo(Org { login: "globex", installation: 2 }, "store", Visibility::Private);
    let head = propose(&shop, &unsafe_equals());
    let pull = world.create_pull(&shop, "main", &head);
    let (site, token) = (&world.github.url, world.github.state().tokens[0].text.clone());
    let version =
        [("x-github-api-version".parse().unwrap(), "2022-11-28".parse().unwrap())].into_iter().collect();
    let http = Client::builder().no_proxy().user_agent("test").default_headers(version).build().unwrap();
    let get = |path: &str, token: &str| {
        http.get(format!("{site}{path}")).bearer_auth(token).send().unwrap().status()
    };

    assert_eq!(get("/api/v3/repos/acme/shop/pulls/1", &token), 200);
    assert_eq!(get("/api/v3/repos/acme/shop/pulls/1", "ghs_made_up"), 401);
    assert_eq!(get("/api/v3/repos/globex/store/collaborators/ana/permission", &token), 404);
    assert_eq!(get("/api/v3/app", &token), 401);
    assert_eq!(get("/acme/shop.git/info/refs", &token), 401);

    let [(path, _)] = unsafe_equals();
    let comments = [5, 99].map(|line| json!({ "path": path, "body": "Hm", "line": line, "side": "RIGHT" }));
    let review = json!({ "commit_id": head, "event": "COMMENT", "body": "Hm", "comments": comments });
    let post = http.post(format!("{site}/api/v3/repos/acme/shop/pulls/1/reviews")).bearer_auth(&token);
    let answer = post.header("content-type", "application/json").body(review.to_string()).send().unwrap();

    assert_eq!(answer.status(), 422);
    assert_eq!(std::mem::take(&mut world.github.state().refused_reviews), ["Line could not be resolved"]);
    world.assert_silent(&pull);
}
