//! Recognizing a credential by its name, by its place, or by the text around it.

use crate::postgres::{catalogue, parse_bool};
use crate::quantity::split_digits;

/// A name that contains one of these, in any letter case and with any separators, names a credential.
const CREDENTIAL_WORDS: [&str; 16] = [
    "accesskey",
    "accountkey",
    "apikey",
    "authorization",
    "connectionstring",
    "credential",
    "passphrase",
    "passw",
    "privatekey",
    "pwd",
    "secret",
    "signature",
    "storagekey",
    "token",
    "userlist",
    "webhookurl",
];

/// So does one that ends in one of these words, after a separator.
const CREDENTIAL_ENDINGS: [&str; 6] = ["auth", "key", "pass", "pw", "salt", "sas"];

/// The options of a foreign server and the parameters of a plugin that are known to say only where something is.
const ADDRESSES: [&str; 6] = ["barmanObjectName", "dbname", "host", "port", "serverName", "sslmode"];

/// Whether `text` stands where the user chooses the name, which then says nothing of what it holds.
pub(crate) fn is_under_free_name(keys: &[&str], text: &str) -> bool {
    match keys {
        [.., "options", name, "value"] | [.., "plugins", _, "parameters", name] => !ADDRESSES.contains(name),
        [.., "plugin" | "pluginConfiguration", "parameters", name] => !ADDRESSES.contains(name),
        [.., "postgresql", "parameters", name] => is_custom_parameter(name) && !is_amount_or_switch(text),
        [above @ .., "value"] => above.iter().any(|key| matches!(*key, "env" | "httpHeaders")),
        [.., "containers" | "initContainers", _, "args" | "command"] | ["binaryData", ..] => true,
        ["data", key] => is_variable_name(key),
        _ => false,
    }
}

/// The way that environment variables are spelt, which a ConfigMap or a script may hold too.
fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

fn is_custom_parameter(name: &str) -> bool {
    name.split_once('.').is_some_and(|(prefix, _)| prefix != "pgaudit" && !catalogue::is_contrib_prefix(prefix))
}

fn is_amount_or_switch(text: &str) -> bool {
    let (digits, unit) = split_digits(text);
    (1..=6).contains(&digits.len()) && unit.len() <= 3 || parse_bool(text).is_some()
}

pub(crate) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

pub(crate) fn is_credential_flag(word: &str) -> bool {
    word.starts_with("--") && word.chars().all(is_word_character) && names_credential(word)
}

pub(crate) fn names_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let last_word = name.rsplit(['_', '-', '.']).next().filter(|last| last.len() < name.len());
    let letters = name.replace(['_', '-'], "");
    last_word.is_some_and(|last| CREDENTIAL_ENDINGS.contains(&last))
        || (name.ends_with("pass") && !matches!(&*name, "pass" | "bypass"))
        || CREDENTIAL_WORDS.iter().any(|word| letters.contains(word))
}

