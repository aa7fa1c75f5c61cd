"""XLA's records of which GPU kernel ran fastest for each operation."""

from __future__ import annotations

from ..base import Message, message
from ..schema.declare import field
from ..schema.enums import Enum
from ..schema.kinds import Int32, Int64
from ..wellknown import Any, Duration, UInt64Value


@message("stream_executor.dnn.AlgorithmProto", reserved=[3])
class AlgorithmProto(Message):
    """One algorithm of a DNN library, with its settings."""

    class MathType(Enum):
        DEFAULT_MATH = 0
        TENSOR_OP_MATH = 1
        """Tensor cores may be used, at some cost in precision."""

    algo_id: Int64 = field(1)
    math_type: MathType = field(2)
    tuning_knobs: dict[Int64, Int64] = field(4)
    """The setting of each of the engine's knobs."""
    is_cudnn_frontend: bool = field(5)
    """Whether `algo_id` is an engine of cuDNN's frontend, rather than a legacy algorithm."""
    workspace_size: UInt64Value | None = field(6)
    """The scratch bytes that it needs, where known."""


@message("xla.CudnnVersion")
class CudnnVersion(Message):
    """A version of cuDNN. Older logs have the first three fields, newer ones the last three."""

    major: Int32 = field(1)
    minor: Int32 = field(2)
    patch: Int32 = field(3)
    major_version: Int32 = field(4)
    minor_version: Int32 = field(5)
    patch_version: Int32 = field(6)

    @property
    def version(self) -> tuple[int, int, int]:
        """From whichever fields are set."""
        newer = self.major_version, self.minor_version, self.patch_version
        return newer if any(newer) else (self.major, self.minor, self.patch)


@message("xla.ComputeCapability")
class ComputeCapability(Message):
    """A generation of GPU. Older logs have the first two fields, newer ones the last two."""

    major: Int32 = field(1)
    minor: Int32 = field(2)
    major_version: Int32 = field(3)
    minor_version: Int32 = field(4)

    @property
    def version(self) -> tuple[int, int]:
        """From whichever fields are set."""
        newer = self.major_version, self.minor_version
        return newer if any(newer) else (self.major, self.minor)


@message("xla.AutotuneResult")
class AutotuneResult(Message):
    """How one candidate kernel did. The oneof `key` says which candidate it was."""

    class FailureKind(Enum):
        UNKNOWN = 0
        REDZONE_MODIFIED = 1
        """It wrote outside its buffers."""
        WRONG_RESULT = 2
        """Its output differed from the reference's."""
        DISQUALIFIED = 3
        """It was ruled out, or would not run."""

    @message("xla.AutotuneResult.ConvKey")
    class ConvKey(Message):
        """A convolution algorithm."""

        algorithm: Int64 = field(1)
        tensor_ops_enabled: bool = field(2)

    @message("xla.AutotuneResult.GemmKey")
    class GemmKey(Message):
        """A matrix multiplication algorithm of the BLAS library."""

        algorithm: Int64 = field(1)
        autotune_workspace_size: Int64 = field(2)
        """The scratch bytes that it was tuned with."""

    @message("xla.AutotuneResult.CudaConvPlanKey")
    class CudaConvPlanKey(Message):
        """An execution plan of cuDNN's frontend."""

        exec_plan_id: str = field(1)

    @message("xla.AutotuneResult.TritonGemmKey")
    class TritonGemmKey(Message):
        """The tiling and launch settings of a matrix multiplication in Triton."""

        block_m: Int64 = field(1)
        block_n: Int64 = field(2)
        block_k: Int64 = field(3)
        split_k: Int64 = field(4)
        """Into how many parts the summed dimension is split."""
        num_stages: Int64 = field(5)
        num_warps: Int64 = field(6)
        num_ctas: Int64 = field(7)
        """Thread blocks per cluster."""
        is_tma_allowed: bool = field(8)
        """Whether the tensor memory accelerator may be used."""
        is_warp_specialization_allowed: bool = field(9)
        waves_per_eu: Int64 = field(10)
        """An occupancy hint for AMD GPUs."""
        group_size: Int64 = field(11)

    @message("xla.AutotuneResult.CustomKernelFusionKey")
    class CustomKernelFusionKey(Message):
        """One of a custom fusion's kernels."""

        kernel_index: Int64 = field(1)

    @message("xla.AutotuneResult.BackendConfigKey")
    class BackendConfigKey(Message):
        """A configuration of any other back end."""

        name: str = field(1)
        config: Any | None = field(2)

    @message("xla.AutotuneResult.FailureResult")
    class FailureResult(Message):
        """Why a candidate cannot be used. The oneof `key` says what it was compared with."""

        kind: AutotuneResult.FailureKind = field(1)
        msg: str = field(2)
        reference_conv: AutotuneResult.ConvKey | None = field(11, oneof="key")
        reference_gemm: AutotuneResult.GemmKey | None = field(12, oneof="key")
        reference_cuda_conv_plan: AutotuneResult.CudaConvPlanKey | None = field(14, oneof="key")
        reference_algorithm: AlgorithmProto | None = field(15, oneof="key")
        buffer_address: Int64 = field(13)
        """The buffer in which the fault was seen."""

    scratch_bytes: Int64 = field(8)
    """The temporary memory that it needs."""
    run_time: Duration | None = field(9)
    """Often absent in real files."""
    failure: FailureResult | None = field(7)
    conv: ConvKey | None = field(5, oneof="key")
    gemm: GemmKey | None = field(6, oneof="key")
    triton: TritonGemmKey | None = field(17, oneof="key")
    cuda_conv_plan: CudaConvPlanKey | None = field(15, oneof="key")
    custom_kernel_fusion: CustomKernelFusionKey | None = field(18, oneof="key")
    algorithm: AlgorithmProto | None = field(16, oneof="key")
    other: BackendConfigKey | None = field(19, oneof="key")


@message("xla.TritonGemmConfigsProto")
class TritonGemmConfigsProto(Message):
    """Triton settings to try."""

    config: list[AutotuneResult.TritonGemmKey] = field(1)


@message("xla.AutotuningLog")
class AutotuningLog(Message):
    """Every candidate that was tried for one operation."""

    instr: Any | None = field(1)
    """The operation."""
    results: list[AutotuneResult] = field(2)
    cudnn_version: CudnnVersion | None = field(3)
    compute_capability: ComputeCapability | None = field(4)
    device_pci_bus_id: str = field(5)
    blas_version: str = field(6)
    fusion_name: str = field(7)
    fusion_count: Int64 = field(8)
    """How many times the fusion occurs in its module."""
    selected_backend: str = field(9)


@message("xla.AutotuningLogs")
class AutotuningLogs(Message):
    """The logs of one compilation."""

    logs: list[AutotuningLog] = field(1)


@message("xla.AutotuneResults", reserved=[2, 3])
class AutotuneResults(Message):
    """A cache of winners, which XLA can load in place of tuning again."""

    @message("xla.AutotuneResults.Entry")
    class Entry(Message):
        """The winner for one operation on one kind of device."""

        device: str = field(1)
        hlo: str = field(2)
        """The operation, as canonical HLO text."""
        result: AutotuneResult | None = field(3)
        version: Int32 = field(4)
        """The version of the key. With `device` and `hlo` it identifies the entry."""

    version: Int32 = field(1)
    """The version of the file format, now 3."""
    results: list[Entry] = field(4)
