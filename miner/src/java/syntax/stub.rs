//! A stand-in for a method's body, with the two things that its callers need to know: whether it
//! closes something, and whether it returns null.

use super::tokens::Tokens;

pub(super) const EMPTY: &str = "{}";

/// The JVM allows no more.
const MAX_PARAMETERS: usize = 255;

const STREAMS: [&str; 3] = ["Stream", "Reader", "Writer"];

/// False if a method's stub is sure to be [`EMPTY`], which spares reading its tokens.
pub(super) fn may_have_content(header: &str, body: &str) -> bool {
    ["null", "try", "close"].iter().any(|word| body.contains(word))
        || STREAMS.iter().any(|word| header.contains(word))
}

/// `method` has its body from the token at `body` on.
pub(super) fn stub(method: &Tokens<'_>, body: usize) -> &'static str {
    let closes = |at: usize| {
        method.byte(at + 1) == b'(' && (method.word(at) == "try" || method.word(at).starts_with("close"))
    };
    match ((body..method.len()).any(closes) || hands_on_stream(method, body), returns_null(method, body)) {
        (false, false) => EMPTY,
        (false, true) => "{return null;}",
        (true, false) => "{close();}",
        (true, true) => "{close();return null;}",
    }
}

/// It gives a stream that it was given to a method of its own class, which may close it.
fn hands_on_stream(method: &Tokens<'_>, body: usize) -> bool {
    let is_stream = |at: &usize| STREAMS.iter().any(|end| method.word(*at).ends_with(end));
    let mut streams = (0..body).filter(is_stream).map(|at| method.word(at + 1)).take(MAX_PARAMETERS);
    streams.any(|name| {
        (body + 3..method.len() - 1).any(|at| {
            method.word(at) == name
                && method.byte(at - 1) == b'('
                && method.byte(at - 3) != b'.'
                && matches!(method.byte(at + 1), b',' | b')')
        })
    })
}

fn returns_null(method: &Tokens<'_>, body: usize) -> bool {
    let is_null_return = |at: &usize| {
        method.byte(at + 1) == b';' && method.word(*at) == "null" && method.word(at - 1) == "return"
    };
    let opens_function = |at: &usize| {
        method.byte(*at) == b'{'
            && (method.byte(at.saturating_sub(2)) == b'-' || matches!(method.word(at + 1), "@" | "public"))
    };
    let mut nulls = (body + 1..method.len()).filter(is_null_return);
    let Some(first) = nulls.next() else { return false };
    // Inside a lambda or an inner class, it would be another function's `return`.
    !(body..first).any(|at| opens_function(&at)) || nulls.next_back().unwrap_or(first) + 3 == method.len()
}
