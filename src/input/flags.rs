//! Helm's five `--set` flags.

use std::ops::Range;
use std::sync::Arc;

use serde::de::IgnoredAny;

use super::{Files, Layers, MAX_FILE_SIZE, Text, Unreadable};
use crate::diagnostic::{Place, Rule, Severity};
use crate::yaml::{Node, Path, Scalar, Source, Span, Step, Value};

pub static INVALID_FLAG: Rule = Rule {
    id: "invalid-flag",
    severity: Severity::Error,
    summary: "A `--set` flag cannot be read or applied",
    explanation: "The grammar is Helm's: `PATH=VALUE` pairs parted by commas, `[N]` for a list item, `{a,b}` for a \
        list, and a backslash to make the next character plain. `--set-literal` takes one value with no escapes. What \
        Helm would drop or pad with nulls is refused.",
    wrong: "# pgkube render db -n prod --set poolers[1].name=ro\n",
    right: "# pgkube render db -n prod --set poolers[0].name=rw\n",
};

const MAX_KEYS: usize = 31;

/// In the order in which Helm applies them, wherever they stand on the command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SetKind {
    Json,
    Typed,
    String,
    File,
    Literal,
}

impl SetKind {
    fn flag(self) -> &'static str {
        match self {
            SetKind::Json => "--set-json",
            SetKind::Typed => "--set",
            SetKind::String => "--set-string",
            SetKind::File => "--set-file",
            SetKind::Literal => "--set-literal",
        }
    }
}

enum Failure {
    /// The message never quotes the argument, which may hold a credential.
    Invalid {
        at: Range<usize>,
        message: String,
    },
    Unreadable(Unreadable),
}

impl Layers {
    pub fn set(&mut self, kind: SetKind, argument: &str, files: &dyn Files) -> Result<(), Unreadable> {
        let source = Source::new(kind.flag(), argument);
        self.sources.add(source.clone());
        let mut reader = Reader { layers: self, source: &source, kind, files, at: 0 };
        match reader.pairs() {
            Ok(()) => {}
            Err(Failure::Unreadable(error)) => return Err(error),
            Err(Failure::Invalid { at, message }) => {
                _ = self.findings.report(&INVALID_FLAG, Place::Text(source.span(at), Path::default()), message);
            }
        }
        Ok(())
    }
}

struct Reader<'a> {
    layers: &'a mut Layers,
    source: &'a Arc<Source>,
    kind: SetKind,
    files: &'a dyn Files,
    at: usize,
}

