import json


def test_status_follows_a_flight(towerseg, run, flight, data):
    def status():
        report = json.loads(towerseg("status", "--json").stdout)
        assert report["store_bytes"] == sum(path.stat().st_size for path in data.glob("store/**/*") if path.is_file())
        return report["flights"]["orbit"]

    assert "No flights yet" in towerseg("status").stdout
    run(flight)
    assert status()["state"] == "current"

    settings = (data / "towerseg.toml").read_text()
    (data / "towerseg.toml").write_text(settings + "\n[flights.orbit]\nrefine.min_depth = 9\n")
    assert status()["state"] == "outdated"
    assert set(status()["outdated"]) == {"refined_boxes", "masks", "evaluation", "exports", "report"}
    run(flight)
    (data / "towerseg.toml").write_text(settings)
    assert "other settings" in status()["detail"]

    labels = (flight / "labels.json").read_text()
    (flight / "labels.json").write_text("{")
    assert set(status()["outdated"]) == {"labels", "evaluation", "exports", "report"}
    assert towerseg("run", flight).exit_code == 2
    assert (status()["state"], "labels.json" in status()["detail"]) == ("failed", True)

    (flight / "labels.json").write_text(labels)
    (flight / "broken.jpg").write_text("no photo")
    run(flight, status=1)
    assert "failed    1 of 4 photos cannot be read" in towerseg("status").stdout
    flight.rename(flight.with_name("unmounted"))
    assert "is not a folder" in status()["detail"]
