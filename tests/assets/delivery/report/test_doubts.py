from sd_assets.delivery.report.doubts import doubtful_first


def row(name, scores=(0.9,) * 6, **facts):
    return {"name": name, "scores": list(scores), "has_tower": True, **facts}


def judged(*rows):
    return [(each["name"], each["doubt"]) for each in doubtful_first(rows, min_score=0.3)]


def test_no_photos():
    assert judged() == []


def test_the_gravest_doubt_comes_first():
    rows = [row("a", [0.95] * 6), row("b"), row("few", [0.9]), row("weak", [0.35] * 6), row("c", [0.99] * 6)]
    rows += [row("empty", []), row("field", has_tower=False), row("broken", [], failure="truncated")]
    assert judged(*rows) == [
        *[("broken", "failed"), ("field", "no_tower"), ("empty", "nothing_found"), ("few", "few"), ("weak", "weak")],
        *[("b", None), ("a", None), ("c", None)],
    ]


def test_labels_overrule_guesses():
    def labelled(name, hits, misses):
        return row(name, [0.31], labels={"hits": hits, "misses": misses, "false_alarms": 0})

    rows = labelled("right", 1, 0), labelled("bad", 1, 2), labelled("worse", 1, 5)
    assert judged(*rows) == [("worse", "disagrees"), ("bad", "disagrees"), ("right", None)]
