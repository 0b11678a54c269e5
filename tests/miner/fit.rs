//! A patch is offered only where its types, names, exceptions and Java level fit.

use crate::shop::{SITE, Shop, class, path_of};

#[test]
fn a_hole_matches_its_type_and_subtypes_wherever_the_type_comes_from() {
    let shop = Shop::with_rule(
        "defect = '$1.size() == 0'\npatch = '$1.isEmpty()'\nholes.'$1'.types = ['java.util.Collection']",
    );
    shop.repo.write(&path_of("Base"), "package shop; import java.util.*; class Base<T> { protected T held; Map<String, Set<Long>> groups() { return null; } }");
    shop.repo.write(&path_of("Cart"), "package shop; class Cart extends Base<java.util.Deque<Cart>> { static class Items extends java.util.Stack<Cart> {} }");
    for receiver in [
        "names",
        "this.names",
        "map.keySet()",
        "new Cart().groups().get(text)",
        "new Cart().held",
        "new Cart.Items()",
        "List.of(text)",
    ] {
        shop.check_fix(
            &format!("boolean none = {receiver}.size() == 0;"),
            &format!("boolean none = {receiver}.isEmpty();"),
        );
    }
    shop.check_fix(
        "var all = names;\nboolean none = all.size() == 0;",
        "var all = names;\nboolean none = all.isEmpty();",
    );
    for receiver in ["map", "new Cart()", "Library.fetch()"] {
        shop.check_silent(&format!("boolean none = {receiver}.size() == 0;"));
    }
    shop.check_silent("Map<Long, Long> names = null;\nboolean none = names.size() == 0;");
}

#[test]
fn the_new_type_must_suit_the_place() {
    let shop = Shop::learning_thrice(
        "List<String> all = new LinkedList<>();",
        "List<String> all = new ArrayList<>();",
    );
    shop.check_fix(
        "Collection<File> all = new LinkedList<File>();",
        "Collection<File> all = new ArrayList<File>();",
    );
    shop.check_silent("Deque<File> all = new LinkedList<>();");
    shop.check_silent("new LinkedList<File>().poll();");
}

#[test]
fn a_variable_changes_type_only_if_its_uses_allow() {
    let shop = Shop::learning_thrice(
        "StringBuffer row = new StringBuffer();",
        "StringBuilder row = new StringBuilder();",
    );
    shop.check_fix(
        "StringBuffer b = new StringBuffer();\nb.append(1);",
        "StringBuilder b = new StringBuilder();\nb.append(1);",
    );
    shop.check_silent("StringBuffer b = new StringBuffer();\nLibrary.fill(b);");
    shop.check_silent("StringBuffer b = new StringBuffer();\nStringBuffer same = b;");
}

#[test]
fn checked_exceptions_must_still_add_up() {
    let in_lambda = "Runnable task = () -> sb.append(dir.getAbsolutePath());";
    let shop = Shop::rewriting("$1.getAbsolutePath()", "$1.getCanonicalPath()");
    shop.check_fix("dir.getAbsolutePath();", "dir.getCanonicalPath();");
    shop.check_silent(in_lambda);

    let advice = Shop::rewriting("$1.getCanonicalPath()", "$1.getAbsolutePath()")
        .advice("try { dir.getCanonicalPath(); } catch (IOException e) { return; }");
    assert!(advice.message.contains("The `catch` of `IOException` must then go."));
}

#[test]
fn the_modules_java_level_is_respected() {
    let shop = Shop::rewriting("$1.trim().isEmpty()", "$1.isBlank()");
    shop.check_fix("text.trim().isEmpty();", "text.isBlank();");
    shop.repo.write(
        "pom.xml",
        "<project><properties><maven.compiler.source>1.8</maven.compiler.source></properties></project>",
    );
    shop.check_silent("text.trim().isEmpty();");
}

