//! Builds the located tree from parser events: anchors, merge keys, duplicate keys and limits.

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashMap;
use granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, StrInput, Tag};
use smol_str::SmolStr;

use super::{Entry, Map, Node, Path, Scalar, Source, Span, Step, Value};

pub const MAX_DEPTH: usize = 128;
pub const MAX_ALIASED_NODES: usize = 100_000;
pub const MAX_ALIASED_BYTES: usize = 16 << 20;
/// Each anchor keeps a copy of its node, so nested ones would multiply the file in memory.
const MAX_ANCHORED_NODES: usize = 10 * MAX_ALIASED_NODES;
/// Up to here, comparing each pair of keys is faster than sorting them.
const FEW_KEYS: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Parsed {
    pub documents: Vec<Node>,
    /// The nodes that some alias refers to.
    pub aliased: Vec<Span>,
    pub shadowed_merges: Vec<ShadowedMerge>,
}

/// A key above a `<<` that also has it. By the YAML rule the written key wins; in Helm the merge does.
#[derive(Debug, Clone)]
pub struct ShadowedMerge {
    pub path: Path,
    pub key: Span,
    pub merge: Span,
}

#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct ParseError {
    pub problem: Problem,
    pub span: Span,
    pub path: Path,
}

/// No message quotes the input, which may be a credential.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Syntax(String),
    #[error("the control character U+{:04X} is not allowed in YAML", u32::from(*.0))]
    ControlCharacter(char),
    #[error("this key is given twice")]
    DuplicateKey { first: Span },
    #[error("only the tags !!str, !!int, !!float, !!bool, !!null and !!binary are read")]
    UnknownTag,
    #[error("nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("aliases expand to more than {MAX_ALIASED_NODES} nodes or {} MiB", MAX_ALIASED_BYTES >> 20)]
    AliasBudget,
}

pub fn parse(source: &Source) -> Result<Parsed, Vec<ParseError>> {
    let (parsed, errors) = parse_past_faults(source);
    if errors.is_empty() { Ok(parsed) } else { Err(errors) }
}

/// There are documents beside the errors if those are only duplicate keys and unknown tags on collections.
pub fn parse_past_faults(source: &Source) -> (Parsed, Vec<ParseError>) {
    let mut options = Options::default();
    options.emit_comments = false;
    let mut builder = Builder {
        source,
        events: Parser::new_from_str_with_options(&source.text, options),
        path: Path::default(),
        open_entries: Vec::new(),
        anchors: HashMap::default(),
        anchored_nodes: 0,
        expanded: Size::default(),
        parsed: Parsed::default(),
        errors: Vec::new(),
    };
    if let Err(error) = builder.stream() {
        builder.errors.push(error);
        builder.parsed = Parsed::default();
    }
    (builder.parsed, builder.errors)
}

#[derive(Default, Clone, Copy)]
struct Size {
    nodes: usize,
    bytes: usize,
    depth: usize,
}

impl Size {
    fn of(node: &Node) -> Size {
        let mut size = Size::default();
        node.walk(&mut |path, node| {
            size.nodes += 1;
            size.bytes += node.as_str().map_or(0, str::len) + path.last_key().map_or(0, str::len);
            size.depth = size.depth.max(path.0.len());
        });
        size
    }
}

struct Builder<'a> {
    source: &'a Source,
    events: Parser<'a, StrInput<'a>>,
    path: Path,
    /// Those of the maps that have not ended yet. Each map then takes no more memory than it needs.
    open_entries: Vec<Entry>,
    /// `None` for one that is past the budget, which is a fault only once an alias refers to it.
    anchors: HashMap<usize, Option<(Node, Size)>>,
    anchored_nodes: usize,
    expanded: Size,
    parsed: Parsed,
    /// Faults after which reading can go on.
    errors: Vec<ParseError>,
}

