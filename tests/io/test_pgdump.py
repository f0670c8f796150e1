import bz2
import gzip
import lzma

import pyarrow as pa
import pytest

from hmdp_core.io import pgdump
from hmdp_core.io.pgdump import read_dump

DUMP = rb"""--
-- PostgreSQL database dump
--
CREATE FUNCTION add_member() RETURNS void AS $$
INSERT INTO member VALUES (1);
$$;
COPY other (text) FROM stdin;
COPY member (id) FROM stdin;
\.
COPY "my schema"."member" (name, "id", Note) FROM stdin;
secret NOT-UTF8	1	a\tb\\N\n\101\x42\\.
secret	2	\N
secret	3	EMPTY
\.
COPY public.empty (id) FROM stdin;
\.
-- PostgreSQL database dump complete
""".replace(b"NOT-UTF8", b"\xff").replace(b"EMPTY", b"")
WANTED = {"member": ["id", "note", "absent"], "empty": ["id"], "missing": ["id"]}


def read(tmp_path, content):
    (tmp_path / "dump").write_bytes(content)
    return read_dump(tmp_path / "dump", WANTED)


@pytest.mark.parametrize(
    "content",
    [DUMP, gzip.compress(DUMP), DUMP.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + DUMP],
    ids=["plain", "gzip", "crlf", "bom"],
)
@pytest.mark.parametrize("batch", [2, 100])
def test_only_the_wanted_cells_are_read(tmp_path, monkeypatch, content, batch):
    monkeypatch.setattr(pgdump, "_BATCH", batch)
    tables = read(tmp_path, content)
    assert list(tables) == ["member", "empty"] and tables["empty"].empty
    assert tables["member"].to_dict("index") == {
        11: {"id": "1", "note": "a\tb\\N\nAB\\."},
        12: {"id": "2", "note": None},
        13: {"id": "3", "note": ""},
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PGDMP\x01\x0e\x00", "custom-format.*pg_restore"),
        (gzip.compress(b"toc.dat\0\0\0"), "tar-format"),
        ("--\n".encode("utf-16"), "UTF-16"),
        (gzip.compress(DUMP)[:-20], "truncated or damaged"),
        (DUMP.replace(b"\t2\t", b"\t2\t\t"), "table 'member', row 12: 4 cells for 3 columns"),
        (DUMP + DUMP.replace(b"INSERT", b"--"), "'member' occurs twice"),
        (b"INSERT INTO public.member (id, name) VALUES (1, 'secret');", "--column-inserts"),
        (DUMP + b"INSERT INTO member VALUES (4);\n", "--column-inserts"),
        (b"COPY member (id) FROM stdin WITH CSV;\n1\n\\.\n", "no options"),
        (b"COPY member FROM stdin;\n1\n\\.\n", "must name its columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, content, message):
    with pytest.raises(ValueError, match=message) as error:
        read(tmp_path, content)
    assert "secret" not in str(error.value)


def test_a_cut_anywhere_in_the_data_is_noticed(tmp_path):
    for cut in range(DUMP.index(b"other (text) FROM stdin;") + 24, len(DUMP) - 1):
        with pytest.raises(ValueError, match="truncated"):
            read(tmp_path, DUMP[:cut])


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("bzip2", bz2.compress),
        ("xz", lzma.compress),
        ("lz4", lambda data: pa.compress(data, "lz4", asbytes=True)),
        ("zstd", lambda data: pa.compress(data, "zstd", asbytes=True)),
    ],
)
def test_a_compressed_dump_is_read_and_a_cut_one_names_its_compression(tmp_path, name, pack):
    for content in (pack(DUMP), pack(DUMP[:200]) + pack(DUMP[200:])):
        assert read(tmp_path, content)["member"]["id"].tolist() == ["1", "2", "3"]
    with pytest.raises(ValueError, match=f"truncated or damaged {name}"):
        read(tmp_path, pack(DUMP)[:-20])


def test_a_folder_or_a_missing_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match="directory-format"):
        read_dump(tmp_path, WANTED)
    with pytest.raises(ValueError, match="missing does not exist"):
        read_dump(tmp_path / "missing", WANTED)
