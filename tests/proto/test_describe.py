"""From classes to descriptors and `.proto` files, which Google's tools must accept."""

import subprocess
import sys

import pytest

from attrwire import Enum, Message, SchemaError, describe, message
from attrwire.proto import descriptor_set, load, parse
from attrwire.proto.descriptor import FileDescriptorSet
from attrwire.tensorflow import registry as shipped
from oracle import HERE, pool_of, protoc
from samples import EXTENSIONS, Everything, Legacy, Run


def layout(cls):
    hidden = ("attribute", "slot", "type", "entry")
    return {
        field.name: (
            {k: repr(v) for k, v in vars(field).items() if k not in hidden},
            field.type and field.type.__schema__.full_name,
        )
        for field in describe(cls).fields
    }


def test_everything_is_described_as_protoc_describes_it():
    (ours,), (theirs,) = (
        descriptor_set(Everything).file,
        FileDescriptorSet.from_bytes(protoc(HERE / "everything.proto", include=[HERE])).file,
    )
    theirs.name = ours.name
    assert ours == theirs


def test_googles_runtime_accepts_every_class():
    classes = {*shipped.values(), Run, Legacy, FileDescriptorSet}
    pool = pool_of(descriptor_set(*sorted(classes, key=repr), *EXTENSIONS.values()).to_bytes())
    assert pool.FindExtensionByName("old.count").default_value == 3
    for cls in filter(lambda cls: issubclass(cls, Message), classes):
        theirs = pool.FindMessageTypeByName(describe(cls).full_name)
        assert {(f.name, f.number, f.has_presence) for f in theirs.fields} == {
            (f.name, f.number, f.shape == "explicit") for f in describe(cls).fields
        }


@pytest.mark.parametrize(
    "module",
    [
        "samples",
        *(
            f"attrwire.tensorflow.{name}"
            for name in ("data", "trace", "autotune", "protos.saved_model")
        ),
    ],
)
def test_protoc_reads_the_same_fields_from_what_we_write(cli, tmp_path, module):
    assert cli("schema", module, "-o", tmp_path).status == 0
    compiled = FileDescriptorSet.from_bytes(protoc(*tmp_path.rglob("*.proto"), include=[tmp_path]))
    originals = {
        "demo.Run": Run,
        "demo.Everything": Everything,
        "old.Legacy": Legacy,
        "old.Legacy.Part": Legacy.Part,
        **shipped,
    }
    classes = {
        name: cls
        for name, cls in load(compiled).items()
        if isinstance(cls, type) and issubclass(cls, Message)
    }
    assert len(classes) >= 4
    for name, cls in classes.items():
        assert layout(cls) == layout(originals[name])


def test_one_file_goes_to_standard_output(cli):
    assert (
        "  map<uint32, Resource> resources = 3;\n" in cli("schema", "attrwire.tensorflow.trace").out
    )
    assert "use -o DIR" in cli("schema", "samples").err


def test_googles_runtime_accepts_the_built_in_imports():
    assert pool_of(parse(HERE / "awkward.proto").to_bytes()).FindExtensionByName("awk.ward.message")


def test_what_no_proto_file_could_say_is_refused():
    @message("t.Twice")
    class Twice(Message):
        class A(Enum):
            NONE = 0

        class B(Enum):
            NONE = 0

    with pytest.raises(SchemaError, match=r"t\.Twice\.NONE is already defined"):
        descriptor_set(Twice)


def test_files_are_imported_by_path_whatever_they_are_called(tmp_path):
    source = "from attrwire import *\n@message('p.{0}')\nclass {0}(Message):\n pass\n"
    files = {"a/types.py": "A", "b/types.py": "B", "pk/inner.py": "C"}
    for name, cls in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("from . import *\n" * (cls == "C") + source.format(cls))
    (tmp_path / "pk/__init__.py").touch()
    subprocess.run(
        [sys.executable, "-m", "attrwire", "schema", *files, "-o", "out"], cwd=tmp_path, check=True
    )
    assert sorted(load(*tmp_path.glob("out/p/*.proto"))) == ["p.A", "p.B", "p.C"]
