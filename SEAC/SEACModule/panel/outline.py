"""Outline: how the current lesion is corrected, and what the contour saw."""

from __future__ import annotations

from functools import partial

import slicer
from slicer.i18n import tr as _

from SEACLib.lesion import Origin
from SEACModule.panel.evolution import EvolutionRow
from SEACModule.panel.find import imageToggle
from SEACModule.panel.section import Section, narrow, step, textLabel
from SEACModule.panel.settings import AdvancedFold, SliceRow
from SEACModule.scene.workspace import Workspace


class OutlineSection(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, step("outlineSection", _("Outline"), isOpen=True))
        self._addClickRow()
        self._origin = textLabel("origin")
        tip = _("Compute the outline anew from its clicks and settings. Undo brings this one back.")
        self._again = narrow(self.button("outlineAgain", _("Outline again"), tip, lambda: self.lesion.outlineAgain()))
        self._originRow = self.addRow(self._origin, self._again)
        images = {
            "preim": (_("PrEIm"), _("The parametric eigenvector image: voxels of like colour have like time curves.")),
            "gradient": (_("Tensor gradient"), _("How sharply the curves change: the edges that the contour seeks.")),
        }
        self._images = {role: imageToggle(self, role, *words) for role, words in images.items()}
        self._edit = self.button("editByHand", _("Edit by hand"), _("Open it in the Segment Editor."), self._openEditor)
        self.addRow(*self._images.values(), self._edit)
        self.add(EvolutionRow(workspace))
        self.add(SliceRow(workspace))
        self.add(AdvancedFold(workspace))

    def _addClickRow(self) -> None:
        meanings = {
            False: ("include", _("Include"), _("A click, stroke or lasso adds to the lesion. Ctrl excludes (I).")),
            True: ("exclude", _("Exclude"), _("A click, stroke or lasso leaves a part out. Ctrl includes (E).")),
        }
        self._meanings = {key: self.toggle(*words, partial(self._mean, key)) for key, words in meanings.items()}
        tip = _("Keep the outline inside a box, whose handles you can drag.")
        self._limit = self.toggle("limit", _("Limit box"), tip, lambda isOn: self.lesion.setLimited(isOn))
        tip = _("Keep the outline out of the other lesions and of any other segment that is shown.")
        self._keepOut = self.toggle(
            "keepOut", _("Avoid others"), tip, lambda isOn: self.reading.pointing.setKeepingOut(self.lesion, isOn)
        )
        self.addRow(*self._meanings.values(), self._limit, self._keepOut)

    def update(self) -> None:
        reading, lesion = self.workspace.reading, self.workspace.lesion
        self.widget.enabled = reading is not None
        self._edit.enabled = self._keepOut.enabled = lesion is not None
        self._meanings[True].enabled = self._limit.enabled = bool(lesion and (lesion.region or lesion.request.include))
        self.workspace.attention.excludes &= self._limit.enabled
        for excludes, button in self._meanings.items():
            button.checked = excludes == self.workspace.attention.excludes
        self._limit.checked = bool(lesion and lesion.markers.limit)
        self._keepOut.checked = bool(lesion and lesion.record.get("keepsOut"))
        origin = lesion.finding.origin if lesion and lesion.region else None
        origins = {Origin.EDITED: _("Edited by hand"), Origin.DRAWN: _("Drawn, not computed")}
        origins |= {Origin.FOLLOWED: _("Followed from an earlier visit"), Origin.REVISED: _("Followed, then corrected")}
        self._origin.text = origins.get(origin, "") if origin else ""
        isFresh = bool(lesion and lesion.isTraceable and origin is Origin.COMPUTED)
        self._again.visible = canRepeat = bool(lesion and lesion.request.include) and not isFresh
        self._originRow.visible = canRepeat or bool(self._origin.text)
        for role, button in self._images.items():
            button.enabled = bool(lesion and (lesion.image or lesion.isTraceable))
            button.checked = bool(reading and role == reading.views.shown)

    def _mean(self, excludes: bool, _isOn: bool) -> None:
        self.workspace.attention.excludes = excludes

    def _openEditor(self) -> None:
        self.exam.showOutlinedPhase()
        segment, volume = self.lesion.segment, self.exam.source.shown
        slicer.util.selectModule("SegmentEditor")
        editor = slicer.util.getModuleWidget("SegmentEditor").editor
        editor.setSegmentationNode(segment.node)
        editor.setSourceVolumeNode(volume)
        editor.setCurrentSegmentID(segment.id)
