"""Export a transformers model to OpenVINO and ONNX Runtime, at each precision that they support on a CPU."""

import logging
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch

from wordbreadth.embedding.models import ModelSpec, download_model
from wordbreadth.storage.atomic import atomic_write
from wordbreadth.storage.cache import get_cache_directory

ModelInputs = dict[str, np.ndarray]  # input_ids and attention_mask
InferenceFunction = Callable[[ModelInputs], np.ndarray]  # returns the last hidden states


@dataclass(frozen=True)
class Runtime:
    name: str
    load_model: Callable[[int, int], InferenceFunction]  # takes the stream count and the threads per stream


def generate_installed_runtimes(spec: ModelSpec, calibration_inputs: list[ModelInputs]) -> Iterator[Runtime]:
    # Both libraries send telemetry unless it is disabled.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    export_cache = _ExportCache(spec, calibration_inputs)
    if find_spec("openvino"):
        yield from _generate_openvino_runtimes(export_cache)
    if find_spec("onnxruntime") and find_spec("onnx"):
        yield from _generate_onnx_runtimes(export_cache)


class _TruncatedModel(torch.nn.Module):
    """The first `spec.layer` layers of a transformers model."""

    def __init__(self, spec: ModelSpec, attention_implementation: str) -> None:
        from transformers import AutoModel

        super().__init__()
        self.model = AutoModel.from_pretrained(
            download_model(spec),
            num_hidden_layers=spec.layer,
            attn_implementation=attention_implementation,
            dtype=torch.float32,
        )
        self.eval()

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


@dataclass
class _ExportCache:
    """Exported models, which are cached because an export takes minutes."""

    spec: ModelSpec
    calibration_inputs: list[ModelInputs]

    @cached_property
    def example_inputs(self) -> dict[str, torch.Tensor]:
        return {name: torch.from_numpy(array) for name, array in self.calibration_inputs[0].items()}

    def get_or_create_file(self, file_name: str, write_file: Callable[[Path], Any]) -> Path:
        directory_name = f"{Path(self.spec.name).name}-{self.spec.revision}-{self.spec.layer}"
        path = get_cache_directory() / "benchmark" / directory_name / file_name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with warnings.catch_warnings(action="ignore"), redirect_stdout(sys.stderr):
                write_file(path)
        return path


def _generate_openvino_runtimes(export_cache: _ExportCache) -> Iterator[Runtime]:
    import openvino

    core = openvino.Core()
    library_version = version("openvino")

    def export_model(variant: str, build_model: Callable[[], Any]) -> Path:
        file_name = f"openvino-{library_version}-{variant}.xml"
        return export_cache.get_or_create_file(file_name, lambda path: openvino.save_model(build_model(), path, False))

    def convert_model() -> Any:
        model = _TruncatedModel(export_cache.spec, "sdpa")
        return openvino.convert_model(model, example_input=export_cache.example_inputs)

    float32_path = export_model("float32", convert_model)
    float32_config = {"INFERENCE_PRECISION_HINT": "f32"}
    variants: dict[str, tuple[Path, dict[str, Any]]] = {"float32": (float32_path, float32_config)}
    if "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        variants["bfloat16"] = (float32_path, {"INFERENCE_PRECISION_HINT": "bf16"})
    if find_spec("nncf"):
        import nncf

        def quantize_weights() -> Any:
            return nncf.compress_weights(core.read_model(float32_path))

        def quantize_weights_and_activations() -> Any:
            dataset = nncf.Dataset(export_cache.calibration_inputs)
            return nncf.quantize(core.read_model(float32_path), dataset, model_type=nncf.ModelType.TRANSFORMER)

        nncf.set_log_level(logging.ERROR)
        dynamic_config = float32_config | {"DYNAMIC_QUANTIZATION_GROUP_SIZE": "128"}
        variants["dynamic int8"] = (export_model("int8-weights", quantize_weights), dynamic_config)
        variants["static int8 with SmoothQuant"] = (export_model("int8", quantize_weights_and_activations), {})
    for precision, (path, config) in variants.items():
        yield Runtime(f"OpenVINO {library_version}, {precision}", partial(_load_openvino_model, core, path, config))


