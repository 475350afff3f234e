//! The `metadata.utfallsrum` tables. They are read from the manifests, and not from
//! `cargo metadata`, so that an error can name its line.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml_edit::{Item, de};
use utfallsrum_core::gate::{Policy, SurfaceKey};
use utfallsrum_scan::{EnumSurface, Selection};

use crate::toml_file::{TomlFile, name_below};

const TABLE: &str = "utfallsrum";
const DEFAULT_ALLOWLIST: &str = "utfallsrum-allow.toml";

/// The one setting that belongs to a package rather than to the workspace.
const GATE: &str = "gate";

/// A workspace's settings, with defaults for those that it leaves out.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The name of the workspace in reports and in the warehouse.
    pub name: String,
    /// How much proof a surface needs.
    pub policy: Policy,
    /// Globs, relative to the root, of the files that are off the surface.
    pub exclude: Vec<String>,
    /// The enums whose variants are surfaces.
    pub surfaces: Vec<EnumSurface>,
    /// The packages without `gate = false`.
    gated: BTreeSet<String>,
    /// The packages with `gate = false`.
    pub ungated: BTreeSet<String>,
    /// The allowlist's file, which need not exist.
    pub allowlist: PathBuf,
    /// The folder or URL of the warehouse, as written.
    pub warehouse: Option<String>,
}

impl Settings {
    /// Reads the settings. One that is misspelt or misplaced is an error, since ignoring it could
    /// make the gate more lenient than was meant.
    pub(super) fn read(metadata: &Metadata) -> Result<Self> {
        let root = metadata.workspace_root.as_std_path();
        let root_manifest = root.join("Cargo.toml");
        let manifest = Manifest::read(root, &root_manifest, true)?;

        let mut ungated = BTreeSet::new();
        for package in metadata.packages.iter().filter(|p| !p.metadata.is_null()) {
            let path = package.manifest_path.as_std_path();
            let is_gated = match path == root_manifest {
                true => manifest.is_gated(),
                false => Manifest::read(root, path, false)?.is_gated(),
            };
            if !is_gated {
                ungated.insert(package.name.to_string());
            }
        }

        let written = manifest.workspace.or(manifest.package).unwrap_or_default();
        let first = || metadata.packages.iter().min_by_key(|p| p.name.as_str());
        let package = metadata.root_package().or_else(first);
        let policy = written.policy();
        let name = (written.name.map(|name| name.0))
            .or_else(|| Some(package?.name.to_string()))
            .context("the workspace has no packages")?;
        Ok(Self {
            name,
            policy,
            exclude: written.exclude.into_iter().map(|glob| glob.0).collect(),
            surfaces: written.surface.into_iter().map(Into::into).collect(),
            gated: (metadata.packages.iter().map(|p| p.name.to_string()))
                .filter(|name| !ungated.contains(name))
                .collect(),
            ungated,
            allowlist: root.join(
                written
                    .allowlist
                    .as_ref()
                    .map_or(DEFAULT_ALLOWLIST, |it| &it.0),
            ),
            warehouse: written.warehouse.map(|place| place.0),
        })
    }

    /// What to look for in the sources of these packages.
    #[must_use]
    pub fn selection(&self, packages: &BTreeSet<String>) -> Selection {
        Selection {
            packages: packages.difference(&self.ungated).cloned().collect(),
            other_packages: self.gated.difference(packages).cloned().collect(),
            exclude: self.exclude.clone(),
            enums: self.surfaces.clone(),
        }
    }
}

/// The settings in the two sections of one manifest.
struct Manifest {
    workspace: Option<Written>,
    package: Option<Written>,
}

impl Manifest {
    fn is_gated(&self) -> bool {
        self.package.as_ref().and_then(|table| table.gate) != Some(false)
    }

