"""DICOM, through pydicom.

Reading goes from files to frames (one slice at one time), to stacks (one series' frames of one kind, ordered in space
and time), to runs (the stacks of one dynamic acquisition), and only then to pixels.

The writers use highdicom, which is slow to load: import them in the function that writes.
"""
