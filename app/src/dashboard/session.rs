//! Who has signed in. Sessions are kept in memory, so no token reaches the disk.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cookie::{Cookie, SameSite};
use http::HeaderMap;
use http::header::{COOKIE, HeaderName, SET_COOKIE};

use crate::github::{Error, Permit, Visitor};
use crate::model::{InstallationId, secret};

/// As long as GitHub's token lasts.
const LIFE: Duration = Duration::from_secs(8 * 3600);

/// More devices than anyone has. Each further sign-in ends the oldest.
const SESSIONS_PER_PERSON: usize = 10;

const SESSION: &str = "precfix-session";

pub struct Session {
    pub visitor: Visitor,
    /// Every form carries it, and no other site can read it.
    pub csrf: String,
    began: Instant,
    access: Mutex<HashMap<InstallationId, Arc<Access>>>,
}

/// What GitHub lets a person do in one installation.
pub struct Access {
    /// The name of the installation's owner.
    pub account: String,
    pub permits: Vec<Permit>,
    read_at: Instant,
}

impl Session {
    /// As GitHub gave it at most `age` ago. None if they can see nothing there.
    pub async fn access(
        &self,
        installation: InstallationId,
        age: Duration,
    ) -> Result<Option<Arc<Access>>, Error> {
        // It is not held while GitHub is asked, or each page would wait for all the earlier ones.
        let known = || {
            let mut known = self.access.lock().unwrap_or_else(PoisonError::into_inner);
            known.retain(|_, access| access.read_at.elapsed() < age);
            known
        };
        let recent = known().get(&installation).cloned();
        if recent.is_some() {
            return Ok(recent);
        }
        let listed = self.visitor.installations().await?.into_iter().find(|(id, _)| *id == installation);
        let Some((_, account)) = listed else { return Ok(None) };
        let access = Arc::new(Access {
            account,
            read_at: Instant::now(),
            permits: self.visitor.permits(installation).await?,
        });
        known().insert(installation, Arc::clone(&access));
        Ok(Some(access))
    }
}

pub struct Sessions {
    /// By the value of their cookie.
    all: Mutex<HashMap<String, Arc<Session>>>,
    is_https: bool,
    /// How long what GitHub said about a person's access holds for reading.
    pub access_life: Duration,
}

pub type SetCookie = (HeaderName, String);

impl Sessions {
    pub fn new(is_https: bool, access_life: Duration) -> Self {
        Self { all: Mutex::default(), is_https, access_life }
    }

    fn live(&self) -> MutexGuard<'_, HashMap<String, Arc<Session>>> {
        let mut all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, session| session.began.elapsed() < LIFE);
        all
    }

    pub fn find(&self, headers: &HeaderMap) -> Option<Arc<Session>> {
        self.live().get(&self.cookie(headers, SESSION)?).cloned()
    }

    /// A browser has one session, so this ends the one in `headers`.
    pub fn begin(&self, visitor: Visitor, headers: &HeaderMap) -> SetCookie {
        let (mut all, key) = (self.live(), secret::random());
        let earlier = all.remove(&self.cookie(headers, SESSION).unwrap_or_default());
        // The forms in the same person's other tabs go on working.
        let earlier = earlier.filter(|earlier| earlier.visitor.account.id == visitor.account.id);
        let csrf = earlier.map_or_else(secret::random, |earlier| earlier.csrf.clone());
        let own = || all.iter().filter(|(_, other)| other.visitor.account.id == visitor.account.id);
        let oldest =
            own().min_by_key(|(_, other)| other.began).filter(|_| own().count() >= SESSIONS_PER_PERSON);
        if let Some(oldest) = oldest.map(|(key, _)| key.clone()) {
            all.remove(&oldest);
        }
        let session = Session { visitor, csrf, began: Instant::now(), access: Default::default() };
        all.insert(key.clone(), Arc::new(session));
        self.set_cookie(SESSION, &key, LIFE)
    }

    pub fn end(&self, headers: &HeaderMap) -> SetCookie {
        self.live().remove(&self.cookie(headers, SESSION).unwrap_or_default());
        self.set_cookie(SESSION, "", Duration::ZERO)
    }

    /// With this prefix, a browser takes the cookie from this very host alone, and only by HTTPS.
    fn full_name(&self, name: &str) -> String {
        if self.is_https { format!("__Host-{name}") } else { name.to_owned() }
    }

    pub fn cookie(&self, headers: &HeaderMap, name: &str) -> Option<String> {
        let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == self.full_name(name)).map(|cookie| cookie.value().to_owned())
    }

    /// `Lax`, or a link from a review comment would find its reader signed out.
    pub fn set_cookie(&self, name: &str, value: &str, life: Duration) -> SetCookie {
        let cookie = Cookie::build((self.full_name(name), value))
            .path("/")
            .http_only(true)
            .secure(self.is_https)
            .same_site(SameSite::Lax)
            .max_age(life.try_into().unwrap_or_default());
        (SET_COOKIE, cookie.to_string())
    }
}