impl<'a> Builder<'a> {
    fn stream(&mut self) -> Result<(), ParseError> {
        let is_control = |byte: u8| byte.is_ascii_control() && !matches!(byte, b'\t' | b'\n' | b'\r');
        // Unlike a search, a fold looks at many bytes at once.
        if self.source.text.bytes().fold(false, |found, byte| found | is_control(byte))
            && let Some(at) = self.source.text.bytes().position(is_control)
        {
            let character = char::from(self.source.text.as_bytes()[at]);
            return Err(self.error(Problem::ControlCharacter(character), self.source.span(at..at + 1)));
        }
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(()),
                (Event::StreamStart { .. } | Event::DocumentStart { .. }, _) => {}
                (Event::DocumentEnd { .. }, _) => self.anchors.clear(),
                (event, span) => {
                    let document = self.node(&event, span)?;
                    self.parsed.documents.push(document);
                }
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), ParseError> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, self.source.span(span.byte_range().unwrap_or_default()))),
            Some(Err(error)) => {
                let at = error.marker().byte_offset().unwrap_or_default();
                let problem = match error.kind() {
                    ErrorKind::RecursionLimitExceeded => Problem::TooDeep,
                    _ => Problem::Syntax(error.info()),
                };
                Err(self.error(problem, self.source.span(at..at + 1)))
            }
            None => Err(self.syntax("the text ends too early", self.source.span(usize::MAX..usize::MAX))),
        }
    }

    fn node(&mut self, event: &Event<'a>, span: Span) -> Result<Node, ParseError> {
        if self.path.0.len() > MAX_DEPTH {
            return Err(self.error(Problem::TooDeep, span));
        }
        if event.tag().is_some_and(|tag| tag.suffix_in_namespace(CORE_TAGS).is_none() && tag.original() != "!") {
            self.errors.push(self.error(Problem::UnknownTag, span));
        }
        let anchor = event.anchor_id();
        let node = match event {
            Event::Alias { anchor_id, .. } => self.alias(*anchor_id, span)?,
            Event::Scalar { value, style, tag, .. } => self.scalar(value, *style, tag.as_deref(), span)?,
            Event::SequenceStart { .. } => self.list(span)?,
            Event::MappingStart { .. } => self.map(span)?,
            _ => return Err(self.syntax("a value was expected", span)),
        };
        if let Some(id) = anchor {
            let is_affordable = self.anchored_nodes <= MAX_ANCHORED_NODES;
            let size = is_affordable.then(|| Size::of(&node));
            self.anchored_nodes += size.map_or(0, |size| size.nodes);
            let copy = size.filter(|size| size.nodes <= MAX_ALIASED_NODES).map(|size| (node.clone(), size));
            self.anchors.insert(id, copy);
        }
        Ok(node)
    }

    fn alias(&mut self, id: usize, span: Span) -> Result<Node, ParseError> {
        let Some(anchor) = self.anchors.get(&id) else {
            return Err(self.syntax("an alias must follow the end of its anchor, in the same document", span));
        };
        let Some((node, size)) = anchor else { return Err(self.error(Problem::AliasBudget, span)) };
        self.expanded.nodes += size.nodes;
        self.expanded.bytes += size.bytes;
        if self.expanded.nodes > MAX_ALIASED_NODES || self.expanded.bytes > MAX_ALIASED_BYTES {
            return Err(self.error(Problem::AliasBudget, span));
        }
        if self.path.0.len() + size.depth > MAX_DEPTH {
            return Err(self.error(Problem::TooDeep, span));
        }
        self.parsed.aliased.push(node.span);
        Ok(node.clone())
    }

    fn scalar(&self, text: &str, style: ScalarStyle, tag: Option<&Tag>, span: Span) -> Result<Node, ParseError> {
        let node = match tag.map(|tag| tag.suffix_in_namespace(CORE_TAGS).unwrap_or("str".into())).as_deref() {
            None if !matches!(style, ScalarStyle::Plain { .. }) => Node::text(text),
            None if matches!(text, "" | "~" | "null" | "Null" | "NULL") => Node::default(),
            None | Some("int" | "float" | "bool") => Value::Scalar(Scalar { text: text.into(), plain: true }).into(),
            Some("str" | "timestamp") => Node::text(text),
            Some("null") => Node::default(),
            Some("binary") => {
                let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok();
                let decoded = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
                Node::text(decoded.ok_or_else(|| self.syntax("!!binary must be base64 of UTF-8 text", span))?)
            }
            Some(_) => return Err(self.error(Problem::UnknownTag, span)),
        };
        Ok(node.spanning(span))
    }

    fn list(&mut self, start: Span) -> Result<Node, ParseError> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, end) => return Ok(Node { value: Value::List(items), span: start.to(end) }),
                (event, span) => items.push(self.child(Step::Index(items.len()), &event, span)?),
            }
        }
    }

    fn child(&mut self, step: Step, event: &Event<'a>, span: Span) -> Result<Node, ParseError> {
        self.path.0.push(step);
        let node = self.node(event, span)?;
        self.path.0.pop();
        Ok(node)
    }

    fn map(&mut self, start: Span) -> Result<Node, ParseError> {
        let first = self.open_entries.len();
        let mut merge = None;
        let end = loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break key_span;
            }
            if matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. }))) {
                merge = Some(self.open_entries.len() - first);
            }
            let key = self.key(&event, key_span)?;
            let (event, span) = self.next()?;
            let node = self.child(Step::Key(key.clone()), &event, span)?;
            self.open_entries.push(Entry { key, key_span, node });
        };
        let mut entries = self.open_entries.split_off(first);
        self.refuse_duplicates(&entries);
        if let Some(position) = merge {
            let merge = entries.remove(position);
            self.merge_into(&mut entries, position, merge)?;
        }
        Ok(Node { value: Value::Map(Map(entries)), span: start.to(end) })
    }

    fn key(&mut self, event: &Event<'a>, span: Span) -> Result<SmolStr, ParseError> {
        let written = event.scalar().map(|(text, _)| SmolStr::new(text));
        if let (Some(key), None, None) = (&written, event.anchor_id(), event.tag()) {
            return Ok(key.clone());
        }
        // A bare `{{ value }}` meant for a template engine is the usual cause.
        let not_text = |builder: &Self| builder.syntax("a key must be text; quote a value that starts with `{{`", span);
        if written.is_none() && !event.is_alias() {
            return Err(not_text(self));
        }
        let node = self.node(event, span)?;
        written.or_else(|| node.as_str().map(SmolStr::new)).ok_or_else(|| not_text(self))
    }

    fn refuse_duplicates(&mut self, entries: &[Entry]) {
        let is_first = |(at, entry): (usize, &Entry)| entries[..at].iter().all(|earlier| earlier.key != entry.key);
        if entries.len() <= FEW_KEYS && entries.iter().enumerate().all(is_first) {
            return;
        }
        let mut sorted: Vec<&Entry> = entries.iter().collect();
        sorted.sort_by_key(|entry| entry.key.as_str());
        for pair in sorted.windows(2).filter(|pair| pair[0].key == pair[1].key) {
            let problem = Problem::DuplicateKey { first: pair[0].key_span };
            self.errors.push(ParseError { problem, span: pair[1].key_span, path: self.path.key(&pair[1].key) });
        }
    }

    /// Adds the keys of `<<`, which stood at `position`, that the map lacks.
    fn merge_into(&mut self, entries: &mut Vec<Entry>, position: usize, merge: Entry) -> Result<(), ParseError> {
        let layers = match merge.node.value {
            Value::List(layers) => layers,
            _ => vec![merge.node],
        };
        let mut positions: HashMap<_, _> = entries.iter().zip(0..).map(|(entry, at)| (entry.key.clone(), at)).collect();
        for layer in layers {
            let Value::Map(map) = layer.value else {
                return Err(self.syntax("`<<` takes a map or a list of maps", merge.key_span));
            };
            for entry in map.0 {
                match positions.get(&entry.key) {
                    Some(&at) if at < position && entries[at].node != entry.node => {
                        let (path, key) = (self.path.key(&entry.key), entries[at].key_span);
                        self.parsed.shadowed_merges.push(ShadowedMerge { path, key, merge: merge.key_span });
                    }
                    Some(_) => {}
                    None => {
                        positions.insert(entry.key.clone(), entries.len());
                        entries.push(entry);
                    }
                }
            }
        }
        Ok(())
    }

    fn syntax(&self, message: &str, span: Span) -> ParseError {
        self.error(Problem::Syntax(message.to_owned()), span)
    }

    fn error(&self, problem: Problem, span: Span) -> ParseError {
        ParseError { problem, span, path: self.path.clone() }
    }
}

