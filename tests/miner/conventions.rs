//! Bans, calls that need another, and annotations, from teaching to review.

use miner::export::{Tool, export};
use miner::teach::{self, Draft};
use miner::{Error, Snapshot, TemplateSet};

use crate::repo::Repo;
use crate::shop::{SITE, Shop, class, path_of, template_file};

#[track_caller]
pub fn shop_of(draft: &Draft) -> Shop {
    let text = draft.to_toml();
    assert_eq!(draft.test(&Snapshot::empty()).unwrap(), [""; 0], "{text}");
    Shop::with_templates(&TemplateSet::of_one(Draft::parse(&text).unwrap().template().unwrap()))
}

fn banning(code: &str) -> Shop {
    shop_of(&teach::from_ban(code, "Use ours.", &[]).unwrap())
}

#[track_caller]
fn taught(before: &str, after: &str) -> Shop {
    let draft = teach::from_code(before, after, &[]).unwrap().remove(0);
    assert!(before.contains('$') || draft.examples.len() == 1, "{}", draft.to_toml());
    shop_of(&draft)
}

const TX: &str = "import tx.Transactional;\n";

fn file(members: &str) -> String {
    format!("package shop;\n\n{TX}import web.*;\n\nclass Site {{\n    {members}\n}}\n")
}

#[track_caller]
fn check_member(shop: &Shop, before: &str, after: &str) {
    assert_eq!(shop.fixed_file(SITE, &file(before)), file(after));
}

fn count(shop: &Shop, members: &str) -> usize {
    shop.check_file(SITE, &file(members)).len()
}

#[test]
fn a_ban_speaks_with_no_patch_however_the_class_is_spelled() {
    let shop = banning("new Random();");
    let said = shop.advice("int n = new Random().nextInt();");
    assert_eq!(
        (&*said.title, &*said.message, &*said.family),
        ("Do not use `new Random()`", "Use ours.", "ban")
    );
    assert_eq!(said.example, None);
    shop.advice("Object made = new java.util.Random();");
    shop.check_silent("Object made = new other.Random();");
    shop.check_silent("Object made = new Random(7);");
    shop.check_silent("Object made = new Random(); // precfix:ignore");

    let shop = banning("Objects.hash(a, b)");
    assert_eq!(shop.only_template().defect(), "Objects.hash($1, $2)");
    let text = "package shop;\nimport static java.util.Objects.hash;\nclass Site { @Deprecated int n = hash(1, 2); }";
    assert_eq!(shop.check_file(SITE, text).len(), 1);
    assert_eq!(count(&shop, "int n = hash(1, 2); int hash(int a, int b) { return 0; }"), 0);
}

#[test]
fn a_convention_that_names_a_class_in_full_matches_where_it_is_imported() {
    let by_hand = Draft::parse("version = 1\nmessage = 'No.'\nrule.defect = 'new java.util.ArrayList<>()'");
    for shop in [banning("new java.util.ArrayList<>()"), shop_of(&by_hand.unwrap())] {
        let found = |import: &str, made: &str| {
            let text =
                format!("package shop;\nimport {import};\nclass Site {{ Object all = new {made}<>(); }}");
            shop.check_file(SITE, &text).len()
        };
        assert_eq!(found("java.util.ArrayList", "ArrayList"), 1);
        assert_eq!(found("other.ArrayList", "java.util.ArrayList"), 1);
        assert_eq!(found("other.ArrayList", "ArrayList"), 0);
    }
    for ban in ["System.out.println($$1)", "java.lang.System.out.println($$1)"] {
        let shop = banning(ban);
        shop.advice("System.out.println(text);");
        shop.advice("java.lang.System.out.println(text);");
        shop.check_silent("other.System.out.println(text);");
    }
    let both = banning("new java.sql.Date(new java.util.Date().getTime())");
    assert_eq!(both.only_template().defect(), "new Date(new java.util.Date().getTime())");

    let pair = teach::from_calls("shop.Trace.enter(key)", "", "shop.Trace.leave(key)", &[]).unwrap();
    let shop = shop_of(&pair);
    shop.repo.write(&path_of("Trace"), "package shop;\nclass Trace {}");
    shop.advice("Trace.enter(text);");
    shop.check_silent("shop.Trace.enter(text); Trace.leave(text);");
}

#[test]
fn a_ban_finds_a_field_after_a_static_import() {
    for ban in ["System.out", "System.out.println($$1)"] {
        let found = |import: &str, parameter: &str| {
            let text = format!(
                "package shop;\nimport static {import};\nclass Site {{ void say({parameter}) {{ out.println(1); }} }}"
            );
            banning(ban).check_file(SITE, &text).len()
        };
        assert_eq!(found("java.lang.System.out", ""), 1, "{ban}");
        assert_eq!(found("java.lang.System.out", "java.io.PrintStream out"), 0, "{ban}");
        assert_eq!(found("other.Console.out", ""), 0, "{ban}");
    }
}

