from training_plugins import SHORT

from capable_ros.cli.main import main
from capable_ros.networks.checkpoint import Checkpoint

FEW = ("training.pretrain_updates=2", "network.encoder=training_plugins:MeanEncoder")


def test_a_sweep_over_seeds_leaves_a_checkpoint_and_curves_for_each(tmp_path, capsys):
    options = ["--seed", "0", "1", "--workers", "1", "--out", str(tmp_path), "--set", *SHORT, *FEW]
    assert main(["train", "paper", *options]) == 0
    folders = [tmp_path / f"paper-seed{seed}" for seed in (0, 1)]
    first, second = (Checkpoint.open(folder, "paper").part("actor") for folder in folders)
    assert first.digest != second.digest and (second.made["seed"], second.made["steps"]) == (1, 32)
    assert all((folder / "curves.png").read_bytes().startswith(b"\x89PNG") for folder in folders)
    assert "paper-seed1: 32 steps, 4 updates" in capsys.readouterr().out


def test_a_folder_with_other_files_is_refused(tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    assert main(["train", "paper", "--out", str(tmp_path), "--set", *SHORT]) == 2
    assert "holds other files" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
