//! The template file as people edit and damage it.

use miner::{Error, TemplateSet};

use crate::repo::Repo;
use crate::shop::template_file;

fn refusal(text: &str) -> String {
    TemplateSet::parse(text).err().expect("a refusal").to_string()
}

#[test]
fn a_mined_file_reads_back_to_the_same_bytes() {
    let mut repo = Repo::new("shop");
    repo.fix_thrice("text.toLowerCase();", "text.toLowerCase(Locale.ROOT);");
    let text = repo.mine().templates.to_toml();
    assert!(text.contains("defect = \"$1.toLowerCase()\"\npatch = \"$1.toLowerCase(Locale.ROOT)\"\nimports = [\"java.util.Locale\"]"), "{text}");

    let as_notepad_saves_it = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(TemplateSet::parse(&as_notepad_saves_it).unwrap().to_toml(), text);
}

#[test]
fn an_unsound_rule_is_refused_with_its_line_and_reason() {
    for (rule, reason) in [
        ("defect = '$1.trim('\npatch = '$1'", "the defect is not a Java expression"),
        ("defect = '$1'\npatch = '$1.trim()'", "nothing but holes"),
        ("defect = '$1.trim()'\npatch = '$2.trim()'", "the patch uses $2"),
        ("defect = '$1.trim()'\npatch = '$1 .trim()'", "the same as the defect"),
        ("defect = '$1.trim()'\npatch = 'return $1;'", "must be an expression"),
        ("defect = '$1.trim()'\npatch = '$1'\nholes.'$3'.is = 'literal'", "no such hole"),
        ("defect = '$1 + 1'\nresult_must_be = 'not-null'", "one call"),
    ] {
        let message = refusal(&template_file(rule));
        assert!(message.starts_with("line 10: ") && message.contains(reason), "{message}");
    }
    assert!(
        refusal(&template_file("defect = 'a()'\npatch = 'b()'\nimprots = []"))
            .starts_with("line 13: unknown field `improts`")
    );
}

#[test]
fn the_version_is_read_before_anything_else() {
    assert!(matches!(TemplateSet::parse("version = 3\nnovelty = true"), Err(Error::NewerTemplates(3))));
    assert!(refusal("").contains("version = 1"));
}

#[test]
fn no_truncation_panics() {
    let text = template_file("defect = '$1.trim()'\npatch = '$1.strip()'");
    let accepted = (0..=text.len())
        .filter(|&end| TemplateSet::parse(&text[..end]).is_ok_and(|set| !set.templates().is_empty()));
    assert_eq!(accepted.count(), 2, "only the whole file, with or without its last newline");
}
