from pathlib import Path

import pytest

from asrlm import InputError, RescoreOptions, read_settings, write_settings
from tests.helpers import saved


def test_paths_follow_the_file_when_its_folder_moves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = RescoreOptions(lm=['old/a "b".arpa', "/far/rnn"], weight=[0.25, -1], silence=("x",))
    write_settings(options, "old/conf/asrlm.toml")
    Path("old").rename("new")
    read = read_settings("new/conf/asrlm.toml")
    assert [path.resolve() for path in read.lm] == [tmp_path / 'new/a "b".arpa', Path("/far/rnn")]
    assert (read.weight, read.silence) == (options.weight, options.silence)


def test_weights_stay_with_the_models_they_were_tuned_for():
    with saved('\ufefflm = "a"\r\nweight = 0.9\r\nlm_scale = 12\r\n') as path:
        assert read_settings(path, beam=5).weight == (0.9,)
        assert read_settings(path, lm=(path.parent / "a",)).weight == (0.9,)
        other = read_settings(path, lm=(Path("b"),))
    assert (other.model_weights, other.lm_scale) == ((0.5,), 12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lm = a.arpa", "line 1"),
        ("lmscale = 3", "'lmscale' is not a setting"),
        ('beam = "wide"', "'beam' must be a number"),
        ('lm = ["a"]\nweight = [1, 2]', "one weight for each model"),
    ],
)
def test_bad_settings_are_named(text, message):
    with saved(text) as path, pytest.raises(InputError, match=message):
        read_settings(path)
