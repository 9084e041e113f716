import runpy
from unittest import mock

import pytest


@pytest.fixture(scope="session")
def root(pytestconfig):
    return pytestconfig.rootpath


@pytest.fixture
def declared(root, monkeypatch):
    """The arguments that setup.py passes to `setup`."""
    monkeypatch.chdir(root)
    with mock.patch("setuptools.setup") as setup:
        runpy.run_path("setup.py")
    return setup.call_args.kwargs
