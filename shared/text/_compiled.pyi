from shared.text._pure import find_words as find_words
from shared.text._pure import paired_stream as paired_stream
from shared.text._pure import tally_parts as tally_parts
from shared.text._pure import top_words as top_words
from shared.text._pure import weigh_terms as weigh_terms
