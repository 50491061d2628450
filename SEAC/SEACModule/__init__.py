"""The Slicer module: `panel` (Qt) shows `scene` (MRML and VTK), which calls SEACLib."""
