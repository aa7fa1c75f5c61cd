"""The options of a `tf.data` pipeline.

Most fields sit alone in a oneof, so that unset (`None`: TensorFlow decides) differs from `False`
and from 0.
"""

from __future__ import annotations

from ..base import Message, message
from ..schema.declare import field
from ..schema.enums import Enum
from ..schema.kinds import Int32, Int64

AUTOTUNE = -1
"""The number that asks TensorFlow to choose a value as it runs."""


class AutotuneAlgorithm(Enum, name="tensorflow.data.model.AutotuneAlgorithm"):
    """How the tuner searches for parallelism and buffer sizes."""

    DEFAULT = 0
    HILL_CLIMB = 1
    GRADIENT_DESCENT = 2
    MAX_PARALLELISM = 3
    STAGE_BASED = 4


class AutoShardPolicy(Enum, name="tensorflow.data.AutoShardPolicy"):
    """How a dataset is divided among workers."""

    AUTO = 0
    """By file if that is possible, or else by element."""
    FILE = 1
    """Each worker reads its own files."""
    DATA = 2
    """Each worker reads everything, and keeps its own elements."""
    HINT = 3
    """Where the pipeline calls `shard` with `SHARD_HINT`."""
    OFF = -1
    """Each worker gets the whole dataset."""


class ExternalStatePolicy(Enum, name="tensorflow.data.ExternalStatePolicy"):
    """What saving does about state that lives outside the pipeline."""

    POLICY_WARN = 0
    POLICY_IGNORE = 1
    POLICY_FAIL = 2


@message("tensorflow.data.AutotuneOptions")
class AutotuneOptions(Message):
    """How the pipeline tunes itself while it runs."""

    enabled: bool | None = field(1, oneof="optional_enabled")
    """Whether to tune at all."""
    cpu_budget: Int32 | None = field(2, oneof="optional_cpu_budget")
    """The number of cores that the tuner may plan for."""
    ram_budget: Int64 | None = field(3, oneof="optional_ram_budget")
    """The bytes that its buffers may take."""
    autotune_algorithm: AutotuneAlgorithm | None = field(4, oneof="optional_autotune_algorithm")
    """The search to use."""
    initial_parallelism: Int64 | None = field(5, oneof="optional_initial_parallelism")
    """The parallelism of a tuned step before there are measurements."""
    min_parallelism: Int64 | None = field(6, oneof="optional_min_parallelism")
    """The least parallelism that the tuner may choose."""


@message("tensorflow.data.CardinalityOptions")
class CardinalityOptions(Message):
    """How hard to try when counting a dataset's elements."""

    class ComputeLevel(Enum):
        CARDINALITY_COMPUTE_UNSPECIFIED = 0
        CARDINALITY_COMPUTE_LOW = 1
        """Only from what is already known."""
        CARDINALITY_COMPUTE_MODERATE = 2
        """With some work too, such as reading an index."""

    compute_level: ComputeLevel = field(1)


@message("tensorflow.data.DistributeOptions")
class DistributeOptions(Message):
    """How the pipeline is spread over workers."""

    auto_shard_policy: AutoShardPolicy = field(1)
    """It has no presence, so in a merge `AUTO` never overrides another policy."""
    num_devices: Int32 | None = field(2, oneof="optional_num_devices")
    """The number of devices that the pipeline feeds."""


@message("tensorflow.data.OptimizationOptions", reserved=[range(2, 6), 7, 8, 13, 16, 20])
class OptimizationOptions(Message):
    """Which rewrites of the pipeline's graph are allowed."""

    apply_default_optimizations: bool | None = field(
        1, oneof="optional_apply_default_optimizations"
    )
    """`False` leaves only the rewrites that are turned on below."""
    filter_fusion: bool | None = field(6, oneof="optional_filter_fusion")
    """Join consecutive filters."""
    map_and_batch_fusion: bool | None = field(9, oneof="optional_map_and_batch_fusion")
    """Join a map with the batch after it."""
    map_and_filter_fusion: bool | None = field(10, oneof="optional_map_and_filter_fusion")
    """Join a map with the filter after it."""
    map_fusion: bool | None = field(11, oneof="optional_map_fusion")
    """Join consecutive maps."""
    map_parallelization: bool | None = field(12, oneof="optional_map_parallelization")
    """Run stateless maps in parallel."""
    noop_elimination: bool | None = field(14, oneof="optional_noop_elimination")
    """Remove steps that do nothing."""
    parallel_batch: bool | None = field(15, oneof="optional_parallel_batch")
    """Copy elements into a batch in parallel."""
    shuffle_and_repeat_fusion: bool | None = field(17, oneof="optional_shuffle_and_repeat_fusion")
    """Join a shuffle with the repeat after it."""
    filter_parallelization: bool | None = field(18, oneof="optional_filter_parallelization")
    """Run stateless filters in parallel."""
    inject_prefetch: bool | None = field(19, oneof="optional_inject_prefetch")
    """Add a prefetch when the last step is synchronous."""
    seq_interleave_prefetch: bool | None = field(21, oneof="optional_seq_interleave_prefetch")
    """Swap a parallel interleave for a sequential one that prefetches its inputs."""


@message("tensorflow.data.ServiceOptions")
class ServiceOptions(Message):
    """Options for reading from the tf.data service."""

    pinned: bool | None = field(1, oneof="optional_pinned")
    """Receive elements into pinned memory, which copies faster to a GPU."""


@message("tensorflow.data.ThreadingOptions")
class ThreadingOptions(Message):
    """The threads that the pipeline uses."""

    max_intra_op_parallelism: Int32 | None = field(1, oneof="optional_max_intra_op_parallelism")
    """The most threads that one operation may use."""
    private_threadpool_size: Int32 | None = field(2, oneof="optional_private_threadpool_size")
    """Gives the pipeline its own pool of this many threads. 0 means one per core."""


@message("tensorflow.data.Options")
class Options(Message):
    """All that `tf.data.Options` holds."""

    dataset_name: str | None = field(10, oneof="optional_dataset_name")
    """A label for diagnostics."""
    framework_type: list[str] = field(11)
    """The libraries that built the pipeline."""
    deterministic: bool | None = field(1, oneof="optional_deterministic")
    """Whether parallel steps must keep their elements in order."""
    autotune_options: AutotuneOptions | None = field(7)
    distribute_options: DistributeOptions | None = field(2)
    optimization_options: OptimizationOptions | None = field(3)
    service_options: ServiceOptions | None = field(12)
    slack: bool | None = field(4, oneof="optional_slack")
    """Delay the last prefetch a little, to leave the CPU free at the start of a step."""
    threading_options: ThreadingOptions | None = field(5)
    external_state_policy: ExternalStatePolicy | None = field(
        6, oneof="optional_external_state_policy"
    )
    """What to do on saving a pipeline that has outside state."""
    symbolic_checkpoint: bool | None = field(8, oneof="optional_symbolic_checkpoint")
    """Checkpoint positions, rather than the contents of buffers."""
    warm_start: bool | None = field(9, oneof="optional_warm_start")
    """Start background threads when the iterator is made, rather than at the first element."""
