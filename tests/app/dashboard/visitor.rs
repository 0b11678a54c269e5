//! A browser without the browser: it keeps cookies, follows redirects and posts forms.

use std::cell::RefCell;
use std::collections::BTreeMap;

use http::HeaderMap;
use reqwest::blocking::{Client, RequestBuilder};

use crate::harness::world::{Repo, World};

pub struct Visitor {
    http: Client,
    url: String,
    pub cookies: RefCell<BTreeMap<String, String>>,
}

pub struct Page {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl World {
    pub fn sign_in(&self, login: &str) -> Visitor {
        Visitor::new(&self.server.url).sign_in(login)
    }
}

impl Visitor {
    pub fn new(url: &str) -> Self {
        let http = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
        Self::with_client(http, url)
    }

    /// `http` must not follow redirects.
    pub fn with_client(http: Client, url: &str) -> Self {
        Self { http, url: url.to_owned(), cookies: RefCell::default() }
    }

    pub fn sign_in(self, login: &str) -> Self {
        let at_github = self.get_once("/auth/login").location();
        let back = self.get_once(&format!("{at_github}&login={login}")).location();
        assert_eq!(self.get_once(&back).status, 303);
        self
    }

    pub fn request(&self, method: http::Method, path: &str) -> RequestBuilder {
        self.http.request(
            method,
            if path.starts_with('/') { format!("{}{path}", self.url) } else { path.to_owned() },
        )
    }

    pub fn send(&self, request: RequestBuilder) -> Page {
        let cookies: String =
            self.cookies.borrow().iter().map(|(name, value)| format!("{name}={value}; ")).collect();
        let answer = request.header("cookie", cookies).send().unwrap();
        for line in answer.headers().get_all("set-cookie") {
            let (name, value) = line.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.borrow_mut().insert(name.to_owned(), value.to_owned());
        }
        Page {
            status: answer.status().as_u16(),
            headers: answer.headers().clone(),
            body: answer.text().unwrap(),
        }
    }

    pub fn get_once(&self, path: &str) -> Page {
        self.send(self.request(http::Method::GET, path))
    }

    fn follow(&self, page: Page) -> Page {
        if page.status == 303 { self.get(&page.location()) } else { page }
    }

    pub fn get(&self, path: &str) -> Page {
        self.follow(self.get_once(path))
    }

    /// With the session's token, unless `fields` has one.
    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Page {
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        if fields.iter().all(|(name, _)| *name != "csrf") {
            let pages = ["/", "/i/0/teach"].into_iter().map(|path| self.get(path));
            form.append_pair("csrf", &pages.filter_map(|page| page.field("csrf")).next().unwrap_or_default());
        }
        let request = self
            .request(http::Method::POST, path)
            .header("content-type", "application/x-www-form-urlencoded");
        self.follow(self.send(request.body(form.extend_pairs(fields).finish())))
    }

    /// Pastes an example and saves its template as it is inferred.
    pub fn teach(&self, home: &Repo, before: &str, after: &str, reach: &str) -> Page {
        let (base, home) = (format!("/i/{}", home.org.installation), home.id.to_string());
        let editor =
            self.post(&format!("{base}/teach"), &[("home", &home), ("before", before), ("after", after)]);
        let draft = editor.field("draft").unwrap_or_else(|| panic!("no draft in {}", editor.text()));
        self.post(&format!("{base}/teach/save"), &[("home", &home), ("draft", &draft), ("reach", reach)])
    }
}

fn unescaped(html: &str) -> String {
    let entities =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#x27;", "'"), ("&#x2f;", "/"), ("&amp;", "&")];
    entities.iter().fold(html.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}

impl Page {
    pub fn location(&self) -> String {
        self.headers["location"].to_str().unwrap().to_owned()
    }

    pub fn field(&self, name: &str) -> Option<String> {
        Some(unescaped(self.body.split_once(&format!(r#"name="{name}" value=""#))?.1.split('"').next()?))
    }

    /// What a browser would send of its last form.
    pub fn form(&self) -> BTreeMap<String, String> {
        let attribute = |tag: &str, name: &str| {
            Some(unescaped(tag.split_once(&format!(" {name}=\""))?.1.split('"').next()?))
        };
        let (mut fields, mut list) = (BTreeMap::new(), String::new());
        let tags = self.body.rsplit("<form").next().unwrap().split('<');
        for (tag, text) in tags.filter_map(|piece| piece.split_once('>')) {
            let [name, value] = ["name", "value"].map(|name| attribute(tag, name).unwrap_or_default());
            match tag.split(' ').next().unwrap() {
                "input"
                    if (tag.contains("checkbox") || tag.contains("radio")) && !tag.contains(" checked") => {}
                "input" => fields.extend([(name, value)]),
                "textarea" => fields.extend([(name, unescaped(text))]),
                "select" => list = name,
                "option" if tag.contains(" selected") || !fields.contains_key(&list) => {
                    fields.extend([(list.clone(), value)]);
                }
                _ => {}
            }
        }
        fields
    }

    /// The addresses of its links that hold `part`.
    pub fn links(&self, part: &str) -> Vec<String> {
        let all = self.body.split(r#"href=""#).skip(1).map(|rest| unescaped(rest.split('"').next().unwrap()));
        all.filter(|address| address.contains(part)).collect()
    }

    /// What a person would read, on one line.
    pub fn text(&self) -> String {
        let visible: String =
            self.body.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text)).collect();
        unescaped(&Vec::from_iter(visible.split_whitespace()).join(" "))
    }

    #[track_caller]
    pub fn assert_says(&self, text: &str) -> &Self {
        assert!(self.text().contains(text), "expected {text:?} in ({}):\n{}", self.status, self.text());
        self
    }
}
