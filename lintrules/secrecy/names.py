"""Which names and files say that they hold a secret."""

from functools import cache

from lintrules.lazy_regex import regex

# Every secret's name has one of these, which makes a quick first test of a text.
HINTS = r"pass secret token cred pw psk key salt auth vault jwt pat\b cookie".split()
_SECRET = regex(
    r"passw|passphrase|secret|token|credential|private_?key|api_?key|access_?key|^vault_"
    r"|(?:^|[_-])(?:pass|pwd|psk|salt|creds)(?:[_-]|$)"
    r"|(?:(?:^|[_-])(?:key|auth|jwt|pat)|_cookie|pw|(?<!by)(?<!com)pass)$"
)
_ABOUT = "dir|directory|path|file|port|name|user|group|enabled|mode|version|home"
_ABOUT_A_SECRET = regex(rf"(?<!_for)_(?:{_ABOUT})$")
_LABEL = regex(rf"(?:\w+_)?(?:{_ABOUT}|src|dest|state|owner|type|host|username)")
_WORD_BREAK = regex(r"(?<=[a-z])(?=[A-Z])")
# A group or a role may be called `vault`.
_SECRET_FILE = regex(
    r"(?<!_vars)(?<!/tasks)(?<!/handlers)/(?:\w+[-_.])?(?:vault|secrets?|passwords|credentials)"
    r"\.(?:ya?ml|json)$|_vars/[^/]+/(?:vault|secrets?)$"
)
# Where a key lies is no secret.
_KEY_FILE = regex(
    r"(?:~[\w-]*|/etc|/home|/opt|/root|/srv|/tmp|/usr|/var)/[\w./@\ufdd0-\ufdd4-]{1,300}"
    r"|/\S{0,300}(?:\.(?:key|pem|pub|p12|jks|gpg|asc)|/id_\w+)"
)
BOOLEAN_WORDS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
# A setting may be written as two entries: `name: DB_PASSWORD`, `value: ...`.
NAMING_KEYS, VALUE_KEYS = ("name", "key", "option"), ("value", "default")


@cache
def is_secret_name(name: str) -> bool:
    lower = _WORD_BREAK.sub("_", name).lower()
    return lower != "key" and bool(_SECRET.search(lower)) and not _ABOUT_A_SECRET.search(lower)


def is_label(key: object) -> bool:
    """Whether this key of a record says whose secret it is, or where it goes."""
    return isinstance(key, str) and bool(_LABEL.fullmatch(key.lower())) and not is_secret_name(key)


@cache
def is_secret_file(path: str) -> bool:
    """For a file of variables that is meant to be encrypted, and is not."""
    return bool(_SECRET_FILE.search(path))


def could_be_secret(value: object) -> bool:
    if isinstance(value, str):
        return bool(value) and value.lower() not in BOOLEAN_WORDS and not _KEY_FILE.fullmatch(value)
    return isinstance(value, (int, float)) and value > 999
