//! What a file's content says about the secrets in it.

use super::values::is_random;
use super::{Credentials, dotenv, shapes};

pub(crate) fn starts_private_key(head: &[u8]) -> bool {
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    first_line.starts_with(b"-----BEGIN ")
        && memchr::memmem::find(first_line, b"PRIVATE KEY").is_some()
}

/// Whether a secret file holds a credential, and not only settings or placeholders.
pub(crate) fn holds_credential(bytes: &[u8], is_dotenv: bool) -> bool {
    let text = dotenv::decode(bytes);
    // What is not text is a key store, or cannot be told.
    text.contains('\0')
        || !Credentials::parse([text.as_str()]).is_empty()
        || !is_dotenv
            && (!shapes::find(&text).is_empty() || text.split([' ', '\n', '"', ':']).any(is_random))
}
