"""Colours that readers with any common colour blindness can tell apart (Okabe and Ito's, then Paul Tol's)."""

BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
SERIES = (BLUE, RED, GREEN, PINK, ORANGE, "#332288", SKY, "#882255", "#999933", "#44aa99")
INK, MUTED, GREY, LINE = "#1c2733", "#5b6876", "#9aa5b1", "#dde3e9"
HEAT = ("#f4f8fb", "#a6cee8", BLUE, "#08304f")
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Noto Sans', sans-serif"


def colour(position: int) -> str:
    """The colour of the topic, community or source at this position."""
    return SERIES[position % len(SERIES)]


def blend(first: str, second: str, share: float) -> str:
    """The colour `share` of the way from `first` to `second`."""
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