const CORE_TAGS: &str = "tag:yaml.org,2002:";

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    fn read(text: &str) -> Result<Json, String> {
        let parsed = parse(&Source::new("test", text)).map_err(|errors| errors[0].to_string())?;
        Ok(parsed.documents.iter().map(Node::to_json).collect())
    }

    #[test]
    fn reads_files_as_people_save_them() {
        for (text, documents) in [
            ("a: |\n  x", json!([{"a": "x\n"}])),
            ("a: |\r\n  x\r\n  y\r\nb: 1\r\n", json!([{"a": "x\ny\n", "b": 1}])),
            ("a: 1\r---\rb: 2\r", json!([{"a": 1}, {"b": 2}])),
            ("a:\n  b: 1\n\t\n\t# note\n  c:\t2\t# note\n", json!([{"a": {"b": 1, "c": 2}}])),
            ("%YAML 1.1\n--- {a: 1}\n...\nb: 2\n", json!([{"a": 1}, {"b": 2}])),
            ("{\n\t\"a\": \"\\/\\ud83d\\udc18\",\n}", json!([{"a": "/🐘"}])),
            ("on: 1\n010: 2\nnull: 3\n", json!([{"on": 1, "010": 2, "null": 3}])),
            ("a: !!str 1\nb: !!int '2'\nc: !!binary aGk=\n", json!([{"a": "1", "b": 2, "c": "hi"}])),
            ("a: &a {x: 1}\nb: {<<: [{x: 2, y: 2}, *a], y: 3}\n", json!([{"a": {"x": 1}, "b": {"x": 2, "y": 3}}])),
            ("# nothing\n", json!([])),
        ] {
            assert_eq!(read(text), Ok(documents), "{text:?}");
        }
    }

    #[test]
    fn an_anchor_past_the_budget_is_a_fault_only_when_it_is_used() {
        let large = format!("a: &a [{}]\n", "x,".repeat(MAX_ALIASED_NODES));
        assert!(read(&large).is_ok());
        assert!(read(&(large + "b: *a")).is_err_and(|error| error.contains("aliases expand")));
    }

    #[test]
    fn refuses_what_would_be_lost_or_misread() {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
        let bomb = format!("a0: &a0 x\n{}", (1..9).map(level).collect::<String>());
        for (text, message) in [
            ("a: 1\nb: 2\na: 3\n", "given twice"),
            ("a: {<<: {x: 1}, <<: {y: 1}}", "given twice"),
            ("a: !vault x", "only the tags"),
            ("a: &a [*a]", "alias"),
            ("a: &a 1\n---\nb: *a", "a"),
            ("a: 1\0", "U+0000"),
            ("a: {{ .Values.x }}", "must be text"),
            ("{\"a\": 1}\n{\"b\": 2}", ""),
            (&"[".repeat(100_000), "levels deep"),
            (&format!("{}{}", "[".repeat(131), "]".repeat(131)), "levels deep"),
            (&bomb, "aliases expand"),
        ] {
            assert!(read(text).is_err_and(|error| error.contains(message)), "{text:.40}: {:?}", read(text));
        }
    }
}
