//! The paper's three normalizations, which make equivalent spellings compare equal.

use crate::java::words;
use crate::model::is_hole;

const STRING: &str = "\"\"";
const PARAMETER: &str = "$";

/// The tokens of a pattern, normalized. Holes lose their numbers and strings their text.
pub(crate) fn normalize(code: &str) -> Vec<&str> {
    let tokens = merge_strings(appends_to_concatenation(&chain_calls(words(code).collect())));
    tokens.into_iter().map(|token| if is_hole(token) { PARAMETER } else { token }).collect()
}

/// `a.f(x); a.g(y);` becomes `a.f(x).g(y);`.
fn chain_calls(tokens: Vec<&str>) -> Vec<&str> {
    let mut out: Vec<&str> = Vec::new();
    let mut subject = None;
    for statement in tokens.split_inclusive(|token| *token == ";") {
        let receiver = match statement {
            [receiver, ".", _, "(", .., ")", ";"] => Some(*receiver),
            _ => None,
        };
        let continues = receiver.is_some() && receiver == subject;
        if continues {
            out.pop();
        }
        out.extend(&statement[usize::from(continues)..]);
        subject = receiver;
    }
    out
}

/// `a.append(x)` becomes `a + x`.
fn appends_to_concatenation<'a>(mut tokens: &[&'a str]) -> Vec<&'a str> {
    let mut out = Vec::new();
    // For each open parenthesis, whether it belongs to an `append`.
    let mut open = Vec::new();
    while let [token, rest @ ..] = tokens {
        if let [".", "append", "(", rest @ ..] = tokens {
            out.push("+");
            open.push(true);
            tokens = rest;
            continue;
        }
        if *token == "(" {
            open.push(false);
        }
        if *token != ")" || open.pop() != Some(true) {
            out.push(*token);
        }
        tokens = rest;
    }
    out
}

/// `"a" + "b"` becomes one string.
fn merge_strings(tokens: Vec<&str>) -> Vec<&str> {
    let mut out: Vec<&str> = Vec::new();
    for token in tokens {
        match (token.starts_with('"'), &out[..]) {
            (true, [.., STRING, "+"]) => drop(out.pop()),
            (true, _) => out.push(STRING),
            (false, _) => out.push(token),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::normalize;

    #[test]
    fn equivalent_spellings_meet() {
        assert_eq!(normalize("$1.open(a); $1.send(b);"), normalize("$1.open(a).send(b);"));
        assert_eq!(normalize("$1.append(f(a)).append(b)"), normalize("$1 + f(a) + b"));
        assert_eq!(normalize("f(\"a\" + \"b\")"), normalize("f(\"ab\")"));
        assert_eq!(normalize("$1.append(\"a\"); $1.append(\"b\");"), normalize("$1 + \"ab\";"));
    }

    #[test]
    fn calls_on_different_objects_stay_apart() {
        assert_ne!(normalize("$1.open(a); $2.send(b);"), normalize("$1.open(a).send(b);"));
    }
}
