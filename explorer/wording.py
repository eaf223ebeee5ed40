"""Numbers, days and long texts as the page, the exports and the command line write them."""

from datetime import date


def counted(number: int, noun: str = "document") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 < share < 1 else f"{share:.0%}"


def day_text(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
