"""Input past each stated limit is refused, under a cap on memory and processor time."""

import bz2
import gzip
import struct
import zlib

import pytest

MIB = 1 << 20
CAP = {"AS": 1200 * MIB, "CPU": 20}
EVENTS = b"session_id,item_id\n"
OSM = b'<?xml version="1.0"?>\n<osm version="0.6">\n\n\n'
EXPANDS = "unpacks to more than 300 times its size"


def zstd(start, byte, count):
    """A frame of one raw block, then `count` blocks that each repeat the byte 128 KiB times."""

    def block(kind, size, last=0):
        return (size << 3 | kind << 1 | last).to_bytes(3, "little")

    runs = (block(1, 128 << 10) + byte) * count
    return b"\x28\xb5\x2f\xfd\x00\x58" + block(0, len(start)) + start + runs + block(0, 0, last=1)


def pbf(blocks):
    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def block(kind, raw):
        packed = zlib.compress(raw)
        blob = b"\x10" + number(len(raw)) + b"\x1a" + number(len(packed)) + packed
        header = b"\x0a" + number(len(kind)) + kind + b"\x18" + number(len(blob))
        return struct.pack(">I", len(header)) + header + blob

    return block(b"OSMHeader", b"\x22\x0eOsmSchema-V0.6") + block(b"OSMData", bytes(8 * MIB)) * blocks


def members(packer, start, filler):
    """Over 10 GB."""
    return packer.compress(start) + packer.compress(filler * (MIB // len(filler))) * 10_000


def wide_json(keys):
    return b"{" + b",".join(b'"k%d":1' % key for key in range(keys))


LOG, MAP, GPS = "sessions check FILE", "routes network FILE -o net", "routes split FILE -o split"

# The command, the file and the cause.
FILES = {
    "gzip bomb": (LOG, lambda: members(gzip, EVENTS, b"1,2\n"), EXPANDS),
    "bzip2 bomb": (LOG, lambda: members(bz2, EVENTS, b"\n"), EXPANDS),
    "zstd bomb": (LOG, lambda: zstd(EVENTS + b"1,2\n" * 9, b"\n", 100_000), EXPANDS),
    "zstd window": (LOG, lambda: zstd(EVENTS, b"\n", 1).replace(b"\x00\x58", b"\x00\xa8"), "too much memory"),
    "OSM bomb in gzip": (MAP, lambda: members(gzip, OSM + b"<!--", b"x"), EXPANDS),
    "OSM bomb in bzip2": (MAP, lambda: members(bz2, OSM, b"\n"), EXPANDS),
    "PBF bomb": (MAP, lambda: pbf(1000), EXPANDS),
    "GraphML bomb": (MAP, lambda: members(gzip, b"<graphml>\n", b"<a/>\n"), EXPANDS),
    "GPX bomb": (GPS, lambda: members(gzip, b"<gpx>\n", b"<a/>\n"), EXPANDS),
    "row": (LOG, lambda: EVENTS + b"1," + b"x" * 65 * MIB, "longer than 64 MiB"),
    "id": (LOG, lambda: EVENTS + b"1," + b"x" * 4097, "the limit is 4096"),
    "columns": (LOG, lambda: b"session_id,item_id" + b",x" * 4095 + b"\n1,2\n", "more than 4096 columns"),
    "short rows": (LOG, lambda: EVENTS[:-1] + b"," * 4000 + b"\n" + b"1,2\n" * 50_000, "16777216 values"),
    "year": (LOG, lambda: b"session_id,item_id,time\n1,2,2262-01-01\n", "is not a time"),
    "JSON depth": (LOG, lambda: b'{"a":' * MIB + b"1" + b"}" * MIB, "deeper than 32 levels"),
    "JSON key": (LOG, lambda: b'{"' + b"k" * MIB + b'":' + wide_json(4000) + b"}}", "longer than 4096 bytes"),
    "JSON keys": (LOG, lambda: wide_json(1_000_000) + b"}", "more than 4096 keys"),
    "JSON lists": (LOG, lambda: wide_json(33).replace(b":1", b':[{"a":1}]') + b"}", "32 lists"),
    "JSON values": (
        LOG,
        lambda: wide_json(4000) + b',"session":1,"events":[{"aid":1}' + b",{}" * MIB + b"]}",
        "more than 16777216 values",
    ),
    "GeoJSON depth": (GPS, lambda: b'{"type":"FeatureCollection","features":' + b"[" * MIB, "32 levels"),
    "GeoJSON keys": (
        GPS,
        lambda: b'{"type":"FeatureCollection","features":[{"properties":' + wide_json(MIB) + b"}}]}",
        "more than 4096 properties",
    ),
    "turns": (MAP, lambda: b"from_node,to_node\n" + b"a,a\n" * 23_000, "the limit is 500000000"),
    "cells": (
        "routes train FILE --grid 5 -o model",
        lambda: b"trip_id,lon,lat\n" + b"".join(b"a,%f,%f\n" % (i / 50, 1 + i % 2 / 50) for i in range(9000)),
        "more than 2000000 cells",
    ),
    "model header": ("info FILE", lambda: struct.pack("<Q", 5 * MIB) + b"{" * 5 * MIB, "not an Onward model"),
    "model depth": ("info FILE", lambda: struct.pack("<Q", MIB + 5) + b'{"a":' + b"[" * MIB, "malformed"),
    "model keys": (
        "info FILE",
        lambda: (lambda text: struct.pack("<Q", len(text)) + text)(wide_json(300_000) + b"}"),
        "malformed",
    ),
}


def refusal(onward, folder, command):
    return onward.refusal(*command.split(), "--json", cwd=folder, limits=CAP, env={"OMP_NUM_THREADS": "2"})


@pytest.mark.parametrize("limit", FILES)
def test_files(onward, tmp_path, limit):
    command, content, cause = FILES[limit]
    (tmp_path / "FILE").write_bytes(content())
    assert cause in refusal(onward, tmp_path, command)
    (tmp_path / "FILE").unlink()


@pytest.mark.parametrize(("command", "start"), [(MAP, b"<graphml>"), (GPS, b"<gpx>")])
def test_text_that_is_parsed_whole(onward, tmp_path, command, start):
    with (tmp_path / "FILE").open("wb") as file:
        file.write(start + b"\n" * MIB)
        file.truncate(4097 * MIB)  # Sparse, so it takes no room.
    assert "more than 4096 MiB" in refusal(onward, tmp_path, command)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sessions train {shop}/train.csv -o model --dim 4097", "from 1 to 4096"),
        ("sessions train {shop}/train.csv -o model --set window=1001", "from 1 to 1000"),
        ("sessions train {shop}/train.csv -o model --threads 1025", "from 1 to 1024"),
        ("routes train {town}/train.csv --network {town}/network -o model --set layers=17", "from 1 to 16"),
        ("routes plan {town_model} --from a --to b -k 101", "from 1 to 100"),
        ("routes sample {town_model} -o out -n 10000001", "10000000"),
    ],
)
def test_options(onward, shop, town, town_model, tmp_path, command, cause):
    assert cause in refusal(onward, tmp_path, command.format(shop=shop, town=town, town_model=town_model))
