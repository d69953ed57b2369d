//! File names, worked on as text, so that they also serve for files at another revision.

use std::path::{Component, Path, PathBuf};

/// Without `.`, and without `..` after a folder's name.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => _ = tidied.pop(),
            _ => tidied.push(part),
        }
    }
    tidied
}

/// `name` as the file at `path` means it.
pub(super) fn beside(path: &Path, name: &str) -> PathBuf {
    tidy(&folder_of(path).join(name))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The way from `folder` to `path`, both absolute, unless it leads over the root.
pub(super) fn seen_from(folder: &Path, path: &Path) -> PathBuf {
    let mut shared = folder.ancestors().enumerate().filter(|(up, above)| *up == 0 || above.parent().is_some());
    let way = shared.find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    let Some((up, down)) = way else { return path.to_owned() };
    let way = PathBuf::from_iter(std::iter::repeat_n(Component::ParentDir, up).chain(down.components()));
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

pub fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["yaml", "yml"].iter().any(|it| extension.eq_ignore_ascii_case(it)))
}

pub(super) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_shown_from_the_current_folder() {
        for (path, shown) in [("/a/b/c", "c"), ("/a/b", "."), ("/a/x/y", "../x/y"), ("/z/y", "/z/y")] {
            assert_eq!(seen_from("/a/b".as_ref(), path.as_ref()), Path::new(shown));
        }
    }
}
