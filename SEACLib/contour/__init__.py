"""Two minimisers of the hybrid energy (Eq. 13), each a generator of states. Arrays in, arrays out."""
