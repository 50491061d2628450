"""The 92 texture operators.

They come in banks, which share work: a bank takes (phase, y, x) images in 0..1 and gives a like array for each name.
"""

import numpy as np

from SEACLib.features.edges import edge_maps
from SEACLib.features.gabor import gabor_maps
from SEACLib.features.grey import grey_maps
from SEACLib.features.haralick import haralick_maps

BANKS = (gabor_maps, edge_maps, grey_maps, haralick_maps)
BANK_OF = {name: bank for bank in BANKS for name in bank(np.zeros((1, 1, 1)))}
OPERATORS = tuple(BANK_OF)
