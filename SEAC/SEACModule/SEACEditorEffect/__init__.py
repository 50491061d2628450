"""A folder for the effect alone, as Slicer makes the name of its folder a top-level module."""
