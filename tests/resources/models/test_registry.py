import os
import shutil
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from safetensors.torch import load_file, save_file

from sd_resources.errors import InputError, ModelError
from sd_resources.models import registry, weights
from sd_resources.models.registry import KINDS, fetch, identity, load, release_models
from sd_resources.settings import ModelChoice


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny["dpt"], tmp_path / "copy")


def dpt(path, **options):
    return ModelChoice(kind="dpt", weights=str(path), **options)


@pytest.mark.parametrize(("role", "kind"), [(role, kind) for role in KINDS for kind in KINDS[role] if kind != "lines"])
def test_every_pretrained_kind_loads_once_whatever_the_threads_do(tiny, role, kind):
    choice = ModelChoice(kind=kind, weights=str(tiny[kind]))
    with ThreadPoolExecutor(3) as pool:
        (model,) = set(pool.map(lambda _: load(role, choice), range(3)))
    assert min(model.input_size((9100, 6300))) >= 64


def test_releasing_frees_the_model(folder):
    model = weakref.ref(load("depth", dpt(folder)))
    assert model()
    release_models()
    assert not model()


def test_naming_fetching_and_checking_a_prompt_import_no_torch(tiny, tmp_path):
    script = f"""
import sys
from sd_resources.models.registry import *
identity("segmenter", ModelChoice(kind="sam"))
choice = DetectorChoice(kind="sam3", weights={str(tiny["sam3"])!r})
identity("detector", choice), fetch("detector", choice), check_prompt(choice), release_models()
sys.exit("torch" in sys.modules)
"""
    environment = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 0


def test_identity_follows_content_and_precision_but_not_place(tiny, folder):
    original = identity("depth", dpt(tiny["dpt"]))
    (folder / "README.md").write_text("notes")
    assert identity("depth", dpt(folder)) == identity("depth", dpt(folder, precision="reduced")) == original
    assert identity("depth", dpt(folder, precision="fp32")) != original
    assert "/" not in original

    file = folder / "model.safetensors"
    before = file.stat()
    file.write_bytes(file.read_bytes()[:-4] + b"edit")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert identity("depth", dpt(folder)) != original


def test_an_untouched_file_is_hashed_once(folder, monkeypatch):
    first = identity("depth", dpt(folder))
    monkeypatch.delattr(weights, "_digest")
    assert identity("depth", dpt(folder)) == first


def test_unverified_models_default_to_fp32():
    assert identity("saliency", ModelChoice(kind="transparent-background")).endswith(" fp32")


@pytest.mark.parametrize("name", ["/no/such", "./no/such", "weights/sam.pth", "sam"])
def test_a_missing_path_is_named(name):
    with pytest.raises(ModelError, match=f"{name} does not exist"):
        identity("depth", dpt(name))


def test_a_wrong_kind_is_refused_with_the_right_ones(tiny):
    with pytest.raises(InputError, match="choose from dpt, depth-anything"):
        fetch("depth", ModelChoice(kind="midas"))
    with pytest.raises(ModelError, match="is a 'sam', not a 'dpt'"):
        fetch("depth", dpt(tiny["sam"]))
    with pytest.raises(ModelError, match="needs the model's folder"):
        fetch("depth", dpt(tiny["dpt"] / "model.safetensors"))
    with pytest.raises(ModelError, match="is not a file"):
        fetch("saliency", ModelChoice(kind="transparent-background", weights=str(tiny["dpt"])))


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "preprocessor_config.json"])
@pytest.mark.parametrize(
    "damage", [lambda file: file.unlink(), lambda file: os.truncate(file, file.stat().st_size // 2)]
)
def test_a_damaged_folder_is_refused_in_one_line(folder, name, damage):
    damage(folder / name)
    with pytest.raises(ModelError, match=r"\AThe model at .*copy is damaged.*again\Z"):
        fetch("depth", dpt(folder))


def test_a_cut_off_torch_file_is_refused(tiny, tmp_path):
    (tmp_path / "cut.pth").write_bytes(tiny["transparent-background"].read_bytes()[:-100])
    with pytest.raises(ModelError, match=r"cut\.pth is damaged"):
        fetch("segmenter", ModelChoice(kind="sam", weights=str(tmp_path / "cut.pth")))


def test_a_missing_weight_is_never_left_random(folder):
    tensors = load_file(folder / "model.safetensors")
    del tensors["head.head.0.weight"]
    save_file(tensors, folder / "model.safetensors")
    with pytest.raises(ModelError, match=r"head\.head\.0\.weight"):
        load("depth", dpt(folder))


def test_a_missing_extra_says_how_to_install_it(tiny, monkeypatch):
    monkeypatch.setattr(registry, "find_spec", lambda _: None)
    with pytest.raises(ModelError, match=r"towerseg\[paper\]"):
        fetch("saliency", ModelChoice(kind="transparent-background", weights=str(tiny["transparent-background"])))
