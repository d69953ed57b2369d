//! The `{{ }}` expressions of an ApplicationSet: parameters, and the few Go template functions that pick among them.

use crate::yaml::{Node, Value};

const MOST_PARENTHESES: usize = 16;

/// Expands the texts and the keys of a tree. What was text stays text.
pub(super) fn fill(node: &mut Node, parameters: &Node, is_go: bool) {
    match &mut node.value {
        Value::Scalar(scalar) if scalar.text.contains("{{") => {
            (scalar.text, scalar.plain) = (expand(&scalar.text, parameters, is_go).into(), false);
        }
        Value::List(items) => items.iter_mut().for_each(|item| fill(item, parameters, is_go)),
        Value::Map(map) => {
            for mut entry in std::mem::take(&mut map.0) {
                fill(&mut entry.node, parameters, is_go);
                if entry.key.contains("{{") {
                    entry.key = expand(&entry.key, parameters, is_go).into();
                }
                map.put(entry);
            }
        }
        _ => {}
    }
}

/// By its name without Go templates, where the keys of a nested one are joined by dots.
pub(super) fn parameter<'a>(parameters: &'a Node, name: &str) -> Option<&'a Node> {
    let step = |node: &'a Node, key: &str| node.get(key).or_else(|| node.items().get(key.parse::<usize>().ok()?));
    let below = |(at, _)| parameter(step(parameters, &name[..at])?, &name[at + 1..]);
    step(parameters, name).or_else(|| name.match_indices('.').find_map(below))
}

/// As Go prints it, to which every number is a float. `None` where that may be an exponent or another base.
pub(super) fn printed(value: &Node) -> Option<String> {
    let scalar = value.as_scalar()?;
    let (text, digits) = (scalar.text.as_str(), scalar.text.trim_start_matches(['+', '-']));
    let is_numeric = scalar.plain && digits.starts_with(|first: char| first.is_ascii_digit());
    match (value.as_bool().filter(|_| scalar.plain), text.parse::<f64>().ok().filter(|_| is_numeric)) {
        (Some(flag), _) => Some(flag.to_string()),
        (_, Some(number)) => {
            let is_octal = digits.len() > 1 && digits.starts_with('0') && !digits.contains('.');
            (!is_octal && (number == 0.0 || (1e-4..1e6).contains(&number.abs()))).then(|| number.to_string())
        }
        _ => Some(text.to_owned()),
    }
}

/// As a part of an object's name.
pub(super) fn normalised(name: &str) -> String {
    let name = name.to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "-");
    name.trim_matches(['-', '.']).to_owned()
}

/// An expression that cannot be worked out stays, and so remains an unknown.
fn expand(text: &str, parameters: &Node, is_go: bool) -> String {
    let mut parts = text.split("{{");
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let value = part.split_once("}}").and_then(|(expression, rest)| {
            let value = match is_go {
                true => evaluate(expression, parameters),
                false => parameter(parameters, expression.trim()).cloned(),
            };
            Some(printed(&value?)? + rest)
        });
        expanded += &value.unwrap_or_else(|| ["{{", part].concat());
    }
    expanded
}

fn evaluate(expression: &str, parameters: &Node) -> Option<Node> {
    let mut reader = Reader { rest: expression, parameters };
    let value = (expression.matches('(').count() <= MOST_PARENTHESES).then(|| reader.pipeline())?;
    value.filter(|_| reader.rest.trim().is_empty())
}

struct Reader<'a> {
    rest: &'a str,
    parameters: &'a Node,
}

impl<'a> Reader<'a> {
    fn pipeline(&mut self) -> Option<Node> {
        let mut value = self.command(None)?;
        while self.eat('|') {
            value = self.command(Some(value))?;
        }
        Some(value)
    }

    fn command(&mut self, piped: Option<Node>) -> Option<Node> {
        if !self.rest.trim_start().starts_with(char::is_alphabetic) {
            return self.operand().filter(|_| piped.is_none());
        }
        let function = self.word();
        let mut arguments = Vec::new();
        while !self.rest.trim().is_empty() && !self.rest.trim_start().starts_with(['|', ')']) {
            arguments.push(self.operand()?);
        }
        arguments.extend(piped);
        call(function, &arguments)
    }

    fn operand(&mut self) -> Option<Node> {
        if self.eat('(') {
            return self.pipeline().filter(|_| self.eat(')'));
        }
        if self.eat('"') {
            let (text, rest) = self.rest.split_once('"').filter(|(text, _)| !text.contains('\\'))?;
            self.rest = rest;
            return Some(Node::text(text));
        }
        let word = self.word();
        match word.strip_prefix('.') {
            Some("") => Some(self.parameters.clone()),
            // Without parameters, as under a generator that was not run, even a default is not known to apply.
            Some(_) if self.parameters.entries().is_empty() => None,
            Some(path) => Some(self.parameters.dig(path).cloned().unwrap_or_default()),
            None => word.parse::<i64>().ok().map(Node::plain),
        }
        .filter(|value| value.as_map().is_none_or(|map| !map.0.is_empty()))
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let word;
        (word, self.rest) = text.split_at(text.find([' ', '\n', '|', '(', ')']).unwrap_or(text.len()));
        word
    }

    fn eat(&mut self, expected: char) -> bool {
        self.rest.trim_start().strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }
}

fn call(function: &str, arguments: &[Node]) -> Option<Node> {
    let descend = |from: &Node, keys: &[Node]| {
        let step = |node: Node, key: &Node| {
            let item = || node.items().get(key.as_str()?.parse::<usize>().ok()?);
            node.get(key.as_str()?).or_else(item).cloned()
        };
        keys.iter().try_fold(from.clone(), step)
    };
    Some(match (function, arguments) {
        ("default", [default, value]) => {
            let is_plain = value.as_scalar().is_some_and(|it| it.plain);
            let is_zero = is_plain && matches!(printed(value).as_deref(), Some("0" | "false"));
            (if value.is_empty() || is_zero { default } else { value }).clone()
        }
        ("dig", [keys @ .., default, from]) => descend(from, keys).unwrap_or_else(|| default.clone()),
        ("index", [from, keys @ ..]) => descend(from, keys).unwrap_or_default(),
        ("toString", [value]) => Node::text(printed(value)?),
        ("normalize", [value]) => Node::text(normalised(value.as_str()?)),
        ("lower", [value]) => Node::text(value.as_str()?.to_lowercase()),
        ("quote", [value]) => Node::text(serde_json::to_string(&printed(value)?).ok()?),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_cannot_be_worked_out_stays() {
        let parameters = Node::from(&json!({"name": "db", "path": {"segments": ["a", "b"]}, "size": 0}));
        for (text, is_go, expected) in [
            ("{{name}}-{{ name }}-{{other}}", false, "db-db-{{other}}"),
            (r#"{{ default .name (dig "namespace" "" .) }}"#, true, "db"),
            (r#"{{ .size | default 3 | quote }}/{{ index .path.segments 1 }}"#, true, "\"3\"/b"),
            (
                "{{ .other }} {{- if .name }} {{ sha1sum .name }} {{",
                true,
                "{{ .other }} {{- if .name }} {{ sha1sum .name }} {{",
            ),
        ] {
            assert_eq!(expand(text, &parameters, is_go), expected);
        }
    }
}
