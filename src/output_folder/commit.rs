//! Writes an update so that neither a full disk nor an interrupt leaves a mix of two renders.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::TERM_SIGNALS;

use super::{Error, Update, at};

const DRAFTS: &str = ".pgkube-drafts-";

impl Update {
    /// A signal that asks the process to end takes effect when the folder is whole, so call this last.
    pub fn apply(&self) -> Result<(), Error> {
        let received = Arc::new(AtomicUsize::new(0));
        let signals = TERM_SIGNALS.iter().copied();
        #[cfg(unix)]
        let signals = signals.chain([signal_hook::consts::SIGHUP]);
        for signal in signals {
            signal_hook::flag::register_usize(signal, received.clone(), signal as usize).map_err(at(&self.folder))?;
        }
        let result = self.commit();
        match received.load(Ordering::SeqCst) {
            0 => result,
            signal => signal_hook::low_level::emulate_default_handler(signal as i32).map_err(at(&self.folder)),
        }
    }

    /// No file goes before all are in place, so even a run that is killed outright loses nothing.
    fn commit(&self) -> Result<(), Error> {
        self.remove_old_drafts()?;
        if !self.writes.is_empty() {
            let mut added = Vec::new();
            self.write_all(&mut added).inspect_err(|_| {
                added.iter().rev().for_each(|path| _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path)));
            })?;
        }
        for path in self.removed() {
            fs::remove_file(&path).map_err(at(&path))?;
            // This fails at the first folder that still holds something.
            _ = path.ancestors().skip(1).take_while(|above| *above != self.folder).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// All that takes room comes before the first file is replaced, and is listed in `added` to be taken back.
    fn write_all(&self, added: &mut Vec<PathBuf>) -> Result<(), Error> {
        make_folder(&self.folder, added)?;
        let drafts = tempfile::Builder::new().prefix(DRAFTS).tempdir_in(&self.folder).map_err(at(&self.folder))?;
        let moves = self.written().enumerate().map(|(index, path)| (drafts.path().join(index.to_string()), path));
        let moves = Vec::from_iter(moves);
        for ((draft, path), (_, text)) in moves.iter().zip(&self.writes) {
            fs::write(draft, text).map_err(at(path))?;
        }
        let (replaced, new): (Vec<_>, Vec<_>) = moves.into_iter().partition(|(_, path)| path.exists());
        for (draft, path) in new {
            make_folder(path.parent().unwrap_or(&self.folder), added)?;
            fs::rename(draft, &path).map_err(at(&path))?;
            added.push(path);
        }
        // From here on, a kustomization may list what was added.
        added.clear();
        replaced.iter().try_for_each(|(draft, path)| fs::rename(draft, path).map_err(at(path)))
    }

    /// Those of a run that was killed. They would be committed along with the rest.
    fn remove_old_drafts(&self) -> Result<(), Error> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut old = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFTS));
        old.try_for_each(|entry| fs::remove_dir_all(entry.path()).map_err(at(&entry.path())))
    }
}

fn make_folder(folder: &Path, added: &mut Vec<PathBuf>) -> Result<(), Error> {
    let missing = Vec::from_iter(folder.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.exists()));
    added.extend(missing.into_iter().rev().map(Path::to_owned));
    fs::create_dir_all(folder).map_err(at(folder))
}
