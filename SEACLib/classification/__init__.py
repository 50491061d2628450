"""Classification of lesions, or of any table's rows, into two classes.

The names here need only numpy. `estimators`, `validation` and `experiment` need scikit-learn.
"""

from SEACLib.classification.model import Model, Provenance, load_model

__all__ = ["Model", "Provenance", "load_model"]
