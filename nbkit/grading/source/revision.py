"""A patched source with a map to the original."""

from typing import NamedTuple

from nbkit.grading.source.edits import TextEdit, apply_edits


class Revision(NamedTuple):
    """The learner's source after zero or more patches."""

    source: str
    # For each line of `source`, its line number in the original.
    line_map: tuple[int, ...]
    # One group of edits per patch, in the order in which the patches were applied.
    applied_edits: tuple[list[TextEdit], ...] = ()

    @staticmethod
    def from_source(source: str) -> Revision:
        """Return the revision of `source` that has no edits."""
        return Revision(source, tuple(range(1, source.count("\n") + 2)))

    def get_original_line(self, line: int) -> int:
        """Return the line number in the original that corresponds to `line` in this revision."""
        return self.line_map[min(line, len(self.line_map)) - 1]

    def apply_edits(self, edits: list[TextEdit]) -> Revision:
        """Return a new revision with the sorted `edits` applied and added to `applied_edits`."""
        line_map = list(self.line_map)
        for start, end, text in reversed(edits):
            first, last = self.source.count("\n", 0, start), self.source.count("\n", 0, end)
            last = min(last, len(line_map) - 1)
            line_map[first : last + 1] = [line_map[first]] * text.count("\n") + [line_map[last]]
        return Revision(
            apply_edits(self.source, edits), tuple(line_map), (*self.applied_edits, edits)
        )

    def map_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the offsets in this revision of the original text from `start` to `end`."""
        for edits in self.applied_edits:
            # A line that is inserted at either boundary stays outside the span.
            start += sum(
                edit.length_change
                for edit in edits
                if edit.start < start or (edit.end == start and "\n" in edit.text)
            )
            end += sum(
                edit.length_change
                for edit in edits
                if edit.end <= end and not (edit.start == end and "\n" in edit.text)
            )
        return start, end
