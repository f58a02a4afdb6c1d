"""A count with its noun. It stands apart from `wording`, which the first paint should not wait for."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
