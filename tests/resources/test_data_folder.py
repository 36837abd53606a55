import pytest

from sd_resources.data_folder import locate

URLS = [
    "s3://KEY:hunter2@bucket/flight",
    "s3://KEY:hun/ter2hunter2@bucket/flight",
    "s3://bucket/flight?X-Amz-Signature=hunter2",
    "https://KEY:hunter2@storage.invalid/flight",
    "simplecache::s3://KEY:hunter2@bucket/flight",
]


def test_plain_places_are_accepted(tmp_path):
    assert str(locate("s3://bucket/site@2027: é?")) == "s3://bucket/site@2027: é?"
    assert locate("a/../b:c@d", tmp_path) == tmp_path / "b:c@d"


@pytest.mark.parametrize("url", URLS)
def test_credentials_in_a_url_are_refused_and_never_repeated(tmp_path, flight, data, towerseg, url):
    results = [towerseg("run", url), *(towerseg("run", flight, option, url) for option in ("--labels", "--examples"))]
    for key in ("flights", "store", "scheduler"):
        (data / "towerseg.toml").write_text(f"deployment.{key} = '{url}'")
        results.append(towerseg("run", flight))
    for result in results:
        assert result.exit_code == 2
        assert "no credentials in it" in result.output
        assert "hunter2" not in result.output
    assert not (data / "registry").exists()
