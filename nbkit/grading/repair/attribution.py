"""Group patches into faults, and attribute each diagnosed mistake to the patch that ends it."""

import itertools
import re
from collections.abc import Sequence

from nbkit.grading.diagnosis.diagnose import detect_edge_case_mistakes
from nbkit.grading.diagnosis.results import DiagnosedMistake, Diagnosis
from nbkit.grading.mistakes import Mistake
from nbkit.grading.repair.patches import AppliedPatch, Fault
from nbkit.grading.repair.program_cache import ProgramCache
from nbkit.grading.source.revision import Revision


def group_patches_into_faults(patches: list[AppliedPatch], programs: ProgramCache) -> list[Fault]:
    """Return one fault for each group of consecutive `patches` that repair the same defect."""
    groups: list[list[AppliedPatch]] = []
    # A fault may be copied, for example from the line for the means to that for the variances.
    for _, repetitions in itertools.groupby(patches, key=_compute_patch_signature):
        groups.append(list(repetitions))
        if len(groups) > 1 and _is_same_fault(groups[-2], groups[-1], programs):
            groups[-2:] = [groups[-2] + groups[-1]]
    faults = []
    for group in groups:
        ended = find_ended_mistakes(group, programs)
        # d * (2 * v) has the values of a missing 2 plus missing parentheses, but is neither.
        diagnosed = ended[0] if len(ended) == 1 else None
        faults.append(
            Fault(group[0].before, tuple(group), diagnosed, diagnosed and diagnosed.trigger)
        )
    return faults


def find_ended_mistakes(
    patches: list[AppliedPatch], programs: ProgramCache
) -> list[DiagnosedMistake]:
    """Return the mistakes that are diagnosed before the consecutive `patches` but not after."""
    if patches[0].operator.repairs_error:
        return []
    before, after = patches[0].before.source, patches[-1].after.source
    remaining = {
        (item.mistake, item.step) for item in programs.get_diagnosis(after).diagnosed_mistakes
    }
    ended = [
        item
        for item in programs.get_diagnosis(before).diagnosed_mistakes
        if (item.mistake, item.step) not in remaining
    ]
    # An edge-case mistake, such as log(density + 1e-6), can also fail on nominal inputs.
    nominal = Diagnosis(
        probe_spec=programs.get_diagnosis(before).probe_spec.with_default_features()
    )
    for mistake in patches[0].operator.repairs:
        if (
            not ended
            and mistake.is_input_dependent
            and not detect_edge_case_mistakes(programs.get_program(after), nominal, mistake)
        ):
            ended = detect_edge_case_mistakes(programs.get_program(before), nominal, mistake)[:1]
    return ended


def attach_unrepaired_mistakes(
    faults: list[Fault], mistakes: Sequence[DiagnosedMistake], revision: Revision
) -> list[Fault]:
    """Give each unpatched fault the `mistakes` of its step; make the rest faults of `revision`."""
    result, unassigned = [], list(mistakes)
    for fault in faults:
        in_step = [] if fault.patches else [item for item in unassigned if item.step == fault.step]
        unassigned = [item for item in unassigned if item not in in_step]
        result += [fault._replace(diagnosed=item) for item in in_step] or [fault]
    return result + [Fault(revision, diagnosed=item, step=item.step) for item in unassigned]


def remove_introduced_mistakes(faults: list[Fault], programs: ProgramCache) -> list[Fault]:
    """Keep `faults` from blaming the learner for a mistake that an earlier patch introduced.

    A mistake that is not diagnosed before an earlier patch was either hidden or introduced by it.
    It counts as hidden only if a patch of its own ends it without undoing the earlier patch.
    Otherwise its patches become part of that earlier fault, or it is reported without a name.
    """
    result: list[Fault] = []
    for fault in faults:
        index = _find_introducing_fault(fault, result, programs)
        if index is None:
            result.append(fault)
        elif fault.patches:
            result[index] = result[index]._replace(patches=result[index].patches + fault.patches)
        elif (unnamed := fault._replace(diagnosed=None)) not in result:
            result.append(unnamed)
    return result


def _find_introducing_fault(
    fault: Fault, earlier_faults: list[Fault], programs: ProgramCache
) -> int | None:
    """Return the index of the fault in `earlier_faults` whose patch may have caused `fault`.

    Return None if there is none, or if the mistake of `fault` is diagnosed before that patch too.
    """
    for index, earlier in reversed(list(enumerate(earlier_faults))):
        # An evident patch changes nothing that the learner meant.
        is_guess = not all(item.is_evident for item in earlier.patches)
        if is_guess and (
            _undoes_patches(fault.patches[0], earlier) if fault.patches else fault.diagnosed
        ):
            is_original = fault.diagnosed and _has_mistake(
                earlier.revision, fault.diagnosed.mistake, programs
            )
            return None if is_original else index
    return None


def _undoes_patches(patch: AppliedPatch, earlier: Fault) -> bool:
    """Return whether `patch` may revert what the patches of `earlier` changed.

    This is so if it is reported on a line where one of them deleted code or guessed the cause of an
    error, or if it changes the same line as one of them and deletes a word that it wrote.
    """
    for item in earlier.patches:
        removes_code = item.operator.repairs_error or any(
            edit.length_change < 0 for edit in item.edits
        )
        deletes_new_word = any(
            item.before.source.count(word) < item.after.source.count(word)
            and patch.after.source.count(word) < patch.before.source.count(word)
            for edit in item.edits
            for word in re.findall(r"\w+|[^\w\s(),.]+", edit.text)
        )
        if (removes_code and patch.reported_lines[0] in item.lines) or (
            deletes_new_word and patch.lines & item.lines
        ):
            return True
    return False


def _has_mistake(revision: Revision, mistake: Mistake, programs: ProgramCache) -> bool:
    """Return whether `mistake` is diagnosed in `revision`."""
    if not (program := programs.find_program(revision.source)):
        return False
    diagnosis = programs.get_diagnosis(revision.source)
    return mistake in diagnosis.mistakes or (
        mistake.is_input_dependent and bool(detect_edge_case_mistakes(program, diagnosis, mistake))
    )


def _is_same_fault(
    first: list[AppliedPatch], second: list[AppliedPatch], programs: ProgramCache
) -> bool:
    """Return whether the consecutive patch groups `first` and `second` repair one defect.

    They do if both correct wrong values on the same line, unless `first` is complete by itself and
    `second` ends a diagnosed mistake.
    """
    previous, following = first[-1], second[0]
    repairs_error = previous.operator.repairs_error or following.operator.repairs_error
    if repairs_error or previous.reported_lines[0] != following.reported_lines[0]:
        return False
    is_first_complete = previous.checkpoint or find_ended_mistakes(first, programs)
    return not (is_first_complete and find_ended_mistakes(second, programs))


def _compute_patch_signature(patch: AppliedPatch) -> tuple[object, ...]:
    """Return a value that is equal for two patches that make the same change in different lines."""
    texts = [(patch.before.source[start:end], new_text) for start, end, new_text in patch.edits]
    # Of a deletion, only the deleted text matters.
    replacements = {
        (old.replace(new, "", 1), "") if new in old else (old, new) for old, new in texts
    }
    return patch.operator.name, patch.operator.repairs_error and patch.patch.message, replacements
