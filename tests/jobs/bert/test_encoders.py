import pytest

import sakiyomi
from sakiyomi.jobs.bert import encoders
from sakiyomi.jobs.cli.tools import copy_encoders


def test_a_bundled_encoder_needs_no_hub(tmp_path, monkeypatch):
    small = sakiyomi.Settings().forecast.encoder
    monkeypatch.setattr(encoders, "BUNDLED", tmp_path)
    copy_encoders(sakiyomi.load_settings(None, {"surprises.encoder": small, "surprises.opinion_encoder": small}))
    monkeypatch.delattr(encoders, "_from_hub")
    assert encoders.encoder_folder(small) == tmp_path.resolve() / small


def test_an_encoder_that_lacks_a_shard_is_refused(tmp_path):
    for name in ("config.json", "tokenizer.json", "model-00001-of-00002.safetensors"):
        (tmp_path / name).touch()
    shards = '{"a": "model-00001-of-00002.safetensors", "b": "model-00002-of-00002.safetensors"}'
    (tmp_path / "model.safetensors.index.json").write_text(f'{{"weight_map": {shards}}}')
    with pytest.raises(sakiyomi.SakiyomiError, match="lacks model-00002-of-00002"):
        encoders.encoder_folder(str(tmp_path))
