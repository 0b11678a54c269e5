use super::*;
use crate::model::Rule;

#[track_caller]
fn check(effect: Effect, defect: &str, patch: &str, rest: &str) {
    let rule: Rule =
        toml::from_str(&format!("defect = '''{defect}'''\npatch = '''{patch}'''\n{rest}")).unwrap();
    assert_eq!(Pattern::try_from(rule).unwrap().effect(), effect, "{defect} to {patch}");
}

#[test]
fn repairs_are_told_by_their_structure() {
    check(Effect::NullSafe, "$1.equals($2)", "$2.equals($1)", "holes.'$2'.is = 'constant'");
    check(Effect::KeepsCause, "new Oops($1)", "new Oops($1, $2)", "holes.'$2'.is = 'caught'");
    check(Effect::NamesDefault(Setting::Locale), "$1.toUpperCase()", "$1.toUpperCase(Locale.ROOT)", "");
    check(Effect::Saves(Saving::Lookup), "$1.getBytes(\"UTF-8\")", "$1.getBytes(StandardCharsets.UTF_8)", "");
    check(Effect::Saves(Saving::Boxing), "Long.valueOf($1)", "Long.parseLong($1)", "new_type = 'long'");
    check(Effect::Saves(Saving::Object), "$1.append($2 + $3)", "$1.append($2).append($3)", "");
    check(Effect::Swaps, "Json.write($1)", "Codec.encode($1)", "");
    check(Effect::Swaps, "Json.write($1)", "Codec.write($1)", "");

    check(Effect::Adopts, "$1 == null || $1.isEmpty()", "Lists.isEmpty($1)", "imports = ['shop.Lists']");
}

#[test]
fn a_helper_replaces_an_idiom_only_if_it_asks_the_same() {
    let is_idiom = |defect: &str, patch: &str| {
        let rule = Rule {
            defect: defect.into(),
            patch: patch.into(),
            imports: vec!["shop.Texts".into()],
            ..Rule::default()
        };
        Pattern::try_from(rule).unwrap().replaces_an_idiom()
    };
    assert!(is_idiom("$1 == null || $1.isEmpty()", "Texts.isEmpty($1)"));
    assert!(is_idiom("$1 == null || $1.trim().isEmpty()", "!Texts.hasText($1)"));
    assert!(!is_idiom("$1 == null || $1.trim().isEmpty()", "Texts.isNotBlank($1)"));
    assert!(!is_idiom("$1 == null || $1.isEmpty()", "Texts.isBlank($1)"));
}

#[test]
fn other_words_for_the_same_are_cosmetic() {
    for (defect, patch) in [
        ("(String) $1.next()", "$1.next()"),
        ("$1.size() == 0", "$1.isEmpty()"),
        ("Mocks.mock($1)", "mock($1)"),
        ("$1.intValue()", "$1"),
        ("$1.append(\",\")", "$1.append(',')"),
        ("$1.param(\"id\")", "$1.param(Keys.ID)"),
        ("$1.map($2 -> $3)", "$1.map(($2) -> $3)"),
    ] {
        let imports = if patch.contains("Keys") { "imports = ['shop.Keys']" } else { "" };
        check(Effect::Cosmetic, defect, patch, imports);
    }
}

#[test]
fn other_values_and_conditions_are_local_logic() {
    for (defect, patch) in [
        ("$1 < $2", "$1 <= $2"),
        ("$1 != null", "Lists.isNotEmpty($1)"),
        ("$1.await(100)", "$1.await(500)"),
        ("$1.f($2, $3)", "$1.g($2)"),
        ("$1.get($2)", "$1.getOrDefault($2, 0)"),
        ("$1.name()", "$1.name().trim()"),
        ("$1.covers($2)", "$2.covers($1)"),
        ("$1.close();", "if ($1 != null) { $1.close(); }"),
    ] {
        check(Effect::ChangesLogic, defect, patch, "");
    }
}
