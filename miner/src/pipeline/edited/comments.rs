//! The comments of a template file, which parsing it would drop.

use std::collections::BTreeMap;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::RECORD_NOTE;
use crate::model::{HEADER, TemplateSet};

/// Whole lines, each with its `#` and its end.
#[derive(Default)]
pub(super) struct Comments {
    /// Those that are about no one template.
    general: String,
    by_id: BTreeMap<String, String>,
}

/// A line of TOML, or several if a value spans them.
#[derive(Default)]
struct Statement<'t> {
    start: usize,
    /// Without white space.
    code: String,
    comments: Vec<&'t str>,
}

impl Statement<'_> {
    fn starts_template(&self) -> bool {
        self.table() == Some("templates") && self.code.starts_with("[[")
    }

    /// The name of the table that it opens.
    fn table(&self) -> Option<&str> {
        self.code.starts_with('[').then(|| self.code.trim_matches(['[', ']', '"', '\'']))
    }
}

fn statements(text: &str) -> Vec<Statement<'_>> {
    let (mut all, mut current, mut depth) = (Vec::new(), Statement::default(), 0_usize);
    for token in Source::new(text).lex() {
        let piece = &text[token.span().start()..token.span().end()];
        match token.kind() {
            TokenKind::Newline | TokenKind::Eof if depth == 0 => {
                let next = Statement { start: token.span().end(), ..Statement::default() };
                all.push(std::mem::replace(&mut current, next));
            }
            TokenKind::Comment => current.comments.push(piece.trim_end()),
            TokenKind::Whitespace | TokenKind::Newline => {}
            kind => {
                depth +=
                    usize::from(matches!(kind, TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket));
                let closes = matches!(kind, TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket);
                depth = depth.saturating_sub(usize::from(closes));
                current.code.push_str(piece);
            }
        }
    }
    all
}

impl Comments {
    /// A comment belongs to the template that it stands in, or directly above. `set` is what `text` holds.
    pub fn read(text: &str, set: &TemplateSet) -> Self {
        let (mut comments, mut ids) = (Self::default(), set.templates.iter().map(|template| &template.id));
        let (mut latest, mut owner, mut pending) = (None, None, String::new());
        for statement in statements(text.trim_start_matches('\u{feff}')) {
            let is_ours = |comment: &&&str| ![HEADER.trim_end(), RECORD_NOTE].contains(comment);
            pending.extend(statement.comments.iter().filter(is_ours).flat_map(|comment| [comment, "\n"]));
            if statement.starts_template() {
                latest = ids.next();
            }
            if let Some(table) = statement.table() {
                owner = latest.filter(|_| table.starts_with("templates"));
            }
            let waits_for_code = statement.code.is_empty() && !statement.comments.is_empty();
            if !waits_for_code {
                comments.add(owner, &std::mem::take(&mut pending));
            }
        }
        comments.add(owner, &pending);
        comments
    }

    fn add(&mut self, id: Option<&String>, lines: &str) {
        match id {
            _ if lines.is_empty() => {}
            Some(id) => self.by_id.entry(id.clone()).or_default().push_str(lines),
            None => self.general.push_str(lines),
        }
    }

    pub fn has(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    pub fn move_to(&mut self, old: &str, new: &String) {
        let lines = self.by_id.remove(old).unwrap_or_default();
        self.add(Some(new), &lines);
    }

    /// Keeps the comments of a template that is gone.
    pub fn orphan(&mut self, id: &str) {
        if let Some(lines) = self.by_id.remove(id) {
            self.general += &format!("# About {}, which is no longer mined:\n{lines}", id.escape_debug());
        }
    }

    /// The file of a set, with these comments in it.
    pub fn write(&self, set: &TemplateSet) -> String {
        let text = set.to_toml();
        let (mut out, mut copied) = ([HEADER, &self.general].concat(), HEADER.len());
        for (statement, template) in
            statements(&text).iter().filter(|each| each.starts_template()).zip(&set.templates)
        {
            out.push_str(&text[copied..statement.start]);
            out.extend(self.by_id.get(&template.id).map(String::as_str));
            copied = statement.start;
        }
        out + &text[copied..]
    }
}
