import pytest
from commands import posts


@pytest.fixture(autouse=True)
def folder_with_posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    posts().to_csv("posts.csv", index=False)
