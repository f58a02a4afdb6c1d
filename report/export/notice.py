"""What an export says of its own redaction."""

from collections import Counter

from ...analysis.redaction.placeholders import PLACEHOLDER
from ...analysis.wording import listing

_NOUNS = {
    "NAME": ("name", "names"),
    "USER": ("user name", "user names"),
    "EMAIL": ("e-mail address", "e-mail addresses"),
    "PHONE": ("phone number", "phone numbers"),
    "ADDRESS": ("part of an address", "parts of addresses"),
    "CITY": ("city", "cities"),
    "BIRTH_DATE": ("birth date", "birth dates"),
    "CARD": ("card number", "card numbers"),
    "ACCOUNT": ("bank account", "bank accounts"),
    "PERSONAL_ID": ("identity number", "identity numbers"),
    "SECRET": ("secret", "secrets"),
}
_LIMITS = (
    "Redaction cannot recognise a name, address or secret that stands only in free text, "
    "nor anything in an image or in base64. Read it before you share it."
)


def redaction_notice(text: str) -> str:
    counts = Counter(kind for kind, _ in set(PLACEHOLDER.findall(text)))
    parts = [
        f"{count:,} {_NOUNS.get(kind, (f'value of {kind}', f'values of {kind}'))[count > 1]}"
        for kind, count in sorted(counts.items())
    ]
    return f"Masked {listing(parts, len(parts))}. {_LIMITS}" if parts else f"Found nothing to mask. {_LIMITS}"
