"""A run that is full of a made-up customer's personal data."""

from builders import Script

PRIVATE = ("Ingrid", "Okafor", "ingrid.o@", "Quarry", "Tulsa", "74103", "1971")


def support_call(*, sent_to="ingrid.o@post.example", total=84.5, **options):
    profile = {
        "name": {"first_name": "Ingrid", "last_name": "Okafor"},
        "address": {"street": "41 Quarry Bend", "city": "Tulsa", "zip": "74103"},
        "email": "ingrid.o@post.example",
        "dob": "1971-03-09",
    }
    return (
        Script(**options)
        .user("This is Ingrid Okafor, ingrid.o@post.example. Where is my receipt?")
        .call("find_customer", {"email": "ingrid.o@post.example"}, profile)
        .call("get_receipt", {"order": "W-2210"}, {"sent_to": sent_to, "total": total})
        .reply(f"Ingrid, the receipt for ${total} went to {sent_to}, and the parcel to 41 Quarry Bend, Tulsa.")
    )
