//! Which values an excerpt may show.

use crate::yaml::{Path, Step};

const KEY_WORDS: [&str; 10] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "credential",
    "accesskey",
    "storagekey",
    "connectionstring",
    "authdetails",
    "stringdata",
];
/// Free text, in which people do put credentials.
const FREE_KEY_ENDINGS: [&str; 8] = ["value", "sql", "query", "args", "command", "options", "conninfo", "patch"];
const TEXT_WORDS: [&str; 7] = ["passw", "secret", "token", "key=", "sig=", "pwd", "private key"];

/// It errs on the side of hiding: the line and column are still there to look the value up.
pub(super) fn may_be_credential(path: &Path, text: &str) -> bool {
    let keys = || {
        path.0.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.to_ascii_lowercase()),
            Step::Index(_) => None,
        })
    };
    let last = keys().next_back().unwrap_or_default();
    let has_generated_word = text.split(|it: char| !it.is_ascii_alphanumeric()).any(looks_generated);
    let text = text.to_ascii_lowercase();
    let is_of_secret_object = keys().any(|key| key == "data") && !keys().any(|key| key == "backups" || key == "backup");
    keys().any(|key| KEY_WORDS.iter().any(|word| key.contains(word)))
        || FREE_KEY_ENDINGS.iter().any(|ending| last.ends_with(ending))
        || is_of_secret_object
        || has_generated_word
        || TEXT_WORDS.iter().any(|word| text.contains(word))
        || last == "name" && text.contains('=')
        || text.split_once('@').is_some_and(|(login, rest)| login.contains(':') && !rest.starts_with("sha256:"))
        || text.contains("://") && text.contains(['@', '?'])
}

/// Whether a run of letters and digits is random, as keys and tokens are, and so no name that anyone chose.
pub fn looks_generated(run: &str) -> bool {
    let numbers = run.split(|it: char| !it.is_ascii_digit()).filter(|digits| !digits.is_empty()).count();
    let has_capitals = run.contains(|it: char| it.is_ascii_uppercase());
    let is_long_hex = run.len() >= 32 && run.bytes().all(|byte| byte.is_ascii_hexdigit());
    numbers >= 2 && (is_long_hex || has_capitals && run.len() >= 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_hidden_under_an_innocent_key() {
        for (path, text, is_hidden) in [
            ("cluster.labels.a", "x Zk3vQ9mTb7LpW2xR", true),
            ("cluster.labels.a", "0f3a9c1e5b7d2468ace013579bdf2468", true),
            ("cluster.annotations.podPatch", "[oops", true),
            ("cluster.env[0].name", "A=b", true),
            ("host", "me:b@old", true),
            ("cluster.imageName", "pg:latest@sha256:ab12", false),
            ("recovery.pitrTarget.backupID", "20260301T100000", false),
            ("fullnameOverride", "OrdersDatabaseForEurope2026", false),
        ] {
            assert_eq!(may_be_credential(&path.into(), text), is_hidden, "{text}");
        }
    }
}
