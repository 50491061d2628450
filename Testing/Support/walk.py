"""A seeded random walk over six exams, on slicer-core or inside Slicer. After each step nothing shown may mislead."""

import logging
import random
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import slicer
import vtk
from scenes import (
    AFTER,
    BEFORE,
    EXAM,
    OTHER,
    UNTIDY,
    WHOLE,
    addTransform,
    addVolume,
    eraseSlice,
    maskOf,
    ownedBy,
    viewOf,
)
from SEACModule.scene import aligned, beside, breasts, ftv, layouts
from SEACModule.scene.boxes import boxOf, setBox
from SEACModule.scene.maps import COLOUR_MAPS
from SEACModule.scene.nodes import nodesOf, removeNode, roleOf
from SEACModule.scene.pairs import Sighting
from SEACModule.scene.record import SAVED_PARTS
from SEACModule.scene.segments import Segment

from SEACLib import Box, SEACError, Segmenter, prepare
from SEACLib.lesion import Doubt, Lesion
from SEACLib.measurement import functional_tumour, in_breasts, locate, subtraction

PATIENTS = {"Anna": EXAM, "Berta": OTHER, "Clara": UNTIDY, "Dora": WHOLE, "Erna": BEFORE, "Erna later": AFTER}
HURRY = 0.3
"""The share of actions that the next one follows before they have settled."""


def walk(workspace, settle, reopen, folder, seed, steps):
    """Take ``steps`` actions in an empty scene, and count them by name. An AssertionError lists the last ones.

    ``settle()`` waits for the workspace. ``reopen(path)`` saves the scene as .mrml or .mrb, closes it and loads it.
    """
    walker, log, window = (
        _Walker(workspace, settle, reopen, Path(folder), seed),
        _Log(),
        vtk.vtkOutputWindow.GetInstance(),
    )
    tags = [window.AddObserver(event, log.hear) for event in ("ErrorEvent", "WarningEvent")]
    logging.getLogger().addHandler(log)
    try:
        walker.begin()
        for _ in range(steps):
            walker.step()
            assert not log.lines, log.lines
    except Exception as error:
        raise AssertionError(f"Seed {seed}, step {len(walker.done)}: {error!r} after {walker.done[-12:]}") from error
    finally:
        logging.getLogger().removeHandler(log)
        for tag in tags:
            window.RemoveObserver(tag)
    return Counter(name.rstrip("!") for name in walker.done)


