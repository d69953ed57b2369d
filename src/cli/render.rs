//! `pgkube render`.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, anyhow, bail};

use super::source::SourceArgs;
use super::{Exit, output};
use crate::input::Disk;
use crate::manifest::Object;
use crate::output_folder::{File, Update};
use crate::report::ObjectFormat;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The format of the manifests
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: ObjectFormat,
    /// Print only these objects
    #[arg(short, long, value_name = "KIND[/NAME]")]
    show_only: Vec<String>,
    /// Write a file for each object, with kustomizations, in place of pgkube's earlier output there
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "show_only"])]
    output_dir: Option<PathBuf>,
    /// Write nothing, and exit with 1 if the folder is not up to date
    #[arg(long, requires = "output_dir")]
    check: bool,
    /// Let the contents of Secrets be written to the folder
    #[arg(long, requires = "output_dir")]
    write_secrets: bool,
    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    match &args.output_dir {
        Some(folder) => write(args, folder),
        None => print(args),
    }
}

fn print(args: &Args) -> Result<Exit> {
    let is_matched: Vec<_> = args.show_only.iter().map(|_| AtomicBool::new(false)).collect();
    let is_shown = |object: &Object| {
        let matching = args.show_only.iter().zip(&is_matched).filter(|(selector, _)| selects(selector, object));
        args.show_only.is_empty() || matching.inspect(|(_, matched)| matched.store(true, Relaxed)).count() > 0
    };
    let fleet = args.source.fleet(&Disk)?;
    let outcome = fleet.compile(|_, mut compiled| {
        compiled.objects.retain(is_shown);
        let text = args.output.parts(&compiled.objects);
        if fleet.releases.len() == 1 {
            // The process is about to end, and freeing a large release takes a tenth of its run.
            std::mem::forget(compiled);
        }
        Ok(text)
    })?;
    output::diagnostics(&outcome.diagnostics);
    if outcome.has_errors() {
        return Ok(Exit::Findings);
    }
    if let Some((selector, _)) = args.show_only.iter().zip(&is_matched).find(|(_, matched)| !matched.load(Relaxed)) {
        bail!("no rendered object matches {selector}");
    }
    let parts = args.output.complete(outcome.products.into_iter().flatten().collect());
    parts.iter().try_for_each(|part| output::product(part))?;
    Ok(Exit::Done)
}

fn write(args: &Args, folder: &Path) -> Result<Exit> {
    let outcome = args.source.fleet(&Disk)?.compile(|planned, compiled| {
        let names = &compiled.release.context("a release without errors was not rendered")?.names;
        let secrets = compiled.objects.iter().filter(|object| holds_credentials(object) && !args.write_secrets);
        let files = compiled.objects.iter().map(|object| File::of(planned, names, object));
        Ok((Vec::from_iter(files), Vec::from_iter(secrets.map(|secret| secret.identity().to_string()))))
    })?;
    output::diagnostics(&outcome.diagnostics);
    if outcome.has_errors() {
        return Ok(Exit::Findings);
    }
    let (files, secrets): (Vec<_>, Vec<_>) = outcome.products.into_iter().unzip();
    if let [first, others @ ..] = secrets.concat().as_slice() {
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        output::failure(&anyhow!(
            "the contents of {first}{others} would be written to the folder, so nothing was; name an existing Secret \
             in the values, or add --write-secrets if the folder is encrypted or never committed"
        ));
        return Ok(Exit::Findings);
    }
    let update = Update::plan(folder, files.into_iter().flatten().collect(), args.source.is_whole_fleet())?;
    let lines = |what: &str, paths: &mut dyn Iterator<Item = PathBuf>| -> String {
        paths.map(|path| format!("{what} {}\n", path.display())).collect()
    };
    if !args.check {
        update.apply()?;
        output::remark(&lines("removed", &mut update.removed()));
        return Ok(Exit::Done);
    }
    let stale = lines("out of date:", &mut update.written()) + &lines("no longer rendered:", &mut update.removed());
    if stale.is_empty() {
        return Ok(Exit::Done);
    }
    output::remark(&stale);
    output::failure(&anyhow!("{} is stale; run the same command without --check", folder.display()));
    Ok(Exit::Findings)
}

fn holds_credentials(object: &Object) -> bool {
    let is_filled = |key| object.body.get(key).is_some_and(|data| !data.is_empty());
    object.kind() == "Secret" && object.group().is_empty() && (is_filled("data") || is_filled("stringData"))
}

fn selects(selector: &str, object: &Object) -> bool {
    let (kind, name) = selector.split_once('/').unwrap_or((selector, object.name()));
    kind.eq_ignore_ascii_case(object.kind()) && name == object.name()
}
