//! A repository's files at one moment: its classes, modules and their Java levels.
//!
//! A class is found by its path, and read only when a type question reaches it. What a blob
//! declares is remembered across commits, so a project at each commit of a history is cheap.

mod callers;
mod file_cache;
mod open;
mod source;
mod vocabulary;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_128;

pub(crate) use file_cache::{FileCache, Inquiry, class_key_of};
pub(crate) use source::source_text;
pub(crate) use vocabulary::{Mention, Vocabulary};

use crate::java::summary::Summaries;
use crate::java::{self, Classpath, Declarations, Outline, name_key, split_package};
use crate::model::SkipReason;
use crate::repo::{BUILD_FILES, Contents, FileId, Folder, Memo, Recent, decode};

/// Enough files to tell whether nearly all of a project has one copyright holder.
const COPYRIGHT_SAMPLE: usize = 16;

type List<'a> = Box<dyn Fn() -> Arc<Folder> + 'a>;

/// What is remembered about each blob from one commit to the next.
#[derive(Default)]
struct JavaMemo {
    declarations: Recent<Arc<Declarations>>,
    summaries: Recent<Arc<Summaries>>,
    imports: Recent<Arc<[SmolStr]>>,
    vocabularies: Recent<Arc<Vocabulary>>,
    called_names: Recent<Arc<[u32]>>,
}

/// The folders of one package, each with its path.
type Places = Vec<(String, Arc<Folder>)>;

pub(crate) struct Project<'a> {
    list: List<'a>,
    contents: &'a dyn Contents,
    memo: &'a JavaMemo,
    root: OnceCell<Arc<Folder>>,
    packages: RefCell<FxHashMap<SmolStr, Places>>,
    asked: RefCell<FxHashSet<u32>>,
    /// By a file's folder.
    levels: RefCell<FxHashMap<String, Option<u8>>>,
    copyright_holders: OnceCell<Vec<String>>,
    mentioned: RefCell<FxHashMap<Mention, bool>>,
    lacks_blob: Cell<bool>,
    searched_bytes: Cell<usize>,
}

/// The [`name_key`] of a class stands for the declarations of every file that could hold it. This stands for
/// the bodies of their methods.
fn body_key(class: u32) -> u32 {
    !class
}

impl<'a> Project<'a> {
    pub fn new(list: List<'a>, contents: &'a dyn Contents, memo: &'a Memo) -> Self {
        let memo = memo.java.get_or_init(JavaMemo::default);
        let (root, packages, asked, levels, copyright_holders, mentioned, lacks_blob) = Default::default();
        Self {
            list,
            contents,
            memo,
            root,
            packages,
            asked,
            levels,
            copyright_holders,
            mentioned,
            lacks_blob,
            searched_bytes: Cell::new(0),
        }
    }

    /// Whether a file or folder that was needed so far could not be read.
    pub fn is_incomplete(&self) -> bool {
        self.lacks_blob.get() || self.root.get().is_some_and(|root| root.is_damaged)
    }

    /// Whether its files were needed, and all were left out as too many.
    pub fn is_unlisted(&self) -> bool {
        self.root.get().is_some_and(|root| root.is_cut && root.is_empty())
    }

    /// The [`name_key`] of each class that was looked for since the last call. What was found out
    /// meanwhile holds for as long as the declarations under those keys stay as they are.
    pub fn take_asked(&self) -> FxHashSet<u32> {
        self.asked.take()
    }

    fn root(&self) -> &Folder {
        self.root.get_or_init(&self.list)
    }

