"""Generated exams on which simple methods fail."""

from SEACLib.phantom import Exam, LesionSpec, make_exam

KINDS: dict[str, tuple[dict, dict]] = {
    "Lobulated": ({"shape": "lobulated"}, {}),
    "Spiculated": ({"shape": "spiculated"}, {}),
    "Rim, clicked in its dead centre": ({"shape": "rim"}, {}),
    "Touching a vessel": ({"touching": "vessel"}, {}),
    "Touching the skin": ({"touching": "skin"}, {}),
    "Touching the chest wall": ({"touching": "chest_wall"}, {}),
    "Persistent": ({"kinetics": "persistent"}, {}),
    "Told from the background by washout alone": ({}, {"background": 1.4, "density": 0.8}),
    "No fat suppression": ({}, {"fat_suppression": False}),
    "3 mm slices": ({}, {"spacing": (0.7, 0.7, 3)}),
    "2 phases": ({}, {"phases": 2}),
    "60 phases": ({}, {"phases": 60}),
}


def hard_exam(kind: str, diameter_mm: float, seed: int) -> Exam:
    lesion, exam = KINDS[kind]
    return make_exam(LesionSpec(diameter_mm=diameter_mm, **lesion), seed=seed, **exam)
