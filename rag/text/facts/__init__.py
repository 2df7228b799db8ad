"""What a text states: its amounts, dates, literals, negations and words."""