    /// The file of a top-level class. Shipped code wins over a test's copy.
    fn locate(&self, package: &str, name: &str) -> Option<(String, FileId)> {
        self.asked.borrow_mut().insert(name_key(name));
        let mut packages = self.packages.borrow_mut();
        if !packages.contains_key(package) {
            let mut found = self.root().find_all(&Vec::from_iter(package.split('.')));
            found.sort_by_cached_key(|(path, _)| java::is_test_path(&format!("{path}/")));
            packages.insert(package.into(), found);
        }
        let mut places = packages[package].iter().peekable();
        let file = places.peek().map(|_| [name, ".java"].concat())?;
        places.find_map(|(path, folder)| folder.file(&file).map(|id| ([path, "/", &file].concat(), id)))
    }

    /// The path of the file that declares a class, if this project does.
    pub fn path_of_class(&self, qualified: &str) -> Option<String> {
        let (package, name) = split_package(qualified);
        self.locate(package, name).map(|(path, _)| path)
    }

    /// Whether it is certain to have no such class. A folder that was left out might hold one.
    pub fn lacks(&self, package: &str, name: &str) -> bool {
        let root = self.root();
        self.locate(package, name).is_none() && !root.is_damaged && !root.is_cut
    }

    pub fn size(&self, path: &str, id: FileId) -> Option<u64> {
        self.contents.size(path, id)
    }

    pub fn read(&self, path: &str, id: FileId) -> Result<Vec<u8>, SkipReason> {
        let read = self.contents.read(path, id);
        self.lacks_blob.set(self.lacks_blob.get() || read == Err(SkipReason::MissingBlob));
        read
    }

    /// All that other files can know of one.
    pub fn skeleton(&self, path: &str, id: FileId) -> Option<String> {
        Some(Outline::new(&decode(self.read(path, id).ok()?)).skeleton())
    }

    /// Every Java file under a folder, or under the root for `""`.
    pub fn java_files(&self, under: &str) -> Vec<(String, FileId)> {
        let mut found = Vec::new();
        if let Some(folder) = self.root().descend(under) {
            folder.collect_java(under, &mut found);
        }
        found
    }

