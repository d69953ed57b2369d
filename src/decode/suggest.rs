//! Where an unknown key probably belongs. Real files misplace keys far more often than they misspell them.

use std::sync::Arc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::{Schema, Shape};
use crate::yaml::{Node, Path, Step, Value};

const MISFIT: usize = 100;
/// How much worse the runner-up must be for the best place to have one possible meaning.
const CLEAR_LEAD: usize = 4;

pub(super) struct Suggestion {
    pub path: Path,
    pub is_certain: bool,
}

pub(super) fn place_for(schema: &Schema, unknown: &Path, node: &Node) -> Option<Suggestion> {
    let (parent, key) = (unknown.parent()?, folded(unknown.last_key()?));
    let places = schema.places.get_or_init(|| Places::of(schema));
    let mut found: Vec<_> = beside(schema.at(&parent)?, &parent, &key).chain(places.elsewhere(&parent, &key)).collect();
    for candidate in &mut found {
        candidate.cost += schema.at(&candidate.path).map_or(MISFIT, |field| misfit(node, field));
    }
    found.sort_by_key(|candidate| candidate.cost);
    let mut found = found.into_iter().filter(|candidate| candidate.cost < MISFIT);
    let best = found.next()?;
    let is_certain = best.is_close
        && is_only_misindented(unknown, &best.path)
        && (best.cost == 0 || found.next().is_none_or(|next| next.cost >= best.cost + CLEAR_LEAD));
    Some(Suggestion { path: best.path, is_certain })
}

/// In another section, or out of its list item, a key is about something else: a `retentionPolicy` under `recovery`
/// must not start to delete this cluster's backups.
fn is_only_misindented(unknown: &Path, place: &Path) -> bool {
    let (from, to) = (unknown.parent().unwrap_or_default(), place.parent().unwrap_or_default());
    let is_key = |step: &Step| matches!(step, Step::Key(_));
    to.starts_with(&from) || from.strip_prefix(&to).is_some_and(|climbed| climbed.iter().all(is_key))
}

/// The choice that `text` is a slip for.
pub(super) fn nearest<'a>(text: &str, choices: &'a [String]) -> Option<&'a String> {
    let distance = |choice: &String| strsim::damerau_levenshtein(&folded(text), &folded(choice));
    choices.iter().min_by_key(|choice| distance(choice)).filter(|choice| distance(choice) <= choice.len() / 4)
}

struct Candidate {
    path: Path,
    cost: usize,
    is_close: bool,
}

/// The keys of the same map that `key` may be a slip for.
fn beside(map: Shape<'_>, parent: &Path, key: &str) -> impl Iterator<Item = Candidate> {
    map.properties().filter_map(move |(name, _)| {
        let known = folded(name);
        let most_slips = (known.len() / 4).clamp(1, 3);
        let is_near = known.len().abs_diff(key.len()) <= most_slips;
        let (cost, is_close) = match is_near.then(|| strsim::osa_distance(&known, key)) {
            Some(slips) if slips <= most_slips => (slips, slips == 0 || slips == 1 && known.len() > 4),
            _ if key.len() > 3 && (known.contains(key) || key.contains(known.as_str())) => (5, false),
            _ => return None,
        };
        Some(Candidate { path: parent.key(name), cost, is_close })
    })
}

/// Every key of a schema and the map that holds it, with index 0 for any item. Of Kubernetes' types it has the top level.
pub(super) struct Places(HashMap<SmolStr, Vec<(Arc<Path>, SmolStr)>>);

impl Places {
    fn of(schema: &Schema) -> Places {
        let mut places = Places(HashMap::default());
        places.add(schema.root(), &mut Path::default());
        places
    }

    fn add(&mut self, shape: Shape<'_>, at: &mut Path) {
        if let Some(item) = shape.items() {
            return self.add(item, &mut at.index(0));
        }
        let is_own = shape.kubernetes_type().is_none();
        let mut holder = None;
        for (key, field) in shape.properties() {
            if is_own {
                at.0.push(Step::Key(key.into()));
                self.add(field, at);
                at.0.pop();
            }
            let holder = holder.get_or_insert_with(|| Arc::new(at.clone()));
            self.0.entry(folded(key)).or_default().push((holder.clone(), key.into()));
        }
    }

    /// The other maps that have this key. Of a list, only the item that holds `parent` is a place to look.
    fn elsewhere(&self, parent: &Path, key: &str) -> impl Iterator<Item = Candidate> {
        self.0.get(key).into_iter().flatten().filter_map(move |(holder, known)| {
            let holder = &holder.0;
            let is_same = |(a, b): &(&Step, &Step)| a == b || matches!((a, b), (Step::Index(_), Step::Index(_)));
            let shared = holder.iter().zip(&parent.0).take_while(is_same).count();
            let steps = holder.len() + parent.0.len() - 2 * shared;
            let is_reachable = holder[shared..].iter().all(|step| matches!(step, Step::Key(_)));
            let path = || Path([&parent.0[..shared], &holder[shared..]].concat()).key(known);
            (steps > 0 && is_reachable).then(|| Candidate { path: path(), cost: 2 * steps, is_close: true })
        })
    }
}

/// How badly the value suits the field.
fn misfit(node: &Node, field: Shape<'_>) -> usize {
    match (&node.value, field.type_name()) {
        (Value::Map(map), Some("object")) => {
            let is_strange = field.values().is_none() && map.0.iter().all(|entry| field.property(&entry.key).is_none());
            if is_strange && !map.0.is_empty() { CLEAR_LEAD + 1 } else { 0 }
        }
        (Value::Null, _) | (Value::List(_), Some("array")) => 0,
        // `pooler: {...}` of older charts became the list `poolers`.
        (Value::Map(_), Some("array")) => 3 * CLEAR_LEAD,
        (Value::Scalar(_), Some("object" | "array")) | (Value::Map(_) | Value::List(_), _) => MISFIT,
        (Value::Scalar(_), _) => 0,
    }
}

/// Letter case, separators and invisible characters make no difference to what was meant.
fn folded(key: &str) -> SmolStr {
    key.chars().filter(char::is_ascii_alphanumeric).map(|character| character.to_ascii_lowercase()).collect()
}
