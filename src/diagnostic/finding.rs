//! What a check reports.

use super::{Rule, Severity};
use crate::yaml::{Path, Span};

#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    /// A path in the native layout of the values. It need not be written.
    Values(Path),
    /// A path from the root of an object, which is given by its position in the list being checked.
    Object(usize, Path),
    /// Text that is in no tree, with the path that was being read.
    Text(Span, Path),
}

/// An edit with one possible meaning.
#[derive(Debug, Clone, PartialEq)]
pub enum Fix {
    /// The key at the finding's place belongs at this path, within the same tree.
    MoveTo(Path),
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// Never holds a credential. A values path in backticks is respelt as in the user's file.
    pub message: String,
    pub place: Place,
    /// A few words under the place.
    pub label: Option<String>,
    /// Whether the key is at fault, and not its value.
    pub on_key: bool,
    /// Whether the value is kept out of excerpts even if nothing marks it as a credential.
    pub hides_value: bool,
    /// The other sides of a cross-check, each with a label.
    pub related: Vec<(Place, String)>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Debug, Clone, Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    /// Marked as cold, so that the compiler moves each check's wording out of the way of a clean run.
    #[cold]
    pub fn report(&mut self, rule: &'static Rule, place: impl Into<Place>, message: impl Into<String>) -> &mut Finding {
        self.0.push_mut(Finding {
            rule,
            severity: rule.severity,
            message: message.into(),
            place: place.into(),
            label: None,
            on_key: false,
            hides_value: false,
            related: Vec::new(),
            help: None,
            fix: None,
        })
    }

    pub fn errors(&self) -> usize {
        self.0.iter().filter(|finding| finding.severity == Severity::Error).count()
    }
}

impl Finding {
    pub fn label(&mut self, label: impl Into<String>) -> &mut Self {
        self.label = Some(label.into());
        self
    }

    pub fn on_key(&mut self) -> &mut Self {
        self.on_key = true;
        self
    }

    pub fn related(&mut self, place: impl Into<Place>, label: impl Into<String>) -> &mut Self {
        self.related.push((place.into(), label.into()));
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    /// Lowers an error to a warning where it is `in_doubt`.
    pub fn warning_if(&mut self, in_doubt: bool) -> &mut Self {
        if in_doubt {
            self.severity = self.severity.min(Severity::Warning);
        }
        self
    }
}

impl Place {
    /// The position of the object that it is in.
    pub fn object(&self) -> Option<usize> {
        match self {
            Place::Object(position, _) => Some(*position),
            _ => None,
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Place::Values(path) | Place::Object(_, path) | Place::Text(_, path) => path,
        }
    }

    /// Another path in the same tree.
    #[must_use]
    pub fn with_path(&self, path: Path) -> Place {
        match self {
            Place::Values(_) => Place::Values(path),
            Place::Object(object, _) => Place::Object(*object, path),
            Place::Text(span, _) => Place::Text(*span, path),
        }
    }

    /// A dotted path further down.
    #[must_use]
    pub fn join(&self, dotted: &str) -> Place {
        self.with_path(self.path().join(dotted))
    }

    /// One key further down, which may hold dots.
    #[must_use]
    pub fn key(&self, key: &str) -> Place {
        self.with_path(self.path().key(key))
    }

    #[must_use]
    pub fn index(&self, index: usize) -> Place {
        self.with_path(self.path().index(index))
    }
}

impl<P: Into<Path>> From<P> for Place {
    fn from(path: P) -> Self {
        Place::Values(path.into())
    }
}

impl From<&Place> for Place {
    fn from(place: &Place) -> Self {
        place.clone()
    }
}
