//! The main scenarios with the host names of github.com and of ghe.com, over TLS.
//!
//! Those hosts are real, and must never be reached. So the same steps first run with loopback
//! addresses that catch any client that goes around the proxy, and the others wait for that to pass.
//! Every client also trusts the proxy's authority alone, so it could send a real host no request.

use std::sync::Once;

use super::proxy::{Layout, Proxy};
use crate::dashboard::visitor::Visitor;
use crate::harness::github::Thumb;
use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::world::{ACME, MAINTAINERS, Visibility, World};
use crate::scenario::unsafe_equals;
use crate::setup::{encoded, register_with, unregistered};

fn with_api_host(host: &str) -> Layout {
    Layout {
        web: format!("https://{host}"),
        rest: format!("https://api.{host}"),
        graphql: format!("https://api.{host}/graphql"),
        app: "https://precfix.example".to_owned(),
    }
}

/// Both hosts are the proxy's own port, where a direct connection is refused.
fn enterprise_server(port: u16) -> Layout {
    let web = format!("https://127.0.0.1:{port}");
    let app = format!("https://localhost:{port}");
    Layout { rest: format!("{web}/api/v3"), graphql: format!("{web}/api/graphql"), web, app }
}

/// If it fails, so does every later call.
fn assert_no_client_goes_around_the_proxy() {
    static CHECK: Once = Once::new();
    CHECK.call_once(|| main_scenarios(&Proxy::start(enterprise_server)));
}

fn set_up(proxy: &Proxy) -> World {
    let (Layout { web, app, .. }, browser) = (proxy.layout(), proxy.browser());
    let (world, link) = unregistered(|launch| {
        proxy.confine(launch);
        launch.settings.push(("PRECFIX_PUBLIC_URL", Some(app.clone())));
    });
    proxy.stand_before(&world);
    let mut choices = vec![("organization", "acme")];
    // github.com is the default, so nobody enters it.
    choices.extend((web != "https://github.com").then_some(("github_url", web.as_str())));
    let (action, back) = register_with(&browser, &format!("{link}&{}", encoded(&choices)));
    assert!(action.starts_with(&format!("{web}/organizations/acme/settings/apps/new?")), "{action}");

    let done = Visitor::with_client(browser, app).get_once(&back);
    // The fake uses no proxy, so it must send its webhooks straight to the server.
    let registered = world.github.state().hook_url.replace(format!("{}/webhook", world.server.url));
    assert_eq!(done.status, 303, "{}", done.text());
    assert!(done.location().starts_with(web.as_str()));
    assert_eq!(registered, Some(format!("{app}/webhook")));
    let is_ready = || Visitor::new(&world.server.url).get_once("/readyz").status == 200;
    world.server.wait_until("it is ready", is_ready);
    world
}

fn main_scenarios(proxy: &Proxy) {
    let (Layout { web, rest, graphql, app }, world) = (proxy.layout(), set_up(proxy));
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.install(ACME);
    world.server.finish("mine");
    proxy.assert_served(&format!("{web}/acme/shop.git/"), "git-upload-pack");

    // The notes fill the first page of the pull request's files. The fake runs git for the patch of each
    // file that is not binary, which on a busy machine takes longer than the server waits.
    let notes = (0..100).map(|number| (format!("notes/{number}.bin"), "A note\n".to_owned()));
    let pull = world.open_pull(&shop, &Vec::from_iter(notes.chain(unsafe_equals())));
    let comment = world.only_comment(&pull);
    assert!(comment.suggestion().is_some());
    comment.assert_says(&format!("{web}/acme/shop/commit/"));
    proxy.assert_served(&format!("{rest}/repos/acme/shop/pulls/1/files"), "&page=2");

    world.say(&pull, Some(&comment), "ana", "/precfix explain");
    world.only_comment(&pull).assert_says("**active**");

    world.react(&comment, Thumb::Down, &MAINTAINERS);
    world.server.count_votes();
    world.assert_silent(&world.open_pull(&shop, &unsafe_equals()));
    proxy.assert_served(graphql, "");

    Visitor::with_client(proxy.browser(), app).sign_in("ana").get("/i/1").assert_says("acme/shop");
    proxy.assert_served(&format!("{web}/login/oauth/access_token"), "");

    let (status, report) = world.run(&["doctor"]);
    assert!(status == 0 && report.contains(&format!("{web} accepts it")), "{report}");
}

#[test]
fn an_enterprise_server_is_reached_through_the_proxy_alone() {
    assert_no_client_goes_around_the_proxy();
}

#[test]
fn github_com_has_its_api_on_a_host_of_its_own() {
    assert_no_client_goes_around_the_proxy();
    main_scenarios(&Proxy::start(|_| with_api_host("github.com")));
}

#[test]
fn ghe_com_has_its_api_on_a_host_of_its_own() {
    assert_no_client_goes_around_the_proxy();
    main_scenarios(&Proxy::start(|_| with_api_host("acme.ghe.com")));
}

#[test]
fn the_proxy_refuses_what_the_real_hosts_would_not_answer() {
    let proxy = Proxy::start(|_| with_api_host("github.example"));
    let (world, _) = unregistered(|launch| proxy.confine(launch));
    proxy.stand_before(&world);
    let browser = proxy.browser();

    assert_eq!(browser.get("https://api.github.example/meta").send().unwrap().status(), 200);
    for url in [
        "https://api.github.example/api/v3/meta",
        "https://api.github.example/api/graphql",
        "https://api.github.example/login/oauth/authorize",
        "https://api.github.example/acme/shop.git/info/refs",
        "https://github.example/api/v3/meta",
        "https://github.example/meta",
        "https://github.example/graphql",
        "https://elsewhere.example/",
        "http://api.github.example/meta",
    ] {
        assert!(browser.get(url).send().is_err() && !proxy.take_refused().is_empty(), "{url}");
    }
}
