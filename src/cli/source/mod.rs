//! The arguments that say what to work on. Every command takes the same ones.

mod clashes;
mod fleet;
mod progress;

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};

use crate::diagnostic::has_errors;
use crate::input::fleet::{
    Found, Layer, Planned, Purpose, RELEASE_FILE, Selector, UNNAMED, ValuesFile, find, in_chart,
};
use crate::input::{Files, SetKind, Unreadable};
use crate::release::Identity;
pub(super) use fleet::{Fleet, Outcome};

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub(super) struct SourceArgs {
    /// With -f or --set, the release's name. Without, files and folders [default: pgkube.yaml]
    #[arg(value_name = "NAME | PATH")]
    pub targets: Vec<PathBuf>,
    /// The namespace of each release that names none
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// Only the releases of this name
    #[arg(long = "release", value_name = "[NAMESPACE/]NAME", value_delimiter = ',')]
    names: Vec<String>,
    /// Only the releases with these labels: tier=prod,site!=west. Given twice, either will do
    #[arg(short = 'l', long = "selector", value_name = "LABELS")]
    selectors: Vec<Selector>,
    /// A values file, or - for standard input. Later files win
    #[arg(short = 'f', long = "values", value_name = "FILE", allow_hyphen_values = true)]
    values: Vec<String>,
    /// An umbrella chart's folder: the values are the umbrella's, and go over its own
    #[arg(long, value_name = "FOLDER")]
    chart: Option<PathBuf>,
    /// Set values: a.b=1,c[0]=x,d={y,z}
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// Set values as text
    #[arg(long, value_name = "PATH=VALUE")]
    set_string: Vec<String>,
    /// Set values from JSON, or merge a JSON object
    #[arg(long, value_name = "PATH=JSON")]
    set_json: Vec<String>,
    /// Set values to the contents of files
    #[arg(long, value_name = "PATH=FILE")]
    set_file: Vec<String>,
    /// Set one value to text, with no escapes
    #[arg(long, value_name = "PATH=VALUE")]
    set_literal: Vec<String>,
}

impl SourceArgs {
    /// Whether the flags describe one release, as Helm's do.
    pub(super) fn has_values(&self) -> bool {
        !self.values.is_empty() || self.chart.is_some() || self.flags().next().is_some()
    }