#[test]
fn what_the_patch_calls_must_exist_be_visible_and_be_current() {
    let shop = Shop::with_rule("defect = '$1.trim()'\npatch = 'Texts.clean($1)'\nimports = ['tools.Texts']");
    let speaks_with = |method: &str| {
        shop.repo.write(
            "src/main/java/tools/Texts.java",
            format!("package tools; public class Texts {{ {method} {{ return null; }} }}"),
        );
        !shop.check_file(SITE, &class("Site", "other = text.trim();")).is_empty()
    };
    assert!(speaks_with("public static String clean(CharSequence s)"));
    assert!(!speaks_with("static String clean(String s)"));
    assert!(!speaks_with("public String clean(String s)"));
    assert!(!speaks_with("public static String clean(Long s)"));
    assert!(!speaks_with("public static Long clean(String s)"));
    assert!(!speaks_with("public static String tidy(String s)"));
    assert!(!speaks_with("@Deprecated public static String clean(String s)"));
}

#[test]
fn a_library_is_imported_only_in_a_module_that_has_it() {
    let shop =
        Shop::with_rule("defect = '$1.trim()'\npatch = 'Texts.clean($1)'\nimports = ['org.library.Texts']");
    shop.repo.write("pom.xml", "<project/>");
    shop.repo
        .write("api/src/main/java/shop/User.java", "package shop; import org.library.Texts; class User {}");
    shop.repo.write(
        "web/src/test/java/shop/WebTest.java",
        "package shop; import org.library.Texts; class WebTest {}",
    );
    let imports = |module: &str| {
        let found = shop.check_file(&format!("{module}/{SITE}"), &class("Site", "text.trim();"));
        found.into_iter().flat_map(|suggestion| suggestion.imports).collect::<Vec<_>>()
    };
    assert_eq!(imports("api"), ["org.library.Texts"]);
    assert!(imports("web").is_empty());
}

#[test]
fn a_class_name_must_mean_the_same_class() {
    let shop = Shop::with_rule(
        "defect = 'new Date().getTime()'\npatch = 'Clock.systemUTC().millis()'\nuses = ['java.util.Date']\nimports = ['java.time.Clock']",
    );
    let speaks_with = |imports: &str| {
        !shop
            .check_file(
                SITE,
                &format!("{imports} class Site {{ long now() {{ return new Date().getTime(); }} }}"),
            )
            .is_empty()
    };
    assert!(speaks_with("import java.util.Date;"));
    assert!(!speaks_with("import shop.Date;"));
    assert!(!speaks_with("import java.util.Date; import shop.Clock;"));
}

#[test]
fn a_syntax_error_silences_only_its_own_method() {
    let found = Shop::rewriting("$1.trim()", "$1.strip()").check_file(
        SITE,
        "class Site {\n void a(String s) { s.trim(); int = ; }\n void b(String s) { s.trim(); }\n}",
    );
    assert_eq!(found.iter().map(|suggestion| suggestion.start_line).collect::<Vec<_>>(), [3]);
}

#[test]
fn type_arguments_must_fit_too() {
    let shop = Shop::rewriting("$1.tags()", "$1.values()");
    shop.repo.write(
        &path_of("Call"),
        "package shop; import java.util.*; interface Call { List<String> tags(); List<Object> values(); }",
    );
    shop.check_fix(
        "Call call = null;\nList<?> all = call.tags();",
        "Call call = null;\nList<?> all = call.values();",
    );
    shop.check_silent("Call call = null;\nList<String> all = call.tags();");
}

#[test]
fn a_collection_that_is_modified_does_not_become_unmodifiable() {
    let shop = Shop::rewriting("Arrays.asList($1, $2)", "List.of($1, $2)");
    shop.check_fix("names = Arrays.asList(text, other);", "names = List.of(text, other);");
    shop.check_silent("List<String> both = Arrays.asList(text, other);\nCollections.sort(both);");
}

#[test]
fn a_primitive_has_no_methods() {
    let shop = Shop::rewriting("new Long($1)", "$1");
    shop.check_fix("Long one = new Long(1L);", "Long one = 1L;");
    shop.check_silent("new Long(dir.length()).hashCode();");
}
