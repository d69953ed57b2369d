//! A file as text and as documents, with what keeps it from being either.

use std::path::Path;
use std::sync::Arc;

use super::{Files, MAX_FILE_SIZE, Unreadable};
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::yaml::{self, ParseError, Parsed, Problem, Source, Span};

pub(super) const STANDARD_INPUT: &str = "<stdin>";

pub static INVALID_YAML: Rule = Rule {
    id: "invalid-yaml",
    severity: Severity::Error,
    summary: "The text is not YAML that holds values",
    explanation: "A values file is a YAML or JSON map, in UTF-8 or in UTF-16 with a byte order mark. Several \
        documents in one file are merged in order.",
    wrong: "cluster:\n\tinstances: 2\n",
    right: "cluster:\n  instances: 2\n",
};

pub static DUPLICATE_KEY: Rule = Rule {
    id: "duplicate-key",
    severity: Severity::Error,
    summary: "A map has the same key twice",
    explanation: "Helm keeps the last one, so the first block is lost whole and without a word.",
    wrong: "cluster:\n  storage: {size: 100Gi}\n  storage: {storageClass: fast}\n",
    right: "cluster:\n  storage: {size: 100Gi, storageClass: fast}\n",
};

pub static INPUT_LIMIT: Rule = Rule {
    id: "input-limit",
    severity: Severity::Error,
    summary: "A file is too large, too deep, or expands too far",
    explanation: "A file may have 32 MiB and 128 levels of nesting, and its aliases may expand to 100,000 nodes and \
        16 MiB of text. The limits keep a damaged or hostile file from stalling a pipeline.",
    wrong: "x-a: &a [x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x]\n\
        x-b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n\
        x-c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]\n\
        x-d: [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]\n",
    right: "x-size: &size 20Gi\ncluster:\n  storage: {size: *size}\n",
};

#[derive(Debug, Clone)]
pub struct Text {
    pub source: Arc<Source>,
    /// Empty if there are findings, unless it was read past them.
    pub parsed: Parsed,
    /// Errors, all at places in the source.
    pub findings: Findings,
}

impl Text {
    pub fn read(files: &dyn Files, path: &Path) -> Result<Text, Unreadable> {
        Ok(Text::decode(name_of(path), &files.bytes(path)?))
    }

    /// For a file of another tool, where a duplicate key may be in a part that is not pgkube's.
    pub(super) fn decode_past_faults(path: &Path, bytes: &[u8]) -> Text {
        let mut text = Text::decode(name_of(path), bytes);
        if !text.findings.0.is_empty() && text.findings.0.iter().all(|finding| finding.rule.id == DUPLICATE_KEY.id) {
            text.parsed = yaml::parse_past_faults(&text.source).0;
        }
        text
    }

    pub fn decode(name: String, bytes: &[u8]) -> Text {
        let mut findings = Findings::default();
        let place = |source: &Source, at| Place::Text(source.span(at..at), yaml::Path::default());
        if bytes.len() > MAX_FILE_SIZE {
            let source = Source::new(name, "");
            findings.report(
                &INPUT_LIMIT,
                place(&source, 0),
                format!("the file is larger than {} MiB", MAX_FILE_SIZE >> 20),
            );
            return Text { source, parsed: Parsed::default(), findings };
        }
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Source::new(name, text);
        if is_malformed {
            let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            findings
                .report(&INVALID_YAML, place(&source, at), format!("the file is not valid {}", encoding.name()))
                .help("it may be in Latin-1 or another encoding: save it as UTF-8");
            return Text { source, parsed: Parsed::default(), findings };
        }
        Text::parse(source)
    }

    pub fn parse(source: Arc<Source>) -> Text {
        let mut findings = Findings::default();
        let parsed = yaml::parse(&source).unwrap_or_else(|errors| {
            errors.into_iter().for_each(|error| report(&source, error, &mut findings));
            Parsed::default()
        });
        Text { source, parsed, findings }
    }
}

fn name_of(path: &Path) -> String {
    if path == "-" { STANDARD_INPUT.into() } else { path.display().to_string() }
}

/// The parser blames a tab on the unquoted value before it.
fn blamed_tab(source: &Source, error: &ParseError) -> Option<Span> {
    let is_about_a_tab = matches!(&error.problem, Problem::Syntax(message) if message.ends_with("found a tab"));
    let first = is_about_a_tab.then(|| source.line_of(error.span.range().start) + 1)?;
    let mut lines = (first..).map_while(|line| source.line_range(line));
    lines.find_map(|line| {
        let rest = source.text[line.clone()].trim_start_matches(' ');
        rest.starts_with('\t').then(|| source.span(line.end - rest.len()..line.end - rest.len() + 1))
    })
}

fn report(source: &Source, mut error: ParseError, findings: &mut Findings) {
    error.span = blamed_tab(source, &error).unwrap_or(error.span);
    let place = Place::Text(error.span, error.path.clone());
    let line =
        source.line_range(source.position(error.span.range().start).line).map_or("", |range| &source.text[range]);
    let (rule, help) = match &error.problem {
        Problem::DuplicateKey { first } => {
            findings
                .report(&DUPLICATE_KEY, place, format!("`{}` is given twice", error.path))
                .on_key()
                .related(Place::Text(*first, error.path), "first given here")
                .help("join the two; Helm would use only the last");
            return;
        }
        Problem::TooDeep | Problem::AliasBudget => (&INPUT_LIMIT, None),
        Problem::ControlCharacter('\0') => {
            (&INVALID_YAML, Some("it may be UTF-16 without a byte order mark, or UTF-32: save it as UTF-8"))
        }
        Problem::ControlCharacter(_) => (&INVALID_YAML, Some("remove it, or write it as an escape in double quotes")),
        Problem::UnknownTag => {
            (&INVALID_YAML, Some("resolve it before pgkube reads the file, or quote text that starts with `!`"))
        }
        Problem::Syntax(_) if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) => {
            (&INVALID_YAML, Some("resolve the merge conflict"))
        }
        Problem::Syntax(_) if line.trim_start_matches(' ').starts_with('\t') => {
            (&INVALID_YAML, Some("indent with spaces"))
        }
        Problem::Syntax(_) if source.text.contains('\u{a0}') => (
            &INVALID_YAML,
            Some("the file has a no-break space, as text copied from a web page does: type a plain one"),
        ),
        Problem::Syntax(_) if line.starts_with("```") => {
            (&INVALID_YAML, Some("remove the Markdown fence around the YAML"))
        }
        Problem::Syntax(_) => {
            (&INVALID_YAML, Some("check the indentation, and quote text that holds `: ` or starts with a symbol"))
        }
    };
    findings.report(rule, place, error.problem.to_string()).help = help.map(str::to_owned);
}
