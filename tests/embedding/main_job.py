"""The main job, for places where pytest cannot go: main_job.py SAMPLES_FOLDER [PACKAGE]

It writes no file, and has no `assert`, so that it still checks under `-OO`.
"""

import io
import pickle
import sys
from importlib import import_module
from pathlib import Path

samples, package = Path(sys.argv[1]), [*sys.argv[2:], "attrwire"][0]
core, json, text, proto, tfrecord, data, datasets, cli = (
    import_module(package + name)
    for name in (
        "",
        ".json",
        ".text",
        ".proto",
        ".streams.tfrecord",
        ".tensorflow.data",
        ".tensorflow.datasets",
        ".cli",
    )
)

written = (samples / "options.pb").read_bytes()
options = data.Options.from_bytes(written)
loaded = proto.load(proto.descriptor_set(data.Options))["tensorflow.data.Options"]
records = io.BytesIO()
tfrecord.write(records, [options] * 100, compression="gzip")
changed = core.thaw(core.freeze(options))
core.set_path(changed, "autotune_options.cpu_budget", 4)
checks = {
    "decode": options.dataset_name == "entra\xeenement",
    "encode": options.to_bytes() == written,
    "change": changed.to_bytes() == written.replace(b"\x3a\x06", b"\x3a\x08\x10\x04"),
    "json": json.loads(data.Options, json.dumps(options)) == options,
    "text": text.loads(loaded, text.dumps(options)).to_bytes() == written,
    "pickle": pickle.loads(pickle.dumps([options, loaded()])) == [options, loaded()],
    "records": list(tfrecord.read(io.BytesIO(records.getvalue()))) == [written] * 100,
    "graph": datasets.effective_options(samples / "dataset_graph.pb") == options,
    "command": cli.main(["diff", *[str(samples / "options.pb")] * 2, "-t", "Options"]) == 0,
    "one copy": package == "attrwire" or "attrwire" not in sys.modules,
}
if failed := [name for name, passed in checks.items() if not passed]:
    raise SystemExit(f"failed: {', '.join(failed)}")
print(f"The main job works on {sys.platform}, Python {sys.version.split()[0]}, as {package}.")
