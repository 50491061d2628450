"""All that is shown of one exam while it is being read."""

from __future__ import annotations

from typing import Protocol

from SEACModule.scene.aligned import AlignedPhase
from SEACModule.scene.attention import Attention
from SEACModule.scene.beside import Beside
from SEACModule.scene.breasts import Breasts
from SEACModule.scene.changes import Changes
from SEACModule.scene.comparing import Comparing
from SEACModule.scene.confining import Confining
from SEACModule.scene.curves import Curves
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.exams import Exams
from SEACModule.scene.experts import Experts
from SEACModule.scene.following import Following
from SEACModule.scene.framing import Framing
from SEACModule.scene.ftv import Ftv
from SEACModule.scene.maps import Maps
from SEACModule.scene.measuring import Measuring
from SEACModule.scene.mip import Mip
from SEACModule.scene.nodes import Node
from SEACModule.scene.playback import Playback
from SEACModule.scene.pointing import Pointing
from SEACModule.scene.proposals import Proposals
from SEACModule.scene.tasks import Tasks
from SEACModule.scene.texture import Texture
from SEACModule.scene.trials import Trials
from SEACModule.scene.views import Views, clearViews


class Part(Protocol):
    def sync(self) -> None:
        """Bring its nodes in line with the exam, and change none that is right. Parts may do so in any order."""


class Reading:
    """Its nodes and its work end with it, so nothing of one exam can be left under another.

    What the user has chosen to see is in the exam's record, and is shown again when they return.
    """

    def __init__(self, exam: SceneExam, exams: Exams, tasks: Tasks, attention: Attention, following: Following) -> None:
        self.exam, self.tasks = exam, tasks
        self.experts = Experts(exam, tasks.status)
        self.maps = Maps(exam, tasks)
        self.aligned = AlignedPhase(exam, tasks)
        self.mip = Mip(exam, tasks, self.maps)
        self.framing = Framing(exam, tasks, attention)
        self.changes = Changes(exam, following.pairs, tasks, attention)
        self.beside = Beside(exam, exams, tasks, attention, following, self.changes, self.framing)
        self.views = Views(exam, exams, attention, self.maps, self.beside)
        self.confining = Confining(exam)
        self.playback = Playback(exam, tasks.status)
        self.measuring = Measuring(exam, tasks, attention)
        self.ftv = Ftv(exam, tasks, attention)
        self.curves = Curves(exam, self.measuring)
        self.comparing = Comparing(exam, tasks, attention, self.experts)
        self.trials = Trials(exam, tasks, attention, self.experts, self.framing)
        self.texture = Texture(exam, tasks, attention)
        self.breasts = Breasts(exam, tasks, attention)
        self.proposals = Proposals(exam, tasks, self.framing)
        self.pointing = Pointing(exam, tasks.status, self.mip, self.framing, self.experts, self.breasts, self.beside)
        self.parts: list[Part] = [self.maps, self.aligned, self.mip, self.framing, self.views, self.playback, self.ftv]
        self.parts += [self.measuring, self.curves, self.comparing, self.trials, self.texture, self.pointing]
        self.parts += [self.breasts, self.proposals, self.changes, self.beside, self.confining]

    @property
    def watched(self) -> list[Node]:
        """Beyond the exam's own nodes."""
        parts = self.experts, self.mip, self.aligned, self.ftv, self.breasts, self.beside
        return [node for part in parts for node in part.watched]

    def close(self) -> None:
        self.tasks.dropAll()
        if self.exam.record.node.GetScene():
            self.framing.remember()
            self.confining.clear()
            self.changes.clear()
            clearViews(self.exam)
        self.exam.record.removeUnsavedParts()
