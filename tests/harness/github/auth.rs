//! The App's key, its JWTs, and installation tokens.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use axum::Json;
use axum::extract::{FromRequestParts, Path, State};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{Algorithm, Validation};
use serde_json::{Value, json};

use super::state::Token;
use super::{Answer, Refusal, Shared};

pub const APP_ID: u64 = 4242;

pub struct Key {
    pub private_pem: String,
    pub public_pem: String,
    pub(super) public_der: Vec<u8>,
}

impl Key {
    pub fn generate() -> Self {
        // GitHub hands out PKCS#1. At this key size, PKCS#8 is that behind a header of fixed length.
        const PKCS8_HEADER: usize = 26;
        let pair = KeyPair::generate(KeySize::Rsa2048).unwrap();
        let public_der = pair.public_key().as_ref().to_vec();
        Self {
            private_pem: pem("RSA PRIVATE KEY", &pair.as_der().unwrap().as_ref()[PKCS8_HEADER..]),
            public_pem: pem("RSA PUBLIC KEY", &public_der),
            public_der,
        }
    }
}

fn pem(label: &str, der: &[u8]) -> String {
    let lines: Vec<_> = der.chunks(48).map(|chunk| BASE64_STANDARD.encode(chunk)).collect();
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", lines.join("\n"))
}

/// A request with a valid JWT.
pub(super) struct AsApp;

/// An API request with a valid token of this installation.
pub(super) struct AsInstallation(pub u64);

/// A git request with a valid token of this installation.
pub(super) struct AsGitClient(pub u64);

impl FromRequestParts<Shared> for AsApp {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, shared: &Shared) -> Answer<Self> {
        let jwt = bearer(&request.headers)?;
        let mut validation = Validation::new(Algorithm::RS256);
        validation.leeway = 0;
        let decoded = jsonwebtoken::decode::<Value>(jwt, &shared.lock().public_key, &validation);
        let claims = decoded.map_err(|_| unauthorized("A JSON web token could not be decoded"))?.claims;

        let now = Timestamp::now().as_second() + shared.lock().clock_skew;
        if claims["iat"].as_i64().is_none_or(|issued| issued > now) {
            return Err(unauthorized("'Issued at' claim ('iat') must be in the past"));
        }
        if claims["exp"].as_i64().is_none_or(|expiry| expiry > now + 600) {
            return Err(unauthorized("'Expiration time' claim ('exp') is too far in the future"));
        }
        if claims["iss"] != APP_ID && claims["iss"] != APP_ID.to_string().as_str() {
            return Err(Refusal::new(StatusCode::NOT_FOUND, "Integration not found"));
        }
        Ok(Self)
    }
}

impl FromRequestParts<Shared> for AsInstallation {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, shared: &Shared) -> Answer<Self> {
        installation_of(shared, bearer(&request.headers)?).map(Self)
    }
}

impl FromRequestParts<Shared> for AsGitClient {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, shared: &Shared) -> Answer<Self> {
        let basic = BASE64_STANDARD.decode(credentials(&request.headers, "Basic ")?).unwrap_or_default();
        let basic = String::from_utf8_lossy(&basic);
        installation_of(shared, basic.strip_prefix("x-access-token:").unwrap_or_default()).map(Self)
    }
}

pub(super) async fn app(_: AsApp, State(shared): State<Shared>) -> Json<Value> {
    Json(shared.lock().app_json())
}

pub(super) async fn installations(_: AsApp, State(shared): State<Shared>) -> Json<Value> {
    let state = shared.lock();
    Json(state.installations.iter().map(|id| state.installation_json(*id)).collect())
}

pub(super) async fn create_token(
    _: AsApp,
    State(shared): State<Shared>,
    Path(installation): Path<u64>,
) -> Answer<(StatusCode, Json<Value>)> {
    let mut state = shared.lock();
    if !state.installations.contains(&installation) {
        return Err(Refusal::not_found());
    }
    refuse_if_suspended(&state, installation)?;
    // The long form of token, with dots and dashes.
    let mut random = [0; 190];
    aws_lc_rs::rand::fill(&mut random).unwrap();
    let text = format!("ghs_{APP_ID}_{0}.{0}", BASE64_URL_SAFE_NO_PAD.encode(random));
    let answer = json!({
        "token": text,
        "expires_at": format!("{:.0}", Timestamp::now() + SignedDuration::from_hours(1)),
        "permissions": { "contents": "read", "metadata": "read", "pull_requests": "write" },
    });
    state.tokens.push(Token { text, installation, valid: true });
    Ok((StatusCode::CREATED, Json(answer)))
}

fn installation_of(shared: &Shared, text: &str) -> Answer<u64> {
    let state = shared.lock();
    let token = state.tokens.iter().find(|token| token.valid && token.text == text);
    let installation = token.map(|token| token.installation).filter(|id| state.installations.contains(id));
    refuse_if_suspended(&state, installation.ok_or_else(|| unauthorized("Bad credentials"))?)
}

fn refuse_if_suspended(state: &super::State, installation: u64) -> Answer<u64> {
    match state.suspended.contains(&installation) {
        true => Err(Refusal::new(StatusCode::FORBIDDEN, "This installation has been suspended")),
        false => Ok(installation),
    }
}

pub(super) fn bearer(headers: &HeaderMap) -> Answer<&str> {
    if !headers.contains_key(http::header::USER_AGENT) {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "Please make sure your request has a User-Agent header",
        ));
    }
    // GitHub would choose a version for a request that names none, and may change which.
    if headers.get("x-github-api-version").is_none_or(|version| version != "2022-11-28") {
        return Err(Refusal::new(StatusCode::BAD_REQUEST, "The fake serves API version 2022-11-28 alone"));
    }
    credentials(headers, "Bearer ")
}

fn credentials<'a>(headers: &'a HeaderMap, scheme: &str) -> Answer<&'a str> {
    let header = headers.get(http::header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    header.and_then(|value| value.strip_prefix(scheme)).ok_or_else(|| unauthorized("Requires authentication"))
}

pub(super) fn unauthorized(message: &str) -> Refusal {
    Refusal::new(StatusCode::UNAUTHORIZED, message)
}
