//! Writes a tree as YAML that kubectl and every YAML 1.1 or 1.2 reader take for the same tree.

use std::fmt::Write;

use super::{Entry, Node, Typed, Value};

/// YAML readers look no further than 1024 characters for the colon of an implicit key.
const LONGEST_IMPLICIT_KEY: usize = 1000;
const TYPED_WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// One document, ending in a newline.
pub fn emit(node: &Node) -> String {
    let mut out = String::new();
    emit_into(&mut out, node);
    out
}

pub fn emit_into(out: &mut String, node: &Node) {
    match node.as_str() {
        // Block text has no indentation to stand in at the top.
        Some(text) if text.contains('\n') => out.extend([&quoted_if_needed(text), "\n"]),
        _ => write_node(out, node, 0),
    }
}

/// The text as a one-line scalar or key in block context.
pub fn quoted_if_needed(text: &str) -> String {
    let mut out = String::new();
    write_inline_text(&mut out, text, Holds::of(text));
    out
}

/// Writes from the current column, which is `indent` for a collection, through the end of the node's last line.
fn write_node(out: &mut String, node: &Node, indent: usize) {
    match &node.value {
        Value::Null => out.push_str("null\n"),
        Value::List(items) if items.is_empty() => out.push_str("[]\n"),
        Value::Map(map) if map.0.is_empty() => out.push_str("{}\n"),
        Value::List(items) => {
            for (position, item) in items.iter().enumerate() {
                pad(out, if position == 0 { 0 } else { indent });
                out.push_str("- ");
                write_node(out, item, indent + 2);
            }
        }
        Value::Map(map) => {
            for (position, entry) in map.0.iter().enumerate() {
                pad(out, if position == 0 { 0 } else { indent });
                write_entry(out, entry, indent);
            }
        }
        Value::Scalar(scalar) => match scalar.typed() {
            Typed::Text(text) => write_text(out, text, indent),
            Typed::Bool(flag) => out.push_str(if flag { "true\n" } else { "false\n" }),
            Typed::Int(int) => out.extend([itoa::Buffer::new().format(int), "\n"]),
            Typed::Float(float) => _ = writeln!(out, "{float}"),
        },
    }
}

fn write_text(out: &mut String, text: &str, indent: usize) {
    let holds = Holds::of(text);
    if holds.any(Holds::UNPRINTABLE) && fits_a_block(text) {
        return write_block(out, text, indent);
    }
    write_inline_text(out, text, holds);
    out.push('\n');
}

fn write_entry(out: &mut String, entry: &Entry, indent: usize) {
    let start = out.len();
    write_inline_text(out, &entry.key, Holds::of(&entry.key));
    if out.len() - start > LONGEST_IMPLICIT_KEY {
        out.insert_str(start, "? ");
        out.push('\n');
        pad(out, indent);
    }
    if entry.node.items().is_empty() && entry.node.entries().is_empty() {
        out.push_str(": ");
    } else {
        out.push_str(":\n");
        pad(out, indent + 2);
    }
    write_node(out, &entry.node, indent + 2);
}

fn pad(out: &mut String, width: usize) {
    const SPACES: &str = "                ";
    (0..width / SPACES.len()).for_each(|_| out.push_str(SPACES));
    out.push_str(&SPACES[..width % SPACES.len()]);
}

fn write_inline_text(out: &mut String, text: &str, holds: Holds) {
    if is_safe_bare(text, holds) {
        return out.push_str(text);
    }
    out.push('"');
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| Holds::byte(byte).any(Holds::UNPRINTABLE | Holds::QUOTING)) {
        out.push_str(&rest[..at]);
        let mut characters = rest[at..].chars();
        match characters.next().unwrap_or_default() {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            character if needs_escape(character) => _ = write!(out, "\\u{:04X}", character as u32),
            character => out.push(character),
        }
        rest = characters.as_str();
    }
    out.push_str(rest);
    out.push('"');
}

