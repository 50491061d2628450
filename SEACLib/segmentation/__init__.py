"""From clicks to a lesion."""

from SEACLib.segmentation.segmenter import Segmenter, segment

__all__ = ["Segmenter", "segment"]
