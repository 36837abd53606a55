import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sd_resources.structures import DEFAULT_CLASS, Instances, Mask

masks = st.none() | arrays(bool, (4, 5)).map(Mask.from_crop)
rows = st.lists(st.tuples(st.floats(0, 1, width=32), st.text(max_size=3), masks, st.booleans()), max_size=5)


def described(instances):
    pixels = [mask and mask.to_dense(instances.size_wh).tolist() for mask in instances.masks]
    return list(zip(instances.xyxy.tolist(), instances.scores, instances.classes, pixels, instances.crowd, strict=True))


def test_masks_alone_get_their_boxes_and_defaults():
    assert Instances.empty((5, 4)).xyxy.shape == (0, 4)
    instances = Instances.from_masks((2, 1), [Mask.from_crop(np.ones((1, 1)), (1, 0))])
    assert described(instances) == [([1, 0, 2, 1], 1, DEFAULT_CLASS, [[False, True]], False)]


@settings(derandomize=True, deadline=None)
@given(rows)
def test_rows_survive_indexing_and_a_record(rows):
    scores, classes, masks, crowd = (tuple(row[column] for row in rows) for column in range(4))
    xyxy = np.arange(4 * len(rows), dtype=np.float32).reshape(-1, 4)
    instances = Instances((5, 4), xyxy, np.array(scores, np.float32), classes, masks, np.array(crowd, bool))
    stored = {
        key: value if isinstance(value, np.ndarray) else json.loads(json.dumps(value))
        for key, value in instances[::-1].to_record().items()
    }
    assert described(Instances.from_record(stored)) == described(instances)[::-1]