impl Reader<'_> {
    fn pairs(&mut self) -> Result<(), Failure> {
        if self.kind == SetKind::Json && self.rest().trim_start().starts_with(['{', '[']) {
            let values = self.json()?;
            self.layers.add_node(values);
            return if self.rest().is_empty() { Ok(()) } else { Err(self.invalid("text follows the JSON object")) };
        }
        while !self.rest().is_empty() {
            let steps = self.path()?;
            let value = self.value()?;
            assign(&mut self.layers.tree, &steps, value)?;
            if !self.rest().is_empty() && !self.eat(',') {
                return Err(self.invalid("a comma must come before the next pair"));
            }
        }
        Ok(())
    }

    /// Reads through the `=`.
    fn path(&mut self) -> Result<Vec<(Step, Span)>, Failure> {
        let mut steps = Vec::new();
        for _ in 0..MAX_KEYS {
            let (key, span) = self.until(if self.kind == SetKind::Literal { "=[." } else { "=[.," });
            if key.is_empty() {
                return Err(self.invalid("a key is missing here"));
            }
            steps.push((Step::Key(key.into()), span));
            while self.eat('[') {
                let (digits, span) = self.until("]");
                let index = digits.parse().ok().filter(|_| steps.len() < 2 * MAX_KEYS && self.eat(']'));
                steps.push((
                    Step::Index(index.ok_or_else(|| self.invalid("a list index is a number from 0, in brackets"))?),
                    span,
                ));
            }
            if self.eat('=') {
                return Ok(steps);
            }
            if !self.eat('.') {
                return Err(self.invalid("expected PATH=VALUE; a comma within a value is written as \\,"));
            }
        }
        Err(self.invalid(&format!("a path has at most {MAX_KEYS} keys")))
    }

    fn value(&mut self) -> Result<Node, Failure> {
        let start = self.at;
        let kind = self.kind;
        match kind {
            SetKind::Json => self.json(),
            SetKind::Literal => self.scalar(""),
            _ if !self.eat('{') => self.scalar(","),
            _ => {
                let mut items = Vec::new();
                let mut is_closed = self.eat('}');
                while !is_closed {
                    items.push(self.scalar(",}")?);
                    is_closed = self.eat('}');
                    if !is_closed && !self.eat(',') {
                        return Err(self.invalid("the list has no closing }"));
                    }
                }
                Ok(Node { value: Value::List(items), span: self.source.span(start..self.at) })
            }
        }
    }

    fn scalar(&mut self, ends: &str) -> Result<Node, Failure> {
        let (text, span) = self.until(ends);
        let node = match self.kind {
            SetKind::Typed => typed(&text),
            SetKind::File => {
                let bytes = self.files.bytes(text.as_ref()).map_err(Failure::Unreadable)?;
                let content = String::from_utf8(bytes).ok().filter(|content| content.len() <= MAX_FILE_SIZE);
                let message = format!("the file must be UTF-8 text of at most {} MiB", MAX_FILE_SIZE >> 20);
                Node::text(content.ok_or(Failure::Invalid { at: span.range(), message })?)
            }
            _ => Node::text(text),
        };
        Ok(node.spanning(span))
    }

    /// serde_json finds where the value ends. The YAML reader then gives it positions and refuses duplicate keys.
    fn json(&mut self) -> Result<Node, Failure> {
        if self.rest().trim_start().starts_with(',') || self.rest().trim().is_empty() {
            return Ok(Node::default().spanning(self.until(",").1));
        }
        let mut values = serde_json::Deserializer::from_str(self.rest()).into_iter::<IgnoredAny>();
        // A number needs white space after it in a stream, which a comma is not.
        let length = match (values.next(), self.rest().split(',').next().unwrap_or_default()) {
            (Some(Ok(_)), _) => values.byte_offset(),
            (_, scalar) if serde_json::from_str::<IgnoredAny>(scalar).is_ok() => scalar.len(),
            _ => return Err(self.invalid("the value is not valid JSON")),
        };
        let text = Text::parse(Source::new(self.kind.flag(), &self.rest()[..length]));
        self.at += length;
        self.at = self.source.text.len() - self.rest().trim_start().len();
        self.layers.sources.add(text.source);
        self.layers.findings.0.extend(text.findings.0);
        Ok(text.parsed.documents.into_iter().next().unwrap_or_default())
    }

    /// Reads up to the first of `ends` that no backslash escapes.
    fn until(&mut self, ends: &str) -> (String, Span) {
        let start = self.at;
        let mut text = String::new();
        while let Some(character) = self.rest().chars().next().filter(|&character| !ends.contains(character)) {
            self.at += character.len_utf8();
            if character != '\\' || self.kind == SetKind::Literal {
                text.push(character);
            } else if let Some(escaped) = self.rest().chars().next() {
                self.at += escaped.len_utf8();
                text.push(escaped);
            }
        }
        (text, self.source.span(start..self.at))
    }

    fn eat(&mut self, expected: char) -> bool {
        let is_next = self.rest().starts_with(expected);
        self.at += usize::from(is_next);
        is_next
    }

    fn rest(&self) -> &str {
        &self.source.text[self.at..]
    }

    fn invalid(&self, message: &str) -> Failure {
        Failure::Invalid { at: self.at..self.at + 1, message: message.to_owned() }
    }
}

/// Helm types only booleans, null and plain integers. Boolean fields also take the words that files may use.
fn typed(text: &str) -> Node {
    let as_in_a_file = Node::from(Value::Scalar(Scalar { text: text.into(), plain: true }));
    let is_integer =
        text.parse::<i64>().is_ok() && (text == "0" || !text.trim_start_matches(['+', '-']).starts_with('0'));
    if text.eq_ignore_ascii_case("null") {
        Node::default()
    } else if is_integer || as_in_a_file.as_bool().is_some() {
        as_in_a_file
    } else {
        text.to_ascii_lowercase().parse::<bool>().map_or_else(|_| Node::text(text), Node::plain)
    }
}

