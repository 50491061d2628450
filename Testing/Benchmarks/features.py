"""The descriptors' speed beside scikit-image and Grow from seeds, and the classifiers' figures on known problems.

python Testing/Benchmarks/features.py DATA
"""

import argparse
from pathlib import Path

import numpy as np
from peers import best_seconds, grow_from_seeds_seconds
from skimage.feature import graycomatrix, graycoprops
from sklearn.datasets import load_breast_cancer

from SEACLib import read_series, segment
from SEACLib.classification.validation import CLASSIFIERS, cross_validate
from SEACLib.features import DESCRIPTORS, describe
from SEACLib.features.haralick import LEVELS, haralick_maps
from SEACLib.features.neighbourhood import Neighbourhood, analysed_part
from SEACLib.phantom import LesionSpec, make_exam

CLICK = (86, 46, 48)
SHARED_PROPERTIES = ("contrast", "dissimilarity", "homogeneity", "ASM", "correlation", "entropy")


def scikit_image_haralick(levels):
    """The six of the 13 features that scikit-image has, from one matrix for each pixel."""
    for y, x in np.ndindex(levels.shape[0] - 2, levels.shape[1] - 2):
        counts = graycomatrix(levels[y : y + 3, x : x + 3], [1], np.arange(4) * np.pi / 4, LEVELS, symmetric=True)
        pooled = counts.sum(axis=3, keepdims=True)
        for name in SHARED_PROPERTIES:
            graycoprops(pooled, name)


def speed(data):
    series = read_series(data / "exams" / "duke_153")
    lesion = segment(series, [CLICK])
    _, images, inside = next(Neighbourhood(series, analysed_part(series, lesion, all_slices=False)).slices())
    levels = np.pad((images[1] * (LEVELS - 1)).astype(np.uint8), 1, mode="edge")
    ours, theirs = best_seconds(lambda: haralick_maps(images[1:2])), best_seconds(lambda: scikit_image_haralick(levels))
    print(f"Haralick maps of {inside.size} pixels: {ours:.4f} s, {theirs / ours:.0f} times as fast as scikit-image")
    unit = grow_from_seeds_seconds(series, CLICK)
    print(f"Grow from seeds: {unit:.3f} s")
    for name, all_slices in ((f"largest slice ({inside.sum()} pixels)", False), ("all slices", True)):
        seconds = best_seconds(lambda all_slices=all_slices: describe(series, lesion, all_slices=all_slices))
        print(f"Descriptors of {name}: {seconds:.3f} s, {seconds / unit:.2f} times Grow from seeds")


def report(problem, table, positive, patients):
    aucs = (
        f"{name} {cross_validate(table, positive, patients, classifier=name).figures()['auc']}" for name in CLASSIFIERS
    )
    print(f"{problem}: AUC", ", ".join(aucs))


def known_problems():
    table, benign = load_breast_cancer(return_X_y=True)
    report("Wisconsin breast cancer", table, benign == 0, range(len(table)))

    random, patients = np.random.default_rng(0), np.repeat(np.arange(100), 2)
    noise = random.normal(size=(100, 300))[patients] + random.normal(0, 0.01, (200, 300))
    report("Noise, folds by patient", noise, patients % 2, patients)
    report("Noise, folds by row", noise, patients % 2, range(200))

    fading = np.arange(80) % 2 == 1
    lesions = [LesionSpec(texture=(0.3, 0.05) if fades else (0.05, 0.3)) for fades in fading]
    exams = (make_exam(lesion, seed=seed) for seed, lesion in enumerate(lesions))
    rows = [describe(exam.series, exam.truth).values for exam in exams]
    for family in ("textural kinetics", "signal kinetics"):
        columns = [column for each in DESCRIPTORS if each.family.endswith(family) for column in each.columns]
        report(f"Phantoms, {family}", [[row[column] for column in columns] for row in rows], fading, range(80))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public exams")
    speed(parser.parse_args().data)
    known_problems()