    fn read(root: &Path, path: &Path, is_root: bool) -> Result<Self> {
        let name = name_below(root, path);
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
        let file = TomlFile::new(name, text);
        let document = file.parse()?;
        let of_workspace = settings_table(&file, document.get("workspace"))?;
        let of_package = settings_table(&file, document.get("package"))?;

        if let Some(key) = of_workspace.and_then(|item| item.as_table_like()?.key(GATE)) {
            let message = "`gate` belongs in a member's [package.metadata.utfallsrum]";
            return Err(file.error(key.span(), message));
        }
        if (!is_root || of_workspace.is_some())
            && let Some(table) = of_package.and_then(Item::as_table_like)
            && let Some((name, _)) = table.iter().find(|(name, _)| *name != GATE)
        {
            let message = format!(
                "a member sets only `gate`, not `{name}`; \
                 the other settings belong in the root's [workspace.metadata.utfallsrum]"
            );
            return Err(file.error(table.key(name).and_then(|key| key.span()), message));
        }
        let read = |item: Option<&Item>| {
            let value = item.and_then(|item| item.clone().into_value().ok());
            let written = value.map(|value| Written::deserialize(value.into_deserializer()));
            let place = |error: &de::Error| error.span().or_else(|| item?.span());
            (written.transpose()).map_err(|error| file.error(place(&error), error.message()))
        };
        Ok(Self {
            workspace: read(of_workspace)?,
            package: read(of_package)?,
        })
    }
}

/// The table `metadata.utfallsrum` of a section. A near miss of its name is an error.
fn settings_table<'a>(file: &TomlFile, section: Option<&'a Item>) -> Result<Option<&'a Item>> {
    let Some(metadata) = section.and_then(|section| section.get("metadata")?.as_table_like())
    else {
        return Ok(None);
    };
    for (name, _) in metadata.iter().filter(|(name, _)| *name != TABLE) {
        let bare = name.strip_prefix("cargo-").unwrap_or(name).to_lowercase();
        if strsim::damerau_levenshtein(&bare, TABLE) <= 2 {
            let message = format!("unknown table `{name}`; did you mean `{TABLE}`?");
            return Err(file.error(metadata.key(name).and_then(|key| key.span()), message));
        }
    }
    Ok(metadata.get(TABLE))
}

/// A table of settings as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[serde(expecting = "a table of settings")]
struct Written {
    name: Option<Text>,
    min_classes: Option<u32>,
    require_complete: Option<bool>,
    require_branches: bool,
    require_checked: bool,
    require_space: Option<Vec<Required>>,
    allowlist: Option<Text>,
    exclude: Vec<Glob>,
    surface: Vec<WrittenSurface>,
    warehouse: Option<Text>,
    gate: Option<bool>,
}

impl Written {
    fn policy(&self) -> Policy {
        let mut policy = Policy::default();
        policy.min_classes = self.min_classes.map_or(policy.min_classes, |n| n as usize);
        policy.require_complete = self.require_complete.unwrap_or(policy.require_complete);
        policy.require_branches = self.require_branches;
        policy.require_checked = self.require_checked;
        if let Some(required) = &self.require_space {
            policy.entry_points_need_space = required.contains(&Required::EntryPoints);
            policy.public_functions_need_space = required.contains(&Required::PubFn);
        }
        policy
    }
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Required {
    EntryPoints,
    PubFn,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `kind` and `enum`")]
struct WrittenSurface {
    kind: Kind,
    #[serde(rename = "enum")]
    path: Text,
    #[serde(default)]
    modes: Vec<Word>,
}

impl From<WrittenSurface> for EnumSurface {
    fn from(written: WrittenSurface) -> Self {
        Self {
            kind: written.kind.0,
            path: written.path.0,
            modes: written.modes.into_iter().map(|mode| mode.0).collect(),
        }
    }
}

/// Declares a string that is checked as it is read, so that a fault is reported at its line.
macro_rules! checked {
    ($name:ident, |$text:ident| $fault:expr) => {
        #[derive(Deserialize)]
        #[serde(try_from = "String")]
        struct $name(String);

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from($text: String) -> Result<Self, String> {
                let fault: Option<String> = $fault;
                fault.map_or(Ok(Self($text)), Err)
            }
        }
    };
}

checked!(Text, |text| (text.trim().is_empty())
    .then(|| "this setting cannot be blank".to_owned()));
checked!(Glob, |text| (globset::Glob::new(&text).err())
    .map(|error| error.to_string()));
checked!(Word, |text| word_fault(&text));
checked!(Kind, |text| word_fault(&text).or_else(|| built_in(&text)));

fn word_fault(text: &str) -> Option<String> {
    (!SurfaceKey::is_word(text))
        .then(|| format!("`{text}` cannot stand in a key; use letters, digits, `_`, `-` and `.`"))
}

fn built_in(kind: &str) -> Option<String> {
    (SurfaceKey::BUILT_IN_KINDS.contains(&kind))
        .then(|| format!("`{kind}` is a built-in kind; choose another name"))
}