/// The kinds of byte in a text. One pass finds them, and most text has none.
#[derive(Clone, Copy)]
struct Holds(u8);

impl Holds {
    const SPACE: u8 = 1;
    const QUOTING: u8 = 2;
    /// Outside printable ASCII.
    const UNPRINTABLE: u8 = 4;

    fn of(text: &str) -> Holds {
        Holds(text.bytes().fold(0, |kinds, byte| kinds | Holds::byte(byte).0))
    }

    fn byte(byte: u8) -> Holds {
        static KINDS: [u8; 256] = {
            let mut kinds = [Holds::UNPRINTABLE; 256];
            let mut byte = b' ';
            while byte <= b'~' {
                kinds[byte as usize] = match byte {
                    b' ' => Holds::SPACE,
                    b'"' | b'\\' => Holds::QUOTING,
                    _ => 0,
                };
                byte += 1;
            }
            kinds
        };
        Holds(KINDS[usize::from(byte)])
    }

    fn any(self, kinds: u8) -> bool {
        self.0 & kinds != 0
    }
}

fn is_safe_bare(text: &str, holds: Holds) -> bool {
    let bytes = text.as_bytes();
    let (Some(first), Some(last)) = (bytes.first(), bytes.last()) else { return false };
    let ends_early = || text.contains(": ") || text.contains(" #");
    let is_typed = || bytes.len() <= 5 && TYPED_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    (first.is_ascii_alphabetic() || *first == b'/')
        && !matches!(last, b':' | b' ')
        && !(holds.any(Holds::UNPRINTABLE) || holds.any(Holds::SPACE) && ends_early() || is_typed())
}

fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

/// Trailing blanks are kept out of blocks too, since editors and Git hooks strip them from committed output.
fn fits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && !text.ends_with([' ', '\t'])
        && !text.contains(" \n")
        && !text.contains("\t\n")
        && !text.chars().any(|character| needs_escape(character) && !matches!(character, '\n' | '\t'))
}

fn write_block(out: &mut String, text: &str, indent: usize) {
    out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
    for line in text.lines() {
        pad(out, if line.is_empty() { 0 } else { indent });
        out.push_str(line);
        out.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{Source, parse};

    #[test]
    fn quotes_what_kubectl_would_retype() {
        for text in ["on", "N", "null", "~", "", "16", "1e6", "0700", "12:30", "a: b", "a #b", "a:", "a ", "<<", "-"] {
            assert_eq!(quoted_if_needed(text), format!("\"{text}\""));
        }
        assert_eq!(quoted_if_needed("host all all 10.0.0.0/8 md5"), "host all all 10.0.0.0/8 md5");
    }

    #[test]
    fn a_number_reads_back_as_the_same_json() {
        for text in ["2.0", "0.5", "-0.0", "000082222222000000000", "1.234567890123457e18", "1e19", "1e300"] {
            let read = parse(&Source::new("out", emit(&Node::plain(text)))).unwrap();
            assert_eq!(read.documents[0].to_json(), Node::plain(text).to_json(), "{text}");
        }
    }

    #[test]
    fn any_text_reads_back_as_key_item_and_value() {
        let long = "k".repeat(1100);
        let pieces = [
            "a", " ", "\n", "\t", "\r", ":", "#", "-", "---", "\"", "'", "\\", "|", ">", "{", "[", "&", "*", "!", "%",
            "on", "1", ".", "é", "\u{85}", "\u{7f}", "\0", "\u{2028}", "\u{FEFF}", "🐘", "<<", "? ", &long,
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let list = Value::List(vec![Node::text(&text), Node::from_iter([(&text, Node::text(&text))])]);
            let tree = Node::from_iter([(&text, Node::from(list))]);
            let read = parse(&Source::new("out", emit(&tree))).unwrap_or_else(|errors| panic!("{text:?}: {errors:?}"));
            assert_eq!(read.documents, [tree], "{text:?}");
        }
    }
}
