"""Input past a limit is refused in little memory, before much of it is read."""

import bz2
import fcntl
import gzip
import io
import lzma
import os
import struct
import subprocess
import tarfile
import termios
import zipfile
from pathlib import Path

import pytest

MIB = 1 << 20
READ = "lowtide corpus label --only none"
BOMB = "compression bomb"


def zstd(data, *options):
    return subprocess.run(["zstd", *options], input=data, capture_output=True, check=True).stdout


PACKERS = {"gz": gzip.compress, "zst": zstd, "xz": lzma.compress, "bz2": bz2.compress}


def bomb(ending, unit, head=b""):
    """Eight GiB of one thing, as many compressed pieces end to end."""
    return PACKERS[ending](head) + PACKERS[ending](unit * (2 * MIB // len(unit))) * 4096


def zipped(members, declared=None):
    """`declared` replaces the size that the last member claims."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    data = bytearray(packed.getvalue())
    if declared:
        struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, declared)
        struct.pack_into("<I", data, data.rindex(b"PK\3\4") + 22, declared)
    return data


def workbook(cell, prologue="", declared=None):
    sheet = f'{prologue}<worksheet><sheetData><row><c t="inlineStr"><is><t>text</t></is></c></row>'
    sheet += f'<row><c t="inlineStr"><is><t>{cell}</t></is></c></row></sheetData></worksheet>'
    members = {
        "[Content_Types].xml": "<Types/>",
        "xl/workbook.xml": '<workbook xmlns:r="r"><sheets><sheet name="a" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" Type="/worksheet" '
        'Target="worksheets/sheet1.xml"/></Relationships>',
        "xl/worksheets/sheet1.xml": sheet,
    }
    return zipped(members, declared)


def tar_header(size):
    member = tarfile.TarInfo("a.txt")
    member.size = size
    return member.tobuf()


def wav(rate_hz=16000, n_channels=1, claimed=32000):
    layout = struct.pack("<IHHIIHH", 16, 1, n_channels, rate_hz, rate_hz * 2 * n_channels, 2 * n_channels, 16)
    return b"RIFF\xff\xff\xff\xffWAVEfmt " + layout + b"data" + struct.pack("<I", claimed) + b"\1\0" * 16000


ENTITIES = '<!DOCTYPE a [<!ENTITY e0 "low">' + "".join(
    f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10)
)
PAST_LIMITS = {
    **{f"rows.txt.{kind}": (BOMB, lambda kind=kind: bomb(kind, b"a\n")) for kind in PACKERS},
    "line.txt.zst": ("16 MiB", lambda: zstd(b"x" * 17 * MIB)),
    "blank.jsonl": ("blank lines or spaces", lambda: b'"a"\n' + b"\n" * 3 * MIB),
    "spaces.json": ("blank lines or spaces", lambda: b'["a",\n' + b" " * 3 * MIB),
    "cell.csv.zst": ("is not closed", lambda: zstd(b'text\n"' + (b"x" * 1023 + b"\n") * 17 * 1024)),
    "columns.csv": ("100000 columns", lambda: b"text" + b",a" * 200000 + b"\nlow\n"),
    "deep.json": ("deep", lambda: b'{"a":' * 100000),
    "objects.json.zst": ("objects", lambda: zstd(b'{"a":[' + b"{}," * 300000)),
    "text.xml.zst": ("16 MiB", lambda: zstd(b"<INDIVIDUAL><WRITING><TEXT>" + b"x" * 17 * MIB)),
    "window.txt.zst": ("window over the limit", lambda: b"\x28\xb5\x2f\xfd\0\xf0\x09\0\0x"),
    "claim.zip": (BOMB, lambda: zipped({"a.txt": "low\n"}, declared=4000 * MIB)),
    "lie.zip": ("damaged", lambda: zipped({"a.txt": "low\n" * MIB}, declared=9)),
    "nested.zip": (
        "an archive within an archive",
        lambda: zipped({"a.zip": bytes(zipped({"a.txt": "low\n"}))}),
    ),
    "member.tar.gz": (BOMB, lambda: bomb("gz", b"x", tar_header(8191 * MIB))),
    "claim.xlsx": (BOMB, lambda: workbook("low", declared=4000 * MIB)),
    "entities.xlsx": ("damaged", lambda: workbook("&e10;", ENTITIES + "]>")),
    "channels.wav": ("channels", lambda: wav(n_channels=1000)),
    "rate.wav": ("Hz", lambda: wav(rate_hz=1)),
    "cues.vtt.zst": (BOMB, lambda: bomb("zst", b"low\n", b"WEBVTT\n\n")),
}


@pytest.fixture
def cap(build):
    """Caps the address space. The sanitizers reserve terabytes of it, so they get a cap of their own."""
    sanitized = b"__asan_init" in (build / "lowtide").read_bytes()
    options = os.environ.get("ASAN_OPTIONS", "") + ":hard_rss_limit_mb=1024"
    return {"env": {"ASAN_OPTIONS": options}} if sanitized else {"memory_bytes": 400 * MIB}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_input_past_a_limit_is_refused(machine, cap, name):
    cause, make = PAST_LIMITS[name]
    Path(name).write_bytes(make())
    command = "lowtide voice -t 1" if ".wav" in name else READ
    if ".vtt" in name:
        Path("a.wav").write_bytes(wav())
        command = "lowtide voice -t 1 a.wav --transcript"
    result = machine.run(f"{command} {name}", **cap)
    assert result.returncode == 1 and cause in result.stderr, result.stderr


def test_a_bomb_is_refused_before_its_rows_are_worked_through_or_else_at_the_limit(machine, cap):
    Path("a.zst").write_bytes(bomb("zst", b"x" * 1023 + b"\n"))
    assert machine.fail(BOMB, "lowtide corpus label a.zst", **cap).stdout.count(b"\n") < 1000
    Path("b.zst").write_bytes(bomb("zst", b'{"a": "' + b"x" * 4086 + b'"}\n', b'{"text": "low"}\n'))
    machine.fail(BOMB, ["sh", "-c", "cat b.zst | lowtide history - -t 1 --person nobody"], **cap)


def test_what_a_file_merely_claims_costs_no_memory(machine, cap):
    Path("hours.wav").write_bytes(wav(claimed=0xFFFFFF00))
    assert b'"duration_s":1.0,' in machine.succeed("lowtide voice -t 1 hours.wav", **cap).stdout
    Path("a.xml").write_text(f"{ENTITIES}]><INDIVIDUAL><WRITING><TEXT>&e10;</TEXT></WRITING></INDIVIDUAL>")
    assert b'"text":"&e10;"' in machine.succeed("lowtide corpus label a.xml", **cap).stdout


def test_a_dump_with_a_window_of_two_gib_is_read_or_the_want_of_memory_is_named(machine, cap):
    Path("a.zst").write_bytes(zstd(b'{"body": "low"}\n', "--long=31"))
    assert b'"low"' in machine.succeed("lowtide corpus label a.zst").stdout
    if "memory_bytes" in cap:
        machine.fail("the zstd data needs more memory", f"{READ} a.zst", **cap)


def test_running_out_of_memory_gives_a_line(machine, cap):
    if "memory_bytes" not in cap:
        pytest.skip("the sanitizers have their own allocator")
    Path("a.txt").write_text("low tide\n" * 9 + " ".join(f"w{i}" for i in range(200000)))
    command = "lowtide corpus expand a.txt -w low --min-count 1 --dimensions 1024 -t 1 -o o.csv"
    result = machine.fail("out of memory", command, **cap)
    assert result.stderr.count("\n") == 1 and result.stderr.endswith("o.csv was not written\n")


def test_sound_is_awaited_on_a_pipe_that_does_not_block(machine):
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    process = machine.start("lowtide voice - --features pitch -t 1", stdin=reader)
    os.write(writer, wav()[:1000])
    machine.wait_for(lambda: not any(fcntl.ioctl(reader, termios.FIONREAD, bytes(4))))
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.2)
    os.write(writer, wav()[1000:])
    os.close(writer)
    os.close(reader)
    assert machine.finish(process).returncode == 0
