"""Drop the patches that are unconfirmed or that cause a regression."""

import itertools

from nbkit.grading.checks.suite_results import count_passes_by_group
from nbkit.grading.repair.acceptance import PatchEffect, is_confirmed
from nbkit.grading.repair.attribution import find_ended_mistakes
from nbkit.grading.repair.patches import AppliedPatch, Fault
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.source.revision import Revision


def select_confirmed_patches(
    effects: list[PatchEffect], programs: ProgramCache
) -> list[AppliedPatch]:
    """Return the longest prefix of the sequence `effects` in which every patch is confirmed.

    A patch that is not confirmed by itself counts if a later patch completes it: one that makes
    the program pass, or a confirmed one that makes a step pass or changes the same line.
    """
    confirmed = [
        is_confirmed(effect, ends_mistake=False)
        or is_confirmed(effect, _only_ends_mistake(effect.patch, programs))
        for effect in effects
    ]
    for index, effect in enumerate(effects):
        later = itertools.compress(effects[index:], confirmed[index:])
        if not any(
            other.after.passes or other.gained_steps or other.patch.lines & effect.patch.lines
            for other in later
        ):
            return [item.patch for item in effects[:index]]
    return [effect.patch for effect in effects]


def select_last_safe_revision(
    programs: ProgramCache, faults: list[Fault], baseline: Revision
) -> Revision:
    """Return the latest revision in `faults` that does not regress from `baseline`.

    A revision regresses if it passes fewer cases in any group of the suite, or raises on a case on
    which `baseline` does not. Return `baseline` if every later revision regresses.
    """
    original = programs.get_program(baseline.source)
    old_counts = count_passes_by_group(original.conventions, original.suite_results)
    revisions = [patch.after for fault in faults for patch in fault.patches]
    for revision in sorted([baseline, *revisions], key=lambda item: -len(item.applied_edits)):
        results = programs.get_program(revision.source).suite_results
        new_counts = count_passes_by_group(original.conventions, results)
        passes_fewer = any(new.passed < old.passed for old, new in zip(old_counts, new_counts))
        has_new_exception = any(
            new.run.exceptions and not old.run.exceptions
            for old, new in zip(original.suite_results, results)
        )
        if not passes_fewer and not has_new_exception:
            break
    return revision


def drop_unconfirmed_faults(
    faults: list[Fault], safe_revision: Revision, programs: ProgramCache
) -> list[Fault]:
    """Return `faults` without those that only a patch beyond `safe_revision` indicates.

    Such a fault stays if it has a diagnosed mistake, and becomes an unrepaired fault if its step is
    known. Mistakes that are diagnosed in `safe_revision` are added.
    """
    kept = []
    for fault in faults:
        revision = fault.patches[0].after if fault.patches else fault.revision
        if fault.diagnosed or len(revision.applied_edits) <= len(safe_revision.applied_edits):
            kept.append(fault)
        elif fault.patches and fault.patches[0].step:
            kept.append(Fault(fault.revision, case=fault.case, step=fault.patches[0].step))
    reported = {fault.diagnosed.mistake for fault in kept if fault.diagnosed}
    kept += [
        Fault(safe_revision, diagnosed=item, step=item.step)
        for item in programs.get_diagnosis(safe_revision.source).diagnosed_mistakes
        if item.mistake not in reported
    ]
    return kept or [Fault(safe_revision)]


def _only_ends_mistake(patch: AppliedPatch, programs: ProgramCache) -> bool:
    """Return whether `patch` ends a diagnosed mistake without introducing another fault."""
    before, after = (programs.get_diagnosis(item.source) for item in (patch.before, patch.after))
    is_explained = after.has_matching_mutant or not before.has_matching_mutant
    return (
        is_explained
        and after.mistakes <= before.mistakes
        and bool(find_ended_mistakes([patch], programs))
    )
