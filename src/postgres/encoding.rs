//! The names of character encodings.

/// Each line is an encoding and then its other names.
const SERVER: &str = "\
SQL_ASCII\nUTF8 Unicode\nMULE_INTERNAL\nEUC_CN\nEUC_JP\nEUC_JIS_2004\nEUC_KR\nEUC_TW\nKOI8R KOI8\nKOI8U
ISO_8859_5\nISO_8859_6\nISO_8859_7\nISO_8859_8\nLATIN1 ISO88591\nLATIN2 ISO88592\nLATIN3 ISO88593\nLATIN4 ISO88594
LATIN5 ISO88599\nLATIN6 ISO885910\nLATIN7 ISO885913\nLATIN8 ISO885914\nLATIN9 ISO885915\nLATIN10 ISO885916
WIN866 Windows866 ALT\nWIN874 Windows874\nWIN1250 Windows1250\nWIN1251 Windows1251 WIN\nWIN1252 Windows1252
WIN1253 Windows1253\nWIN1254 Windows1254\nWIN1255 Windows1255\nWIN1256 Windows1256\nWIN1257 Windows1257
WIN1258 Windows1258 ABC TCVN TCVN5712 VSCII";
const CLIENT_ONLY: &str = "\
BIG5 WIN950 Windows950\nGB18030\nGBK WIN936 Windows936\nJOHAB\nSHIFT_JIS_2004
SJIS Mskanji ShiftJIS WIN932 Windows932\nUHC WIN949 Windows949";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding {
    pub name: &'static str,
    /// Whether a database can be stored in it. The others are for clients only.
    pub on_server: bool,
}

/// Finds an encoding as PostgreSQL does, heeding only letters and digits: `utf-8` is `UTF8`.
pub fn lookup(name: &str) -> Option<Encoding> {
    // A release may say so for each of a thousand databases.
    if name == "UTF8" {
        return Some(Encoding { name: "UTF8", on_server: true });
    }
    spellings().find(|(spelling, _)| significant(spelling).eq(significant(name))).map(|(_, encoding)| encoding)
}

/// The database encoding that `name` is most likely a slip for.
pub fn nearest_name(name: &str) -> Option<&'static str> {
    let cleaned: String = significant(name).collect();
    // MySQL's `utf8mb4` and locales such as `en_US.UTF-8` are too far off for an edit distance.
    if cleaned.contains("utf8") {
        return Some("UTF8");
    }
    super::nearest(name, spellings().filter(|(_, encoding)| encoding.on_server).map(|(_, encoding)| encoding.name))
}

/// Every name, with the encoding that it stands for.
pub fn spellings() -> impl Iterator<Item = (&'static str, Encoding)> {
    let lines = SERVER.lines().map(|line| (line, true)).chain(CLIENT_ONLY.lines().map(|line| (line, false)));
    lines.flat_map(|(line, on_server)| {
        let name = line.split_once(' ').map_or(line, |(name, _)| name);
        line.split(' ').map(move |spelling| (spelling, Encoding { name, on_server }))
    })
}

fn significant(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignores_case_and_punctuation() {
        assert_eq!(lookup("utf-8"), Some(Encoding { name: "UTF8", on_server: true }));
        assert_eq!(lookup("ISO-8859-15"), Some(Encoding { name: "LATIN9", on_server: true }));
        assert_eq!(lookup("Shift_JIS"), Some(Encoding { name: "SJIS", on_server: false }));
        assert_eq!(lookup("utf8mb4"), None);
        assert_eq!(nearest_name("utf8mb4"), Some("UTF8"));
    }
}
