"""Slicer's translation function, where there is an application to translate."""

try:
    from slicer.i18n import tr as _
except ImportError:
    _ = str

__all__ = ["_"]
