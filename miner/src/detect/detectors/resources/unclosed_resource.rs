//! A file, socket or JDBC resource that a method opens for its own use, and does not close on every
//! path.

use super::calls::method_around;
use super::catches::is_handled;
use super::skipped_release::describe_skip;
use crate::detect::repair::{Repair, close};
use crate::detect::{Detector, Finding, quote};
use crate::java::flow::{Fate, fate, holder, outermost};
use crate::java::{Kind, Node, Role, Unit};
use crate::model::{BugPattern, Consequence};

pub(super) const DETECTOR: Detector = Detector {
    id: "unclosed-resource",
    family: "leak",
    title: "A resource is not closed on every path",
    why: "Handles that stay open pile up until the process can open no more. A try-with-resources closes it on every path.",
    example: [
        "long count(Path folder) throws IOException {\n    return Files.list(folder).count();\n}",
        "long count(Path folder) throws IOException {\n    try (Stream<Path> files = Files.list(folder)) {\n        return files.count();\n    }\n}",
    ],
    pattern: BugPattern::Memory,
    consequence: Consequence::Leak,
    confidence: 0.85,
    suppressed_by: &["resource", "StreamResourceLeak", "CloseResource"],
    looks_at: &[Kind::New, Kind::Call],
    find,
};

const OPENED_BY_NEW: [&str; 10] = [
    "FileInputStream",
    "FileOutputStream",
    "FileReader",
    "FileWriter",
    "RandomAccessFile",
    "ZipFile",
    "JarFile",
    "Socket",
    "ServerSocket",
    "DatagramSocket",
];

const OPENED_BY_FILES: [&str; 10] = [
    "list",
    "lines",
    "walk",
    "find",
    "newInputStream",
    "newOutputStream",
    "newBufferedReader",
    "newBufferedWriter",
    "newByteChannel",
    "newDirectoryStream",
];

/// Clients that connect as they are made, and keep sockets or threads until they are closed.
const CLIENTS: [&str; 6] = [
    "javax.naming.directory.InitialDirContext",
    "javax.naming.ldap.InitialLdapContext",
    "org.apache.kafka.clients.consumer.KafkaConsumer",
    "org.apache.kafka.clients.producer.KafkaProducer",
    "org.apache.zookeeper.ZooKeeper",
    "redis.clients.jedis.Jedis",
];

/// Other methods whose caller must close the result, with their classes.
const OPENERS: [(&str, &str); 14] = [
    ("open", "java.nio.channels.FileChannel"),
    ("openStream", "java.net.URL"),
    ("getConnection", "java.sql.DriverManager"),
    ("getConnection", "javax.sql.DataSource"),
    ("getResourceAsStream", "java.lang.Class"),
    ("getResourceAsStream", "java.lang.ClassLoader"),
    ("openInputStream", "org.apache.commons.io.FileUtils"),
    ("openOutputStream", "org.apache.commons.io.FileUtils"),
    ("openSession", "org.apache.ibatis.session.SqlSessionFactory"),
    ("openSession", "org.hibernate.SessionFactory"),
    ("create", "org.apache.kafka.clients.admin.AdminClient"),
    ("load", "org.apache.pdfbox.pdmodel.PDDocument"),
    ("newIterator", "org.rocksdb.RocksDB"),
    ("getResource", "redis.clients.jedis.JedisPool"),
];

fn find<'t>(unit: &Unit<'t>, opened: Node<'t>) -> Option<Finding> {
    // The end of the process closes everything.
    if !opens(unit, opened) || method_around(opened).is_some_and(|method| method.name() == "main") {
        return None;
    }
    let Fate::Leaked(leak) = fate(unit, opened) else { return None };
    let subject = quote(leak.name.unwrap_or(opened.text()));
    let finding = match leak.skip {
        // What is packed with the program can be read, so that failure is not worth a comment.
        Some(_) if opened.name() == "getResourceAsStream" => return None,
        Some((exit, close)) => Finding::new(
            opened,
            format!("{subject} is not closed on every path"),
            describe_skip(unit, exit, close),
        ),
        None => {
            let evidence = format!(
                "What `{}` opens here is not closed, returned or stored anywhere in this method.",
                opened.callee_name()
            );
            Finding::new(opened, format!("{subject} is never closed"), evidence)
        }
    };
    // Statements that are made and run in one breath fill whole files, and one comment tells of them.
    let cause = (opened.name() == "createStatement" && leak.name.is_none()).then_some(0);
    Some(Finding { cause, ..finding }.with_repair(repair(unit, opened)))
}

fn repair<'t>(unit: &Unit<'t>, opened: Node<'t>) -> Option<Repair> {
    let whole = outermost(unit, opened);
    let held = unit.type_of(holder(unit, whole).map_or(whole, |variable| variable.name))?;
    // Closing may throw more than opening does.
    let can_close = unit.close_of(&held)?.throws.iter().all(|thrown| is_handled(unit, opened, thrown));
    can_close.then(|| close(unit, opened))?
}

fn opens<'t>(unit: &Unit<'t>, node: Node<'t>) -> bool {
    let name = node.callee_name();
    if node.kind() == Kind::New {
        let first_is = |class| node.arguments().next().is_some_and(|first| unit.is_a(first, class));
        if CLIENTS.iter().any(|class| class.ends_with(name) && unit.is_a(node, class)) {
            return true;
        }
        let is_opener = match name {
            "PrintWriter" | "PrintStream" => first_is("java.io.File") || first_is("java.lang.String"),
            "Scanner" => first_is("java.io.File") || first_is("java.nio.file.Path"),
            _ => OPENED_BY_NEW.contains(&name) && !first_is("java.io.FileDescriptor"),
        };
        return is_opener && unit.type_of(node).is_some_and(|made| made.name.starts_with("java."));
    }
    let Some(object) = node.child(Role::Object) else { return false };
    let is_class = |class: &str| unit.class_of_qualifier(object).is_some_and(|found| found == class);
    match name {
        // Connecting for the effect alone is how an embedded database is shut down.
        "getConnection" if node.parent_kind() == Kind::ExpressionStatement => false,
        // A connection of the method's own takes its statements with it.
        "createStatement" | "prepareStatement" | "prepareCall" => {
            unit.is_a(object, "java.sql.Connection")
                && unit.variable_of(object).is_some_and(|connection| {
                    connection.is_field() || connection.declaration.kind() == Kind::Parameter
                })
        }
        _ => {
            OPENED_BY_FILES.contains(&name) && is_class("java.nio.file.Files")
                || OPENERS
                    .iter()
                    .any(|(method, class)| *method == name && (is_class(class) || unit.is_a(object, class)))
        }
    }
}
