//! Flux's `postBuild`, which runs each object through `envsubst` unless that object opts out.

use super::repository::{File, Repository};
use super::stack::Stack;
use crate::input::Placeholder;
use crate::yaml::{Node, Span};

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// What substitution does to the objects that one release takes its values from.
#[derive(Default)]
pub(super) struct Substitution {
    has_variables: bool,
    has_opted_out: bool,
    /// Text that is no variable, and is changed all the same.
    mangled: Vec<Span>,
}

impl Substitution {
    /// `texts` are from `object`, which may also be a kustomization's generator.
    pub(super) fn add(&mut self, repository: &Repository<'_>, holder: &File, object: &Node, texts: &[(&str, Span)]) {
        let marks = ["metadata.labels", "metadata.annotations", "options.labels", "options.annotations"];
        if marks.iter().any(|marks| object.dig(marks).and_then(|it| it.get(SWITCH)?.as_str()) == Some("disabled")) {
            self.has_opted_out = true;
            return;
        }
        for &(text, at) in texts {
            if Placeholder::Variable.is_in(text) {
                self.has_variables = true;
            } else if (text.contains("$$") || text.contains("${"))
                && repository.kustomizations().substitutes_in(&holder.path)
            {
                self.mangled.push(at);
            }
        }
    }

    pub(super) fn mark(self, stack: &mut Stack) {
        if self.has_opted_out && !self.has_variables {
            stack.layers.unknowns.placeholders.retain(|form| *form != Placeholder::Variable);
        }
        for at in self.mangled {
            let help = "pipe the file through `flux envsubst`; or, if the text is meant as it stands, annotate the \
                object with `kustomize.toolkit.fluxcd.io/substitute: disabled`";
            stack.refuse(at, "Flux's `postBuild` rewrites the `$$` or `${` in this text", help);
        }
    }
}