#[test]
fn a_patch_assigns_no_final_variable() {
    let shop = taught("s.trim();", "s = s.trim();");
    let assigns = |parameter: &str| {
        let said = shop.check_file(SITE, &file(&format!("void tidy({parameter}) {{ name.trim(); }}")));
        said.iter().any(|each| each.replacement.is_some())
    };
    assert_eq!(["String name", "final String name"].map(assigns), [true, false]);
}

#[test]
fn a_ban_keeps_its_literals_and_needs_a_message() {
    let shop = banning("text.getBytes(\"ASCII\")");
    shop.advice("byte[] all = other.getBytes(\"ASCII\");");
    shop.check_silent("byte[] all = other.getBytes(\"UTF-8\");");

    let refusal = |code, message| teach::from_ban(code, message, &[]).unwrap_err().to_string();
    assert!(refusal("new Random()", " ").contains("needs a message"));
    assert!(refusal("Random", "No.").contains("a use of a class"));
    assert!(refusal("java.util.Random", "No.").contains("a use of a class"));
    assert!(refusal("a.toString()", "No.").contains("nearly everything"));
    let unworded = TemplateSet::parse(&template_file("defect = 'new Random()'"));
    assert!(unworded.err().unwrap().to_string().contains("needs a `message`"));
}

#[test]
fn except_in_takes_files_and_folders() {
    let mut draft = teach::from_ban("new Random()", "Use ours.", &[]).unwrap();
    draft.rule.except_in = vec!["Dice.java".to_owned(), "src/main/java/shop/games/".to_owned()];
    let shop = shop_of(&draft);
    let found = |name: &str| shop.check_file(&path_of(name), &class("Site", "new Random().nextInt();")).len();
    assert_eq!(["Dice", "games/cards/Deck", "LoadedDice"].map(found), [0, 0, 1]);

    draft.rule.except_in = vec!["{a".to_owned()];
    assert!(draft.template().err().unwrap().to_string().contains("`except_in` takes path patterns"));
}

#[test]
fn only_a_file_with_a_convention_has_the_new_version() {
    let first_line = |draft: &Draft| draft.to_toml().lines().next().unwrap().to_owned();
    let mut rewrite = teach::from_code("s.trim()", "s.strip()", &[]).unwrap().remove(0);
    assert_eq!(first_line(&rewrite), "version = 1");
    assert!(TemplateSet::of_one(rewrite.template().unwrap()).to_toml().contains("\nversion = 1\n"));

    rewrite.rule.except_in.push("old".to_owned());
    for draft in [
        rewrite,
        teach::from_ban("new Random()", "No.", &[]).unwrap(),
        teach::from_calls("a.lock()", "", "a.unlock()", &[]).unwrap(),
        teach::from_code("@Deprecated", "@Deprecated(forRemoval = true)", &[]).unwrap().remove(0),
    ] {
        assert_eq!(first_line(&draft), "version = 2");
        assert!(TemplateSet::of_one(draft.template().unwrap()).to_toml().contains("\nversion = 2\n"));
    }
    let by_hand = Draft::parse("version = 1\nmessage = 'No.'\nrule.defect = 'new Random()'");
    assert!(by_hand.unwrap().template().is_ok());
}

#[test]
fn an_export_is_never_wider_than_its_convention() {
    let mut ban = teach::from_ban("new Random()", "Use ours.", &[]).unwrap();
    ban.rule.except_in.push("Dice.java".to_owned());
    let mut braced = ban.clone();
    braced.rule.except_in.push("{a,b}".to_owned());
    let left_out = [
        braced,
        teach::from_calls("a.lock()", "", "a.unlock()", &[]).unwrap(),
        teach::from_code("@Deprecated", "@Deprecated(forRemoval = true)", &[]).unwrap().remove(0),
    ];
    for tool in [Tool::AstGrep, Tool::Semgrep] {
        let exported = |draft: &Draft| export(&TemplateSet::of_one(draft.template().unwrap()), tool);
        let yaml = exported(&ban).yaml;
        assert!(
            yaml.contains("**/Dice.java")
                && yaml.contains("new Random()")
                && !yaml.contains(" fix: ")
                && !yaml.contains("\nfix:"),
            "{yaml}"
        );
        assert!(
            left_out
                .iter()
                .map(exported)
                .all(|each| each.rules == 0 && each.notes[0].contains("is left out"))
        );
    }
}

