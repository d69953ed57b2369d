//! The address of a node within a tree.

use std::fmt;

use smol_str::SmolStr;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(SmolStr),
    Index(usize),
}

/// Written as `poolers[0].name`. A key that may hold a dot is added with [`Path::key`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(pub Vec<Step>);

impl Path {
    #[must_use]
    #[inline(never)]
    pub fn key(&self, key: impl AsRef<str>) -> Path {
        self.then(&[Step::Key(key.as_ref().into())])
    }

    #[must_use]
    pub fn index(&self, index: usize) -> Path {
        self.then(&[Step::Index(index)])
    }

    /// Appends a dotted path such as `storage.size`.
    #[must_use]
    #[inline(never)]
    pub fn join(&self, dotted: &str) -> Path {
        self.then(&Path::from(dotted).0)
    }

    #[must_use]
    #[inline(never)]
    pub fn then(&self, steps: &[Step]) -> Path {
        Path([&self.0, steps].concat())
    }

    /// The keys of `a.b.c`. On text this short it is several times faster than `str::split`.
    pub fn keys_in(dotted: &str) -> impl Iterator<Item = &str> {
        let mut rest = Some(dotted);
        std::iter::from_fn(move || {
            let (key, after) = Path::first_key_in(rest?);
            rest = after;
            Some(key)
        })
    }

    /// The first key of `a.b.c`, and the others.
    pub fn first_key_in(dotted: &str) -> (&str, Option<&str>) {
        match dotted.bytes().position(|byte| byte == b'.') {
            Some(dot) => (&dotted[..dot], Some(&dotted[dot + 1..])),
            None => (dotted, None),
        }
    }

    pub fn parent(&self) -> Option<Path> {
        self.0.split_last().map(|(_, steps)| Path(steps.to_vec()))
    }

    pub fn last_key(&self) -> Option<&str> {
        match self.0.last()? {
            Step::Key(key) => Some(key),
            Step::Index(_) => None,
        }
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn starts_with(&self, prefix: &Path) -> bool {
        self.0.starts_with(&prefix.0)
    }

    pub fn strip_prefix(&self, prefix: &Path) -> Option<&[Step]> {
        self.0.strip_prefix(prefix.0.as_slice())
    }

    /// Whether one of the two paths lies within the other.
    pub fn overlaps(&self, other: &Path) -> bool {
        self.starts_with(other) || other.starts_with(self)
    }
}

impl From<&str> for Path {
    fn from(dotted: &str) -> Self {
        let step = |part: &str| match part.strip_suffix(']').and_then(|index| index.parse().ok()) {
            Some(index) => Step::Index(index),
            None => Step::Key(part.into()),
        };
        Path(dotted.split(['.', '[']).filter(|part| !part.is_empty()).map(step).collect())
    }
}

impl From<String> for Path {
    fn from(dotted: String) -> Self {
        Path::from(dotted.as_str())
    }
}

impl From<&Path> for Path {
    fn from(path: &Path) -> Self {
        path.clone()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if position == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
