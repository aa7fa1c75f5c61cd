"""The program that the official conformance runner drives. It uses only the public API.

python testee.py INCLUDE_DIR
"""

import sys
from pathlib import Path

from attrwire import DecodeError, EncodeError, json, text, which_oneof
from attrwire.proto import load

include = Path(sys.argv[1])
registry = load(*include.glob("conformance/**/*.proto"), include=[include])
Request = registry["conformance.ConformanceRequest"]
Response = registry["conformance.ConformanceResponse"]
Format = registry["conformance.WireFormat"]
Category = registry["conformance.TestCategory"]


def parse(request, cls):
    match which_oneof(request, "payload"):
        case "protobuf_payload":
            return cls.from_bytes(request.protobuf_payload, registry=registry)
        case "json_payload":
            lenient = request.test_category is Category.JSON_IGNORE_UNKNOWN_PARSING_TEST
            return json.loads(cls, request.json_payload, registry=registry, ignore_unknown=lenient)
        case "text_payload":
            return text.loads(cls, request.text_payload, registry=registry)


def serialise(request, m):
    match request.requested_output_format:
        case Format.PROTOBUF:
            return Response(protobuf_payload=m.to_bytes())
        case Format.JSON:
            return Response(json_payload=json.dumps(m, registry=registry))
        case Format.TEXT_FORMAT:
            unknown = request.print_unknown_fields
            return Response(text_payload=text.dumps(m, registry=registry, unknown=unknown))


def answer(request):
    try:
        return serialise(request, parse(request, registry[request.message_type]))
    except DecodeError as error:
        return Response(parse_error=str(error))
    except EncodeError as error:
        return Response(serialize_error=str(error))


while prefix := sys.stdin.buffer.read(4):
    request = Request.from_bytes(sys.stdin.buffer.read(int.from_bytes(prefix, "little")))
    if request.message_type == "conformance.FailureSet":
        reply = Response(protobuf_payload=b"").to_bytes()
    else:
        reply = answer(request).to_bytes()
    sys.stdout.buffer.write(len(reply).to_bytes(4, "little") + reply)
    sys.stdout.buffer.flush()
