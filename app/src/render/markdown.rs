//! Puts text from a repository into Markdown so that it stays text: it cannot close its fence,
//! become a link or markup, or mention anyone.

/// A code block whose fence is longer than any run of backticks inside.
pub fn fenced(language: &str, code: &str) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    // A suggestion with no lines deletes its range; one blank line would not.
    let line_end = if code.is_empty() { "" } else { "\n" };
    format!("{fence}{language}\n{code}{line_end}{fence}")
}

/// One line as inline code, where GitHub resolves neither `@name` nor `#12`.
pub fn code(text: &str) -> String {
    let text = text.replace('`', "'").replace(char::is_control, " ");
    if text.trim().is_empty() { String::new() } else { format!("`{text}`") }
}

/// One line of prose in which single backticks mark code.
pub fn prose(text: &str) -> String {
    let pieces = text.split('`').enumerate();
    pieces.map(|(index, piece)| if index % 2 == 1 { code(piece) } else { plain(piece) }).collect()
}

fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            // GitHub finds mentions after undoing escapes; an invisible word joiner stops it.
            '@' | '#' => escaped.extend([c, '\u{2060}']),
            '\\' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '$' => escaped.extend(['\\', c]),
            c if c.is_control() => escaped.push(' '),
            c => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_cannot_close_its_fence() {
        assert_eq!(fenced("java", "a();"), "```java\na();\n```");
        assert_eq!(fenced("java", "````\n@ana"), "`````java\n````\n@ana\n`````");
    }

    #[test]
    fn a_deletion_has_no_lines() {
        assert_eq!(fenced("suggestion", ""), "```suggestion\n```");
    }

    #[test]
    fn inline_code_stays_one_span() {
        assert_eq!(code("Fix `a`\r\n\n@ana (#12)"), "`Fix 'a'   @ana (#12)`");
        assert_eq!(code(" "), "");
    }

    #[test]
    fn prose_keeps_its_code_and_nothing_else() {
        assert_eq!(prose("Use `List<@A T>` here"), "Use `List<@A T>` here");
        assert_eq!(prose("@ana <b> [x](y)"), "@\u{2060}ana \\<b\\> \\[x\\](y)");
        assert_eq!(prose("a\\`@ana"), "a\\\\`@ana`");
    }
}
