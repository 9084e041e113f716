import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from capable_ros.networks import checkpoint as module
from capable_ros.networks.checkpoint import DESCRIPTION, Checkpoint
from capable_ros.networks.export import export, load_weights
from capable_ros.robot.errors import UserError


def linear(seed, **description):
    torch.manual_seed(seed)
    network = nn.Linear(3, 2)
    return network, export(network, {"x": torch.ones(3)}, ["y"], **description)


@pytest.fixture
def folder(tmp_path):
    encoder = linear(0, made={"seed": 0})[1]
    actor = linear(1, encoder=encoder.digest)[1]
    Checkpoint(tmp_path / "saved", "paper", {"encoder": encoder, "actor": actor}).save()
    return tmp_path / "saved"


def test_graph_and_weights_come_back(folder):
    opened, x = Checkpoint.open(folder, "paper"), torch.tensor([1.0, -2.0, 3.0])
    expected = linear(0)[0](x).detach()
    np.testing.assert_allclose(opened.graph("encoder")(x)[0], expected, atol=1e-6)
    assert torch.equal(load_weights(nn.Linear(3, 2), opened.part("encoder"))(x), expected)
    assert opened.part("encoder").made == {"seed": 0}


def test_runs_without_torch(folder):
    code = (
        "import sys, pathlib; from capable_ros.networks.checkpoint import Checkpoint;"
        "Checkpoint.open(pathlib.Path(sys.argv[1])).graph('actor')([1, 2, 3]);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, folder], check=True)


@pytest.mark.parametrize("pattern", ["encoder-*.onnx", "actor-*.safetensors", DESCRIPTION])
def test_a_cut_file_is_named(folder, pattern):
    (path,) = folder.glob(pattern)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UserError, match=f"{path.name} is damaged"):
        Checkpoint.open(folder)


def test_what_is_missing_or_wrong_is_named(folder):
    with pytest.raises(UserError, match="is for 'paper', not 'capable'"):
        Checkpoint.open(folder, "capable")
    with pytest.raises(UserError, match="no such folder"):
        Checkpoint.open(folder / "absent")
    with pytest.raises(UserError, match="holds no decoder"):
        Checkpoint.open(folder).graph("decoder")
    with pytest.raises(UserError, match="does not fit"):
        load_weights(nn.Linear(4, 2), Checkpoint.open(folder).part("actor"))
    next(folder.glob("actor-*.onnx")).unlink()
    with pytest.raises(UserError, match=r"cannot read .*actor-"):
        Checkpoint.open(folder)


def test_a_newer_format_is_refused(folder):
    (folder / DESCRIPTION).write_text(json.dumps({"format": 2, "new": True}))
    with pytest.raises(UserError, match="has format 2"):
        Checkpoint.open(folder)


def test_an_actor_of_another_encoder_is_refused(folder):
    values = json.loads((folder / DESCRIPTION).read_text())
    values["parts"]["actor"]["encoder"] = linear(2)[1].digest
    (folder / DESCRIPTION).write_text(json.dumps(values))
    with pytest.raises(UserError, match="actor was trained with another encoder"):
        Checkpoint.open(folder)


def test_a_description_saved_on_windows_reads_the_same(folder):
    before, path = Checkpoint.open(folder), folder / DESCRIPTION
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert Checkpoint.open(folder) == before


def test_a_save_cut_short_keeps_the_old_checkpoint(folder, monkeypatch):
    before, write = Checkpoint.open(folder), module.write_atomically

    def fail_last(path, content):
        if path.name == DESCRIPTION:
            raise KeyboardInterrupt
        write(path, content)

    monkeypatch.setattr(module, "write_atomically", fail_last)
    with pytest.raises(KeyboardInterrupt):
        replace(before, parts={"encoder": linear(2)[1]}).save()
    assert Checkpoint.open(folder) == before


def test_saving_drops_old_parts_and_keeps_other_files(folder):
    (folder / "mine.onnx").write_text("mine")
    Checkpoint(folder, "paper", {"encoder": linear(2)[1]}).save()
    assert len(list(folder.iterdir())) == 4
    assert (folder / "mine.onnx").read_text() == "mine"


def test_a_diverged_network_is_not_exported():
    network = nn.Linear(3, 2)
    nn.init.constant_(network.bias, float("nan"))
    with pytest.raises(UserError, match="NaN"):
        export(network, {"x": torch.ones(3)}, ["y"])
