"""The links, transcripts, JSON example and notebook cells in the documentation."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from nbkit import __version__
from nbkit.paths import PROJECT_ROOT

PAGES = [
    "README.md",
    "CHANGELOG.md",
    *sorted(f"docs/{path.name}" for path in (PROJECT_ROOT / "docs").glob("*.md")),
]
# The replacements that turn the NumPy reference solution into the README's example attempt.
README_BUGS = {
    "rows.var(": "rows.std(",
    "int(self.classes[np.argmax(scores)])": "int(np.argmax(scores))",
}
CELL_TIMEOUT_SECONDS = 180


def read_code_blocks(page, language):
    """Return the contents of the fenced `language` blocks in `page`."""
    text = (PROJECT_ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def read_prose(path):
    """Return the Markdown at `path` without its fenced code blocks."""
    return re.sub(r"(?ms)^```.*?^```", "", path.read_text(encoding="utf-8"))


def collect_anchors(path):
    """Return the anchors that GitHub generates for the headings of the Markdown at `path`."""
    headings = re.findall(r"(?m)^#+ (.*)", read_prose(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def find_broken_links(path):
    """Return the relative links in the Markdown at `path` whose file or anchor does not exist."""
    prose = re.sub(r"`[^`\n]*`", "", read_prose(path))
    broken_links = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        filename, _, anchor = link.partition("#")
        target = path.parent / filename if filename else path
        if not target.exists() or (anchor and anchor not in collect_anchors(target)):
            broken_links.append(link)
    return broken_links


def read_readme_output(command):
    """Return the output that the README shows for `command`."""
    blocks = [block.split("\n", 1) for block in read_code_blocks("README.md", "console")]
    return dict(blocks)[f"$ {command}"]


def mask_elapsed_time(output):
    """Return `output` with a placeholder for the elapsed time of the drill."""
    return re.sub(r"Elapsed time: [\d:]+", "Elapsed time: TIME", output)


@pytest.fixture
def readme_attempt(run_cli):
    """Start a drill, and write the README's example attempt."""
    for module in ("numpy", "psutil", "rich"):
        pytest.importorskip(module)
    run_cli("drill")
    source = run_cli("show", "--numpy").stdout
    for old, new in README_BUGS.items():
        source = source.replace(old, new)
    Path("attempt.py").write_text(source, encoding="utf-8")


@pytest.fixture
def kernel_client(tmp_path):
    """Return the client of an IPython kernel in `tmp_path`, with no `nbkit` command on its PATH."""
    pytest.importorskip("ipykernel")
    manager_module = pytest.importorskip("jupyter_client.manager")
    if sys.platform == "win32":
        pytest.skip("The notebook cells use POSIX paths.")
    libraries = map(pytest.importorskip, ["hatchling", "numpy", "psutil", "rich"])
    library_directories = {str(Path(library.__file__).parents[1]) for library in libraries}
    bin_directory = tmp_path / "bin"
    bin_directory.mkdir()
    (bin_directory / "python3.15").symlink_to(Path(sys.executable).resolve())
    variables = os.environ | {
        "PATH": f"{bin_directory}{os.pathsep}{os.defpath}",
        "IPYTHONDIR": str(tmp_path / "ipython"),
        # pip uses the libraries of this environment, so that the test needs no network.
        "PYTHONPATH": os.pathsep.join(library_directories),
        "PIP_NO_INDEX": "1",
        # pip stores this value as `build_isolation`, so 0 disables the isolation.
        "PIP_NO_BUILD_ISOLATION": "0",
    }
    manager, client = manager_module.start_new_kernel(cwd=tmp_path, env=variables)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run_cell(client, code):
    """Run `code` in the kernel of `client`, and return its output and any replacement cell text."""
    messages = []
    reply = client.execute_interactive(
        code, timeout=CELL_TIMEOUT_SECONDS, output_hook=messages.append
    )["content"]
    assert reply["status"] == "ok", reply
    contents = [message["content"] for message in messages] + reply["payload"]
    return "".join(content.get("text", "") for content in contents)


@pytest.mark.parametrize("page", PAGES)
def test_page_has_no_broken_links(page):
    assert find_broken_links(PROJECT_ROOT / page) == []


def test_find_broken_links_reports_missing_files_and_anchors(tmp_path):
    path = tmp_path / "page.md"
    path.write_text(
        "# The `ddof` (divisor)\n```sh\n# comment\n```\n"
        "[a](#the-ddof-divisor) [b](page.md#comment) [c](missing.md) `f[0](x)` [d](https://a.test)",
        encoding="utf-8",
    )
    assert find_broken_links(path) == ["page.md#comment", "missing.md"]


@pytest.mark.parametrize("page", PAGES[1:])
def test_readme_links_to_page(page):
    assert f"]({page})" in read_prose(PROJECT_ROOT / "README.md")


def test_readme_drill_transcript_matches_output(run_cli):
    assert run_cli("drill").stdout == read_readme_output("nbkit drill")


@pytest.mark.slow
@pytest.mark.usefixtures("readme_attempt")
def test_readme_check_transcript_matches_output(run_cli):
    expected = mask_elapsed_time(read_readme_output("nbkit check"))
    assert mask_elapsed_time(run_cli("check").stdout) == expected


@pytest.mark.slow
@pytest.mark.usefixtures("readme_attempt")
def test_readme_fix_transcript_matches_changed_lines(run_cli):
    result = run_cli("fix")
    changed_lines = re.findall(r"(?m)^[-+] .*\n", result.stdout)
    assert "".join(changed_lines) + result.stderr == read_readme_output("nbkit fix")


@pytest.mark.slow
@pytest.mark.usefixtures("readme_attempt")
def test_json_example_matches_output(run_cli):
    [example] = read_code_blocks("docs/grading.md", "json")
    assert json.loads(run_cli("check", "--format", "json").stdout) == json.loads(example)


def test_json_tables_list_every_key_of_example():
    [example] = map(json.loads, read_code_blocks("docs/grading.md", "json"))
    prose = read_prose(PROJECT_ROOT / "docs/grading.md")
    section = prose.partition("\n## JSON report\n")[2].partition("\n## ")[0]
    assert re.findall(r"(?m)^\| `(\w+)` \|", section) == [*example, *example["findings"][0]]


@pytest.mark.slow
def test_notebook_cells_complete_drill_in_kernel(kernel_client, tmp_path):
    cells = read_code_blocks("docs/notebooks.md", "ipython")
    install_cell, path_cell, drill_cell, load_cell, writefile_line, check_cell = cells
    ignored_names = shutil.ignore_patterns(".*", "__pycache__", "benchmarks", "tests")
    shutil.copytree(PROJECT_ROOT, tmp_path / "nbkit", ignore=ignored_names)

    install_output = run_cell(kernel_client, install_cell)
    assert "not found" in run_cell(kernel_client, check_cell)
    assert f"nbkit {__version__}" in run_cell(kernel_client, path_cell), install_output
    assert "Implement step 2" in run_cell(kernel_client, drill_cell)
    assert "unimplemented" in run_cell(kernel_client, check_cell)

    first_line, skeleton = run_cell(kernel_client, load_cell).split("\n", 1)
    assert first_line == "# %load attempt.py"
    step_body = "self.prior = np.unique(y_train, return_counts=True)[1] / len(y_train)"
    run_cell(kernel_client, writefile_line + skeleton.replace("# implement this", step_body))
    assert "attempt.py: PASSED" in run_cell(kernel_client, check_cell)
