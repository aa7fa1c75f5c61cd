import array
import pickle
import traceback

import pytest

from attrwire import (
    DecodeError,
    Limits,
    Message,
    Registry,
    extension,
    field,
    get_extension,
    message,
    set_extension,
)
from attrwire.wire import encode_varint
from samples import Everything, Legacy, Run, chain


def failure(cls, data, **options):
    with pytest.raises(DecodeError) as caught:
        cls.from_bytes(data, **options)
    return caught.value


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("4200 4203 0a01ff", "demo.Run.history[1].name: invalid UTF-8 at byte 6"),
        ("1a0161 1a02 61ff", "demo.Run.tags[1]: invalid UTF-8 at byte 6"),
        ("2207 0805 1203 0a01ff", "demo.Run.children[5].name: invalid UTF-8 at byte 8"),
        (
            "1a0161 1a05 61",
            "demo.Run.tags[1]: a field is cut off by the end of its message at byte 6",
        ),
        (
            "3a02 0a03 616263",
            "demo.Run.until.name: a field is cut off by the end of its message at byte 4",
        ),
        ("3a7f 0a0161", "demo.Run.until: a field is cut off by the end of its message at byte 5"),
        ("10" + "80" * 10 + "00", "demo.Run.budget: a varint is longer than 10 bytes at byte 1"),
        ("3a01 07", "demo.Run.until: invalid field number 0 at byte 2"),
        ("0e", "demo.Run: invalid wire type 6 at byte 0"),
    ],
)
def test_errors_name_the_cause_and_the_place(data, text):
    error = failure(Run, bytes.fromhex(data))
    assert str(error) == text == str(pickle.loads(pickle.dumps(error)))
    assert text.startswith(error.path + ": ") and text.endswith(f" {error.offset}")


@pytest.mark.parametrize("wrap", [bytearray, memoryview, lambda data: array.array("B", data)])
def test_any_buffer_is_read_and_never_aliased(wrap):
    buffer = wrap(bytearray(Run(data=b"abc").to_bytes() + b"\xa0\x06\x01"))
    run = Run.from_bytes(buffer)
    buffer[2] = buffer[-1] = 0
    assert type(run.data) is bytes
    assert run.to_bytes() == b"\x4a\x03abc\xa0\x06\x01"


def test_what_is_not_bytes_is_a_type_error():
    for wrong in "text", 5, None:
        with pytest.raises(TypeError):
            Run.from_bytes(wrong)


def test_depth_counts_as_upb_does():
    assert Run.from_bytes(chain(100).to_bytes()) == chain(100)
    assert "max_depth" in failure(Run, chain(101).to_bytes()).reason
    assert Run.from_bytes(chain(150).to_bytes(), limits=Limits(max_depth=150)) == chain(150)
    through_maps = Run()
    for _ in range(50):
        through_maps = Run(children={0: through_maps})
    assert Run.from_bytes(through_maps.to_bytes()) == through_maps
    assert "max_depth" in failure(Run, Run(until=through_maps).to_bytes()).reason
    assert Run.from_bytes(b"\x7b" * 100 + b"\x7c" * 100) != Run()
    assert "max_depth" in failure(Run, b"\x7b" * 101 + b"\x7c" * 101).reason


def test_size_limit():
    assert "max_size" in failure(Run, b"\x0a\x01a", limits=Limits(max_size=2)).reason


def test_padded_long_tags_are_still_known():
    for number, name in (2047, "two_byte_tag"), (2048, "three_byte_tag"):
        tag = bytes(byte | 128 for byte in encode_varint(number << 3)) + b"\0"
        assert Everything.from_bytes(tag + b"\x07") == Everything(**{name: 7})


def test_a_string_that_is_not_verified_survives():
    legacy = Legacy.from_bytes(b"\x08\x01\x12\x02\xff\xc3")
    assert legacy.label == "\udcff\udcc3"
    assert legacy.to_bytes() == b"\x08\x01\x12\x02\xff\xc3"


def test_message_set():
    @message("t.Set", extensions=[range(4, 2**31 - 1)], message_set=True)
    class Set(Message):
        pass

    item = extension("t.item", Set, 2**30, Run)
    data = bytes.fromhex("0b 108080808004 1a03 0a0161 0c")
    made = Set()
    set_extension(made, item, Run(name="a"))
    assert made.to_bytes() == data
    assert Set.from_bytes(data, registry=Registry(item)) == made
    assert get_extension(Set.from_bytes(data), item) == Run(name="a")


def test_a_subclass_decodes_as_itself():
    class Named(Run):
        def shout(self):
            return self.name.upper()

    assert Named.from_bytes(b"\x0a\x01a").shout() == "A"
    assert Run(until=Named(name="a")).to_bytes() == b"\x3a\x03\x0a\x01a"


def test_tracebacks_show_generated_source():
    @message("t.Loud")
    class Loud(Message):
        size: int = field(1)

    loud = Loud()
    del loud.size
    with pytest.raises(AttributeError) as caught:
        loud.to_bytes()
    assert "v = m.size" in "".join(traceback.format_tb(caught.tb))
