//! Signing in and out.

use super::visitor::Visitor;
use crate::harness::github::Fault;
use crate::harness::sample::NULL_UNSAFE_EQUALS;
use crate::scenario::{files_under, shop_that_fixed};

#[test]
fn a_sign_in_ends_on_the_page_that_was_asked_for_and_only_in_the_browser_that_began_it() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let begin = |link: &str| {
        let visitor = Visitor::new(&world.server.url);
        let back = visitor.get_once(&format!("{}&login=ana", visitor.get_once(link).location())).location();
        (visitor, back)
    };
    let link =
        Visitor::new(&world.server.url).get("/i/1/templates?q=a&sort=title").links("/auth/login").remove(0);
    let ((own, back), (other, _)) = (begin(&link), begin(&link));

    assert_eq!(other.get_once(&back).status, 403);
    assert_eq!(own.get_once(&back).location(), "/i/1/templates?q=a&sort=title");
    assert_eq!(own.get_once(&back).status, 403);
    for elsewhere in ["//elsewhere.example", "https://elsewhere.example", "/%5Celsewhere.example", "/i/%0Aa"]
    {
        let (visitor, back) = begin(&format!("/auth/login?next={elsewhere}"));
        assert_eq!(visitor.get_once(&back).location(), "/");
    }
}

#[test]
fn signing_out_ends_the_session_and_no_token_is_ever_written() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.server.finish("back-test");
    let ana = world.sign_in("ana");
    let cookies = ana.cookies.borrow().clone();
    assert_eq!(ana.post("/auth/logout", &[("csrf", "")]).status, 403);
    ana.get("/").assert_says("acme/shop");

    ana.post("/auth/logout", &[]).assert_says("Sign in with GitHub");

    ana.cookies.replace(cookies);
    assert_eq!(ana.get("/i/1").status, 401);
    let written = files_under(&world.launch.data_dir())
        .into_iter()
        .map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned());
    assert!(written.chain([world.server.log()]).all(|text| !text.contains("ghu_")));
}

#[test]
fn cookies_are_for_this_host_and_https_alone_and_a_missing_setting_is_named() {
    let (mut world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.launch.settings = vec![("PRECFIX_PUBLIC_URL", Some("https://tools.example.com/precfix".into()))];
    world.restart(|_| {});
    let visitor = Visitor::new(&world.server.url);

    let cookie = visitor.get_once("/auth/login").headers["set-cookie"].to_str().unwrap().to_owned();
    assert!(
        ["__Host-", "HttpOnly", "Secure", "SameSite=Lax", "Path=/;"].iter().all(|part| cookie.contains(part)),
        "{cookie}"
    );
    assert!(visitor.get("/").links("/auth/")[0].starts_with("/precfix/auth/login"));

    world.launch.settings = vec![("PRECFIX_CLIENT_SECRET", None)];
    world.restart(|_| {});
    Visitor::new(&world.server.url).get("/auth/login").assert_says("PRECFIX_CLIENT_SECRET");
}

#[test]
fn a_second_sign_in_ends_the_browsers_first_session_and_its_tab_can_still_sign_out() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let ana = world.sign_in("ana");
    let (first, token) = (ana.cookies.borrow().clone(), ana.get("/").field("csrf").unwrap());
    let ana = ana.sign_in("ana");
    let second = ana.cookies.borrow().clone();

    for _ in 0..2 {
        assert_eq!(
            ana.post("/auth/logout", &[("csrf", &token)]).assert_says("Sign in with GitHub").status,
            200
        );
    }

    for cookies in [first, second] {
        ana.cookies.replace(cookies);
        assert_eq!(ana.get("/i/1").status, 401);
    }
}

#[test]
fn only_the_servers_own_pages_sign_out_without_the_token() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let ana = world.sign_in("ana");
    let sign_out_from = |origin: &str| {
        let request = ana.request(http::Method::POST, "/auth/logout").header("origin", origin);
        ana.send(request.header("content-type", "application/x-www-form-urlencoded").body("csrf=old")).status
    };

    assert_eq!(["https://elsewhere.example", "null", &world.server.url].map(sign_out_from), [403, 403, 303]);
    assert_eq!(ana.get("/i/1").status, 401);
}

#[test]
fn a_sign_in_under_another_name_of_the_server_is_told_the_right_one() {
    let (world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    let (visitor, url) = (Visitor::new(&world.server.url), &world.server.url);
    let under_alias =
        |path| visitor.send(visitor.request(http::Method::GET, path).header("host", "alias.example"));

    assert!(!visitor.get("/i/1/teach").text().contains("works only at"));
    let front = under_alias("/i/1/teach");
    assert_eq!(front.assert_says(&format!("works only at {url}")).links(url), [format!("{url}/i/1/teach")]);

    // The browser keeps the cookie for the other name.
    let at_github = under_alias("/auth/login").location();
    let refused = Visitor::new(url).get(&format!("{at_github}&login=ana"));
    refused.assert_says(&format!("did not begin that sign-in at {url}")).assert_says("Sign in again");
}

#[test]
fn a_github_that_hangs_gets_a_page_on_which_one_can_sign_out() {
    let (mut world, _) = shop_that_fixed(&[&NULL_UNSAFE_EQUALS]);
    world.restart(|world| world.inject("/installation/repositories", Fault::Stall));
    let ana = world.sign_in("ana");
    ana.get("/nowhere").assert_says("ana Sign out");

    ana.get("/i/1").assert_says("GitHub did not list").assert_says("ana Sign out");
    world.inject("/user/installations", Fault::Stall);
    let page = ana.get("/");

    assert_eq!(page.assert_says("GitHub did not say what you may see").status, 503);
    ana.post("/auth/logout", &[("csrf", &page.field("csrf").unwrap())]).assert_says("Sign in with GitHub");
}
