//! A scalar keeps its text until a field's type says how to read it.

use smol_str::SmolStr;

#[derive(Debug, Clone)]
pub struct Scalar {
    pub text: SmolStr,
    /// Unquoted, so the text may also be read as a boolean or a number.
    pub plain: bool,
}

/// A scalar as Helm and kubectl read it, which is by YAML 1.1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Typed<'a> {
    Text(&'a str),
    Bool(bool),
    Int(i64),
    Float(f64),
}

impl Scalar {
    pub fn typed(&self) -> Typed<'_> {
        let text = self.text.as_str();
        if !self.plain {
            return Typed::Text(text);
        }
        match text {
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => Typed::Bool(true),
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => Typed::Bool(false),
            _ => number(text).unwrap_or(Typed::Text(text)),
        }
    }

    /// Whether it is an integer that reads the same as a number and as text, unlike `010` or `1e3`.
    pub fn is_decimal(&self) -> bool {
        matches!(self.typed(), Typed::Int(int) if int.to_string() == self.text)
    }

    /// An integer, also where it is written as `2.0` or `1e3`.
    pub fn integer(&self) -> Option<i64> {
        match self.typed() {
            Typed::Int(int) => Some(int),
            // By its shortest digits, as it is emitted and as kubectl sends it.
            Typed::Float(float) => float.to_string().parse().ok(),
            _ => None,
        }
    }
}

impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        self.typed() == other.typed()
    }
}

fn number(text: &str) -> Option<Typed<'static>> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let joined: SmolStr = text.chars().filter(|&c| c != '_').collect();
    let unsigned = joined.strip_prefix(['+', '-']).unwrap_or(&joined);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if !digits.starts_with(['+', '-'])
        && let Ok(int) = i64::from_str_radix(digits, radix)
    {
        return Some(Typed::Int(if joined.starts_with('-') { -int } else { int }));
    }
    joined.parse().ok().filter(|float: &f64| float.is_finite()).map(Typed::Float)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_scalars_read_as_in_helm() {
        for (text, typed) in [
            ("on", Typed::Bool(true)),
            ("N", Typed::Bool(false)),
            ("oN", Typed::Text("oN")),
            ("0700", Typed::Int(448)),
            ("0o700", Typed::Int(448)),
            ("089", Typed::Float(89.0)),
            ("-0x1F", Typed::Int(-31)),
            ("1_000", Typed::Int(1000)),
            ("1e6", Typed::Float(1e6)),
            ("3.10", Typed::Float(3.1)),
            ("--1", Typed::Text("--1")),
            ("+inf", Typed::Text("+inf")),
            ("8Gi", Typed::Text("8Gi")),
            ("12:30", Typed::Text("12:30")),
        ] {
            assert_eq!(Scalar { text: text.into(), plain: true }.typed(), typed, "{text}");
        }
    }
}