    /// The selected releases. It is a failure if there are none, since empty output can prune everything.
    pub(super) fn fleet<'a>(&self, files: &'a dyn Files) -> Result<Fleet<'a>> {
        let fleet = self.selected(files, Purpose::Render)?;
        if fleet.releases.is_empty() && !has_errors(&fleet.diagnostics) {
            bail!("found no release of pgkube or the `cluster` chart; bare values need a name: NAME -f values.yaml");
        }
        Ok(fleet)
    }

    /// For an earlier state of the files, in which the releases may not exist yet.
    pub(super) fn fleet_or_none<'a>(&self, files: &'a dyn Files) -> Result<Fleet<'a>> {
        self.gather(files, Purpose::Render)
    }

    /// It is a failure if a name or a selector matches nothing.
    pub(super) fn selected<'a>(&self, files: &'a dyn Files, purpose: Purpose) -> Result<Fleet<'a>> {
        let fleet = self.gather(files, purpose)?;
        let unmatched = self.names.iter().find(|name| !fleet.releases.iter().any(|release| release.is_called(name)));
        match unmatched {
            _ if has_errors(&fleet.diagnostics) => Ok(fleet),
            Some(name) => bail!("no release that is selected is called {name}"),
            None if fleet.releases.is_empty() && self.is_selective() => bail!("no release matches the selector"),
            None => Ok(fleet),
        }
    }

    /// Whether the releases are all that the paths declare.
    pub(super) fn is_whole_fleet(&self) -> bool {
        !self.has_values() && !self.is_selective()
    }

    fn is_selective(&self) -> bool {
        !self.names.is_empty() || !self.selectors.is_empty()
    }

    fn gather<'a>(&self, files: &'a dyn Files, purpose: Purpose) -> Result<Fleet<'a>> {
        let Found { mut releases, mut bystanders, mut manifests, diagnostics } = self.find(files, purpose)?;
        for release in releases.iter_mut().chain(&mut bystanders) {
            release.identity.namespace = release.identity.namespace.take().or_else(|| self.given_namespace());
        }
        bystanders.extend(releases.extract_if(.., |release| !self.selects(release)));
        manifests.retain(|_| !self.is_selective());
        Ok(Fleet { files, purpose, releases, bystanders, manifests, diagnostics })
    }

    fn find(&self, files: &dyn Files, purpose: Purpose) -> Result<Found> {
        if !self.has_values() {
            let default = [RELEASE_FILE.into()];
            let found = find(files, if self.targets.is_empty() { &default } else { &self.targets }, purpose);
            return found.map_err(|error| match self.advice(&error) {
                Some(advice) => anyhow!("{error}: {}; {advice}", error.source),
                None => error.into(),
            });
        }
        // Nothing of a check is printed or applied, so it needs no name.
        let release = self.release((purpose == Purpose::Check).then_some(UNNAMED))?;
        let releases = match &self.chart {
            Some(folder) => in_chart(files, folder, &release)?,
            None => vec![release],
        };
        Ok(Found { releases, ..Found::default() })
    }

    /// For one who expects Helm's arguments.
    fn advice(&self, error: &Unreadable) -> Option<&'static str> {
        let is_word = |path: &PathBuf| *path == error.path && !path.to_string_lossy().contains(['.', '/']);
        match self.targets.as_slice() {
            _ if error.source.kind() != ErrorKind::NotFound => None,
            [] => Some("give NAME -f values.yaml, or files or folders, or start with `pgkube init`"),
            [only] if is_word(only) => {
                Some("if it is a release's name, add -f values.yaml, or select it with --release")
            }
            _ => None,
        }
    }

    fn selects(&self, release: &Planned) -> bool {
        (self.names.is_empty() || self.names.iter().any(|name| release.is_called(name)))
            && (self.selectors.is_empty() || self.selectors.iter().any(|selector| release.matches(selector)))
    }

    fn given_namespace(&self) -> Option<String> {
        self.namespace.clone().filter(|namespace| !namespace.is_empty())
    }

    /// The release that the flags describe. `unnamed` stands in for its name where that does not show.
    pub(super) fn release(&self, unnamed: Option<&str>) -> Result<Planned> {
        let name = match (self.targets.as_slice(), unnamed) {
            ([name], _) => name.to_string_lossy().into_owned(),
            ([], Some(name)) => name.to_owned(),
            ([], None) => bail!("name the release, as in: pgkube render NAME -f values.yaml"),
            _ => bail!(
                "with -f or --set there is one argument, the release's name, and no chart; each file needs its own -f"
            ),
        };
        let files = self.values.iter().flat_map(|list| file_names(list)).map(|path| Layer::File(ValuesFile::new(path)));
        let flags = self.flags().map(|(kind, argument)| Layer::Flag(kind, argument.clone()));
        let identity = Identity { name, namespace: self.given_namespace(), ..Identity::default() };
        Ok(Planned { identity, layers: files.chain(flags).collect(), ..Planned::default() })
    }

    fn flags(&self) -> impl Iterator<Item = (SetKind, &String)> {
        let kinds = [
            (SetKind::Json, &self.set_json),
            (SetKind::Typed, &self.set),
            (SetKind::String, &self.set_string),
            (SetKind::File, &self.set_file),
            (SetKind::Literal, &self.set_literal),
        ];
        kinds.into_iter().flat_map(|(kind, arguments)| arguments.iter().map(move |argument| (kind, argument)))
    }
}

/// As in Helm, a comma outside double quotes parts file names.
fn file_names(list: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let is_separator = move |character| {
        is_quoted ^= character == '"';
        character == ',' && !is_quoted
    };
    list.split(is_separator).map(|name| name.trim_matches('"')).filter(|name| !name.is_empty())
}
