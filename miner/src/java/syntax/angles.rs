//! Finds runs such as `a<a<a<`, which the parser must not be given.
//!
//! It keeps each `<` open both as a comparison and as type arguments. At a syntax error it then
//! copies its stack once for each, in a single step that no budget can interrupt: 50 KB take 8 GB.

use super::lex::Lexer;
use super::parse::MAX_DEPTH;

/// Whether more `<` than [`MAX_DEPTH`] could be open as type arguments at once, in the code of these parts.
pub(super) fn has_deep_angles<'a>(parts: impl IntoIterator<Item = &'a str> + Clone) -> bool {
    let angles = |text: &str| memchr::memchr_iter(b'<', text.as_bytes()).count();
    if parts.clone().into_iter().map(angles).sum::<usize>() <= MAX_DEPTH {
        return false;
    }
    let code = &String::from_iter(parts);
    // An annotation's arguments can stand within a type, so each parenthesis starts a count of its own.
    let (mut open, mut outside, mut floors) = (0_usize, 0, Vec::new());
    // The parser may read on as code where a string or a comment is never closed.
    let (mut hidden, mut end) = (0, 0);
    for token in Lexer::new(code) {
        let word = &code[token.clone()];
        end = token.end;
        match word.as_bytes()[0] {
            b'<' => open += 1,
            b'>' => open = open.saturating_sub(1).max(outside),
            b'(' => floors.push(std::mem::replace(&mut outside, open)),
            b')' => (open, outside) = (outside, floors.pop().unwrap_or(0)),
            quote @ (b'"' | b'\'') => {
                let closer = if word.starts_with("\"\"\"") { &word[..3] } else { &word[..1] };
                let is_plain = word.ends_with(closer) && !word.contains("\\{") && quote == b'"';
                hidden += if is_plain || word.len() <= 3 { 0 } else { angles(word) };
            }
            b'0'..=b'9' | b';' | b'=' | b'{' | b'}' | b'|' => open = outside,
            _ => {}
        }
        if open > MAX_DEPTH {
            return true;
        }
    }
    let tail = &code[end..];
    let is_unclosed = tail.rfind("/*").is_some_and(|start| !tail[start + 2..].contains("*/"));
    hidden + if is_unclosed { angles(tail) } else { 0 } > MAX_DEPTH
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_angles_that_stay_open_count() {
        for piece in ["a<", "a<b.", "a<@B(1) ", "a</*;>*/", "\"\\{a<}\"", "/* a<"] {
            assert!(has_deep_angles([&*piece.repeat(500)]), "{piece}");
        }
        for piece in ["List<A> a, ", "1 << 3, ", "if (a < b) ", "x = a < b; ", "\"<\" + ", "'<', ", "/* < */"]
        {
            assert!(!has_deep_angles([&*piece.repeat(500)]), "{piece}");
        }
    }
}
