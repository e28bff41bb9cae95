import pytest

pytest.register_assert_rewrite("tests.tabular.tables")


@pytest.fixture(autouse=True)
def _temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