#[test]
fn an_export_leaves_out_the_code_that_its_tool_would_take_for_the_defect() {
    let yaml = |code, tool| {
        export(&TemplateSet::of_one(teach::from_ban(code, "No.", &[]).unwrap().template().unwrap()), tool)
            .yaml
    };
    assert!(!yaml("s.trim();", Tool::Semgrep).contains("trim"));
    let steps = yaml("s.open(); s.trim();", Tool::Semgrep);
    assert!(steps.contains("return $H1.trim();") && steps.contains("vardef_assign: false"), "{steps}");
    assert!(yaml("new Random()", Tool::AstGrep).contains("kind: class_body"));
}

#[test]
fn an_annotation_gains_the_element_that_it_lacks() {
    let after = "@Transactional(rollbackFor = Exception.class)";
    for shop in [
        taught(&format!("{TX}@Transactional"), &format!("{TX}{after}")),
        taught(
            &format!("{TX}@Transactional public void pay() {{ go(); }}"),
            &format!("{after} public void pay() {{ go(); }}"),
        ),
    ] {
        let template = shop.only_template();
        assert_eq!(
            (template.title(), template.family()),
            ("Give `rollbackFor` to `@Transactional`", "declaration")
        );
        for (before, after) in [
            ("@Transactional", after),
            ("@Transactional()", after),
            (
                "@tx.Transactional(timeout = 3)",
                "@tx.Transactional(timeout = 3, rollbackFor = Exception.class)",
            ),
            ("@Transactional(\"books\")", "@Transactional(value = \"books\", rollbackFor = Exception.class)"),
        ] {
            for declared in ["void save() {}", "static class Inner {}"] {
                check_member(
                    &shop,
                    &format!("{before}\n    {declared}"),
                    &format!("{after}\n    {declared}"),
                );
            }
        }
        assert_eq!(
            shop.check_file(SITE, &format!("package shop;\n{TX}@Transactional\nclass Site {{}}")).len(),
            1
        );
        for right in [
            "Transactional(rollbackFor = Error.class)",
            "Transactional(rollbackForClassName = \"E\")",
            "jta.Transactional",
        ] {
            assert_eq!(count(&shop, &format!("@{right} void save() {{}}")), 0, "{right}");
        }
    }
}

#[test]
fn an_annotation_that_is_replaced_loses_no_element() {
    let shop =
        taught("import web.Route;\n@Route(value = \"/a\", verb = \"GET\")", "import web.Get;\n@Get(\"/a\")");
    let members = |text: &str| {
        format!("package shop;\nimport web.Get;\nimport web.Route;\nclass Site {{\n{text} void f() {{}}\n}}")
    };

    assert_eq!(
        shop.fixed_file(SITE, &members("@Route(verb = \"GET\", value = {\"/b\", \"/c\"})")),
        members("@Get({\"/b\", \"/c\"})")
    );
    assert!(shop.check_file(SITE, &members("@Route(value = \"/b\", verb = \"PUT\")")).is_empty());
    assert_eq!(
        shop.check_file(SITE, &members("@Route(value = \"/b\", verb = \"GET\", json = true)"))[0].replacement,
        None
    );
}

#[test]
fn a_declaration_is_matched_by_the_modifiers_and_types_that_it_names() {
    let shop = taught(
        "import web.Post;\n@Post(\"/a\") public void pay() {}",
        &format!("{TX}@Post(\"/a\") @Transactional public void pay() {{}}"),
    );
    check_member(
        &shop,
        "@Post\n    public int f(int n) { return n; }",
        "@Post\n    @Transactional\n    public int f(int n) { return n; }",
    );
    assert_eq!(count(&shop, "@Post void f() {} public void g() {}"), 0);

    let shop = taught("private static Object lock = null;", "private static final Object lock = null;");
    let said =
        shop.check_file(SITE, &file("static private Object a; private Object b; private static String c;"));
    assert_eq!(
        Vec::from_iter(said.iter().map(|each| each.example.as_deref())),
        [Some("static private final Object a")]
    );

    let shop = banning("static Random dice;");
    assert_eq!(count(&shop, "private static final java.util.Random a = null;\njava.util.Random b;"), 1);
    let shop = banning("@Transactional private $1 $2($$3)");
    assert_eq!(
        count(
            &shop,
            "@Transactional(timeout = 1) private void a(int n) {}\n@Transactional public void b() {}"
        ),
        1
    );
    let shop = banning("@SuppressWarnings(\"all\")");
    assert_eq!(
        count(&shop, "@SuppressWarnings({\"a\", \"all\"}) int a;\n@SuppressWarnings(\"b\") int b;"),
        1
    );
}

