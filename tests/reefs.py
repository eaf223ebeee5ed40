"""A few invented texts on coral reefs and interest rates, whose keywords are plain to see."""

REEFS = (
    "Coral reefs are dying across the Pacific. Marine biologists blame ocean warming, which drives algae "
    "out of coral reefs. Ocean warming has doubled in a decade, and the Great Barrier Reef suffers most. "
    "Marine biologists now want to breed corals that resist the heat."
)
BANK = (
    "The Bank of England raised interest rates on Thursday. Governor Ada Quill said that high interest rates "
    "would curb inflation. Mrs Quill told reporters that the Bank of England expects inflation to fall."
)
TEXTS = [
    REEFS,
    BANK,
    "Mortgage lenders passed the interest rates on to families. Interest rates now hurt the housing market.",
    "Divers filmed the coral reefs near Fiji. The coral reefs there shelter sea turtles and young sharks.",
    "The the of 1999.",
    "Savers welcome high interest rates. Pension funds gain from the interest rates as well.",
]
