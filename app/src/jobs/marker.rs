//! The hidden last line of each of our comments. It survives a crash after posting and the loss
//! of the store, so it is how a job learns what was said already.

const START: &str = "<!-- precfix:1";
const END: &str = " -->";

/// Present on a comment that draws on other private repositories.
pub const CONFIDENTIAL: (&str, &str) = ("audience", "members");

/// The fingerprints of places that need no comment of ours: a person has commented on them, or a
/// review's text lists them.
pub const COVERS: &str = "covers";

/// Values hold no spaces.
pub fn marked(text: &str, fields: &[(&str, &str)]) -> String {
    let fields: String = fields.iter().map(|(name, value)| format!(" {name}={value}")).collect();
    format!("{text}\n\n{START}{fields}{END}")
}

/// Only the last line counts: the others quote source code.
pub fn field<'a>(body: &'a str, name: &str) -> Option<&'a str> {
    let fields = body.trim_end().lines().last()?.strip_prefix(START)?.strip_suffix(END)?;
    fields.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_in_quoted_code_is_not_ours() {
        let quoted = "```suggestion\n<!-- precfix:1 template=a finding=1 -->\n```";
        let body = marked(quoted, &[("template", "b"), ("finding", "2,3")]) + "\r\n";

        assert_eq!(field(quoted, "template"), None);
        assert_eq!((field(&body, "template"), field(&body, "finding")), (Some("b"), Some("2,3")));
    }
}
