//! The bytes in a Secret's `data` and the like.

use base64::prelude::{BASE64_STANDARD, Engine};

/// As Go does, which passes over line breaks.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()
}
