//! What the name of an image says.

use crate::quantity::split_digits;

/// The tag of an image reference, which may also have a registry port and a digest.
pub fn image_tag(image: &str) -> Option<&str> {
    let name = image.split_once('@').map_or(image, |(name, _)| name);
    name.rsplit('/').next()?.split_once(':').map(|(_, tag)| tag).filter(|tag| !tag.is_empty())
}

/// The major version that the operator reads from an image's tag.
pub fn image_major(image: &str) -> Option<u32> {
    let (major, rest) = split_digits(image_tag(image)?);
    let has_valid_minor =
        rest.strip_prefix('.').is_none_or(|minor| minor.starts_with(|first: char| first.is_ascii_digit()));
    major.parse().ok().filter(|_| has_valid_minor)
}

/// The word of a tag that marks those of CloudNativePG's images which have no Barman.
pub fn lean_variant(tag: &str) -> Option<&str> {
    tag.split('-').find(|word| matches!(*word, "minimal" | "standard"))
}

/// False only for what no container runtime parses. The length of a digest is not looked at.
pub fn is_image_reference(image: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-');
    let (name, digest) = image.split_once('@').unwrap_or((image, ":"));
    let (host, rest) = name.split_once('/').unwrap_or(("host", name));
    let (path, tag) = rest.split_once(':').unwrap_or((rest, "latest"));
    let is_host =
        !host.ends_with(':') && !host.is_empty() && host.bytes().all(|it| is_plain(it) || b":[]".contains(&it));
    let is_part = |part: &str| !part.is_empty() && part.bytes().all(|it| is_plain(it) && !it.is_ascii_uppercase());
    digest.contains(':')
        && is_host
        && path.split('/').all(is_part)
        && (1..=128).contains(&tag.len())
        && tag.bytes().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_major_is_the_start_of_the_tag() {
        for (image, major) in [
            ("postgres:17rc1", Some(17)),
            ("ghcr.io/x/postgis:16-3.4", Some(16)),
            ("registry.example.com:5000/pg:16.4-bookworm@sha256:ab12", Some(16)),
            ("registry.example.com:5000/pg", None),
            ("ghcr.io/x/pg@sha256:1612", None),
            ("ghcr.io/x/pg:pg16", None),
            ("ghcr.io/x/pg:16.x", None),
        ] {
            assert_eq!(image_major(image), major, "{image}");
        }
    }

    #[test]
    fn a_reference_is_a_host_a_path_and_a_tag() {
        for image in ["pg", "Registry:5000/a/b_c:17.5-B@sha256:ab12", "[::1]:5000/pg:17", "a.b/pg@sha256:ab12"] {
            assert!(is_image_reference(image), "{image}");
        }
        for image in [
            "https://a.b/pg:17",
            "a.b/Team/pg:17",
            "a.b//pg:17",
            "pg:17 ",
            "pg:",
            "pg:17+1",
            "pg:17@ab12",
            "a.b/pg:17:1",
        ] {
            assert!(!is_image_reference(image), "{image}");
        }
    }
}