    /// The folder above `src`, or else the nearest with a build file.
    pub fn module_of<'p>(&self, path: &'p str) -> &'p str {
        if path.starts_with("src/") {
            return "";
        }
        let root = self.root();
        let has_build = |folder: &&str| {
            root.descend(folder)
                .is_some_and(|found| BUILD_FILES.iter().any(|name| found.file(name).is_some()))
        };
        path.find("/src/")
            .map(|end| &path[..end])
            .or_else(|| folders_above(path).find(has_build))
            .unwrap_or_default()
    }

    /// The build files from a file's folder up to the root.
    fn build_files(&self, path: &str) -> Vec<String> {
        let root = self.root();
        let named = folders_above(path).flat_map(|folder| BUILD_FILES.iter().map(move |name| (folder, name)));
        named
            .filter_map(|(folder, name)| {
                let path = if folder.is_empty() { (*name).to_owned() } else { format!("{folder}/{name}") };
                self.read(&path, root.descend(folder)?.file(name)?).ok().map(decode)
            })
            .collect()
    }

    pub fn java_level(&self, path: &str) -> u8 {
        self.declared_java_level(path).unwrap_or(java::CURRENT_LEVEL)
    }

    pub fn declared_java_level(&self, path: &str) -> Option<u8> {
        let folder = folders_above(path).next().unwrap_or_default().to_owned();
        *self.levels.borrow_mut().entry(folder).or_insert_with(|| java::java_level(&self.build_files(path)))
    }

    /// Whether the file at `path` could import a class. What its module imports already tells
    /// the dependencies better than build files do, since those leave out transitive ones.
    pub fn can_import(&self, path: &str, class: &str) -> bool {
        let (module, is_test) = (self.module_of(path), java::is_test_path(path));
        let home = self.path_of_class(class);
        match &home {
            None if class.starts_with("java.") => return true,
            Some(home) if java::is_test_path(home) && !(is_test && self.module_of(home) == module) => {
                return false;
            }
            Some(home) if self.module_of(home) == module || self.build_files(path).is_empty() => return true,
            _ => {}
        }
        let proves = |import: &SmolStr| match &home {
            Some(home) => {
                self.path_of_class(import).is_some_and(|other| self.module_of(&other) == self.module_of(home))
            }
            None => import.strip_prefix(class).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')),
        };
        (self.java_files(module).into_iter())
            .filter(|(other, _)| self.module_of(other) == module && (is_test || !java::is_test_path(other)))
            .any(|(other, id)| self.imports(&other, id).iter().any(proves))
    }

    /// Whether a file names another copyright holder than the project's files do, as one does that
    /// was copied from a library.
    pub fn is_copied_in(&self, text: &str) -> bool {
        let Some(holder) = java::copyright_holder(text) else { return false };
        let holders = self.copyright_holders.get_or_init(|| {
            let files = self.java_files("");
            let sample = files.iter().step_by(files.len().div_ceil(COPYRIGHT_SAMPLE).max(1));
            sample
                .filter_map(|(path, id)| java::copyright_holder(&decode(self.read(path, *id).ok()?)))
                .collect()
        });
        let count = |name: &String| holders.iter().filter(|other| *other == name).count();
        count(&holder) <= 1
            && holders.iter().any(|other| count(other) >= (holders.len() * 3 / 4).max(COPYRIGHT_SAMPLE / 2))
    }

    /// The classes of one simple name that this project declares or imports.
    pub fn classes_called(&self, name: &str) -> BTreeSet<String> {
        let (file_name, mut found) = (format!("{name}.java"), BTreeSet::new());
        for (path, id) in self.java_files("") {
            if crate::repo::file_name(&path) == file_name
                && let Ok(file) = self.read(&path, id)
            {
                let package = Declarations::of_source(&decode(file)).package;
                found.extend((!package.is_empty()).then(|| format!("{package}.{name}")));
            }
            for import in self.imports(&path, id).iter() {
                found.extend(match import.strip_suffix(".*") {
                    Some(package) => super::jdk::has(package, name).then(|| format!("{package}.{name}")),
                    None => (java::simple_name(import) == name).then(|| import.to_string()),
                });
            }
        }
        found
    }

    fn imports(&self, path: &str, id: FileId) -> Arc<[SmolStr]> {
        let imports = |file| Outline::new(&decode(file)).imports().map(SmolStr::from).collect();
        self.memo.imports.try_get_or(id, || self.read(path, id).map(imports)).unwrap_or_default()
    }
}

impl Classpath for Project<'_> {
    fn has(&self, package: &str, name: &str) -> bool {
        !package.starts_with("java.") && self.locate(package, name).is_some()
    }

    fn summaries(&self, package: &str, name: &str) -> Option<Arc<Summaries>> {
        let (path, id) = self.locate(package, name)?;
        self.asked.borrow_mut().insert(body_key(name_key(name)));
        let read = || source_text(self.read(&path, id));
        self.memo.summaries.try_get_or(id, || read().map(|text| Arc::new(Summaries::of_source(text)))).ok()
    }

    fn source(&self, package: &str, name: &str) -> Option<String> {
        let (path, id) = self.locate(package, name)?;
        self.asked.borrow_mut().insert(body_key(name_key(name)));
        source_text(self.read(&path, id)).ok()
    }

    fn find(&self, package: &str, name: &str) -> Option<Arc<Declarations>> {
        let (path, id) = self.locate(package, name)?;
        // Most versions of a file differ only within its methods.
        let declared = |skeleton: String| {
            let key = FileId::new(&xxh3_128(skeleton.as_bytes()).to_le_bytes());
            self.memo.declarations.get_or(key, || Arc::new(Declarations::of_skeleton(skeleton)))
        };
        let read = || self.skeleton(&path, id).map(declared).ok_or(());
        Some(self.memo.declarations.try_get_or(id, read).unwrap_or_else(|()| declared(String::new())))
    }
}

/// The folders that hold a file, innermost first, ending with `""` for the root.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""])
}