#[test]
fn a_statement_teaches_nothing_about_a_result_that_is_used() {
    for (before, after) in [("s.trim();", "s = s.trim();"), ("s.trim()", "s = s.trim()")] {
        let shop = taught(before, after);
        assert_eq!(shop.offer("text.trim();").title, "Assign the result of `trim()`");
        shop.check_fix("text.trim();", "text = text.trim();");
        shop.check_silent("other = text.trim();\nnames.add(text.trim());\ndir.getName().trim();");
    }
    let shop = taught("pool.submit(job);", "pool.execute(job);");
    assert_eq!(shop.only_template().defect(), "$1.submit($2);");
    let shop = taught("s.toLowerCase();", "s.toLowerCase(Locale.ROOT);");
    shop.check_fix("other = text.toLowerCase();", "other = text.toLowerCase(Locale.ROOT);");
}

fn importing(classes: &[&str]) -> (Repo, [Snapshot; 1]) {
    let mut repo = Repo::new("shop");
    for (number, name) in classes.iter().enumerate() {
        repo.write(
            &path_of(&format!("Part{number}")),
            format!("package shop;\nimport {name};\nclass Part{number} {{}}"),
        );
    }
    repo.commit("ana", "Add the shop");
    let sources = [repo.source().snapshot().unwrap()];
    (repo, sources)
}

#[test]
fn a_name_that_several_classes_have_is_a_question() {
    let (_repo, sources) = importing(&["one.Texts", "two.Texts", "java.sql.Date"]);
    let asked = |result: Result<(), Error>| match result {
        Err(Error::Ambiguous { classes, .. }) => classes.join(" "),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        asked(teach::from_code("s.isBlank()", "Texts.isBlank(s)", &sources).map(drop)),
        "one.Texts two.Texts"
    );
    assert_eq!(
        asked(teach::from_code("Texts.cut($1)", "$1.trim()", &sources).map(drop)),
        "one.Texts two.Texts"
    );
    assert_eq!(asked(teach::from_ban("new Date()", "No.", &[]).map(drop)), "java.sql.Date java.util.Date");

    assert_eq!(teach::from_ban("new Date(0)", "No.", &sources).unwrap().rule.uses, ["java.sql.Date"]);
    for (before, after) in [
        ("import two.Texts; s.isBlank()", "Texts.isBlank(s)"),
        ("import two.Texts;\n$1.isBlank()", "Texts.isBlank($1)"),
        ("$1.isBlank()", "import two.Texts;\nTexts.isBlank($1)"),
    ] {
        let draft = teach::from_code(before, after, &sources).unwrap().remove(0);
        assert!(
            draft.rule.imports == ["two.Texts"] && draft.check_breadth(&sources).is_ok(),
            "{}",
            draft.to_toml()
        );
    }
}

#[test]
fn a_holes_type_must_exist() {
    let (_repo, sources) = importing(&["java.util.List"]);
    let typed = |list: &str| {
        let mut draft = teach::from_code("$1.size() == 0", "$1.isEmpty()", &sources).unwrap().remove(0);
        draft.rule.holes.entry("$1".to_owned()).or_default().types = miner::Hole::parse_types(list);
        let draft = draft.with_names(&sources);
        draft.check_breadth(&sources).map(|()| Vec::from_iter(draft.rule.holes["$1"].types.clone()).join(" "))
    };
    assert_eq!(typed("List<String>, Map<String, List<String>>").unwrap(), "java.util.List java.util.Map");
    assert_eq!(
        typed("int[], Map.Entry, shop.Part0, lib.Bag").unwrap(),
        "int[] java.util.Map.Entry lib.Bag shop.Part0"
    );
    assert!(typed("string").unwrap_err().to_string().contains("did you mean `java.lang.String`"));
    for wrong in ["java.util.Lsit", "java.util.String", "Lsit", "shop.Prat", "List of things"] {
        assert!(typed(wrong).unwrap_err().to_string().contains("no class is known as"), "{wrong}");
    }
}

#[test]
fn a_commit_that_checks_a_field_teaches_the_check() {
    let check = "if (dir == null) throw new IllegalStateException();";
    let mut repo = Repo::new("shop");
    repo.write_class("A", "names.clear();\ndir.mkdirs();");
    repo.commit("ana", "Add the shop");
    repo.write_class("A", &format!("{check}\nnames.clear();\ndir.mkdirs();"));
    let commit = repo.commit("bo", "Fail early");

    let shop = shop_of(&teach::from_commit(&repo.open(), commit).unwrap()[0]);

    shop.check_fix("dir.mkdirs();", &format!("{check}\ndir.mkdirs();"));
    shop.check_silent("if (dir != null) {\n    dir.mkdirs();\n}");
}
