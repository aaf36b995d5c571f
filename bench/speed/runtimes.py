"""Other runtimes for a BERT-shaped encoder, each set up to run at its best. Converted models are cached."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ctranslate2
import nncf
import numpy as np
import onnx
import onnxruntime
import openvino
import torch
import transformers
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic

CACHE = Path.home() / ".cache/lowtide-bench"

Ids = NDArray[np.int64]
Run = Callable[[Ids, Ids], Any]  # token ids and mask, to the last layer's states
Samples = Callable[[], list[tuple[Ids, Ids]]]  # to calibrate on

DISTILBERT_TO_BERT = {
    "transformer.": "encoder.",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


class States(torch.nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = transformers.AutoModel.from_pretrained(name).eval()

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> Any:
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state


def cached(name: str, form: str) -> Path:
    CACHE.mkdir(parents=True, exist_ok=True)
    return CACHE / f"{name.replace('/', '--')}.{form}"


def pytorch_bf16(name: str, threads: int, samples: Samples) -> Run:
    return torch_run(States(name).bfloat16(), threads)


def pytorch_int8(name: str, threads: int, samples: Samples) -> Run:
    quantize: Any = torch.ao.quantization.quantize_dynamic
    return torch_run(quantize(States(name), {torch.nn.Linear}), threads)


def torch_run(model: torch.nn.Module, threads: int) -> Run:
    def run(ids: Ids, mask: Ids) -> Any:
        if torch.get_num_threads() != threads:
            torch.set_num_threads(threads)
        with torch.inference_mode():
            return model(torch.from_numpy(ids), torch.from_numpy(mask)).float().numpy()

    return run


def fused_graph(name: str) -> onnx.ModelProto:
    """The graph that ONNX Runtime's optimiser makes of a BERT when every fusion succeeds."""
    model = States(name).model
    weights = {}
    for key, value in model.state_dict().items():
        for theirs, berts in DISTILBERT_TO_BERT.items():
            key = key.replace(theirs, berts)
        weights[key] = value.numpy()
    nodes: list[onnx.NodeProto] = []
    constants: list[onnx.TensorProto] = []

    def constant(value: NDArray[Any]) -> str:
        constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"c{len(constants)}"))
        return str(constants[-1].name)

    def node(kind: str, *inputs: str, extra: tuple[str, ...] = (), **attributes: Any) -> str:
        domain = "" if kind == "MatMul" else "com.microsoft"
        nodes.append(helper.make_node(kind, inputs, [f"n{len(nodes)}", *extra], domain=domain, **attributes))
        return str(nodes[-1].output[0])

    def pair(module: str) -> tuple[str, str]:
        return constant(weights[f"{module}.weight"]), constant(weights[f"{module}.bias"])

    def product(x: str, module: str) -> tuple[str, str]:
        return node("MatMul", x, constant(weights[f"{module}.weight"].T)), constant(weights[f"{module}.bias"])

    def close(x: str, residual: str, module: str) -> str:
        branch, bias = product(x, f"{module}.dense")
        return node("SkipLayerNormalization", branch, residual, *pair(f"{module}.LayerNorm"), bias)

    positions = weights["embeddings.position_embeddings.weight"]
    positions = positions + weights.get("embeddings.token_type_embeddings.weight", [0])[0]
    tables = constant(weights["embeddings.word_embeddings.weight"]), constant(positions)
    x = node(
        "EmbedLayerNormalization",
        "ids",
        "",
        *tables,
        "",
        *pair("embeddings.LayerNorm"),
        "mask",
        extra=("lengths",),
    )
    for layer in (f"encoder.layer.{i}" for i in range(model.config.num_hidden_layers)):
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        qkv = (
            constant(np.concatenate([weights[f"{p}.{kind}"] for p in parts]).T) for kind in ("weight", "bias")
        )
        mixed = node("Attention", x, *qkv, "lengths", num_heads=model.config.num_attention_heads)
        x = close(mixed, x, f"{layer}.attention.output")
        x = close(node("BiasGelu", *product(x, f"{layer}.intermediate.dense")), x, f"{layer}.output")
    inputs = [helper.make_tensor_value_info(n, onnx.TensorProto.INT32, ["b", "t"]) for n in ("ids", "mask")]
    output = helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, ["b", "t", "h"])
    graph = helper.make_graph(nodes, "encoder", inputs, [output], constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def onnxruntime_int8(name: str, threads: int, samples: Samples) -> Run:
    path = cached(name, "onnx")
    if not path.exists():
        extra = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(
            fused_graph(name),
            path,
            ["MatMul", "Attention"],
            per_channel=True,
            weight_type=QuantType.QInt8,
            extra_options=extra,
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    runtime = onnxruntime.InferenceSession(path, options)
    return lambda ids, mask: runtime.run(None, {"ids": ids.astype(np.int32), "mask": mask.astype(np.int32)})[
        0
    ]


def openvino_int8(name: str, threads: int, samples: Samples) -> Run:
    path = cached(name, "xml")
    if not path.exists():
        axes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
        example = tuple(map(torch.from_numpy, samples()[0]))
        model = openvino.convert_model(
            torch.export.export(States(name), example, dynamic_shapes=(axes, axes))
        )
        quantized = nncf.quantize(
            model, nncf.Dataset(samples()), subset_size=len(samples()), model_type=nncf.ModelType.TRANSFORMER
        )
        openvino.save_model(quantized, path)
    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
    request = openvino.Core().compile_model(path, "CPU", settings).create_infer_request()
    return lambda ids, mask: request.infer([ids, mask], share_inputs=True, share_outputs=True)[0]


def ctranslate2_int8(name: str, threads: int, samples: Samples) -> Run:
    path = cached(name, "ct2")
    if not path.exists():
        with tempfile.TemporaryDirectory() as bare:  # the converter takes no model with a head
            States(name).model.save_pretrained(bare)
            transformers.AutoTokenizer.from_pretrained(name).save_pretrained(bare)
            ctranslate2.converters.TransformersConverter(bare).convert(str(path), quantization="int8")
    encoder = ctranslate2.Encoder(str(path), compute_type="int8", intra_threads=threads)

    def run(ids: Ids, mask: Ids) -> Any:
        rows = [row[:length].tolist() for row, length in zip(ids, mask.sum(1), strict=True)]
        return np.asarray(encoder.forward_batch(rows).last_hidden_state)

    return run


RUNTIMES = {
    "PyTorch bf16": pytorch_bf16,
    "PyTorch int8": pytorch_int8,
    "ONNX Runtime int8": onnxruntime_int8,
    "OpenVINO int8": openvino_int8,
    "CTranslate2 int8": ctranslate2_int8,
}
