"""Says why: why a move is refused, how a value came about, and what lay behind a failure."""
