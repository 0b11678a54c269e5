//! From a server with no settings to a first suggestion, as a browser would go.

use std::time::Duration;

use reqwest::blocking::{Client, Response};

use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::harness::server::Launch;
use crate::harness::world::{ACME, Visibility, World};
use crate::scenario::{precfix, unsafe_equals};

/// A server without an App, and the link that it prints.
pub fn unregistered(adjust: impl FnOnce(&mut Launch)) -> (World, String) {
    let world = World::launched(precfix(), Duration::from_secs(120), |launch| {
        let unset =
            ["PRECFIX_APP_ID", "PRECFIX_PRIVATE_KEY_FILE", "PRECFIX_WEBHOOK_SECRET", "PRECFIX_GITHUB_URL"];
        launch.settings.extend(unset.map(|name| (name, None)));
        adjust(launch);
    });
    world.server.wait_until("it prints the link", || world.server.log().contains("token="));
    let link =
        world.server.log().split_whitespace().find(|word| word.contains("/setup?")).unwrap().to_owned();
    (world, link)
}

fn browser() -> Client {
    Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

fn get(url: &str) -> Response {
    browser().get(url).send().unwrap()
}

pub fn encoded(fields: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// The value that follows `start` in a page, up to its closing quote.
fn attribute(page: &str, start: &str) -> String {
    let escaped = page.split_once(start).expect(page).1.split('"').next().unwrap();
    escaped.replace("&quot;", "\"").replace("&#x2f;", "/").replace("&amp;", "&")
}

fn destination(response: &Response) -> &str {
    response.headers()["location"].to_str().unwrap()
}

/// Fills in the form and confirms at GitHub. Returns where that was, and where GitHub sends the browser.
fn register(world: &World, link: &str, organization: &str) -> (String, String) {
    let choices = [
        ("organization", organization),
        ("public_url", &world.server.url),
        ("github_url", &world.github.url),
    ];
    register_with(&browser(), &format!("{link}&{}", encoded(&choices)))
}

/// The same, from the address of the filled form.
pub fn register_with(browser: &Client, form: &str) -> (String, String) {
    let page = browser.get(form).send().unwrap().text().unwrap();
    let (action, manifest) =
        (attribute(&page, "method=\"post\" action=\""), attribute(&page, "name=\"manifest\" value=\""));
    let form = browser.post(&action).header("content-type", "application/x-www-form-urlencoded");
    let confirmed = form.body(encoded(&[("manifest", &manifest)])).send().unwrap();
    (action, destination(&confirmed).to_owned())
}

#[test]
fn set_up_registers_the_app_saves_its_credentials_and_closes() {
    let (mut world, link) = unregistered(|_| {});
    assert!(get(&link).text().unwrap().contains("tunnel"));
    assert_eq!(get(&format!("{}/readyz", world.server.url)).status(), 503);

    let (action, back) = register(&world, &link, "acme");
    assert!(action.starts_with(&format!("{}/organizations/acme/settings/apps/new?state=", world.github.url)));
    assert_eq!(
        destination(&get(&back)),
        format!("{}/github-apps/precfix/installations/new", world.github.url)
    );

    assert_eq!(world.github.state().asked.permissions["contents"], "read");
    assert_eq!([get(&link).status(), get(&back).status()], [404, 404]);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            world.launch.data_dir().join("credentials.json").metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
    world.server.wait_until("it is ready", || get(&format!("{}/readyz", world.server.url)).status() == 200);
    let shop = world.create_repo(ACME, "shop", Visibility::Private);
    NULL_UNSAFE_EQUALS.teach(&shop);
    world.install(ACME);
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
    assert_eq!(world.run(&["doctor"]).0, 0);

    world.restart(|_| {});
    assert_eq!(get(&format!("{}/setup", world.server.url)).status(), 404);
    assert!(world.only_comment(&world.open_pull(&shop, &unsafe_equals())).suggestion().is_some());
}

#[test]
fn set_up_needs_its_token_and_its_own_state() {
    let (world, link) = unregistered(|_| {});
    for stranger in ["/setup", "/setup?token=guess", "/setup/done?code=a&state="] {
        assert_eq!(get(&format!("{}{stranger}", world.server.url)).status(), 403, "{stranger}");
    }

    let (action, back) = register(&world, &link, "");

    assert!(action.starts_with(&format!("{}/settings/apps/new?", world.github.url)));
    assert_eq!(get(&format!("{back}0")).status(), 403);
    assert!(!world.launch.data_dir().join("credentials.json").exists());
}

#[test]
fn set_up_explains_what_github_would_refuse_and_keeps_text_as_text() {
    let (_world, link) = unregistered(|_| {});
    let page = |choices: &[(&str, &str)]| get(&format!("{link}&{}", encoded(choices))).text().unwrap();

    assert!(
        page(&[("public_url", "http://localhost:8080")])
            .contains("GitHub cannot reach an address on this machine")
    );
    for (address, problem) in [
        ("https://precfix.example.com/setup/", "leave out &#x2f;setup"),
        ("https://example.com/precfix/auth/callback", "leave out &#x2f;auth&#x2f;callback"),
        ("http://0.0.0.0:8080", "where the server listens"),
        ("http://[::]:8080", "where the server listens"),
    ] {
        let refused = page(&[("public_url", address)]);
        assert!(refused.contains(problem) && !refused.contains("name=\"manifest\""), "{refused}");
    }
    assert!(page(&[("public_url", "https://example.com/my-setup")]).contains("name=\"manifest\""));
    let odd = page(&[("public_url", "https://precfix.example.com"), ("organization", "\"><b>acme")]);
    assert!(
        odd.contains("as it stands in its address")
            && !odd.contains("<b>")
            && !odd.contains("name=\"manifest\"")
    );
}
