import os

import numpy as np
import pytest

os.environ["CLSOLVE_NO_CACHE"] = "1"
pytest.register_assert_rewrite("command")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Work in a folder that has the command's small system."""
    import command

    monkeypatch.chdir(tmp_path)
    np.save("A.npy", command.A)
    np.save("b.npy", command.B)
