import onnx
import pytest

import facewright as fw
from facewright import models


def test_shipped_models_are_small_half_precision_and_trained():
    files = [models.shipped(name) for name in models.MODELS]
    assert sum(file.stat().st_size for file in files) < 40e6
    for file in files:
        model = onnx.load(file)
        large = [t for t in model.graph.initializer if len(t.raw_data) > 20_000]
        assert {tensor.data_type for tensor in large} == {onnx.TensorProto.FLOAT16}
        assert int({label.key: label.value for label in model.metadata_props}["samples"]) > 5_000
        assert b'.py"' not in file.read_bytes()  # No stack traces from the machine that exported.


def test_a_file_that_is_not_the_model_asked_for_is_refused(tmp_path):
    (tmp_path / "junk.onnx").write_bytes(b"junk")
    future = onnx.load(models.shipped("detector"))
    onnx.helper.set_model_props(future, {"model": "editor", "format": "99"})
    onnx.save(future, tmp_path / "future.onnx")
    for file, cause in (
        (tmp_path / "absent.onnx", "No such file"),
        (tmp_path / "junk.onnx", "not a readable ONNX model"),
        (models.shipped("detector"), "not a Facewright editor"),
        (tmp_path / "future.onnx", "format 99"),
    ):
        with pytest.raises(fw.FacewrightError, match=cause):
            models.run("editor", file)
