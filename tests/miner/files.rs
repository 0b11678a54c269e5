//! Java as people save it gets the findings of a clean file, and keeps every byte that a fix is not about.

use encoding_rs::{GBK, WINDOWS_1252};
use miner::Snapshot;

use crate::shop::Shop;

const CLEAN: &str = "package shop;

import java.util.List;

class Site {
    /* NOTE */
    String first() {
        return \"TEXT\";
    }

    String shout(String name) { // a comment
        return name.toUpperCase(); // NOTE
    }
}
";

fn shouting() -> Shop {
    let rule = "defect = '$1.toUpperCase()'\npatch = '$1.toUpperCase(Locale.ROOT)'\nimports = ['java.util.Locale']\nalways = true";
    Shop::with_rule(&format!("{rule}\nholes.'$1'.types = ['java.lang.String']"))
}

fn fixed(shop: &Shop, path: &str, file: &[u8]) -> Vec<u8> {
    shop.repo.write(path, file);
    let files = Snapshot::of_files(shop.repo.path(), &[path.to_owned()]);
    let found = shop.reviewer().check("", None, &files, &|_| true).suggestions;
    assert_eq!(found.len(), 1, "{}", String::from_utf8_lossy(file));
    miner::apply(file, &[&found[0]]).unwrap()
}

fn expected() -> String {
    CLEAN.replace("Case()", "Case(Locale.ROOT)").replace("List;\n", "List;\nimport java.util.Locale;\n")
}

#[test]
fn encodings_and_line_ends_are_kept() {
    fn chinese(text: &str) -> String {
        // In GBK the last letter ends in the byte of a backslash.
        text.replace("NOTE", "把用户的名字转换成大写字母并返回")
            .replace("TEXT", "订单处理失败衆")
            .replace("name", "名字")
    }
    fn utf_16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        chinese(text).replace('\n', "\r\n").encode_utf16().flat_map(bytes).collect()
    }
    let ways: [fn(&str) -> Vec<u8>; 13] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace("{\n", "{\r\n").replace("NOTE\n", "NOTE\r\n").into(),
        |text| text.replace("comment\n", "comment\r").into(),
        |text| text.replace("    ", "\t").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end().into(),
        |text| format!("{text}\u{1a}").into(),
        |text| chinese(text).into(),
        |text| GBK.encode(&chinese(text)).0.into(),
        |text| text.replace("shop;", "shop").into(),
        |text| {
            WINDOWS_1252
                .encode(&text.replace("NOTE", "déjà réglé").replace("TEXT", "café").replace("name", "prénom"))
                .0
                .into()
        },
        |text| utf_16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        |text| utf_16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    let shop = shouting();
    for (number, saved) in ways.into_iter().enumerate() {
        let got = fixed(&shop, "源码/Größe.java", &saved(CLEAN));
        assert!(got == saved(&expected()), "way {number}: {}", String::from_utf8_lossy(&got));
    }
}

#[test]
fn other_members_may_be_of_any_java_or_of_none() {
    let shop = shouting();
    for other in [
        "sealed interface S permits P {} record P(int x) implements S { P { assert x > 0; } }",
        "int f(Object o) { return switch (o) { case P(int _) when o != null -> 1; case null, default -> 0; }; }",
        "String block = \"\"\"\n        { \"a\": [ \n        \"\"\";",
        "Site(int n) { if (n < 0) throw new Error(); super(); }",
        "@lombok.SneakyThrows @Builder(toBuilder = true) void f(@NonNull String s) { @Cleanup var in = open(); }",
        "void f() {\n        int x = ;\n    }",
        "void f() {\n        g(\"a, 1;\n    }",
        "void f() {\n        if (a) {\n    }",
        "void f() {\n        g(); }\n    }",
        "void f(int {\n        g();\n    }",
        "void f() {\n<<<<<<< HEAD\n        g();\n=======\n        h();\n>>>>>>> topic\n    }",
    ] {
        let with_other = |text: &str| text.replace("/* NOTE */", other);
        assert_eq!(
            String::from_utf8(fixed(&shop, "Site.java", with_other(CLEAN).as_bytes())).unwrap(),
            with_other(&expected())
        );
    }
}

#[test]
fn lomboks_getters_and_val_have_types() {
    let file = "import lombok.*;\n@Data class Site {\n    private String name;\n    Object f(Site other) {\n        val own = other.getName();\n        return own.toUpperCase();\n    }\n}\n";
    let shop = shouting();
    assert_eq!(shop.check_file("Site.java", file).len(), 1);
    assert_eq!(shop.check_file("Site.java", &file.replace("@Data", "@Setter")).len(), 0);
}
