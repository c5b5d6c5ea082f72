"""The loops over every word of a text: compiled where the install had a compiler, and otherwise in Python."""

from shared.text._pure import LETTER, UNIT, UNSPACED, Weighing

try:
    from shared.text._compiled import find_words, paired_stream, tally_parts, top_words, weigh_terms
except ImportError:
    from shared.text._pure import find_words, paired_stream, tally_parts, top_words, weigh_terms
