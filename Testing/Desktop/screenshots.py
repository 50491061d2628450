"""Walks through the tutorial on the demo exam, and takes its pictures: python Testing/Desktop/screenshots.py"""

import sys
from pathlib import Path

IMAGES = Path(__file__).resolve().parents[2] / "docs" / "images"


def walk(user, folder):
    import slicer

    from SEACLib.phantom import demo_exam

    def show(*names):
        for section in user.module.panel.sections:
            section.widget.collapsed = section.widget.objectName not in [f"{name}Section" for name in names]
        user.idle(0.2)
        user.find("sections").verticalScrollBar().value = 0

    user.resize(1500, 900)
    slicer.util.setDataProbeVisible(False)
    slicer.util.setStatusBarVisible(False)
    user.press("demo")
    user.press("curveType")
    user.hover(demo_exam().click)
    user.screenshot(folder / "find.png")
    user.press("curveType")
    user.clickVoxel(demo_exam().click)
    user.screenshot(folder / "panel.png")
    user.press("sideBySide")
    user.press("diameter")
    show("measure")
    user.screenshot(folder / "measure.png")
    user.press("diameter")
    show("texture")
    user.wait()
    user.pick("operator", "haralick_contrast_inverse_moment_3mm")
    user.press("textureCurve")
    user.press("textureMap")
    user.screenshot(folder / "texture.png")
    user.press("textureMap")
    show("compare")
    user.clickItem("experts", "Known outline")
    user.press("weights")
    user.press("methods")
    user.reach("weightMap")
    user.screenshot(folder / "compare.png")
    user.clickItem("experts", "Known outline")
    show("followUp")
    user.press("demoVisit")
    user.press("follow")
    user.screenshot(folder / "follow-up.png")


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1] / "Support"))
    import desktop

    with desktop.application() as call:
        call(Path(__file__).resolve(), "walk", folder=IMAGES)
