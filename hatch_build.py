"""Build a wheel with solution.py inside nbkit, so that it cannot shadow a learner's solution.py."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RelocateSolutionHook(BuildHookInterface[Any]):
    """Adds solution.py and the built-in cases to the nbkit package of a wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add copies of the modules that import `nbkit.solution`, unless `version` is editable."""
        root, self.temporary_directory = Path(self.root), Path(tempfile.mkdtemp())
        if version == "editable":
            return
        wheel_paths = build_data["force_include"]
        wheel_paths[str(root / "solution.py")] = "nbkit/solution.py"
        wheel_paths[str(root / "cases")] = "nbkit/bundled_cases"
        for index, path in enumerate([root / "naive_bayes_math.py", *root.glob("nbkit/**/*.py")]):
            source = path.read_text(encoding="utf-8")
            source = re.sub(r"(?m)^from solution import", "from nbkit.solution import", source)
            source = re.sub(r"(?m)^import solution$", "from nbkit import solution", source)
            temporary_path = self.temporary_directory / f"{index}.py"
            temporary_path.write_text(source, encoding="utf-8")
            wheel_paths[str(temporary_path)] = path.relative_to(root).as_posix()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Delete the copies that `initialize` wrote."""
        shutil.rmtree(self.temporary_directory)
