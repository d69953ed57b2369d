//! `pgkube argocd`: the command of the Argo CD plugin. It reads its arguments from the build environment.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Request;
use crate::cli::{Exit, output};
use crate::input::{Disk, Files};
use crate::report::objects_yaml;

#[derive(Deserialize)]
struct Parameter {
    name: String,
    string: Option<String>,
    array: Option<Vec<String>>,
    map: Option<IgnoredAny>,
}

/// The sidecar serves many repositories and teams, so a repository may name no file outside itself.
struct Repository(PathBuf);

pub(in crate::cli) fn run() -> Result<Exit> {
    let parameters: Option<Vec<Parameter>> =
        serde_json::from_str(variable("ARGOCD_APP_PARAMETERS").as_deref().unwrap_or("null"))
            .context("cannot read ARGOCD_APP_PARAMETERS")?;
    let mut request = Request::new(variable("ARGOCD_APP_NAMESPACE").as_deref());
    for Parameter { name, string, array, map } in parameters.unwrap_or_default() {
        ensure!(map.is_none(), "the parameter {name:?} must be a string or an array");
        request.set(&name, string.into_iter().chain(array.into_iter().flatten()))?;
    }
    let Some(objects) = request.render(&Repository::around_here()?)? else { return Ok(Exit::Findings) };
    output::product(&objects_yaml(&objects)).map(|()| Exit::Done)
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|text| !text.is_empty())
}

impl Repository {
    fn around_here() -> Result<Self> {
        let here = fs::canonicalize(".").context("cannot find the current folder")?;
        let path = PathBuf::from(variable("ARGOCD_APP_SOURCE_PATH").unwrap_or_default());
        // Argo CD unpacks the repository, or with `manifest-generate-paths` a part of it, into a folder with a random
        // name. So that is as far as the two paths end alike, and a link or `..` on the way only makes it less.
        let steps = path.components().rev().filter(|step| *step != Component::CurDir && path.is_relative());
        let depth = steps.zip(here.components().rev()).take_while(|(step, real)| step == real).count();
        Ok(Self(here.ancestors().nth(depth).unwrap_or(&here).to_owned()))
    }
}

impl Files for Repository {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let real = fs::canonicalize(path)?;
        if real.starts_with(&self.0) { Disk.read(&real) } else { Err(io::Error::other("it is outside the repository")) }
    }
}
