"""A config uses the store that its marker names, or none."""

import shutil

import pytest

from frontier_assets.model import StoreError
from frontier_assets_tests.project import Project

RELEASED = "This config has had a store. While this file exists, a missing store is an error.\n"


@pytest.mark.parametrize("onto_turso", [True, False])
def test_the_store_that_a_move_left_behind_is_refused(local_store, world, sqld, onto_turso):
    project, file = local_store, local_store.folder / "move.db"
    old, new = ({}, {"TURSO_DATABASE_URL": sqld})[:: 1 if onto_turso else -1]
    project.environment = old
    project.poll()
    assert project.cli("backup", file).exit_code == 0
    project.environment = new
    assert project.cli("restore", file).exit_code == 0
    project.environment = old
    for command in (["run"], ["search", "算法"], ["backup", file, "--force"]):
        refused = project.cli(*command)
        assert refused.exit_code == 1
        assert "TURSO_DATABASE_URL" in refused.stderr
    assert project.new_mail() == []
    project.environment = new
    assert not project.run().failures


@pytest.mark.parametrize("text", [RELEASED, ""])
def test_a_marker_that_names_no_store_learns_its_name(any_store, world, text):
    any_store.poll()
    (marker := any_store.folder / "config.store").write_text(text)
    assert not any_store.poll().failures
    assert any_store.column("SELECT value FROM store_state WHERE name = 'id'")[0] in marker.read_text()


def test_a_data_folder_may_move_but_another_is_refused(local_store, world):
    project, other = local_store, Project(local_store.folder / "other")
    other.folder.mkdir()
    other.configure(**project.config).poll()
    project.poll()
    shutil.move(project.data, project.folder / "moved")
    assert not project.configure(data_dir="moved").poll().failures
    with pytest.raises(StoreError, match="not the one that this config last used"):
        project.configure(data_dir="other/data").poll()
    (project.folder / "config.store").unlink()
    assert not project.poll().failures
