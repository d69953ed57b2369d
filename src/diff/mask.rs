//! Keeping credentials out of a diff. Values are compared first and masked here, so that no writer can leak one.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::resource::{Id, Resource};
use crate::credentials::{
    credential_after, is_credential_flag, is_under_free_name, is_word_character, names_credential,
};
use crate::diagnostic::looks_generated;

const HIDDEN: &str = "(hidden)";
const HIDDEN_AND_CHANGED: &str = "(hidden, changed)";

/// The old and the new value of the field at `keys`, fit to show.
pub(super) fn mask_pair(id: &Id, keys: &[String], old: &Value, new: &Value) -> (Value, Value) {
    let keys: Vec<_> = keys.iter().map(String::as_str).collect();
    let masked = |value: &Value, mask: &'static str| {
        let mut value = value.clone();
        Masker::new(id, mask).value(&keys, &mut value);
        value
    };
    match (masked(old, HIDDEN), masked(new, HIDDEN)) {
        (old, same) if old == same => (old, masked(new, HIDDEN_AND_CHANGED)),
        different => different,
    }
}

/// `message` without the credentials of `resource`. The API server quotes the values that it refuses.
pub fn without_credentials(message: &str, resource: &Resource) -> String {
    let mut masker = Masker::new(&resource.id, HIDDEN);
    masker.value(&[], &mut resource.body.clone());
    let decoded = masker.hidden.iter().filter_map(|text| String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok());
    // A variable may hold a word that the message has for reasons of its own.
    let is_public = |text: &str| matches!(text, "true" | "false") || resource.id.to_string().contains(text);
    let mut credentials: Vec<_> = decoded.chain(masker.hidden.iter().cloned()).collect();
    credentials.retain(|text| text.len() > 3 && !is_public(text));
    credentials.sort_by_key(|text| std::cmp::Reverse(text.len()));
    let message =
        credentials.iter().fold(message.to_owned(), |message, credential| message.replace(credential, HIDDEN));
    masker.text(&message)
}

struct Masker {
    /// A Secret, or a Kind that makes one, such as an ExternalSecret.
    is_secret: bool,
    mask: &'static str,
    hidden: Vec<String>,
}

impl Masker {
    fn new(id: &Id, mask: &'static str) -> Self {
        Self { is_secret: id.kind.ends_with("Secret"), mask, hidden: Vec::new() }
    }

    fn value(&mut self, keys: &[&str], value: &mut Value) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Object(map) => {
                for (key, child) in map {
                    self.value(&[keys, &[key.as_str()]].concat(), child);
                }
            }
            Value::Array(items) => {
                let mut flag = None;
                for item in items {
                    let next_flag = item.as_str().filter(|text| text.starts_with("--")).map(str::to_owned);
                    // In a list of arguments, the flag before a value is its name.
                    let before = std::mem::replace(&mut flag, next_flag);
                    if let Some(flag) = before.filter(|before| flag.is_none() && is_credential_flag(before)) {
                        self.value(&[keys, &[flag.as_str()]].concat(), item);
                        continue;
                    }
                    let name = item["name"].as_str().map(str::to_owned);
                    self.value(&[keys, name.as_deref().as_slice()].concat(), item);
                }
            }
            scalar if self.is_credential(keys) || is_under_free_name(keys, scalar.as_str().unwrap_or("0")) => {
                self.hidden.push(scalar.as_str().map_or_else(|| scalar.to_string(), str::to_owned));
                *scalar = self.mask.into();
            }
            Value::String(text) => {
                let is_sql = keys.last().is_some_and(|key| key.ends_with("SQL") || *key == "sql");
                let shown = self.text(text);
                *text = if is_sql { self.literals(&shown) } else { shown };
            }
            Value::Number(_) => {}
        }
    }

    fn is_credential(&self, keys: &[&str]) -> bool {
        match keys {
            // Tools keep copies of a whole object in its annotations.
            ["data" | "stringData", ..] | ["metadata", "annotations", _] if self.is_secret => true,
            // A Secret that another object holds as a template.
            _ if keys.contains(&"stringData") => true,
            [.., "data" | "encryptedData", _] if self.is_secret => true,
            // An option, or a parameter of some other Kind.
            [.., name, "value"] => names_credential(name) || name.ends_with("KEY"),
            // These hold the name of a Secret, or a choice.
            [.., key] if key.ends_with("Secret") && keys.contains(&"certificates") => false,
            [.., "secretName" | "password_encryption"] => false,
            [.., key] => names_credential(key),
            [] => false,
        }
    }

    /// Masks SQL from its first quote to its last, which no escape or comment can get out of step.
    fn literals(&mut self, sql: &str) -> String {
        match sql.find('\'').zip(sql.rfind('\'')).filter(|(first, last)| first < last) {
            Some((first, last)) => {
                self.hidden.push(sql[first..=last].to_owned());
                [&sql[..first], self.mask, &sql[last + 1..]].concat()
            }
            None => sql.to_owned(),
        }
    }

    /// Masks what follows `password=`, SQL's `PASSWORD` and the like, the password in a URL, and random words.
    fn text(&mut self, text: &str) -> String {
        let (mut shown, mut rest) = (String::new(), text);
        while let Some(start) = rest.find(is_word_character) {
            let end =
                rest[start..].find(|character| !is_word_character(character)).map_or(rest.len(), |end| start + end);
            let (word, after) = (&rest[start..end], &rest[end..]);
            let (skipped, length) = credential_after(word, after).unwrap_or((0, 0));
            shown.push_str(&rest[..start]);
            if word.split(['_', '-']).any(looks_generated) && !shown.ends_with("@sha256:") {
                self.hidden.push(word.to_owned());
                shown.push_str(self.mask);
            } else {
                shown.push_str(word);
            }
            shown.push_str(&after[..skipped]);
            if length > 0 {
                self.hidden.push(after[skipped..skipped + length].to_owned());
                shown.push_str(self.mask);
            }
            rest = &after[skipped + length..];
        }
        shown + rest
    }
}