def _load_openvino_model(
    core: Any, path: Path, config: dict[str, Any], stream_count: int, threads_per_stream: int
) -> InferenceFunction:
    threading_config = {
        "PERFORMANCE_HINT": "THROUGHPUT" if stream_count > 1 else "LATENCY",
        "NUM_STREAMS": str(stream_count),
        "INFERENCE_NUM_THREADS": stream_count * threads_per_stream,
    }
    compiled_model = core.compile_model(path, "CPU", config | threading_config)
    thread_state = threading.local()

    def run_inference(inputs: ModelInputs) -> np.ndarray:
        if not hasattr(thread_state, "request"):
            thread_state.request = compiled_model.create_infer_request()
        # Only asynchronous requests are distributed over the streams.
        thread_state.request.start_async(inputs, share_inputs=True)
        thread_state.request.wait()
        return thread_state.request.get_output_tensor(0).data

    return run_inference


def _generate_onnx_runtimes(export_cache: _ExportCache) -> Iterator[Runtime]:
    library_version = version("onnxruntime")

    def export_model(variant: str, write_model: Callable[[str], Any]) -> Path:
        def write_atomically(path: Path) -> None:
            with atomic_write(path) as temporary_path:
                write_model(str(temporary_path))

        return export_cache.get_or_create_file(f"onnxruntime-{library_version}-{variant}.onnx", write_atomically)

    float32_path = export_model("float32", partial(_write_fused_onnx_model, export_cache))
    variants = {
        "float32": float32_path,
        "dynamic int8": export_model("int8", partial(_quantize_onnx_dynamically, float32_path)),
    }
    if find_spec("onnx_ir"):
        variants["int8 in blocks"] = export_model("int8-blocks", partial(_quantize_onnx_blockwise, float32_path))
    for precision, path in variants.items():
        yield Runtime(f"ONNX Runtime {library_version}, {precision}", partial(_load_onnx_model, path))


def _write_fused_onnx_model(export_cache: _ExportCache, output_path: str) -> None:
    import onnx
    from onnxruntime.transformers.fusion_options import FusionOptions
    from onnxruntime.transformers.optimizer import optimize_model

    truncated_model = _TruncatedModel(export_cache.spec, "eager")
    input_names = list(export_cache.example_inputs)
    torch.onnx.export(
        truncated_model,
        tuple(export_cache.example_inputs.values()),
        output_path,
        input_names=input_names,
        dynamic_axes={name: {0: "sentences", 1: "tokens"} for name in input_names},
        dynamo=False,
    )
    config = truncated_model.model.config
    fusion_options = FusionOptions("bert")
    fusion_options.use_multi_head_attention = True  # leaves the projections unfused, so that they can be quantized
    exported_model = onnx.load(output_path, format="protobuf")
    fused_model = optimize_model(
        exported_model, "bert", config.num_attention_heads, config.hidden_size, fusion_options, opt_level=0
    ).model
    fused_model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.save(fused_model, output_path, "protobuf")


def _quantize_onnx_dynamically(input_path: Path, output_path: str) -> None:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(input_path, output_path, ["MatMul", "Attention"], per_channel=True, extra_options=options)


def _quantize_onnx_blockwise(input_path: Path, output_path: str) -> None:
    import onnx
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantizer = MatMulNBitsQuantizer(onnx.load(input_path), bits=8, block_size=128, is_symmetric=True, accuracy_level=4)
    quantizer.process()
    onnx.save(quantizer.model.model, output_path, "protobuf")


def _load_onnx_model(path: Path, stream_count: int, threads_per_stream: int) -> InferenceFunction:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads_per_stream
    options.log_severity_level = 3  # errors only
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    input_dtypes = {node.name: np.int32 if "int32" in node.type else np.int64 for node in session.get_inputs()}

    def run_inference(inputs: ModelInputs) -> np.ndarray:
        converted_inputs = {name: inputs[name].astype(dtype) for name, dtype in input_dtypes.items()}
        return session.run(None, converted_inputs)[0]

    return run_inference
