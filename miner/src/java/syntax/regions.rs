//! Which tokens of a method only log, and which run only after something has failed.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Region {
    Plain,
    Logging,
    /// A `catch` or a `finally`.
    Handler,
    /// A block or statement that ends by throwing, or by returning `null` or -1.
    ErrorExit,
}

fn is_logging(statement: &[(&str, Region)]) -> bool {
    match statement {
        [("this", _), (".", _), rest @ ..] => is_logging(rest),
        [("System", _), (".", _), ("out" | "err", _), ..] => true,
        [(name, _), (".", _), ..] => ["log", "logger"].iter().any(|end| {
            name.get(name.len().saturating_sub(end.len())..)
                .is_some_and(|tail| tail.eq_ignore_ascii_case(end))
        }),
        _ => false,
    }
}

fn is_error_exit(statement: &[(&str, Region)]) -> bool {
    matches!(
        statement,
        [("throw", _), ..]
            | [("return", _), ("null", _), (";", _)]
            | [("return", _), ("-", _), ("1", _), (";", _)]
    )
}

pub(crate) fn regions<'a>(words: impl Iterator<Item = &'a str>) -> Vec<(&'a str, Region)> {
    let mut out: Vec<(&str, Region)> = Vec::new();
    // Where each open block starts, and whether it is a handler.
    let (mut open, mut start, mut is_handler_next, mut has_exited) = (Vec::new(), 0, false, false);
    for word in words {
        is_handler_next |= matches!(word, "catch" | "finally");
        let in_handler = is_handler_next || open.last().is_some_and(|(_, is_handler)| *is_handler);
        out.push((word, if in_handler { Region::Handler } else { Region::Plain }));
        let paint = |tokens: &mut [(&str, Region)]| {
            tokens
                .iter_mut()
                .filter(|(_, region)| *region == Region::Plain)
                .for_each(|token| token.1 = Region::ErrorExit);
        };
        match word {
            "{" => {
                open.push((out.len(), in_handler));
                (is_handler_next, has_exited) = (false, false);
            }
            "}" => {
                // The method's own body is no failure path, however it ends.
                if let Some((from, _)) = open.pop().filter(|_| has_exited && !open.is_empty()) {
                    paint(&mut out[from..]);
                }
                has_exited = false;
            }
            ";" => {
                has_exited = is_error_exit(&out[start..]);
                if is_logging(&out[start..]) {
                    out[start..].iter_mut().for_each(|token| token.1 = Region::Logging);
                } else if out[start].0 == "throw" {
                    paint(&mut out[start..]);
                }
            }
            _ => continue,
        }
        start = out.len();
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_call_is_in_its_region() {
        let code = "void f() { a(); if (x) { b(); throw c(); } try { d(); } catch (E e) { LOG.warn(g()); h(); } i(); return null; }";
        let all = regions(crate::java::words(code));
        let of = |name| all.iter().find(|(word, _)| *word == name).unwrap().1;

        use Region::*;
        assert_eq!(
            ["a", "b", "c", "d", "g", "h", "i"].map(of),
            [Plain, ErrorExit, ErrorExit, Plain, Logging, Handler, Plain]
        );
    }
}
