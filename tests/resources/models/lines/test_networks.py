import pytest
import torch

from sd_resources.errors import InputError
from sd_resources.models.lines.cost import size_of
from sd_resources.models.lines.names import RIVALS, VARIANTS, parse_network
from sd_resources.models.lines.networks import LineNetwork


@pytest.mark.parametrize(
    ("name", "millions", "gflops", "slack"), [("unet", 24.89, 457.706, 0.03), ("tlsunet", 5.327, 38.359, 0.1)]
)
def test_sizes_are_near_the_papers(name, millions, gflops, slack):
    assert size_of(name, 2) == pytest.approx({"parameters": millions * 1e6, "gflops": gflops}, rel=slack)


def test_the_variants_are_every_setting_of_the_three_switches():
    assert len({frozenset(parse_network(name).switches) for name in VARIANTS}) == len(VARIANTS) == 8


@pytest.mark.parametrize("name", ["tlsunet", "unet+acmix", *RIVALS])
def test_a_network_gives_a_logit_per_pixel_and_class(name):
    with torch.no_grad():
        logits = LineNetwork(name, classes=2).eval()(torch.zeros(1, 64, 96, 3, dtype=torch.uint8))
    assert logits.shape == (1, 3, 64, 96)
    assert logits.isfinite().all()


@pytest.mark.parametrize("name", ["vgg", "unet+ghosts", "unet:hf-hub:owner/name", "unet:no_such_encoder"])
def test_a_wrong_name_is_refused(name):
    with pytest.raises(InputError, match=r"There is no network|cannot be had"):
        LineNetwork(name, classes=1)
