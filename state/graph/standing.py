"""The corrections that are in force, as the namespace has applied them."""

import msgspec

from newsfold.state.namespace import Namespace
from newsfold.state.scripts import PAGE
from newsfold.stream.corrections import Correction


class Standing(Correction, kw_only=True):
    """A join, merge, move or label. See lua/corrections.lua."""

    origin: str | None = None  # The story that was merged, or that the article left,
    target: str | None = None  # and the one it went to. Both are None until the articles have arrived.


decode_standing = msgspec.msgpack.Decoder(Standing).decode


def all_standing(namespace: Namespace) -> list[Standing]:
    return [decode_standing(packed) for _, packed in namespace.client.hscan_iter(namespace.key("standing"), count=PAGE)]