/// The offset and the length of a credential in `after`, the text that follows `word`.
pub(crate) fn credential_after(word: &str, after: &str) -> Option<(usize, usize)> {
    if let Some(address) = after.strip_prefix("://") {
        return credential_in_address(word, address).map(|(start, length)| ("://".len() + start, length));
    }
    if let ("PRIVATE", Some(pem)) = (word, after.strip_prefix(" KEY-----")) {
        let length =
            pem.find("-----END").map_or(pem.len(), |end| end + pem[end..].find('\n').unwrap_or(pem.len() - end));
        return Some((after.len() - pem.len(), length));
    }
    if (word == "Bearer" || is_credential_flag(word))
        && let Some(value) = after.strip_prefix(' ').filter(|value| !value.starts_with(['\'', '-']))
    {
        let bare = value.find(char::is_whitespace).unwrap_or(value.len());
        return Some((1, if value.starts_with('"') { quoted_length(value, '"') } else { bare }));
    }
    // A variable within JSON or YAML, or as a shell assigns it.
    let is_variable = word == "value" && after.trim_start_matches(['"', '\\']).starts_with(':')
        || is_variable_name(word) && after.starts_with('=');
    if !names_credential(word) && word != "sig" && !is_variable {
        return None;
    }
    let spaced = after.trim_start_matches(['"', '\\']).trim_start();
    // Any argument of `format` may be the one that fills this in.
    if let Some(arguments) = spaced.strip_prefix("%L") {
        return Some((after.len() - arguments.len(), arguments.find('\n').unwrap_or(arguments.len())));
    }
    let assigned = spaced.strip_prefix(['=', ':']).map(str::trim_start);
    let value = assigned.or_else(|| sql_operand(spaced)).unwrap_or(spaced);
    let literal = value.strip_prefix(['E', 'e']).or(value.strip_prefix("U&")).filter(|rest| rest.starts_with('\''));
    let value = literal.unwrap_or(value);
    let length = match value.chars().next()? {
        quote @ '\'' => quoted_length(value, quote),
        quote @ '"' if assigned.is_some() => quoted_length(value, quote),
        '$' if assigned.is_none() => dollar_quoted_length(value)?,
        '{' | '[' => return None,
        // The first word of such a header is only its scheme.
        _ if assigned.is_some() && word.eq_ignore_ascii_case("authorization") => {
            value.find(['\n', '"', '\'']).unwrap_or(value.len())
        }
        // With a colon and no quotes, this is as likely prose or a key with a map below it.
        _ if spaced.starts_with('=') || (assigned.is_some() && !spaced.starts_with(":\n")) => {
            value.find(char::is_whitespace).unwrap_or(value.len())
        }
        _ => return None,
    };
    Some((after.len() - value.len(), length))
}

/// The password in a URL, or the token that stands in a web address for both user and password.
fn credential_in_address(scheme: &str, address: &str) -> Option<(usize, usize)> {
    let address = address.split(char::is_whitespace).next()?;
    let authority = address.split('/').next()?;
    // What follows the colon is no port, so it is a password with a slash that was not escaped.
    let is_cut = !authority.contains(['@', '['])
        && authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let login = if is_cut { address } else { authority }.rsplit_once('@')?.0;
    match login.split_once(':') {
        Some((user, password)) => Some((user.len() + 1, password.len())),
        None => scheme.starts_with("http").then_some((0, login.len())),
    }
}

/// The literal in `SET name TO '…'`, `set_config('name', '…')` and `'PASSWORD ' || '…'`.
fn sql_operand(after_name: &str) -> Option<&str> {
    let rest = match after_name.split_at_checked(2)? {
        (to, rest) if to.eq_ignore_ascii_case("to") => rest,
        _ => {
            let rest = after_name.strip_prefix('\'')?.trim_start();
            let rest = rest.strip_prefix(',').or(rest.strip_prefix("||"))?.trim_start();
            rest.strip_prefix("quote_literal(").unwrap_or(rest)
        }
    };
    Some(rest.trim_start()).filter(|literal| literal.starts_with('\''))
}

/// Up to the quote that ends the word. Within it, quotes may be doubled or escaped, at several levels of nesting.
fn quoted_length(value: &str, quote: char) -> usize {
    let opening = value.len() - value.trim_start_matches(quote).len();
    let ends_here = |&(index, _): &(usize, &str)| {
        let (before, after) = (&value[..index], &value[index + 1..]);
        let run = before.len() - before.trim_end_matches(quote).len() + 1;
        let is_last = after.chars().next().is_none_or(|next| next.is_whitespace() || ";,)}]\"".contains(next));
        index >= opening && is_last && !before.ends_with('\\') && (run % 2 == 1 || opening > 1)
    };
    value.match_indices(quote).find(ends_here).map_or(value.len(), |(index, _)| index + 1)
}

fn dollar_quoted_length(value: &str) -> Option<usize> {
    let tag = &value[..value[1..].find('$')? + 2];
    Some(value[tag.len()..].find(tag).map_or(value.len(), |end| end + 2 * tag.len()))
}