fn assign(tree: &mut Node, steps: &[(Step, Span)], value: Node) -> Result<(), Failure> {
    let mut node = tree;
    let mut path = Path::default();
    for (step, span) in steps {
        let invalid = |message| Failure::Invalid { at: span.range(), message };
        if node.is_null() {
            let empty = if matches!(step, Step::Index(_)) { Value::List(Vec::new()).into() } else { Node::empty_map() };
            *node = empty.spanning(*span);
        }
        let found = node.describe();
        node = match (&mut node.value, step) {
            (Value::Map(map), Step::Key(key)) => {
                map.0.iter_mut().filter(|entry| entry.key == *key).for_each(|entry| entry.key_span = *span);
                map.slot(key, *span)
            }
            (Value::List(items), &Step::Index(index)) => {
                if index > items.len() {
                    return Err(invalid(format!(
                        "`{}` is not set, so the list would have a gap",
                        path.index(items.len())
                    )));
                }
                items.resize_with(items.len().max(index + 1), Node::default);
                &mut items[index]
            }
            (_, Step::Key(_)) => return Err(invalid(format!("`{path}` is {found}, so it has no keys"))),
            (_, Step::Index(_)) => return Err(invalid(format!("`{path}` is {found}, so it has no items"))),
        };
        path.0.push(step.clone());
    }
    *node = value;
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::input::Disk;

    fn set(kind: SetKind, argument: &str) -> Option<Json> {
        let mut layers = Layers::default();
        layers.set(kind, argument, &Disk).unwrap();
        (layers.findings.errors() == 0).then(|| layers.tree.to_json())
    }

    #[test]
    fn reads_as_helm_does() {
        for (kind, argument, tree) in [
            (
                SetKind::Typed,
                r"a=x\,y,a\.b=1,c\[0]=\{x},d=C:\dir,",
                json!({"a": "x,y", "a.b": 1, "c[0]": "{x}", "d": "C:dir"}),
            ),
            (
                SetKind::Typed,
                r#"a=b=c,b=,c="x",d= x ,e=[],f=x\"#,
                json!({"a": "b=c", "b": "", "c": "\"x\"", "d": " x ", "e": "[]", "f": "x"}),
            ),
            (
                SetKind::Typed,
                r"a={x\,y,1},b={},c[0][0]=tRue,c[1].d=NULL",
                json!({"a": ["x,y", 1], "b": [], "c": [[true], {"d": null}]}),
            ),
            (SetKind::Typed, "a=007,b=1.5,c=0,d=-5,e=~", json!({"a": "007", "b": "1.5", "c": 0, "d": -5, "e": "~"})),
            (SetKind::String, "a=null,b={1,true}", json!({"a": "null", "b": ["1", "true"]})),
            (
                SetKind::Json,
                r#"a={"b": [1]} ,c=2,d=,e="x,y",f=true,g=1"#,
                json!({"a": {"b": [1]}, "c": 2, "d": null, "e": "x,y", "f": true, "g": 1}),
            ),
            (SetKind::Json, r#"{"a": 1}"#, json!({"a": 1})),
            (SetKind::Literal, r"a.b[0]={x},y=\z", json!({"a": {"b": [r"{x},y=\z"]}})),
        ] {
            assert_eq!(set(kind, argument), Some(tree), "{argument}");
        }
    }

    #[test]
    fn refuses_what_helm_refuses_or_drops() {
        let deep = format!("{}a=1", "a.".repeat(31));
        for argument in [
            "a",
            "a=x,y",
            "a=1,,b=2",
            "a..b=1",
            "a.=1",
            "a={x",
            "=1",
            ".a=1",
            "a[0]",
            "a[2]=x",
            "a[-1]=x",
            "a=1,a.b=2",
            &deep,
        ] {
            assert_eq!(set(SetKind::Typed, argument), None, "{argument}");
        }
        for argument in ["[1]", "a={", "a=x", r#"a={"b":1,"b":2}"#, "{} {}"] {
            assert_eq!(set(SetKind::Json, argument), None, "{argument}");
        }
    }
}