class _Log(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.lines = []

        @vtk.calldata_type(vtk.VTK_STRING)
        def hear(_window, _event, text):
            self.lines.append(text)

        self.hear = hear

    def emit(self, record):
        self.lines.append(self.format(record))


class _Walker:
    """``name`` is that of the patient whom the user last chose. In ``done``, a ! marks an action that was hurried."""

    def __init__(self, workspace, settle, reopen, folder, seed):
        self.workspace, self.scene, self.settle, self.reopen = workspace, workspace.scene, settle, reopen
        self.folder, self.random = folder, random.Random(seed)
        self.name, self.done, self.verified = None, [], set()
        self.destination = None
        self.weights = {self.click: 14, self.exclude: 5, self.stroke: 6, self.switch: 7, self.undo: 6, self.weigh: 4}
        self.weights |= dict.fromkeys((self.show, self.nextLesion, self.redo, self.answer, self.layout, self.phase), 3)
        self.weights |= dict.fromkeys((self.doubleClick, self.newLesion, self.deleteLesion, self.cancel, self.turn), 2)
        self.weights |= dict.fromkeys((self.leaveOut, self.transform, self.harden, self.expert, self.edit), 2)
        self.weights |= dict.fromkeys((self.renameLesion, self.keepOut, self.hover, self.mark, self.limit), 1.5)
        self.weights |= dict.fromkeys((self.close, self.save, self.shuffle, self.texture, self.replay), 1.5)
        self.weights |= {self.drag: 3, self.outlineAgain: 1, self.methods: 0.5, self.leave: 1, self.deletePart: 1}
        self.weights |= dict.fromkeys((self.correctMotion, self.showAcquired, self.stateBaseline, self.setFtv), 2)
        self.weights |= {self.follow: 7, self.pair: 3, self.unpair: 1, self.vanish: 1, self.showVisits: 4}
        self.weights |= {self.dragFtvBox: 3, self.propose: 4, self.resetNipples: 1}
        self.weights |= dict.fromkeys((self.keep, self.dismiss, self.showAnatomy, self.setNipple, self.dragNipple), 2)

    @property
    def exam(self):
        return self.workspace.exam

    @property
    def pairs(self):
        return self.workspace.following.pairs

    @property
    def reading(self):
        return self.workspace.reading

    @property
    def lesion(self):
        return self.workspace.lesion

    def begin(self):
        self.workspace.attention.isActive = True
        for name in PATIENTS:
            self.open(name)
            self.settle()

    def step(self):
        action = self.random.choices(list(self.weights), self.weights.values())[0] if self.exam else self.switch
        isHurried, ticks = self.random.random() < HURRY, self.random.randrange(3)
        self.done.append(action.__name__ + "!" * isHurried)
        with suppress(SEACError):  # the panel shows it
            action()
        self.workspace.wake()
        if isHurried:
            for _ in range(ticks):
                self.workspace.tick()
            self.arrive()
            self.checkChange(isSettled=False)
        else:
            self.settle()
            self.arrive()
            self.check()
        assert "SEAC failed" not in self.workspace.status.message, self.workspace.status.message

    def arrive(self):
        """Following takes the user to the later exam when it ends."""
        if self.exam and self.exam.name == self.destination:
            self.name = self.destination

    def open(self, name):
        exams, series = self.workspace.exams, PATIENTS[name].series
        if exam := next((exam for exam in exams if exam.name == name), None):
            exams.open(exam.source.nodes)
        elif self.random.random() < 0.3:
            volumes = [addVolume(self.scene, phase, series.grid, "Phase") for phase in series.phases]
            exams.open(volumes).rename(name)
        else:
            copy = replace(series, phases=[phase.copy() for phase in series.phases])
            exams.add(ownedBy(name.split()[0], copy), "Exam").rename(name)
        self.name = name

    def switch(self):
        self.open(self.random.choice([name for name in (*PATIENTS, "Erna", "Erna later") if name != self.name]))

    def close(self):
        exam = self.random.choice(list(self.workspace.exams))
        self.name = None if exam.name == self.name else self.name
        self.workspace.exams.remove(exam)

    def save(self):
        self.settle()
        if layouts.layoutOf(self.scene) == layouts.METHODS:  # A trial is not saved.
            self.layout()
            self.settle()
        before = self.state()
        (folder := self.folder / str(len(self.done))).mkdir(parents=True)
        self.reopen(folder / self.random.choice(("scene.mrml", "scene.mrb")))
        self.settle()
        after = self.state()
        assert after == before, {
            key: (value, after.get(key)) for key, value in before.items() if value != after.get(key)
        }

    def aim(self, count):
        """A view, and points in it: mostly in or at the edge of a true lesion, and sometimes anywhere."""
        size, pick = self.exam.series.grid.size, self.random
        start = pick.choice([*PATIENTS[self.name].clicks * 4, [pick.randrange(-2, length + 2) for length in size]])
        reach = pick.choice((1, 3, 6))
        start = np.add(start, [pick.randint(-reach, reach), pick.randint(-reach, reach), pick.randint(-1, 1)])
        isBeside = self.reading.beside.isShown and pick.random() < 0.25
        role = layouts.BESIDE if isBeside else pick.choice([*layouts.PLANES, layouts.MIP, layouts.MIP])
        view = viewOf(self.workspace, role) or self.scene.GetFirstNodeByClass("vtkMRMLSliceNode")
        pose, world = slicer.util.arrayFromVTKMatrix(view.GetSliceToRAS())[:3], self.exam.space.toWorld(start)
        if role == layouts.MIP and viewOf(self.workspace, role):
            world -= (world - pose[:, 3]) @ pose[:, 2] * pose[:, 2]
        angles = np.linspace(0, pick.choice((2, 6.2)), count) + pick.uniform(0, 6)
        arc = np.column_stack([np.cos(angles), np.sin(angles)]) * pick.uniform(2, 6)
        return view, world + (arc - arc[0]) @ pose[:, :2].T

    def click(self, excludes=False):
        view, (world,) = self.aim(1)
        with self.pointingIn(view):
            self.reading.pointing.click(view, world, excludes)

    @contextmanager
    def pointingIn(self, view):
        """In the view of another visit, that only turns to it."""
        shown, asked = self.reading.beside.pair, [each.lesion.asked for each in self.pairs.sightings]
        yield
        if layouts.roleOfView(view) == layouts.BESIDE:
            assert asked == [each.lesion.asked for each in self.pairs.sightings], "a click in the other visit acted"
            self.name = next(each.exam.name for each in shown if each.exam.name != self.name) if shown else self.name

    def exclude(self):
        self.click(excludes=True)

    def doubleClick(self):
        self.settle()
        self.arrive()
        before, exam = self.outlines(), self.exam
        self.click()
        if self.exam is not exam:
            return
        if self.random.random() < 0.5:
            self.settle()
        self.reading.pointing.retract()
        self.settle()
        assert self.outlines() == before

    def stroke(self):
        view, points = self.aim(12)
        with self.pointingIn(view):
            self.reading.pointing.stroke(view, points, excludes=self.random.random() < 0.5)

    def drag(self):
        if self.lesion and (clicks := self.lesion.markers.clicks("include")):
            node, number = self.lesion.markers.node("include"), self.random.randrange(len(clicks))
            self.workspace.hold(True)
            for _ in range(2):
                voxel = np.add(clicks[number], [self.random.randint(-3, 3) for _ in range(3)])
                node.SetNthControlPointPositionWorld(number, self.exam.space.toWorld(voxel))
                self.random.choice((self.settle, self.workspace.tick))()
                if number >= node.GetNumberOfControlPoints():
                    break
            self.workspace.hold(False)

    def outlineAgain(self):
        if self.lesion:
            self.lesion.outlineAgain()

    def methods(self):
        self.reading.trials.runMethods()

    def hover(self):
        view, (world,) = self.aim(1)
        self.reading.curves.pointAt(self.reading.pointing.voxelAt(view, world))

    def newLesion(self):
        if len(self.exam.lesions) < 3:
            self.reading.framing.goTo(self.exam.addLesion())

    def nextLesion(self):
        self.reading.framing.goTo(self.exam.nextLesion())

    def deleteLesion(self):
        if self.lesion:
            self.exam.removeLesion(self.lesion)

    def renameLesion(self):
        if self.lesion:
            self.exam.renameLesion(self.lesion, self.random.choice(("Mass", "Focus <2>", "Опухоль", "Lesion 2")))

    def undo(self):
        if self.lesion:
            self.lesion.undo()

    def redo(self):
        if self.lesion:
            self.lesion.redo()

    def weigh(self):
        name, value = self.random.choice((("alpha", 0.4), ("alpha", 0.8), ("beta", 1.6), ("beta", 3.2)))
        if self.lesion:
            self.lesion.settings = replace(self.lesion.settings, **{name: value})

    def limit(self):
        if self.lesion:
            self.lesion.setLimited(self.lesion.markers.limit is None)

    def keepOut(self):
        if self.lesion:
            self.reading.pointing.setKeepingOut(self.lesion, not self.lesion.record.get("keepsOut"))

    def cancel(self):
        self.workspace.tasks.cancel()

    def answer(self):
        if question := self.workspace.question:
            self.random.choice(list(question.answers.values()))()

    def edit(self):
        if self.lesion and (region := self.lesion.region) and not self.exam.source.frame.GetTransformNodeID():
            image = self.lesion.segment.node.GetBinaryLabelmapInternalRepresentation(self.lesion.segment.id)
            if not image.IsEmpty() and region.box.size[2] > 1:
                eraseSlice(self.lesion, self.random.randint(*image.GetExtent()[4:]))

    def expert(self):
        experts, choices = self.reading.experts, list(self.reading.experts.candidates.values())
        if len(choices) < 2:
            truth = self.random.choice(PATIENTS[self.name].truths)
            choices = [experts.add(replace(truth, grid=self.exam.series.grid), None)]
        if self.lesion:
            chosen = self.random.choice(choices)
            experts.choose(self.lesion, chosen, chosen not in experts.of(self.lesion))

    def show(self):
        self.reading.views.show(self.random.choice(["exam", "subtraction", "preim", "gradient", *COLOUR_MAPS]))
        self.exam.show(threshold=self.random.choice((20, 50, 100)))

    def texture(self):
        self.reading.views.show("textureMap")
        self.reading.framing.showPlot(self.random.choice(("curves", "curves", "textureCurves")))

    def mark(self):
        self.exam.show(showsDiameter=self.random.random() < 0.7, showsSpot=self.random.random() < 0.7)
        self.exam.show(showsInPlane=self.random.random() < 0.7, showsFtv=self.random.random() < 0.7)

    def replay(self):
        self.reading.playback.step()

    def layout(self):
        fourUp = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView
        self.reading.framing.setLayout(self.random.choice([*[layouts.READING] * 3, layouts.SIDE_BY_SIDE, fourUp]))

    def phase(self):
        self.exam.source.showPhase(self.random.randrange(len(self.exam.images.original.phases)))

    def turn(self):
        self.reading.mip.turn(self.random.choice((0, 0, 0, 30, -60, 90)))

    def leaveOut(self):
        self.correct(leave_out=self.random.choice(((), (), (1,), (2,), (1, 3), (4, 5))))

    def stateBaseline(self):
        self.correct(pre_contrast=self.random.choice((None, None, None, 1, 2)))

    def correct(self, **changes):
        self.exam.correct(replace(self.exam.images.corrections, **changes))

    def correctMotion(self):
        self.exam.setMotionCorrection(self.random.random() < 0.6)

    def showAcquired(self):
        self.exam.show(asAcquired=self.random.random() < 0.4)

    def setFtv(self):
        if self.lesion:
            self.lesion.setFtv(**self.random.choice(({"box": None}, {"enhancement_percent": 40.0})))

    def dragFtvBox(self):
        self.exam.show(showsFtv=True)
        if node := self.exam.record.part(ftv.BOX):
            box, space = boxOf(node, self.exam.space), self.exam.space
            self.workspace.hold(True)
            setBox(node, Box(box.start, np.maximum(np.add(box.stop, self.random.randint(-5, 3)), box.start) + 1), space)
            self.random.choice((self.settle, self.workspace.tick))()
            self.workspace.hold(False)

    def propose(self):
        self.reading.proposals.search()

    def keep(self):
        self.reading.proposals.keep()

    def dismiss(self):
        kept = [each for each in self.exam.lesions if not each.isProposed]
        self.reading.proposals.dismiss()
        assert set(kept) <= set(self.exam.lesions)

    def follow(self):
        """Mostly from Erna's first visit to her second, and otherwise between any two exams."""
        if self.random.random() < 0.7:
            for name in ("Erna later", "Erna"):
                self.open(name)
                self.settle()
            if self.reading and not any(each.region for each in self.exam.lesions):
                self.exam.addFinding(Lesion.of(replace(self.random.choice(BEFORE.truths), grid=self.exam.series.grid)))
        exams = list(self.workspace.exams)
        later = next((each for each in exams if each.name == f"{self.name} later"), self.random.choice(exams))
        if self.lesion and self.random.random() < 0.6:
            self.workspace.following.follow(Sighting(self.exam, self.lesion), later)
        else:
            self.workspace.following.followAll(self.exam, later)
        self.destination = later.name

    def pair(self):
        if self.lesion:
            self.workspace.following.pair(self.random.choice(self.pairs.sightings), Sighting(self.exam, self.lesion))

    def unpair(self):
        if paired := self.reading.changes.pair:
            self.workspace.following.unpair(paired.later.lesion)

    def vanish(self):
        if self.lesion:
            self.lesion.vanish()

    def showVisits(self):
        self.reading.beside.show(True)

    def showAnatomy(self):
        self.exam.show(showsAnatomy=self.random.random() < 0.6)

    def setNipple(self):
        self.exam.show(showsAnatomy=True)
        self.reading.breasts.isPlacing = True
        self.click()

    def dragNipple(self):
        if (node := self.exam.record.part(breasts.NIPPLES)) and node.GetNumberOfControlPoints():
            self.workspace.hold(True)
            node.SetNthControlPointPositionWorld(0, self.aim(1)[1][0])
            self.random.choice((self.settle, self.workspace.tick))()
            self.workspace.hold(False)

    def resetNipples(self):
        self.reading.breasts.resetNipples()

    def transform(self):
        node = addTransform(self.scene, self.random.choice((0, 25, -40))) if self.random.random() < 0.7 else None
        for volume in self.volumes():
            volume.SetAndObserveTransformNodeID(node and node.GetID())

    def harden(self):
        if not self.exam.source.frame.GetTransformNodeID():
            self.transform()
        for volume in self.volumes():
            volume.HardenTransform()

    def volumes(self):
        return [node for node in self.exam.source.watched if node.IsA("vtkMRMLVolumeNode")]

    def deletePart(self):
        listed = (node for node in self.exam.record.parts if not node.IsA("vtkMRMLColorNode"))
        if parts := [node for node in listed if roleOf(node) not in SAVED_PARTS]:
            removeNode(self.random.choice(parts))

    def leave(self):
        """Go to another module and come back."""
        self.workspace.attention.isActive = False
        self.settle()
        self.workspace.attention.isActive = True

    def shuffle(self):
        self.random.shuffle(self.reading.parts)

    def outlines(self):
        return [(each.name, each.region.digest) for each in self.exam.lesions if each.region]

    def state(self):
        """All that a saved scene must bring back."""
        state = {"exam": self.exam.name, "lesion": self.lesion and self.lesion.name}
        offer = self.workspace.status.question  # Such as to follow again: nothing waits for it, so no scene holds it.
        state |= {"layout": layouts.layoutOf(self.scene), "question": self.workspace.question not in (None, offer)}
        for exam in self.workspace.exams:
            corner = np.round(exam.space.toWorld(exam.series.grid.size), 1).tolist()
            state[exam.name] = exam.images.corrections, exam.display, exam.source.phase, corner, len(exam.lesions)
            state["nipples", exam.name] = np.round(exam.series.nipples_lps, 2).tolist()
            for lesion in exam.lesions:
                state["proposed", exam.name, lesion.name] = lesion.isProposed
                finding, mask = lesion.finding, maskOf(lesion.segment, exam.source.frame)
                doubts = finding.doubts if exam is self.exam else ()  # the others are not prepared yet
                facts = finding.id, finding.origin, doubts, finding.ftv, lesion.asked, lesion.image is not None
                state[exam.name, lesion.name] = *facts, int(mask.sum()), hash(mask.tobytes())
        state["pairs"] = sorted((each.earlier.title, each.later.title, each.isUpToDate) for each in self.pairs)
        for lesion in self.exam.lesions:
            state["experts", lesion.name] = list(self.reading.experts.references(lesion))
        return state

    def check(self):
        exam, lesion = self.exam, self.lesion
        assert (exam and exam.name) == self.name
        own = [*exam.source.watched, *exam.record.parts, *(lesion.record.parts if lesion else ())] if exam else []
        for node in nodesOf(self.scene, "vtkMRMLMarkupsNode") + nodesOf(self.scene, "vtkMRMLSegmentationNode"):
            assert node in own or not (roleOf(node) and node.GetDisplayVisibility()), f"{node.GetName()} is visible"
        for view, layers in layouts.sliceViews(self.scene):
            ids = layers.GetBackgroundVolumeID(), layers.GetForegroundVolumeID(), layers.GetLabelVolumeID()
            assert set(filter(None, ids)) <= {node.GetID() for node in own}, f"{view.GetName()} shows {ids}"
            needing = {layouts.MIP: [layouts.READING], layouts.BESIDE: layouts.VISITS}.get(layouts.roleOfView(view))
            isMissed = not needing or layouts.layoutOf(self.scene) in needing
            assert ids[0] or not (exam and isMissed), f"{view.GetName()} is empty"
        charts = [view.GetPlotChartNode() for view in nodesOf(self.scene, "vtkMRMLPlotViewNode")]
        assert all(chart in own if exam else chart is None for chart in charts), "a plot is another's"
        if exam:
            assert not exam.images.problem, exam.images.problem
            assert np.array_equal(exam.images.original.phases, PATIENTS[self.name].series.phases)
            masks = {each: maskOf(each.segment, exam.source.frame) for each in exam.lesions}
            self.checkPhase()
            self.checkImages(masks)
            self.checkFtv()
            self.checkAnatomy()
            self.checkChange(isSettled=True)
            self.checkBeside()
            for each, mask in masks.items():
                self.checkFigures(each, mask)
            for chart in charts:
                self.checkPlot(chart, masks.get(lesion))

    def checkPhase(self):
        """Under outlines lies a phase that is aligned with them, or else the view says so."""
        exam, prepared, number = self.exam, prepare(self.exam.series), self.exam.images.shownNumber
        voxels = slicer.util.arrayFromVolume(exam.source.shown)
        assert np.array_equal(voxels, PATIENTS[self.name].series.phases[exam.source.phase])
        standIn = exam.record.part(aligned.ROLE)
        if prepared.problem or number not in prepared.phases:
            assert not standIn
        elif standIn:
            assert np.array_equal(slicer.util.arrayFromVolume(standIn), prepared.image(number, prepared.grid.box))
        elif number != prepared.timeline.early_phase and prepared.motion.found_mm(prepared.grid.box):
            assert exam.display.asAcquired or not exam.series.motion_correction, "the phase is not aligned"
            view = self.scene.GetSingletonNode("Red", "vtkMRMLSliceNode")
            assert "Not aligned" in self.reading.views.captions(view)["top"]

    def checkFtv(self):
        exam, lesion = self.exam, self.lesion
        box, voxels = exam.record.part(ftv.BOX), exam.record.part(ftv.VOXELS)
        isWanted = exam.display.showsFtv and lesion and lesion.site and not prepare(exam.series).problem
        assert bool(box) == bool(voxels) == bool(isWanted and prepare(exam.series).scale.has_percentages)
        if box:
            assert boxOf(box, exam.space) == lesion.finding.ftv_box, "the FTV's box is another's"
            mask = maskOf(replace(lesion.segment, node=voxels, id=ftv.VOXELS), exam.source.frame)
            assert np.array_equal(mask, functional_tumour(exam.series, lesion.finding).mask)
            assert np.isclose(self.reading.measuring.current.kinetics.ftv_ml, mask.sum() * exam.series.grid.voxel_ml)

    def checkAnatomy(self):
        exam, anatomy = self.exam, prepare(self.exam.series).anatomy
        assert bool(exam.record.part(breasts.TISSUES)) == bool(anatomy and exam.display.showsAnatomy)
        found = [breast.nipple_lps for breast in anatomy.breasts if breast.nipple_lps] if anatomy else []
        nipples = sorted({*found, *exam.series.nipples_lps}) if exam.display.showsAnatomy else []
        node = exam.record.part(breasts.NIPPLES)
        marked = slicer.util.arrayFromMarkupsControlPoints(node) * (-1, -1, 1) if node else []
        assert len(marked) == len(nipples), "a nipple is missing or left over"
        assert np.allclose(marked, nipples, atol=0.02), "a nipple is not where locations count from"

    def checkChange(self, isSettled):
        """Even while work is under way, no figure is that of an outline or of phases as they were."""
        chain = self.reading.changes.chain if self.reading else []
        course = self.reading.changes.course if chain else None
        sightings = [chain[0].earlier, *(each.later for each in chain)] if chain else []
        owners = {each.exam.name.split()[0] for each in chain[-1] if each.exam.series.grid.owner} if chain else ()
        assert len(owners) < 2, "two patients are paired"
        if not course:
            isMeasurable = [each.isMeasurable and not prepare(each.exam.series).problem for each in sightings]
            assert not (isSettled and chain and all(isMeasurable)), "the change is missing"
            return
        for visit, (exam, lesion) in zip(course.visits, sightings, strict=True):
            assert visit.shown[0] is exam.series, "a visit is that of other phases"
            assert np.array_equal(visit.shown[1].mask, lesion.outline.mask), "a visit is that of another outline"
            if isSettled:
                count = maskOf(lesion.segment, exam.source.frame).sum()
                assert np.isclose(visit.volume_ml, count * exam.series.grid.voxel_ml), "a visit's volume is stale"

    def checkBeside(self):
        """The view of another visit has that one's image and outlines, and nothing else."""
        exam, volume, paired = self.exam, self.exam.record.part(layouts.BESIDE), self.reading.beside.pair
        assert bool(volume) == self.reading.beside.isShown
        if not volume:
            return
        other = next(each.exam for each in paired if each.exam is not exam)
        prepared, voxels = prepare(other.series), slicer.util.arrayFromVolume(volume)
        if not prepared.problem:
            early = other.series.phases[prepared.timeline.early_phase]
            assert np.array_equal(voxels, subtraction(other.series) if exam.display.shown == "subtraction" else early)
        copies = exam.record.part(beside.OUTLINES)
        counts = [int(maskOf(each, volume).sum()) for each in Segment.allOf(copies)]
        assert sorted(counts) == sorted(each.site.voxel_count for each in other.lesions if each.site)
        for node in nodesOf(self.scene, "vtkMRMLMarkupsNode") + nodesOf(self.scene, "vtkMRMLSegmentationNode"):
            display = node.GetDisplayNode()
            isThere = (
                display and display.GetVisibility() and display.IsDisplayableInView(layouts.viewId(layouts.BESIDE))
            )
            assert bool(isThere) == (node is copies), f"{node.GetName()} and the other visit's view"

    def rise(self):
        exam, prepared, number = self.exam, prepare(self.exam.series), self.exam.images.shownNumber
        phase = PATIENTS[self.name].series.phases[exam.source.phase]
        if prepared.problem:
            return phase
        if number is None:
            return phase - prepared.baseline(prepared.grid.box, aligned=False)
        return subtraction(exam.series, phase=number, aligned=number in prepared.phases and not exam.display.asAcquired)

    def checkImages(self, masks):
        exam, part, rise, image = self.exam, self.exam.record.part, self.rise(), self.lesion and self.lesion.image
        if volume := part("subtraction"):
            assert np.allclose(slicer.util.arrayFromVolume(volume), rise), "the subtraction is another's"
        assert bool(part("preim")) == bool(image), "the PrEIm is missing or left over"
        assert not image or np.array_equal(slicer.util.arrayFromVolume(part("preim")), image.preim)
        if not (mip := part(layouts.MIP)):
            return
        pixels, outlined = slicer.util.arrayFromVolume(mip), {each.name: m for each, m in masks.items() if m.any()}
        assert pixels.max() == max(in_breasts(exam.series, rise.copy()).max(), 0), "the MIP is another's"
        node = part("mipOutlines")
        ids = node.GetSegmentation().GetSegmentIDs() if node else ()
        shadows = {node.GetSegmentation().GetSegment(id).GetName(): id for id in ids}
        assert shadows.keys() == outlined.keys(), f"the MIP outlines {list(shadows)}"
        for name, id in shadows.items() if exam.display.turn == 0 else ():
            shadow = maskOf(replace(self.lesion.segment, node=node, id=id), mip)
            assert shadow.sum() == outlined[name].any(axis=0).sum(), f"the MIP shows a part of {name}"

    def checkFigures(self, lesion, mask):
        series, finding, found = self.exam.series, lesion.finding, self.reading.measuring.of(lesion)
        if prepare(series).problem:
            assert not found
            return
        volume = found.size.volume_ml if found else 0
        assert np.isclose(volume, mask.sum() * np.prod(series.grid.spacing) / 1000), f"{lesion.name}: {volume} mL"
        assert not found or found.location == locate(series, finding.site), (
            f"{lesion.name} is located from another nipple"
        )
        isUntouched = finding.origin == "computed" and len(finding.clicks.include) == 1 and not finding.clicks.exclude
        assert not lesion.isProposed or (isUntouched and not finding.clicks.strokes), "a correction is still a proposal"
        assert lesion.asked == lesion.request or lesion.awaitsConsent, f"{lesion.name} does not answer its clicks"
        key = self.name, finding.digest, lesion.request, repr(self.exam.images.corrections)
        if finding.origin == "computed" and Doubt.OTHER_PHASES not in finding.doubts and key not in self.verified:
            self.verified.add(key)
            expected = Segmenter(series).segment(finding.clicks, finding.settings).mask
            assert np.array_equal(mask, expected), f"{lesion.name} is not the outline of its clicks and phases"

    def checkPlot(self, chart, mask):
        prepared = prepare(self.exam.series)
        isOutlined = mask is not None and mask.any() and not prepared.problem
        title = f"{self.name}: {self.lesion.name}" if isOutlined else self.name
        assert chart.GetTitle().split(", ")[0] == title, f"the plot is of {chart.GetTitle()}"
        line = chart.GetNthPlotSeriesNode(0)
        if isOutlined and roleOf(chart) == "curves":
            signal, before = prepared.curves(prepared.grid.box)[:, mask].mean(axis=1), prepared.timeline.pre_contrast
            signal = np.r_[signal[:before].mean(), signal[before:]]
            expected = 100 * (signal / signal[0] - 1) if prepared.scale.has_percentages else signal
            values = slicer.util.arrayFromTableColumn(line.GetTableNode(), line.GetYColumnName())
            assert np.allclose(values, expected, atol=0.05), "the curve is another's"
