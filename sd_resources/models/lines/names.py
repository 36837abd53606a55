"""What a network's name means. Reading a name imports no torch."""

from itertools import combinations
from typing import NamedTuple

from sd_resources.errors import InputError

SWITCHES = ("ghost", "acmix", "carafe")
VARIANTS = [*("+".join(("unet", *on)) for count in range(3) for on in combinations(SWITCHES, count)), "tlsunet"]
"""The rows of the paper's Table 5, in its order."""

DECODERS = ("unet", "pspnet", "deeplabv3plus", "segformer", "fpn")
RIVALS = {
    "pspnet": "pspnet:mobilenetv2_100",
    "deeplabv3plus": "deeplabv3plus:mobilenetv2_100",
    "hrnet": "fpn:hrnet_w18",
    "segformer": "segformer:mit_b1",
    "resunet": "unet:resnet18",
    "unet-mobilenetv3": "unet:mobilenetv3_large_100",
    "unet-ghostnet": "unet:ghostnet_100",
    "unet-efficientnet": "unet:efficientnet_b0",
}


class Architecture(NamedTuple):
    """Our UNet with its `switches`, or else a decoder of segmentation-models-pytorch on an `encoder`."""

    switches: tuple[str, ...] = ()
    decoder: str = ""
    encoder: str = ""


def parse_network(name: str, pretrained: bool = False) -> Architecture:
    decoder, _, encoder = RIVALS.get(name, name).partition(":")
    # timm would take a name with a colon or a slash for a place to download from, and names also come in files.
    if decoder in DECODERS and encoder.replace("_", "").replace(".", "").isalnum():
        return Architecture(decoder=decoder, encoder=encoder)
    base, *switches = ["unet", *SWITCHES] if name == "tlsunet" else name.split("+")
    if base != "unet" or not set(switches) <= set(SWITCHES):
        raise InputError(
            f"There is no network {name}. Choose tlsunet, unet with any of +ghost, +acmix and +carafe, "
            f"{', '.join(RIVALS)}, or DECODER:ENCODER such as unet:resnet34."
        )
    if pretrained:
        raise InputError(f"{name} has no pretrained encoder. These have: {', '.join(RIVALS)}.")
    return Architecture(tuple(switches))
