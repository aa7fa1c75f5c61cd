"""Coverage-guided fuzzing of one parser: python tests/fuzz/fuzz.py TARGET SECONDS [FLAG...]

Further flags go to libFuzzer. An input that fails is written to the current folder: keep it as a
small test beside those of its parser.
"""

import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))

with atheris.instrument_imports(include=["attrwire"]):
    from attrwire.codec import source

    # Generated functions are compiled, not imported, so they are instrumented here.
    source.compile = lambda *args, **options: atheris.patch_code(compile(*args, **options), True)
    import targets

name, seconds, *flags = sys.argv[1:]
if name == "proto":  # It makes new classes for each input, whose coverage would never repeat.
    del source.compile
check, samples = targets.TARGETS[name]
with tempfile.TemporaryDirectory() as corpus:
    for number, sample in enumerate(samples()):
        check(sample)
        Path(corpus, str(number)).write_bytes(sample)
    atheris.Setup([name, corpus, f"-max_total_time={seconds}", "-timeout=20", *flags], check)
    atheris.Fuzz()
