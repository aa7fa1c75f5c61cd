"""The main job beside Google's runtime: beside_google.py SAMPLES_FOLDER MODULE MODULE

The two modules are imported in the order given.
"""

import runpy
import sys
from importlib import import_module
from pathlib import Path

for name in sys.argv[2:]:
    import_module(name)
del sys.argv[2:]
runpy.run_path(str(Path(__file__).with_name("main_job.py")))

ours = import_module("attrwire.wellknown").Duration(seconds=-1)
theirs = import_module("google.protobuf.duration_pb2").Duration(seconds=-1)
assert ours.to_bytes() == theirs.SerializeToString()
